/*
 * coder.c
 *		Codes one new row with a design from a model.
 *
 * A join can bring another of thousands of models on every row, and the time
 * then goes into fetching each from memory.  So a coder keeps only what a row
 * needs, in a few small arrays.
 */
#include "design/coder.h"

typedef struct Input
{
	size_t field;
	const Dictionary *levels; /* NULL for a number */
	Variable variable;
} Input;

/* A variable within a term. */
typedef struct Operand
{
	uint16_t variable;
	uint16_t skipped; /* 1 where the reference level has no column */
	uint32_t step;    /* from one level's column to the next; 0 for a number */
	double shift;
} Operand;

typedef struct Product
{
	uint32_t first; /* column */
	uint32_t operand_count;
	double centre;
} Product;

struct Coder
{
	Input *inputs;   /* by variable */
	FieldValue *row; /* likewise */
	Product *terms;
	Operand *operands; /* of one term after another */
	size_t *offsets;
	uint32_t input_count;
	uint32_t term_count;
	size_t offset_count;
	bool unseen_is_null;
};

static Input
input_of(const DesignVariable *source, FieldList *fields)
{
	Input input = {.variable = source->variable};
	bool is_label = is_factor(input.variable);

	input.variable.column = text_copy(input.variable.column);
	input.field =
		field_list_add(fields, (Field){input.variable.column, is_label ? FIELD_LABEL : FIELD_NUMBER,
									   .keeps_case = is_label});
	if (is_label)
		input.levels = dictionary_of((TextList){source->levels.names, source->levels.count});
	return input;
}

/* Returns the place after the term's operands. */
static Operand *
list_operands(const Design *design, const DesignTerm *term, Operand *next)
{
	uint32_t step = 1;

	for (size_t i = 0; i < term->term.count; i++)
	{
		uint16_t variable = term->term.variables[i], skipped = term->first_levels[i];
		uint32_t levels = (uint32_t) design->variables[variable].levels.count;

		*next++ = (Operand){variable, skipped, levels > 0 ? step : 0, term->shifts[i]};
		step *= levels > 0 ? levels - skipped : 1;
	}
	return next;
}

Coder *
coder_create(const Design *design, FieldList *fields, bool unseen_is_null)
{
	Coder *coder = NEW(Coder);
	size_t operand_count = 0;

	for (size_t t = 0; t < design->term_count; t++)
		operand_count += design->terms[t].term.count;
	*coder = (Coder){NEW_ARRAY(Input, design->variable_count),
					 NEW_ZEROS(FieldValue, design->variable_count),
					 NEW_ARRAY(Product, design->term_count),
					 NEW_ARRAY(Operand, operand_count),
					 COPY_OF(design->offsets, design->offset_count),
					 (uint32_t) design->variable_count,
					 (uint32_t) design->term_count,
					 design->offset_count,
					 unseen_is_null};

	Operand *next = coder->operands;

	for (size_t t = 0; t < design->term_count; t++)
	{
		const DesignTerm *term = &design->terms[t];

		coder->terms[t] = (Product){(uint32_t) term->first, term->term.count, term->centre};
		next = list_operands(design, term, next);
	}
	for (size_t i = 0; i < design->variable_count; i++)
		coder->inputs[i] = input_of(&design->variables[i], fields);
	return coder;
}

static _Noreturn void
reject_unseen(const Input *input, Text label)
{
	Text nearest = text_nearest(label, (TextList){input->levels->entries, input->levels->count});

	FAIL(PROBLEM_BAD_DATA,
		 formatted("level %s of %s was not seen when the model was fitted", quoted(label),
				   quoted(input->variable.column)),
		 nearest.bytes ? formatted("The nearest known level is %s.", quoted(nearest)) : NULL,
		 "Pass unseen => 'null' to get NULL for such rows, or pool rare levels before fitting.");
}

bool
coder_load(Coder *coder, const FieldValue *values)
{
	for (size_t i = 0; i < coder->input_count; i++)
	{
		const Input *input = &coder->inputs[i];
		const FieldValue *value = &values[input->field];

		if (!input->levels)
		{
			coder->row[i].number = input->variable.transform
									   ? variable_transform(&input->variable, value->number)
									   : value->number;
			continue;
		}

		uint32_t level = dictionary_find(input->levels, value->label);

		/* The fitted column says how levels are compared, whatever the type of this one. */
		if (UNLIKELY(level == NO_CODE) && input->variable.ignores_case)
			level = dictionary_find(input->levels, host_lower_case(value->label));
		if (level == NO_CODE && coder->unseen_is_null)
			return false;
		if (level == NO_CODE)
			reject_unseen(input, value->label);
		memcpy(&coder->row[i], &level, sizeof level);
	}
	return true;
}

/* What block_load() and block_times() do, without their loops over rows. */
double
coder_times(const Coder *coder, const double *b)
{
	const Operand *operand = coder->operands;
	double sum = 0;

	for (const Product *term = coder->terms; term < coder->terms + coder->term_count; term++)
	{
		uint32_t column = term->first;
		double product = 1;
		bool is_used = true;

		for (const Operand *end = operand + term->operand_count; operand < end; operand++)
		{
			const FieldValue *value = &coder->row[operand->variable];
			uint32_t level;

			if (operand->step == 0)
			{
				product *= value->number - operand->shift;
				continue;
			}
			memcpy(&level, value, sizeof level);
			is_used &= level >= operand->skipped;
			column += (GREATER(level, operand->skipped) - operand->skipped) * operand->step;
		}
		sum += is_used * (product - term->centre) * b[column];
	}
	return sum;
}

double
coder_offset(const Coder *coder)
{
	double sum = 0;

	for (size_t i = 0; i < coder->offset_count; i++)
		sum += coder->row[coder->offsets[i]].number;
	return sum;
}

const Block *
coder_read(Coder *coder, const FieldValue *values, Block *block)
{
	if (!coder_load(coder, values))
		return NULL;
	block_load(block, (const char *) coder->row, 1);
	return block;
}
