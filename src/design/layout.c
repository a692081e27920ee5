/*
 * layout.c
 *		Plans and packs the rows that a fit keeps.
 */
#include "design/layout.h"

FieldList
field_list_create(void)
{
	return (FieldList){NEW_ARRAY(Field, 0)};
}

size_t
field_list_add(FieldList *list, Field field)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i].type == field.type && list->items[i].keeps_case == field.keeps_case &&
			text_equal(list->items[i].column, field.column))
			return i;
	RESERVE(list->items, list->capacity, list->count + 1);
	list->items[list->count] = field;
	return list->count++;
}

Layout *
layout_create(InputRow input)
{
	Layout *layout = NEW(Layout);

	*layout = (Layout){.input = input,
					   .taken = NEW_ZEROS(bool, input.count),
					   .fields = field_list_create(),
					   .numbers = {NEW_ARRAY(Slot, 0)},
					   .labels = {NEW_ARRAY(Slot, 0)},
					   .weight_slot = NO_SLOT,
					   .key_field = NO_SLOT,
					   .trials_slot = NO_SLOT};
	return layout;
}

static size_t
add_slot(Layout *layout, Variable variable, FieldType type)
{
	SlotList *list = type == FIELD_LABEL ? &layout->labels : &layout->numbers;
	size_t field = field_list_add(&layout->fields, (Field){variable.column, type});

	for (size_t i = 0; i < list->count; i++)
		if (list->items[i].field == field &&
			list->items[i].variable.transform == variable.transform)
			return i;
	RESERVE(list->items, list->capacity, list->count + 1);
	variable.slot = list->count;
	list->items[list->count] = (Slot){variable, field};
	return list->count++;
}

InputColumn
layout_column(const Layout *layout, Text name)
{
	return layout->input.columns[input_find_named(layout->input, name)];
}

static InputColumn
take_column(Layout *layout, Text name)
{
	size_t index = input_find_named(layout->input, name);

	layout->taken[index] = true;
	return layout->input.columns[index];
}

size_t
layout_add_number(Layout *layout, Text name)
{
	return add_slot(layout, (Variable){take_column(layout, name).name}, FIELD_NUMBER);
}

size_t
layout_add_time(Layout *layout, Text name)
{
	return add_slot(layout, (Variable){take_column(layout, name).name}, FIELD_TIME);
}

size_t
layout_add_label(Layout *layout, Text name)
{
	InputColumn column = take_column(layout, name);

	return add_slot(layout,
					(Variable){column.name, TRANSFORM_FACTOR, .ignores_case = column.ignores_case},
					FIELD_LABEL);
}

void
layout_set_key(Layout *layout, Text name)
{
	InputColumn column = take_column(layout, name);

	layout->key_field = field_list_add(&layout->fields, (Field){column.name, FIELD_KEY});
	layout->key_size = column.type == INPUT_INTEGER ? 8 : 16;
}

void
layout_set_weights(Layout *layout, Text name)
{
	layout->weight_slot = layout_add_number(layout, name);
}

static void
add_variables(Layout *layout, Formula *formula, TermList terms)
{
	for (const Term *term = terms.items; term < terms.items + terms.count; term++)
		for (size_t i = 0; i < term->count; i++)
		{
			Variable *variable = &formula->variables[term->variables[i]];

			variable->slot =
				add_slot(layout, *variable, is_factor(*variable) ? FIELD_LABEL : FIELD_NUMBER);
			if (is_factor(*variable))
				layout->labels.items[variable->slot].is_term = true;
		}
}

Formula *
layout_add_formula(Layout *layout, Text text, size_t most_parts)
{
	Formula *formula = formula_parse(text, most_parts, layout->input, layout->taken);

	formula->variables[0].slot = add_slot(layout, formula->variables[0], FIELD_NUMBER);
	for (size_t i = 0; i < formula->part_count; i++)
	{
		add_variables(layout, formula, formula->parts[i].terms);
		add_variables(layout, formula, formula->parts[i].offsets);
	}
	return formula;
}

void
layout_seal(Layout *layout, uint64_t identity)
{
	layout->format =
		store_format_create(code_offset(layout, layout->labels.count), layout->key_size,
							code_offset(layout, 0), layout->labels.count, identity);
}

size_t
layout_pack(const Layout *layout, const FieldValue *values, char *row)
{
	PackedNumber *numbers = (PackedNumber *) (row + number_offset(layout, 0));
	uint32_t *codes = (uint32_t *) (row + code_offset(layout, 0));
	size_t new_levels = 0;

	if (layout->key_size > 0)
		memcpy(row, values[layout->key_field].key, layout->key_size);
	for (size_t i = 0; i < layout->numbers.count; i++)
	{
		const Slot *slot = &layout->numbers.items[i];
		double value = values[slot->field].number;

		numbers[i] = slot->variable.transform ? variable_transform(&slot->variable, value) : value;
	}
	for (size_t i = 0; i < layout->labels.count; i++)
	{
		const Slot *slot = &layout->labels.items[i];
		Dictionary *dictionary = layout->format->dictionaries[i];
		uint32_t known = dictionary->count;

		codes[i] = dictionary_code(dictionary, values[slot->field].label);
		new_levels += codes[i] == known && slot->is_term;
	}
	return new_levels;
}
