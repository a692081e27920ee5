/*
 * offers.c
 *		Draws impressions, and passes them through the same steps as a fit does.
 */
#include "offers.h"

#include "numeric/random.h"
#include "treatment/design.h"

#define RESPONSES 3

static const InputColumn columns[] = {{{"d", 1}, INPUT_NUMBER},      {{"c", 1}, INPUT_NUMBER},
									  {{"y", 1}, INPUT_NUMBER},      {{"volume", 6}, INPUT_NUMBER},
									  {{"wifi", 4}, INPUT_NUMBER},   {{"version", 7}, INPUT_NUMBER},
									  {{"screen", 6}, INPUT_NUMBER}, {{"language", 8}, INPUT_TEXT},
									  {{"brand", 5}, INPUT_TEXT},    {{"region", 6}, INPUT_TEXT}};

static void
draw_row(Random *random, uint32_t *values)
{
	static const uint32_t level_counts[] = {11, 2, 3, 3, 6, 6, 7};

	values[0] = random_uniform(random) < 0.69;
	values[1] = random_uniform(random) < 0.09;
	values[2] = values[1] && random_uniform(random) < 0.05;
	for (size_t j = RESPONSES; j < COUNT_OF(columns); j++)
		values[j] = random_below(random, level_counts[j - RESPONSES]);
}

const TreatmentRows *
offer_rows(size_t count, int equations)
{
	InputRow input = {columns, COUNT_OF(columns)};
	TreatmentOptions options = treatment_defaults;
	Layout *layout = layout_create(input);
	Collection *collection = NEW(Collection);
	Random random = random_stream(1, 0);

	options.treatment = TEXT("d ~ volume + wifi + version + screen + language + brand + region");
	options.outcome = TEXT("c ~ d * language + wifi + version + screen + brand + region");
	options.next_outcome = equations == 3 ? TEXT("y") : NO_TEXT;

	TreatmentPlan plan = treatment_plan(layout, &options);

	layout_seal(layout, 1);
	collection_start(collection, layout);
	for (size_t i = 0; i < count; i++)
	{
		uint32_t drawn[COUNT_OF(columns)];
		FieldValue values[COUNT_OF(columns)];

		draw_row(&random, drawn);
		for (size_t f = 0; f < layout->fields.count; f++)
		{
			uint32_t value = drawn[input_find(input, layout->fields.items[f].column)];

			values[f] = layout->fields.items[f].type == FIELD_LABEL
							? (FieldValue){.label = {&"abcdefg"[value], 1}}
							: (FieldValue){.number = value};
		}
		collection_add(collection, values);
	}
	return treatment_design_create(frame_create(collection, (TextPairs){0}), &plan)->rows;
}
