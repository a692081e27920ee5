/*
 * design_model.c
 *		Puts a design into a model, and checks it when it is taken out.
 *
 * A stored design packs a row as one FieldValue for each variable.  A factor's
 * code, at the start of that, is its level.
 */
#include "design/centring.h"
#include "design/coder.h"

static void
put_variables(Model *section, const Design *design)
{
	size_t count = design->variable_count;
	Text *columns = NEW_ARRAY(Text, count);
	int64_t *transforms = NEW_ARRAY(int64_t, count);
	int64_t *ignores_case = NEW_ARRAY(int64_t, count);
	int64_t *level_counts = NEW_ARRAY(int64_t, count);
	Writer levels = writer_create();

	for (size_t i = 0; i < count; i++)
	{
		const DesignVariable *variable = &design->variables[i];

		columns[i] = variable->variable.column;
		transforms[i] = variable->variable.transform;
		ignores_case[i] = variable->variable.ignores_case;
		level_counts[i] = (int64_t) variable->levels.count;
		write_bytes(&levels, variable->levels.names, variable->levels.count * sizeof(Text));
	}
	model_put_texts(section, "columns", columns, count);
	model_put_integers(section, "transforms", transforms, count);
	model_put_integers(section, "ignores_case", ignores_case, count);
	model_put_integers(section, "level_counts", level_counts, count);
	model_put_texts(section, "levels", (const Text *) levels.bytes, levels.length / sizeof(Text));
}

/* A term is the number of its variables, and then those.  Beside them lie its centre and shifts. */
void
model_put_design(Model *model, const char *name, const Design *design)
{
	Model *section = model_section(model, name);
	int64_t *terms = NEW_ARRAY(int64_t, design->term_count * (1 + MOST_TERM_VARIABLES));
	int64_t *offsets = NEW_ARRAY(int64_t, design->offset_count);
	double *centres = NEW_ARRAY(double, design->term_count *(1 + MOST_TERM_VARIABLES));
	size_t length = 0;

	for (size_t i = 0; i < design->term_count; i++)
	{
		const DesignTerm *term = &design->terms[i];

		centres[length] = term->centre;
		terms[length++] = term->term.count;
		for (size_t j = 0; j < term->term.count; j++)
		{
			centres[length] = term->shifts[j];
			terms[length++] = term->term.variables[j];
		}
	}
	for (size_t i = 0; i < design->offset_count; i++)
		offsets[i] = (int64_t) design->offsets[i];
	put_variables(section, design);
	model_put_integers(section, "terms", terms, length);
	model_put_numbers(section, "centres", centres, length);
	model_put_integers(section, "offsets", offsets, design->offset_count);
}

static void
get_variables(const Model *section, Design *design)
{
	TextList columns = model_names(section, "columns", ANY_COUNT);
	size_t count = columns.count;
	IntegerList transforms = model_integers(section, "transforms", count, 0, TRANSFORM_SQRT);
	IntegerList ignores_case = model_integers(section, "ignores_case", count, 0, 1);
	IntegerList level_counts = model_integers(section, "level_counts", count, 0, MOST_COLUMNS + 1);
	TextList levels = model_names(section, "levels", ANY_COUNT);
	uint32_t *identity = NEW_ARRAY(uint32_t, levels.count);
	size_t used = 0;

	model_require(count <= MOST_COLUMNS, "columns");
	for (uint32_t i = 0; i < levels.count; i++)
		identity[i] = i;
	design->variables = NEW_ARRAY(DesignVariable, count);
	design->variable_count = count;
	design->row_size = count * sizeof(FieldValue);
	for (size_t i = 0; i < count; i++)
	{
		Variable variable = {columns.items[i], (Transform) transforms.items[i], i,
							 ignores_case.items[i]};
		size_t level_count = (size_t) level_counts.items[i];

		model_require(is_factor(variable) == (level_count > 0) &&
						  used + level_count <= levels.count,
					  "level_counts");
		design->variables[i] =
			(DesignVariable){variable,
							 i * sizeof(FieldValue),
							 {level_count, levels.items + used, .by_code = identity}};
		used += level_count;
	}
}

static void
get_terms(const Model *section, Design *design)
{
	IntegerList items = model_integers(section, "terms", ANY_COUNT, 0, MOST_COLUMNS);
	const double *centres = model_numbers(section, "centres", items.count).items;
	size_t capacity = 0;

	design->terms = NEW_ARRAY(DesignTerm, 0);
	model_require(items.count > 0, "terms");
	for (size_t at = 0; at < items.count;)
	{
		DesignTerm term = {.centre = centres[at]};
		size_t count = (size_t) items.items[at++];

		model_require(count <= MOST_TERM_VARIABLES && count <= items.count - at &&
						  design->term_count < MOST_COLUMNS,
					  "terms");
		for (; count > 0; count--, at++)
		{
			size_t variable = (size_t) items.items[at];

			model_require(variable < design->variable_count && !term_has(term.term, variable),
						  "terms");
			term.shifts[term.term.count] = centres[at];
			term.term.variables[term.term.count++] = (uint16_t) variable;
		}
		RESERVE(design->terms, capacity, design->term_count + 1);
		design->terms[design->term_count++] = term;
	}
}

Design *
model_design(const Model *model, const char *name)
{
	const Model *section = model_section(model, name);
	Design *design = NEW(Design);

	get_variables(section, design);
	get_terms(section, design);
	design_assign_columns(design);
	for (size_t i = 0; i < design->term_count; i++)
		model_require(term_find_anchors(design, &design->terms[i]), "centres");

	IntegerList offsets =
		model_integers(section, "offsets", ANY_COUNT, 0, (int64_t) design->variable_count - 1);

	design->offsets = NEW_ARRAY(size_t, offsets.count);
	design->offset_count = offsets.count;
	for (size_t i = 0; i < offsets.count; i++)
	{
		design->offsets[i] = (size_t) offsets.items[i];
		model_require(!is_factor(design->variables[design->offsets[i]].variable), "offsets");
	}
	return design;
}
