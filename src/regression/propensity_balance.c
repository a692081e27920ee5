/*
 * propensity_balance.c
 *		How well the arms overlap, and how alike the weights make them.
 */
#include "regression/propensity.h"

#define EXTREME_PROPENSITY 0.01
#define LARGEST_BALANCED_GAP 0.1
#define HISTOGRAM_BINS 40

const Column overlap_columns[9] = {
	{"effect", COLUMN_TEXT},        {"n", COLUMN_NUMBER},           {"n_treated", COLUMN_NUMBER},
	{"e_min", COLUMN_NUMBER},       {"e_max", COLUMN_NUMBER},       {"n_outside", COLUMN_NUMBER},
	{"ess_treated", COLUMN_NUMBER}, {"ess_control", COLUMN_NUMBER}, {"max_weight", COLUMN_NUMBER}};

const Column balance_columns[6] = {{"effect", COLUMN_TEXT},      {"term", COLUMN_TEXT},
								   {"level", COLUMN_TEXT},       {"smd_before", COLUMN_NUMBER},
								   {"smd_after", COLUMN_NUMBER}, {"balanced", COLUMN_BOOLEAN}};

const Column histogram_columns[4] = {{"bin_start", COLUMN_NUMBER},
									 {"bin_end", COLUMN_NUMBER},
									 {"untreated", COLUMN_NUMBER},
									 {"treated", COLUMN_NUMBER}};

typedef enum Weighting
{
	PLAIN_UNTREATED,
	PLAIN_TREATED,
	ATE_UNTREATED,
	ATE_TREATED,
	ATT_UNTREATED,
	WEIGHTING_COUNT
} Weighting;

typedef struct Weighted
{
	double *sums; /* of each column; the intercept's is the total */
	double squares;
	double largest;
} Weighted;

typedef struct Survey
{
	Block *block; /* the columns as written, each less a constant, unlike the fit's */
	Weighted weightings[WEIGHTING_COUNT];
	double *column_squares[2]; /* by arm */
	double lowest;
	double highest;
	double outside;
	double histogram[HISTOGRAM_BINS + 1][2]; /* the last bin is for exactly 1 */
} Survey;

static ALWAYS_INLINE void
add_weighting(const Block *block, const RowTerms *rows, const double *weights, Weighted *weighted)
{
	double counted[BLOCK_ROWS], largest = weighted->largest;

#pragma omp simd reduction(max : largest)
	for (size_t i = 0; i < rows->count; i++)
	{
		counted[i] = rows->w[i] * weights[i];
		largest = GREATER(largest, weights[i]);
	}
	weighted->largest = largest;
	weighted->squares += dot(counted, weights, rows->count);
	block_add_transposed(block, counted, weighted->sums);
}

/* Leaves the block's entries squared. */
static ALWAYS_INLINE void
add_column_squares(const RowTerms *rows, Survey *survey)
{
	const Block *block = survey->block;
	double counted[BLOCK_ROWS];

#pragma omp simd
	for (size_t i = 0; i < block->count * block->stride; i++)
		block->dense[i] *= block->dense[i];
	for (size_t s = 0; s < block->design->sparse_count; s++)
		for (size_t i = s * block->capacity; i < s * block->capacity + block->count; i++)
			block->values[i] *= block->values[i];
	for (int d = 0; d < 2; d++)
	{
		for (size_t i = 0; i < block->count; i++)
			counted[i] = rows->w[i] * (rows->y[i] == d);
		block_add_transposed(block, counted, survey->column_squares[d]);
	}
}

VECTORIZED static void
survey_rows(Pass *pass, void *context)
{
	Survey *survey = context;
	const RowTerms *rows = pass->rows;
	double e[BLOCK_ROWS], slopes[BLOCK_ROWS], weights[WEIGHTING_COUNT][BLOCK_ROWS];

	pass->regression->family->mean(rows->eta[0], rows->count, e, slopes);
	for (size_t i = 0; i < rows->count; i++)
	{
		survey->lowest = LESSER(survey->lowest, e[i]);
		survey->highest = GREATER(survey->highest, e[i]);
		survey->histogram[(int) (e[i] * HISTOGRAM_BINS)][rows->y[i] > 0] += rows->w[i];
		if (e[i] < EXTREME_PROPENSITY || e[i] > 1 - EXTREME_PROPENSITY)
			survey->outside += rows->w[i];
	}
#pragma omp simd
	for (size_t i = 0; i < rows->count; i++)
	{
		double d = rows->y[i], v = 1 / (d * e[i] + (1 - d) * (1 - e[i]));

		weights[PLAIN_UNTREATED][i] = 1 - d;
		weights[PLAIN_TREATED][i] = d;
		weights[ATE_UNTREATED][i] = (1 - d) * v;
		weights[ATE_TREATED][i] = d * v;
		weights[ATT_UNTREATED][i] = (1 - d) * v * e[i];
	}
	block_load(survey->block, pass->blocks[0]->rows, rows->count);
	for (int k = 0; k < WEIGHTING_COUNT; k++)
		add_weighting(survey->block, rows, weights[k], &survey->weightings[k]);
	add_column_squares(rows, survey);
}

