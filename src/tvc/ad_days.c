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

static Text
exact_name(const Layout *layout, Text name)
{
	return name.bytes ? layout_column(layout, name).name : NO_TEXT;
}

static TextList
exact_names(const Layout *layout, TextList names)
{
	Text *exact = NEW_ARRAY(Text, names.count);

	for (size_t i = 0; i < names.count; i++)
		exact[i] = exact_name(layout, names.items[i]);
	return (TextList){exact, names.count};
}

static bool
has_own_role(size_t input)
{
	return input == AD_COST || input == AD_SALES || input >= AD_INPUTS;
}

/* A control that is the sales, or an instrument that is the cost, would fit perfectly. */
static void
check_roles(const AdColumns *columns)
{
	for (size_t main = AD_COST; main < ad_input_count(columns); main++)
	{
		Text name = ad_input_column(columns, main);

		for (size_t other = main + 1; has_own_role(main) && other < ad_input_count(columns);
			 other++)
			if (has_own_role(other) && text_equal(name, ad_input_column(columns, other)))
				FAIL(PROBLEM_BAD_ARGUMENT, formatted("column %s is named twice", quoted(name)),
					 .hint = "Sales, cost, controls and instruments must be different columns.");
	}
}

static AdTable
table_over(Layout *layout, AdColumns *columns)
{
	AdTable table = {columns, layout, layout_column(layout, columns->inputs[AD_DAY]).type,
					 NEW_ARRAY(size_t, ad_input_count(columns)), NO_SLOT};

	for (size_t i = 0; i < ad_input_count(columns); i++)
	{
		Text column = ad_input_column(columns, i);

		table.slots[i] = i == AD_DAY                        ? TIME_SLOT
						 : !column.bytes                    ? NO_SLOT
						 : ad_input_level(columns, i).bytes ? layout_add_label(layout, column)
															: layout_add_number(layout, column);
	}
	if (columns->keyword.bytes)
		table.keyword_slot = layout_add_label(layout, columns->keyword);
	return table;
}

/* Until the rows are read, a factor has one nameless level. */
static const Text *
unknown_levels(const Layout *layout, const AdColumns *columns)
{
	Text *levels = NEW_ZEROS(Text, ad_input_count(columns) - AD_INPUTS);

	for (size_t input = AD_INPUTS; input < ad_input_count(columns); input++)
		if (layout_column(layout, ad_input_column(columns, input)).type == INPUT_TEXT)
			levels[input - AD_INPUTS] = TEXT("");
	return levels;
}

AdTable
ad_table_to_fit(InputRow input, AdColumns *columns)
{
	Layout *layout = units_layout(input, columns->inputs[AD_DAY], columns->ad);

	check_ad_columns(columns);
	columns->ad = exact_name(layout, columns->ad);
	columns->keyword = exact_name(layout, columns->keyword);
	columns->controls = exact_names(layout, columns->controls);
	columns->instruments = exact_names(layout, columns->instruments);
	for (size_t i = 0; i < AD_INPUTS; i++)
		columns->inputs[i] = exact_name(layout, columns->inputs[i]);
	columns->levels = unknown_levels(layout, columns);
	check_roles(columns);

	AdTable table = table_over(layout, columns);
	Field *sales = &layout->fields.items[layout->numbers.items[table.slots[AD_SALES]].field];

	sales->may_be_null = sales->null_is_nan = !columns->paper;
	for (size_t i = AD_INPUTS; i < ad_input_count(columns); i++)
		if (ad_input_level(columns, i).bytes)
		{
			layout->labels.items[table.slots[i]].is_term = true;
			layout->labels.items[table.slots[i]].variable.is_factor_by_type = true;
		}
	return table;
}

void
ad_table_learn_levels(AdTable *table, const Frame *frame)
{
	AdColumns *columns = table->columns;
	Writer names = writer_create(), levels = writer_create(), slots = writer_create();
	size_t controls = 0;

	write_bytes(&slots, table->slots, AD_INPUTS * sizeof(size_t));
	for (size_t input = AD_INPUTS; input < ad_input_count(columns); input++)
	{
		Text name = ad_input_column(columns, input), none = NO_TEXT;
		Levels own = ad_input_level(columns, input).bytes ? frame->levels[table->slots[input]]
														  : (Levels){1, &none};

		write_bytes(&levels, own.names, own.count * sizeof(Text));
		for (size_t i = 0; i < own.count; i++)
		{
			write_bytes(&names, &name, sizeof name);
			write_bytes(&slots, &table->slots[input], sizeof(size_t));
		}
		controls += input < AD_INPUTS + columns->controls.count ? own.count : 0;
	}
	columns->controls = (TextList){(const Text *) names.bytes, controls};
	columns->instruments =
		(TextList){columns->controls.items + controls, names.length / sizeof(Text) - controls};
	columns->levels = (const Text *) levels.bytes;
	table->slots = (size_t *) slots.bytes;
}

AdTable
ad_table_to_score(InputRow input, AdColumns *columns, bool ads_ignore_case)
{
	Layout *layout = units_layout(input, columns->inputs[AD_DAY], columns->ad);

	layout->fields.items[layout->key_field].keeps_case = !ads_ignore_case;
	return table_over(layout, columns);
}

void
reject_unseen_level(const AdTable *table, size_t input, Text level)
{
	FAIL(PROBLEM_BAD_DATA,
		 formatted("level %s of %s was not seen when the model was fitted", quoted(level),
				   quoted(ad_input_column(table->columns, input))),
		 .hint = "Leave out such rows, or pool rare levels before fitting. With predict, "
				 "unseen => 'null' gives NULL for them.");
}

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
