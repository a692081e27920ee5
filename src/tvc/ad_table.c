/*
 * ad_table.c
 *		Finds the columns of an ad-day table, for a fit or for scoring.
 */
#include "tvc/ad_table.h"

#include "tvc/units.h"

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
