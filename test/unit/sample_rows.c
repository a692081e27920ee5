/*
 * sample_rows.c
 *		Seeded rows for the C tests: ads, each on some days in turn.
 */
#include "sample_rows.h"

#include "base/hash.h"
#include "numeric/random.h"
#include "regression/study.h"
#include "tvc/units.h"

#define DAYS 8
#define FIRST_DAY 9497 /* 2026-01-01 */
#define FITTED_ROWS 64

static const InputColumn columns[] = {
	{TEXT("ad"), INPUT_INTEGER},        {TEXT("user_id"), INPUT_INTEGER},
	{TEXT("day"), INPUT_DATE},          {TEXT("at"), INPUT_TIMESTAMPTZ},
	{TEXT("t"), INPUT_INTEGER},         {TEXT("x"), INPUT_NUMBER},
	{TEXT("offer"), INPUT_NUMBER},      {TEXT("rate"), INPUT_NUMBER},
	{TEXT("cost"), INPUT_NUMBER},       {TEXT("paused_cost"), INPUT_NUMBER},
	{TEXT("sales"), INPUT_NUMBER},      {TEXT("orders"), INPUT_NUMBER},
	{TEXT("treated"), INPUT_BOOLEAN},   {TEXT("clicked"), INPUT_BOOLEAN},
	{TEXT("device"), INPUT_TEXT},       {TEXT("channel"), INPUT_TEXT},
	{TEXT("Größe \"1\""), INPUT_NUMBER}};

const InputRow sample_input = {columns, COUNT_OF(columns)};

static bool
is_named(Field field, const char *name)
{
	return text_equal(field.column, text_of(name));
}

static FieldValue
sample_value(size_t row, Field field)
{
	static const char *const devices[] = {"phone", "tablet", "desktop"};
	Random random = random_stream(hash_text(field.column), row);
	bool is_flag = is_named(field, "treated") || is_named(field, "clicked");
	bool is_unit = is_named(field, "ad") || is_named(field, "user_id");
	size_t whole = is_unit ? row / DAYS : random_below(&random, is_flag ? 2 : 3);

	if (field.type == FIELD_KEY)
		return (FieldValue){.key = {hash_mix(whole)}};
	if (field.type == FIELD_TIME)
		return (FieldValue){(double) (row % DAYS + (is_named(field, "t") ? 0 : FIRST_DAY))};
	if (field.type == FIELD_NUMBER)
		return (FieldValue){is_flag || is_unit ? (double) whole : random_uniform(&random)};
	return (FieldValue){.label = text_of(is_flag                      ? (whole ? "true" : "false")
										 : is_named(field, "device")  ? devices[whole]
										 : is_named(field, "channel") ? "email"
																	  : formatted("%zu", whole))};
}

/* A list of two channels, or of a number for each. */
static FieldValue
sample_list(size_t row, Field field)
{
	FieldValue *items = NEW_ARRAY(FieldValue, 2);

	items[0] = field.type == FIELD_LABELS ? (FieldValue){.label = TEXT("email")} : (FieldValue){1};
	items[1] = field.type == FIELD_LABELS ? (FieldValue){.label = TEXT("(other)")}
										  : (FieldValue){(double) row};
	return (FieldValue){.list = {items, 2}};
}

FieldValue *
sample_row(size_t row, const Field *fields, size_t field_count)
{
	FieldValue *values = NEW_ARRAY(FieldValue, field_count);

	for (size_t i = 0; i < field_count; i++)
		values[i] = fields[i].type == FIELD_NUMBERS || fields[i].type == FIELD_LABELS
						? sample_list(row, fields[i])
						: sample_value(row, fields[i]);
	return values;
}

static Collection *
collect(Layout *layout, size_t rows, void (*add)(Collection *, const FieldValue *))
{
	Collection *collection = NEW(Collection);

	layout_seal(layout, 1);
	collection_start(collection, layout);
	for (size_t row = 0; row < rows; row++)
		add(collection, sample_row(row, layout->fields.items, layout->fields.count));
	return collection;
}

Collection *
sample_collection(Layout *layout, size_t rows)
{
	return collect(layout, rows, collection_add);
}

Collection *
sample_units(Layout *layout, size_t rows)
{
	return collect(layout, rows, units_add);
}

Text
sample_fit(Study *study)
{
	Layout *layout = layout_create(sample_input);

	study_plan(study, layout);
	return model_encode(study_fit(study, sample_collection(layout, FITTED_ROWS)));
}

Text
sample_model(void)
{
	Study study = study_create(METHOD_LOGIT, TEXT("clicked ~ x + device"));

	return sample_fit(&study);
}
