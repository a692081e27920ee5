/*
 * effects.c
 *		Average marginal effects, from one pass over the rows.
 *
 * Each effect is a sum over the rows, and so is its gradient by the coefficients.
 * Numbers are differentiated here.  Factors that interact are set to each level in
 * turn, and the others are left to shifts.c.
 */
#include "regression/effects.h"

#include "regression/shifts.h"

const Column effect_columns[] = {{"outcome", COLUMN_TEXT},
								 {"term", COLUMN_TEXT},
								 {"level", COLUMN_TEXT},
								 {"estimate", COLUMN_NUMBER},
								 {"std_error", COLUMN_NUMBER}};

typedef struct Average
{
	double sum;
	double *gradient;
	double unknowns; /* its uses of columns without a finite estimate */
} Average;

/* What is kept for each variable of the design. */
typedef struct Subject
{
	const DesignTerm *alone; /* its main effect, if that is its only term */
	bool is_in_terms;        /* or is an offset of a column that is */
	bool is_offset;
	Block *derivative; /* a number: the derivative of the design by it */
	Average *averages; /* one for a number, and one for each level of a factor that interacts */
} Subject;

struct Effects
{
	const Fit *fit;
	const Design *design;
	Subject *subjects;
	Shifts *shifts;

	/* For a number that is alone and not transformed, these two give everything. */
	double slopes;
	double *bends; /* X' w mean'' */

	Block *moved; /* the rows with one factor changed */
	char *moved_rows;
};

typedef struct Entry
{
	size_t variable;
	size_t level; /* 0 for a number */
	double sum;   /* or NAN */
} Entry;

/* The effects in the order of their rows. */
typedef struct Listing
{
	const Effects *effects;
	Entry *entries;
	size_t count;
} Listing;

/* The terms that have a number, without it, in their own columns. */
static Design *
derivative_design(const Design *design, size_t variable)
{
	Design *derivative = NEW(Design);

	*derivative = *design;
	derivative->terms = NEW_ARRAY(DesignTerm, design->term_count);
	derivative->term_count = derivative->sparse_count = derivative->offset_count = 0;
	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
	{
		DesignTerm rest = *term;

		if (!term_has(term->term, variable))
			continue;
		rest.centre = rest.term.count = 0;
		for (size_t i = 0; i < term->term.count; i++)
			if (term->term.variables[i] != variable)
			{
				rest.first_levels[rest.term.count] = term->first_levels[i];
				rest.shifts[rest.term.count] = term->shifts[i];
				rest.term.variables[rest.term.count++] = term->term.variables[i];
			}
		derivative->terms[derivative->term_count++] = rest;
		derivative->sparse_count += rest.is_sparse;
	}
	derivative->dense_count = derivative->term_count - derivative->sparse_count;
	return derivative;
}

static Average *
new_averages(size_t count, size_t size)
{
	Average *averages = NEW_ZEROS(Average, count);

	for (size_t i = 0; i < count; i++)
		averages[i].gradient = NEW_ZEROS(double, size);
	return averages;
}

static bool
is_same_number(const Effects *effects, size_t a, size_t b)
{
	Variable other = effects->design->variables[b].variable;

	return effects->subjects[b].is_in_terms && !is_factor(other) &&
		   text_equal(other.column, effects->design->variables[a].variable.column);
}

/* The columns of offsets come last among the variables, unless a term has them too. */
static void
include_offset(Effects *effects, size_t index)
{
	Subject *subject = &effects->subjects[index];

	subject->is_offset = true;
	subject->alone = NULL;
	for (size_t i = 0; i < index; i++)
		subject->is_in_terms |= is_same_number(effects, index, i);
}

static void
prepare_subject(Effects *effects, size_t index)
{
	const Design *design = effects->design;
	const DesignVariable *variable = &design->variables[index];
	Subject *subject = &effects->subjects[index];
	size_t capacity = effects->fit->pass->blocks[0]->capacity;

	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
		if (term_has(term->term, index))
		{
			subject->alone = !subject->is_in_terms && term->term.count == 1 ? term : NULL;
			subject->is_in_terms = true;
		}
	for (size_t i = 0; i < design->offset_count; i++)
		if (design->offsets[i] == index)
			include_offset(effects, index);
	if (!subject->is_in_terms)
		return;
	if (!is_factor(variable->variable))
	{
		subject->averages = new_averages(1, design->column_count);
		if (!subject->alone || variable->variable.transform != TRANSFORM_NONE)
			subject->derivative = block_create(derivative_design(design, index), capacity);
	}
	else if (subject->alone)
		shifts_include(effects->shifts, subject->alone);
	else if (variable->levels.count <= MOST_INTERACTING_LEVELS)
	{
		subject->averages = new_averages(variable->levels.count, design->column_count);
		if (!effects->moved)
		{
			effects->moved = block_create(design, capacity);
			effects->moved_rows = host_alloc(capacity, design->row_size);
		}
	}
}

