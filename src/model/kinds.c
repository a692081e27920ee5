/*
 * kinds.c
 *		The registry of the kinds of model, and the choice of a kind's reader.
 */
#include "model/contents.h"

#include <stdlib.h>

#include "model/fit_warnings.h"

#define MOST_KINDS 32

static const ModelKind *kinds[MOST_KINDS];
static size_t kind_count;

/* Runs while the library loads, when no error can be raised. */
void
model_register(const ModelKind *kind)
{
	if (kind_count == MOST_KINDS)
		abort();
	kinds[kind_count++] = kind;
}

const ModelKind *
kind_named(Text name)
{
	Text names[MOST_KINDS];

	for (size_t i = 0; i < kind_count; i++)
	{
		names[i] = text_of(kinds[i]->name);
		if (text_equal(name, names[i]))
			return kinds[i];
	}
	FAIL(PROBLEM_UNSUPPORTED, formatted("attrib.model value has the unknown kind %s", quoted(name)),
		 formatted("This release knows %s.", quoted_list((TextList){names, kind_count})),
		 "Upgrade attrib to the release that wrote the value.");
}

bool
reader_applies(const TableReader *reader, const Model *model)
{
	return !reader->needs || model_has(model, reader->needs);
}

void
model_reject_reader(const Model *model, const char *reader)
{
	const ModelKind *kind = model_kind(model);
	Writer others = writer_create();

	for (const TableReader *other = kind->readers; other->name; other++)
		if (reader_applies(other, model))
			write_string(&others, formatted("%s, ", other->name));
	FAIL(PROBLEM_WRONG_TYPE, formatted("%s cannot read a model of kind \"%s\"", reader, kind->name),
		 .hint = formatted("Its readers include %.*s%ssummary.", (int) others.length, others.bytes,
						   kind->create_predictor ? "predict, " : ""));
}

Table *
model_read(const Model *model, const char *reader, const ReaderArguments *arguments)
{
	for (const TableReader *known = model_kind(model)->readers; known->name; known++)
		if (strcmp(known->name, reader) == 0)
			return known->read(model, arguments);
	model_reject_reader(model, reader);
}

Text
model_summary(const Model *model)
{
	const Table *warnings = model_warnings(model);
	Writer out = writer_create();

	model_kind(model)->summarize(model, &out);
	while (out.length > 0 && out.bytes[out.length - 1] == '\n')
		out.length--;
	for (size_t row = 0; row < warnings->row_count; row++)
		write_string(
			&out, formatted("\nWarning: %s.", text_copy(table_cell(warnings, row, 0).text).bytes));
	return writer_text(&out);
}

Predictor *
model_predictor(const Model *model, PredictRequest request)
{
	if (!model_kind(model)->create_predictor)
		model_reject_reader(model, "predict");
	return model_kind(model)->create_predictor(model, request);
}
