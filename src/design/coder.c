/*
 * coder.c
 *		Keeps a design in a model, and codes one new row with it.
 *
 * A stored design packs a row as one FieldValue for each variable.  A factor's
 * code, at the start of that, is its level.
 */
#include "design/coder.h"

#include "design/centring.h"

struct Coder
{
	Block *block;
	size_t *fields;            /* for each variable */
	Dictionary **dictionaries; /* likewise; NULL for a number */
	FieldValue *row;
	bool unseen_is_null;
};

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

/* Each term is the number of its variables, and then those.  Beside these lie its centre and
 * shifts. */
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

Coder *
coder_create(const Design *design, FieldList *fields, bool unseen_is_null)
{
	Coder *coder = NEW(Coder);
	size_t count = design->variable_count;

	*coder = (Coder){block_create(design, 1), NEW_ARRAY(size_t, count),
					 NEW_ZEROS(Dictionary *, count), NEW_ZEROS(FieldValue, count), unseen_is_null};
	for (size_t i = 0; i < count; i++)
	{
		const DesignVariable *variable = &design->variables[i];
		FieldType type = is_factor(variable->variable) ? FIELD_LABEL : FIELD_NUMBER;

		coder->fields[i] = field_list_add(
			fields, (Field){variable->variable.column, type, .keeps_case = type == FIELD_LABEL});
		if (type == FIELD_LABEL)
			coder->dictionaries[i] = dictionary_create();
		for (size_t level = 0; level < variable->levels.count; level++)
			dictionary_code(coder->dictionaries[i], variable->levels.names[level]);
	}
	return coder;
}

static _Noreturn void
reject_unseen(const DesignVariable *variable, Text label)
{
	Text nearest = text_nearest(label, (TextList){variable->levels.names, variable->levels.count});

	FAIL(PROBLEM_BAD_DATA,
		 formatted("level %s of %s was not seen when the model was fitted", quoted(label),
				   quoted(variable->variable.column)),
		 nearest.bytes ? formatted("The nearest known level is %s.", quoted(nearest)) : NULL,
		 "Pass unseen => 'null' to get NULL for such rows, or pool rare levels before fitting.");
}

bool
coder_load(Coder *coder, const FieldValue *values)
{
	const Design *design = coder->block->design;

	for (size_t i = 0; i < design->variable_count; i++)
	{
		const DesignVariable *variable = &design->variables[i];
		const FieldValue *value = &values[coder->fields[i]];

		if (!coder->dictionaries[i])
		{
			coder->row[i].number = variable->variable.transform
									   ? variable_transform(&variable->variable, value->number)
									   : value->number;
			continue;
		}

		uint32_t level = dictionary_find(coder->dictionaries[i], value->label);

		/* The fitted column says how levels are compared, whatever the type of this one. */
		if (UNLIKELY(level == NO_CODE) && variable->variable.ignores_case)
			level = dictionary_find(coder->dictionaries[i], host_lower_case(value->label));
		if (level == NO_CODE && coder->unseen_is_null)
			return false;
		if (level == NO_CODE)
			reject_unseen(variable, value->label);
		memcpy(&coder->row[i], &level, sizeof level);
	}
	return true;
}

static ALWAYS_INLINE uint32_t
level_at(const Coder *coder, size_t variable)
{
	uint32_t level;

	memcpy(&level, &coder->row[variable], sizeof level);
	return level;
}

/* What block_load() and block_times() do, without their loops over rows. */
static ALWAYS_INLINE double
term_times(const Coder *coder, const DesignTerm *term, const double *b)
{
	size_t column = term->first;
	size_t step = 1;
	double product = 1;
	bool is_used = true;

	if (!term->is_sparse && term->term.count == 1)
		return (coder->row[term->term.variables[0]].number - term->centre) * b[column];
	for (size_t i = 0; i < term->term.count; i++)
	{
		size_t variable = term->term.variables[i];
		uint32_t skipped = term->first_levels[i];

		if (!coder->dictionaries[variable])
		{
			product *= coder->row[variable].number - term->shifts[i];
			continue;
		}
		is_used &= level_at(coder, variable) >= skipped;
		column += (GREATER(level_at(coder, variable), skipped) - skipped) * step;
		step *= coder->block->design->variables[variable].levels.count - skipped;
	}
	return is_used * (product - term->centre) * b[column];
}

double
coder_times(const Coder *coder, const double *b)
{
	const Design *design = coder->block->design;
	double sum = 0;

	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
		sum += term_times(coder, term, b);
	return sum;
}

double
coder_offset(const Coder *coder)
{
	const Design *design = coder->block->design;
	double sum = 0;

	for (size_t i = 0; i < design->offset_count; i++)
		sum += coder->row[design->offsets[i]].number;
	return sum;
}

const Block *
coder_read(Coder *coder, const FieldValue *values)
{
	if (!coder_load(coder, values))
		return NULL;
	block_load(coder->block, (const char *) coder->row, 1);
	return coder->block;
}