static double
mean_gap(const Weighted *treated, const Weighted *untreated, size_t column)
{
	return treated->sums[column] / treated->sums[0] - untreated->sums[column] / untreated->sums[0];
}

static double
arm_variance(const Survey *survey, int d, size_t column)
{
	const double *sums = survey->weightings[d ? PLAIN_TREATED : PLAIN_UNTREATED].sums;
	double squares = survey->column_squares[d][column];
	double spread = squares - sums[column] * sums[column] / sums[0];

	return spread > 1e-12 * squares ? spread / (sums[0] - 1) : 0;
}

static void
add_effect(const Survey *survey, const Fit *fit, bool is_att, Diagnostics tables)
{
	const Design *design = fit->regression->designs[0];
	const Weighted *all = survey->weightings;
	const Weighted *treated = &all[is_att ? PLAIN_TREATED : ATE_TREATED];
	const Weighted *untreated = &all[is_att ? ATT_UNTREATED : ATE_UNTREATED];
	Text effect = is_att ? TEXT("att") : TEXT("ate");
	Dictionary *unbalanced = dictionary_create();

	TABLE_ADD(tables.overlap, {.text = effect}, {.number = fit->totals.weight},
			  {.number = all[PLAIN_TREATED].sums[0]}, {.number = survey->lowest},
			  {.number = survey->highest}, {.number = survey->outside},
			  {.number = treated->sums[0] * treated->sums[0] / treated->squares},
			  {.number = untreated->sums[0] * untreated->sums[0] / untreated->squares},
			  {.number = fmax(treated->largest, untreated->largest)});
	for (const DesignTerm *term = design->terms + 1; term < design->terms + design->term_count;
		 term++)
		for (size_t j = term->first; j < term->first + term->width; j++)
		{
			double variance = (arm_variance(survey, 1, j) + arm_variance(survey, is_att, j)) / 2;
			double sd = variance > 0 ? sqrt(variance) : NAN;
			double after = mean_gap(treated, untreated, j) / sd;

			TABLE_ADD(tables.balance, {.text = effect}, {.text = term->name},
					  {.text = design_level_name(design, term, j)},
					  {.number = mean_gap(&all[PLAIN_TREATED], &all[PLAIN_UNTREATED], j) / sd},
					  {.number = after},
					  {.integer = isnan(after) ? NO_INTEGER : fabs(after) <= LARGEST_BALANCED_GAP});
			if (fabs(after) > LARGEST_BALANCED_GAP)
				dictionary_code(unbalanced, term->name);
		}
	if (!is_att && unbalanced->count > 0)
		WARN(formatted("the arms still differ in %s after weighting",
					   quoted_list((TextList){unbalanced->entries, unbalanced->count})),
			 "balance() shows by how much.",
			 "Add interactions or transforms to the treatment's formula.");
}

Diagnostics
comparison_diagnostics(const Comparison *comparison, const FormulaPart *terms)
{
	const Fit *fit = comparison->fits[NUISANCE_PROPENSITY];
	size_t columns = fit->pass->shape.size;
	const Design *written = design_create(comparison->frame, terms, CENTRED_ON_INTERCEPT);
	Survey survey = {.block = block_create(written, fit->pass->blocks[0]->capacity),
					 .column_squares = {NEW_ZEROS(double, columns), NEW_ZEROS(double, columns)},
					 .lowest = 1};
	Diagnostics tables = {TABLE_NEW(overlap_columns), TABLE_NEW(balance_columns),
						  TABLE_NEW(histogram_columns)};

	for (int k = 0; k < WEIGHTING_COUNT; k++)
		survey.weightings[k].sums = NEW_ZEROS(double, columns);
	pass_scan(fit->pass, fit->coefficients, survey_rows, &survey);
	add_effect(&survey, fit, false, tables);
	add_effect(&survey, fit, true, tables);
	for (int d = 0; d < 2; d++)
		survey.histogram[HISTOGRAM_BINS - 1][d] += survey.histogram[HISTOGRAM_BINS][d];
	for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
		TABLE_ADD(tables.histogram, {.number = (double) bin / HISTOGRAM_BINS},
				  {.number = (bin + 1.0) / HISTOGRAM_BINS},
				  {.number = survey.histogram[bin][0] / survey.weightings[PLAIN_UNTREATED].sums[0]},
				  {.number = survey.histogram[bin][1] / survey.weightings[PLAIN_TREATED].sums[0]});
	return tables;
}