Effects *
effects_create(const Fit *fit)
{
	Effects *effects = NEW(Effects);
	const Design *design = fit->regression->designs[0];

	*effects = (Effects){fit, design, NEW_ZEROS(Subject, design->variable_count),
						 shifts_create(fit), .bends = NEW_ZEROS(double, design->column_count)};
	for (size_t i = 0; i < design->variable_count; i++)
		prepare_subject(effects, i);
	return effects;
}

/* Whether a block uses a column without an estimate, in a term that has the variable. */
static bool
uses_unknown(const Fit *fit, const Block *block, size_t variable)
{
	const Design *design = block->design;
	size_t entry = 0;

	if (fit->rank == fit->pass->shape.size && fit->coefficients.direction_count == 0)
		return false;
	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
	{
		bool counts = variable == SIZE_MAX || term_has(term->term, variable);

		if (counts && !term->is_sparse && fit->standings[term->first] != STANDING_ESTIMATED)
			return true;
		for (size_t i = entry; counts && term->is_sparse && i < entry + block->count; i++)
			if (block->values[i] != 0 && fit->standings[block->columns[i]] != STANDING_ESTIMATED)
				return true;
		entry += term->is_sparse ? block->capacity : 0;
	}
	return false;
}

/* The derivative of a transform, from its result. */
static double
transform_slope(Transform transform, double result)
{
	return transform == TRANSFORM_NONE   ? 1
		   : transform == TRANSFORM_SQRT ? 0.5 / result
										 : exp(-result);
}

/* `slopes` and `bends` are the weighted first and second derivatives of the mean. */
static void
add_number(const Effects *effects, size_t index, const Block *block, const double *slopes,
		   const double *bends)
{
	const DesignVariable *variable = &effects->design->variables[index];
	const Subject *subject = &effects->subjects[index];
	const char *at = block->rows + variable->offset;
	double by_variable[BLOCK_ROWS], direct[BLOCK_ROWS], indirect[BLOCK_ROWS];

	block_load(subject->derivative, block->rows, block->count);
	block_times(subject->derivative, effects->fit->coefficients.values, by_variable);
	for (size_t i = 0; i < block->count; i++, at += effects->design->row_size)
	{
		double chain = slopes[i] > 0 ? transform_slope(variable->variable.transform,
													   *(const PackedNumber *) at)
									 : 0;

		by_variable[i] += subject->is_offset;
		direct[i] = slopes[i] * chain;
		indirect[i] = bends[i] * chain * by_variable[i];
	}
	subject->averages->sum += dot(direct, by_variable, block->count);
	subject->averages->unknowns += uses_unknown(effects->fit, subject->derivative, SIZE_MAX);
	block_add_transposed(subject->derivative, direct, subject->averages->gradient);
	block_add_transposed(block, indirect, subject->averages->gradient);
}

static void
add_levels(const Effects *effects, size_t index, const Block *block, const double *w)
{
	const DesignVariable *variable = &effects->design->variables[index];
	size_t row_size = effects->design->row_size;
	size_t count = block->count;
	double eta[BLOCK_ROWS], means[BLOCK_ROWS], slopes[BLOCK_ROWS];

	memcpy(effects->moved_rows, block->rows, count * row_size);
	for (size_t level = 0; level < variable->levels.count; level++)
	{
		Average *average = &effects->subjects[index].averages[level];

		for (size_t i = 0; i < count; i++)
			memcpy(effects->moved_rows + i * row_size + variable->offset,
				   &variable->levels.codes[level], sizeof(uint32_t));
		block_load(effects->moved, effects->moved_rows, count);
		coefficients_predict(effects->fit->coefficients, effects->moved, eta);
		effects->fit->regression->family->mean(eta, count, means, slopes);
		for (size_t i = 0; i < count; i++)
			slopes[i] *= w[i];
		average->sum += dot(means, w, count);
		average->unknowns += uses_unknown(effects->fit, effects->moved, index);
		block_add_transposed(effects->moved, slopes, average->gradient);
	}
}

void
effects_add(Effects *effects, const Pass *pass)
{
	const Family *family = pass->regression->family;
	const RowTerms *rows = pass->rows;
	const Block *block = pass->blocks[0];
	double bends[BLOCK_ROWS], slopes[BLOCK_ROWS];

	family->mean(rows->eta[0], rows->count, bends, slopes);
	for (size_t i = 0; i < rows->count; i++)
	{
		slopes[i] *= rows->w[i];
		bends[i] = slopes[i] * family->bend(rows->eta[0][i], bends[i]);
	}
	effects->slopes += sum_of(slopes, rows->count);
	block_add_transposed(block, bends, effects->bends);
	for (size_t i = 0; i < effects->design->variable_count; i++)
	{
		if (effects->subjects[i].derivative)
			add_number(effects, i, block, slopes, bends);
		else if (effects->subjects[i].averages && !effects->subjects[i].alone)
			add_levels(effects, i, block, rows->w);
	}
	shifts_add(effects->shifts, pass);
}

