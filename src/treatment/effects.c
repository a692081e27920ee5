/*
 * effects.c
 *		Averages each row's chances, with and without treatment, for many points.
 */
#include "treatment/effects.h"

#include "treatment/likelihood.h"

/* The predictors of a block of rows, for a sweep of points. */
typedef struct Worlds
{
	Lanes untreated[MOST_EQUATIONS][SWEEP];
	Lanes treated[MOST_EQUATIONS][SWEEP]; /* but for the selection, which is the same */
	uint32_t numbers[COPULA_BLOCK];
	size_t first;
	size_t count;
} Worlds;

static ALWAYS_INLINE void
load_worlds(const TreatmentRows *rows, const PointSweep *sweep, size_t first, Worlds *worlds)
{
	Stretch base = row_stretch(rows, first, worlds->numbers);
	Stretch added = {base.rows, base.count, rows->base_width, rows->width};

	worlds->first = first;
	worlds->count = base.count;
	for (int j = 0; j < rows->equations; j++)
		sweep_predictors(rows, base, sweep->coefficients[j], worlds->untreated[j]);
	for (int j = 1; j < rows->equations; j++)
	{
		sweep_predictors(rows, added, sweep->coefficients[j], worlds->treated[j]);
		for (size_t k = 0; k < sweep->count; k++)
			add_scaled(worlds->treated[j][k], 1, worlds->untreated[j][k], base.count);
	}
}

/* Neighbouring rows often share a group, so each run of them is summed first. */
static ALWAYS_INLINE void
add_to_groups(const TreatmentRows *rows, const Worlds *worlds, const double *m0, const double *m1,
			  double *sums)
{
	const double *weights = rows->weights + worlds->first;

	for (size_t g = 0; g < rows->grouping_count; g++)
	{
		const uint16_t *groups = rows->groups + worlds->first * rows->grouping_count + g;

		for (size_t i = 0; i < worlds->count;)
		{
			size_t group = groups[i * rows->grouping_count];
			double gain = 0, baseline = 0;

			for (; i < worlds->count && groups[i * rows->grouping_count] == group; i++)
			{
				gain += weights[i] * (m1[i] - m0[i]);
				baseline += weights[i] * m0[i];
			}
			sums[group * GROUP_EFFECTS + EFFECT_ATE] += gain;
			sums[group * GROUP_EFFECTS + EFFECT_BASELINE] += baseline;
		}
	}
}

/* Adds one outcome's sums, in the places of the means that they will become. */
static ALWAYS_INLINE void
add_outcome(const TreatmentRows *rows, const Worlds *worlds, const Chances *chances, int outcome,
			double *sums)
{
	const double *all = rows->weights + worlds->first, *q = chances[0].treated;
	const double *treated = rows->treated_weights + worlds->first;
	const double *m0 = chances[0].outcome[outcome], *m1 = chances[1].outcome[outcome];
	const double *p0 = chances[0].treated_and_outcome[outcome];
	const double *p1 = chances[1].treated_and_outcome[outcome];
	double ate = 0, baseline = 0, att = 0, cost = 0, paper_att = 0, paper_cost = 0;

#pragma omp simd reduction(+ : ate, baseline, att, cost, paper_att, paper_cost)
	for (size_t i = 0; i < worlds->count; i++)
	{
		double per_chance = treated[i] / q[i], shortfall = q[i] * m1[i] - p1[i];

		ate += all[i] * (m1[i] - m0[i]);
		baseline += all[i] * m0[i];
		att += per_chance * (p1[i] - p0[i]);
		cost += per_chance * shortfall;
		paper_att += treated[i] * (m1[i] - m0[i]);
		paper_cost += treated[i] * shortfall;
	}
	sums[EFFECT_ATE] += ate;
	sums[EFFECT_BASELINE] += baseline;
	sums[EFFECT_GAINED] += att;
	sums[EFFECT_COST] += cost;
	sums[EFFECT_PAPER_ATT] += paper_att;
	sums[EFFECT_PAPER_COST] += paper_cost;
	add_to_groups(rows, worlds, m0, m1, sums + OVERALL_EFFECTS);
}

/* For the block of rows from `first` on. */
VECTORIZED static void
add_block(const TreatmentRows *rows, const PointSweep *sweep, size_t first, double *sums)
{
	Worlds worlds;
	Chances chances[2];

	load_worlds(rows, sweep, first, &worlds);
	for (size_t k = 0; k < sweep->count; k++)
	{
		for (int d = 0; d < 2; d++)
		{
			Lanes(*eta)[SWEEP] = d ? worlds.treated : worlds.untreated;
			Predictors predictors = {{worlds.untreated[0][k], eta[1][k], eta[2][k]}, worlds.count};

			copula_chances(sweep->copulas[k], predictors, &chances[d]);
		}
		for (int outcome = 0; outcome < rows->equations - 1; outcome++)
			add_outcome(rows, &worlds, chances, outcome,
						sums + k * effect_count(rows) + outcome * effects_per_outcome(rows));
	}
}

