/*
 * likelihood.c
 *		Passes over a treatment model's patterns, a block of one cell at a time.
 */
#include "treatment/likelihood.h"

/* A sweep of first derivatives has those by each eta, and then those by each eta and theta. */
#define WITH_THETA MOST_EQUATIONS

/* The lane of each pair of equations in a sweep of second derivatives. */
static const int pair_lanes[MOST_EQUATIONS][MOST_EQUATIONS] = {{0, 1, 2}, {1, 3, 4}, {2, 4, 5}};

typedef struct SlopeSums
{
	Sweep *first;
	Sweep *second; /* at order 2 */
	double by_theta;
	double by_theta_twice;
} SlopeSums;

VECTORIZED void
add_log_likelihoods(const TreatmentRows *rows, const PointSweep *sweeps, size_t count,
					double *values)
{
	Lanes eta[MOST_EQUATIONS][SWEEP], log_p;

	for (CopulaCell cell = 0; cell < CELL_COUNT; cell++)
		for (size_t first = rows->cell_starts[cell]; first < rows->cell_starts[cell + 1];
			 first += COPULA_BLOCK)
		{
			Stretch stretch = cell_stretch(rows, cell, first);
			Stretch untreated = {stretch.rows, stretch.count, 0, rows->base_width};

			host_check_interrupts();
			for (size_t s = 0; s < count; s++)
			{
				for (int j = 0; j < cell_equations(cell); j++)
					sweep_predictors(rows, j == 0 ? untreated : stretch, sweeps[s].coefficients[j],
									 eta[j]);
				for (size_t k = 0; k < sweeps[s].count; k++)
				{
					Predictors predictors = {{eta[0][k], eta[1][k], eta[2][k]}, stretch.count};

					copula_log_cell(sweeps[s].copulas[k], cell, predictors, log_p);
					values[s * SWEEP + k] +=
						dot(log_p, rows->pattern_weights + first, stretch.count);
				}
			}
		}
}

static ALWAYS_INLINE void
weigh(const double *slopes, const double *weights, size_t count, double *result)
{
	EACH_LANE (i, count)
		result[i] = weights[i] * slopes[i];
}

VECTORIZED static void
add_slopes(const TreatmentRows *rows, Stretch stretch, const double *weights,
		   const CellSlopes *slopes, SlopeSums *sums)
{
	size_t count = stretch.count;
	Lanes lanes[SWEEP] = {0};

	sums->by_theta += dot(slopes->first[BY_THETA], weights, count);
	for (int j = 0; j < rows->equations; j++)
	{
		weigh(slopes->first[j], weights, count, lanes[j]);
		if (sums->second)
			weigh(slopes->second[j][BY_THETA], weights, count, lanes[WITH_THETA + j]);
	}
	sweep_sums(rows, stretch, lanes, sums->first);
	if (!sums->second)
		return;

	sums->by_theta_twice += dot(slopes->second[BY_THETA][BY_THETA], weights, count);
	for (int j = 0; j < rows->equations; j++)
		for (int k = j; k < rows->equations; k++)
			weigh(slopes->second[j][k], weights, count, lanes[pair_lanes[j][k]]);
	sweep_products(rows, stretch, lanes, sums->second);
}

static double
sum_slopes(const TreatmentRows *rows, Copula copula, const Sweep *coefficients, int order,
		   SlopeSums *sums)
{
	Lanes eta[SWEEP], log_p;
	CellSlopes slopes;
	double value = 0;

	for (CopulaCell cell = 0; cell < CELL_COUNT; cell++)
		for (size_t first = rows->cell_starts[cell]; first < rows->cell_starts[cell + 1];
			 first += COPULA_BLOCK)
		{
			Stretch stretch = cell_stretch(rows, cell, first);
			Predictors predictors = {{eta[0], eta[1], eta[2]}, stretch.count};

			host_check_interrupts();
			sweep_predictors(rows, stretch, coefficients, eta);
			copula_log_cell(copula, cell, predictors, log_p);
			value += dot(log_p, rows->pattern_weights + first, stretch.count);
			if (!isfinite(value))
				return -INFINITY;
			copula_cell_slopes(copula, cell, predictors, log_p, order, &slopes);
			add_slopes(rows, stretch, rows->pattern_weights + first, &slopes, sums);
		}
	return value;
}

static Symmetric
arrange_information(const TreatmentRows *rows, const SlopeSums *sums)
{
	size_t columns = rows->column_count, theta = slope_count(rows) - 1;
	Symmetric information = symmetric_zeros((Shape){theta + 1});

	for (int j = 0; j < rows->equations; j++)
		for (size_t a = 0; a < columns; a++)
		{
			size_t i = j * columns + a;
			double *row = symmetric_row(information, i);

			for (int k = 0; k < rows->equations; k++)
				for (size_t b = 0; b < columns; b++)
					*row++ =
						-sums->second[LESSER(a, b) * columns + GREATER(a, b)][pair_lanes[j][k]];
			symmetric_add(information, i, theta, -sums->first[a][WITH_THETA + j]);
		}
	symmetric_add(information, theta, theta, -sums->by_theta_twice);
	return information;
}

Sums
likelihood_pass(const TreatmentRows *rows, Copula copula, const double *coefficients, int order)
{
	size_t columns = rows->column_count, theta = slope_count(rows) - 1;
	Sweep *by_column = sweeps_create(columns);
	SlopeSums slopes = {sweeps_create(columns),
						order == 2 ? sweeps_create(columns * columns) : NULL};
	Sums sums = {.gradient = NEW_ARRAY(double, theta + 1)};

	for (int j = 0; j < rows->equations; j++)
		for (size_t c = 0; c < columns; c++)
			by_column[c][j] = coefficients[j * columns + c];
	sums.value = sum_slopes(rows, copula, by_column, order, &slopes);
	for (int j = 0; j < rows->equations; j++)
		for (size_t c = 0; c < columns; c++)
			sums.gradient[j * columns + c] = slopes.first[c][j];
	sums.gradient[theta] = slopes.by_theta;
	if (order == 2)
		sums.information = arrange_information(rows, &slopes);
	return sums;
}