void
effects_list_sums(Effects *effects, Shards *shards)
{
	const Design *design = effects->design;

	shards_add(shards, &effects->slopes, 1);
	shards_add(shards, effects->bends, design->column_count);
	for (size_t i = 0; i < design->variable_count; i++)
	{
		Average *averages = effects->subjects[i].averages;
		size_t count =
			is_factor(design->variables[i].variable) ? design->variables[i].levels.count : 1;

		for (size_t j = 0; averages && j < count; j++)
		{
			shards_add(shards, &averages[j].sum, 1);
			shards_add(shards, &averages[j].unknowns, 1);
			shards_add(shards, averages[j].gradient, design->column_count);
		}
	}
	shifts_list_sums(effects->shifts, shards);
}

static void
add_average(Average *to, double factor, const Average *from, size_t size)
{
	to->sum += factor * from->sum;
	to->unknowns += from->unknowns;
	add_scaled(to->gradient, factor, from->gradient, size);
}

/* Adds up x, log(x) and so on. */
static void
find_number_effect(const Effects *effects, size_t index, Average *effect)
{
	size_t size = effects->design->column_count;

	for (size_t i = index; i < effects->design->variable_count; i++)
	{
		const Subject *subject = &effects->subjects[i];

		if (!is_same_number(effects, index, i))
			continue;
		if (subject->derivative)
		{
			add_average(effect, 1, subject->averages, size);
			continue;
		}

		size_t column = subject->alone->first;
		double coefficient = effects->fit->coefficients.values[column];

		effect->sum += coefficient * effects->slopes;
		effect->unknowns += effects->fit->standings[column] != STANDING_ESTIMATED;
		effect->gradient[column] += effects->slopes;
		add_scaled(effect->gradient, coefficient, effects->bends, size);
	}
}

static void
find_level_effect(const Effects *effects, const Subject *subject, size_t level, Average *effect)
{
	if (subject->alone)
	{
		effect->sum = shifts_contrast(effects->shifts, subject->alone, level, effect->gradient);
		return;
	}
	effect->unknowns = !subject->averages;
	if (!subject->averages)
		return;
	add_average(effect, 1, &subject->averages[level], effects->design->column_count);
	add_average(effect, -1, &subject->averages[0], effects->design->column_count);
}

static bool
find_effect(void *context, size_t index, double *gradient)
{
	const Listing *listing = context;
	Entry *entry = &listing->entries[index];
	Average effect = {.gradient = gradient};

	if (entry->level > 0)
		find_level_effect(listing->effects, &listing->effects->subjects[entry->variable],
						  entry->level, &effect);
	else
		find_number_effect(listing->effects, entry->variable, &effect);
	entry->sum = effect.unknowns == 0 && isfinite(effect.sum) ? effect.sum : NAN;
	return !isnan(entry->sum);
}

/* A column of numbers is listed at its first variable. */
static Listing
list_effects(const Effects *effects)
{
	Listing listing = {effects, NEW_ARRAY(Entry, 0)};
	size_t capacity = 0;

	for (size_t i = 0; i < effects->design->variable_count; i++)
	{
		const DesignVariable *variable = &effects->design->variables[i];
		bool has_levels = is_factor(variable->variable),
			 is_listed = effects->subjects[i].is_in_terms;

		for (size_t earlier = 0; !has_levels && earlier < i; earlier++)
			is_listed &= !is_same_number(effects, i, earlier);
		for (size_t level = has_levels; is_listed && level < GREATER(variable->levels.count, 1);
			 level++)
		{
			RESERVE(listing.entries, capacity, listing.count + 1);
			listing.entries[listing.count++] = (Entry){i, level};
		}
	}
	return listing;
}

void
effects_finish(const Effects *effects, const Covariance *covariance, Table *table)
{
	Listing listing = list_effects(effects);
	const double *errors = standard_errors(covariance, listing.count, find_effect, &listing);
	double n = effects->fit->totals.weight;

	for (size_t i = 0; i < listing.count; i++)
	{
		Entry entry = listing.entries[i];
		const DesignVariable *variable = &effects->design->variables[entry.variable];

		TABLE_ADD(table, {.text = effects->fit->regression->outcome},
				  {.text = variable->variable.column},
				  {.text = entry.level > 0 ? variable->levels.names[entry.level] : NO_TEXT},
				  {.number = entry.sum / n}, {.number = errors[i] / n});
	}
}