double
observed_weight(const TreatmentRows *rows, int equation)
{
	double weight = 0;

	for (CopulaCell cell = 0; cell < CELL_COUNT; cell++)
	{
		if (equation >= 0 && !cell_shows(cell, equation))
			continue;
		for (size_t i = rows->cell_starts[cell]; i < rows->cell_starts[cell + 1]; i++)
			weight += rows->pattern_weights[i];
	}
	return weight;
}

static void
average_group(double *effects, double weight)
{
	effects[EFFECT_LIFT] = effects[EFFECT_ATE] / effects[EFFECT_BASELINE];
	effects[EFFECT_ATE] /= weight;
	effects[EFFECT_BASELINE] /= weight;
}

void
find_effects(Posterior posterior, Matrix points, double *effects)
{
	const TreatmentRows *rows = posterior.rows;
	const PointSweep *sweeps = point_sweeps_create(posterior, points);
	double *group_weights = NEW_ZEROS(double, rows->group_count);
	double all = observed_weight(rows, -1), treated = observed_weight(rows, 0);

	for (size_t i = 0; i < rows->row_count; i++)
		for (size_t g = 0; g < rows->grouping_count; g++)
			group_weights[rows->groups[i * rows->grouping_count + g]] += rows->weights[i];
	set_zero(effects, points.rows * effect_count(rows));
	for (size_t first = 0; first < rows->row_count; first += COPULA_BLOCK)
		for (size_t i = 0; i < points.rows; i += SWEEP)
			add_block(rows, &sweeps[i / SWEEP], first, effects + i * effect_count(rows));
	for (int outcome = 0; outcome < rows->equations - 1; outcome++)
	{
		double observed = observed_weight(rows, outcome + 1);

		for (size_t i = 0; i < points.rows; i++)
		{
			double *sums = effects + i * effect_count(rows) + outcome * effects_per_outcome(rows);

			sums[EFFECT_PAPER_LIFT] = sums[EFFECT_ATE] / observed;
			sums[EFFECT_ATT] = sums[EFFECT_GAINED] / treated;
			sums[EFFECT_COST] /= treated;
			sums[EFFECT_PAPER_ATT] /= treated;
			sums[EFFECT_PAPER_COST] /= treated;
			average_group(sums, all);
			for (size_t g = 0; g < rows->group_count; g++)
				average_group(sums + OVERALL_EFFECTS + g * GROUP_EFFECTS, group_weights[g]);
		}
	}
}

/* Lanes 0 and 1 get the selection's coefficients with one column held at either end. */
static double
shift_of(const TreatmentRows *rows, const double *selection, const Parameter *instrument)
{
	Sweep *coefficients = sweeps_create(rows->column_count);
	double ends[2] = {instrument->low, instrument->high}, shift = 0;
	uint32_t numbers[COPULA_BLOCK];
	Lanes eta[SWEEP];

	for (int end = 0; end < 2; end++)
	{
		for (size_t c = 0; c < rows->column_count; c++)
			coefficients[c][end] =
				c - instrument->term_first < instrument->term_width ? 0 : selection[c];
		coefficients[0][end] += ends[end] * selection[instrument->column];
	}
	for (size_t first = 0; first < rows->row_count; first += COPULA_BLOCK)
	{
		Stretch stretch = row_stretch(rows, first, numbers);

		sweep_predictors(rows, stretch, coefficients, eta);
		for (size_t i = 0; i < stretch.count; i++)
			shift +=
				rows->weights[first + i] * (1 / (1 + exp(-eta[1][i])) - 1 / (1 + exp(-eta[0][i])));
	}
	return fabs(shift) / observed_weight(rows, -1);
}

double
instrument_shift(Posterior posterior, const double *point)
{
	const TreatmentRows *rows = posterior.rows;
	double *coefficients = NEW_ARRAY(double, slope_count(rows)), largest = 0;

	find_coefficients(posterior, point, coefficients);
	for (size_t k = 0; k < rows->parameter_count; k++)
		if (rows->parameters[k].is_instrument)
			largest = fmax(largest, shift_of(rows, coefficients, &rows->parameters[k]));
	return largest;
}
