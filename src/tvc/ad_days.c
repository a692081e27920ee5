/*
 * ad_days.c
 *		Reads an ad-day table.
 */
#include "tvc/ad_days.h"

#include "tvc/curves.h"
#include "tvc/units.h"

/* Local midnights are an hour more or less apart when the clocks change. */
#define DAY_TOLERANCE (1.5 / 24)

typedef struct AdScan
{
	const AdTable *table;
	AdVisitor visit;
	void *context;
	Keyword *keywords; /* by code */
	Writer days;
	Writer inputs;
} AdScan;

static const char *
day_for_people(const AdTable *table, const AdDay *day)
{
	return time_for_people(table->time_type, day->inputs[AD_DAY]);
}

void
check_ad_day(const AdTable *table, Text ad, const AdDay *day)
{
	for (size_t input = AD_COST; input < AD_INPUTS; input++)
		if (UNLIKELY(day->inputs[input] < 0) && input != AD_POSITION)
			FAIL(PROBLEM_OUT_OF_RANGE,
				 formatted("column %s must not be negative", quoted(table->columns->inputs[input])),
				 formatted("Ad %s has %g on day %s.", quoted(ad), day->inputs[input],
						   day_for_people(table, day)),
				 "Book refunds and credits on the day that they belong to, or use greatest(x, 0).");
}

static bool
has_zero(const AdTable *table, const AdDay *day)
{
	for (size_t input = AD_COST; input < AD_INPUTS; input++)
		if (day->inputs[input] == 0 && input != AD_POSITION && table->slots[input] != NO_SLOT)
			return true;
	return false;
}

/* Whether `day` is the one after the time `before`. */
static bool
follows(const AdTable *table, Text ad, double before, const AdDay *day)
{
	double gap = day->inputs[AD_DAY] - before;

	if (LIKELY(gap == 1))
		return true;
	if (gap < 0.5)
		FAIL(PROBLEM_BAD_DATA,
			 formatted("ad %s has more than one row for day %s", quoted(ad),
					   time_for_people(table->time_type, before)),
			 .hint = "Add up its rows first, with GROUP BY on the ad and the day.");
	if (fabs(gap - rint(gap)) > DAY_TOLERANCE)
		FAIL(
			PROBLEM_BAD_DATA,
			formatted("column %s does not hold whole days", quoted(table->columns->inputs[AD_DAY])),
			formatted("Ad %s has rows at %s and %s.", quoted(ad),
					  time_for_people(table->time_type, before), day_for_people(table, day)),
			"Cast it to date in the query.");
	return rint(gap) == 1;
}

static inline void
read_inputs(const AdTable *table, const char *row, double *inputs, size_t count)
{
	const Layout *layout = table->layout;

	for (size_t k = 0; k < count; k++)
	{
		size_t slot = table->slots[k];

		if (!ad_input_level(table->columns, k).bytes)
			inputs[k] = slot == NO_SLOT ? 0 : row_number(layout, row, slot);
		else if (ad_input_is_reference(table->columns, k))
		{
			Text level = layout->format->dictionaries[slot]->entries[row_code(layout, row, slot)];

			if (!ad_code_level(table->columns, k, level, inputs))
				reject_unseen_level(table, k, level);
		}
	}
}

static void
visit_ad(Text ad, const char *rows, size_t count, void *context)
{
	AdScan *scan = context;
	const AdTable *table = scan->table;
	const Layout *layout = table->layout;
	size_t width = ad_input_count(table->columns);
	size_t kept = 0;
	double before = 0;

	scan->days.length = scan->inputs.length = 0;

	AdDay *days = (AdDay *) write_space(&scan->days, count * sizeof *days);
	double *inputs = (double *) write_space(&scan->inputs, count * width * sizeof *inputs);

	for (size_t i = 0; i < count; i++, rows += layout->format->row_size, inputs += width)
	{
		AdDay day = {inputs, NAN};

		read_inputs(table, rows, inputs, width);
		if (scan->keywords)
			day.keyword = scan->keywords[row_code(layout, rows, table->keyword_slot)];
		check_ad_day(table, ad, &day);

		bool is_next_day = i > 0 && follows(table, ad, before, &day);

		before = inputs[AD_DAY];
		if (table->columns->paper ? kept > 0 : is_next_day)
			day.previous_sales = days[kept - 1].inputs[AD_SALES];
		if (!table->columns->paper || !has_zero(table, &day))
			days[kept++] = day;
	}
	scan->visit(ad, days, kept, scan->context);
}

static Keyword *
describe_keywords(const AdTable *table)
{
	const Dictionary *dictionary = table->layout->format->dictionaries[table->keyword_slot];
	Keyword *keywords = NEW_ARRAY(Keyword, dictionary->count);
	const KeywordMatcher *matcher = keyword_matcher_create(table->columns->words);

	for (size_t code = 0; code < dictionary->count; code++)
	{
		Arena *scratch = arena_create();
		Arena *outer = arena_enter(scratch);

		keywords[code] = keyword_describe(matcher, dictionary->entries[code]);
		arena_enter(outer);
		arena_destroy(scratch);
	}
	return keywords;
}

void
ad_table_scan(const AdTable *table, Collection *collection, AdVisitor visit, void *context)
{
	AdScan scan = {
		table,           visit,
		context,         table->keyword_slot == NO_SLOT ? NULL : describe_keywords(table),
		writer_create(), writer_create()};

	units_scan(collection, true, visit_ad, &scan);
}
