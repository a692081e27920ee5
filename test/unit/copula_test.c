/*
 * copula_test.c
 *		The copulas' cells and slopes, against 900-digit values, identities and differences.
 */
#include <stdio.h>
#include <stdlib.h>

#include "check.h"
#include "numeric/distributions.h"
#include "numeric/random.h"
#include "numeric/vector.h"
#include "treatment/copula.h"

/* Enough copies of a row to go through both the vector loop and its remainder. */
#define COPIES 9

/* In the order of the reference files. */
static const CopulaCell funnel_cells[] = {CELL_00, CELL_010, CELL_011, CELL_10, CELL_110, CELL_111};
static const char *const funnel_names[] = {"p00", "p010", "p011", "p10", "p110", "p111"};
static const CopulaCell pair_cells[] = {CELL_00, CELL_01, CELL_10, CELL_11};

typedef struct Evaluation
{
	double log_p;
	double first[BY_THETA + 1];
	double second[BY_THETA + 1][BY_THETA + 1];
} Evaluation;

/* `at` holds the three predictors and theta. */
static Evaluation
evaluate(CopulaFamily family, CopulaCell cell, const double *at, size_t lane)
{
	Copula copula = {family, cell_equations(cell), at[BY_THETA]};
	Lanes eta[MOST_EQUATIONS], log_p;
	Predictors rows = {{eta[0], eta[1], eta[2]}, COPIES};
	CellSlopes slopes;

	for (int j = 0; j < MOST_EQUATIONS; j++)
		for (size_t i = 0; i < COPIES; i++)
			eta[j][i] = at[j];
	copula_log_cell(copula, cell, rows, log_p);

	Evaluation result = {log_p[lane]};

	if (!isfinite(result.log_p))
		return result;
	copula_cell_slopes(copula, cell, rows, log_p, 2, &slopes);
	for (int j = 0; j <= BY_THETA; j++)
	{
		result.first[j] = slopes.first[j][lane];
		for (int k = j; k <= BY_THETA; k++)
			result.second[j][k] = slopes.second[j][k][lane];
	}
	return result;
}

static double
chance(CopulaFamily family, CopulaCell cell, const double *at)
{
	return exp(evaluate(family, cell, at, 0).log_p);
}

/* Skips the header.  NULL where the reference values are absent. */
static FILE *
open_reference(const char *name)
{
	const char *shared = getenv("ATTRIB_SHARED");
	char header[200];
	FILE *file =
		shared && *shared ? fopen(formatted("%s/reference/treatment/%s", shared, name), "r") : NULL;

	if (file && fgets(header, sizeof header, file))
		return file;
	check(true, formatted("%s # SKIP the reference values are absent", name));
	return NULL;
}

/* Reads numbers that each end with a comma or the line, and returns what follows. */
static char *
read_numbers(char *text, double *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++, text += strcspn(text, ",\n") + 1)
		numbers[i] = strtod(text, NULL);
	return text;
}

static bool
is_close(double have, double want, double relative)
{
	return have >= 0 && fabs(have - want) <= 1e-14 &&
		   (want == 0 || fabs(have / want - 1) <= relative);
}

static size_t
count_wrong_cells(const double *at, const double *want, double relative, size_t lane)
{
	double pairs[] = {want[0], want[1] + want[2], want[3], want[4] + want[5]};
	bool is_rarest = at[0] == -30 && at[1] == -30 && at[2] == -30;
	size_t wrong = 0;

	for (size_t c = 0; c < COUNT_OF(funnel_cells); c++)
		wrong += !is_close(exp(evaluate(COPULA_CLAYTON, funnel_cells[c], at, lane).log_p), want[c],
						   is_rarest && funnel_cells[c] == CELL_111 ? 0.5 : relative);
	for (size_t c = 0; c < COUNT_OF(pair_cells); c++)
		wrong += !is_close(exp(evaluate(COPULA_CLAYTON, pair_cells[c], at, lane).log_p), pairs[c],
						   relative);
	return wrong;
}

static void
test_reference_cells(FILE *file)
{
	size_t rows = 0, wrong = 0;
	char line[400];

	for (; fgets(line, sizeof line, file); rows++)
	{
		double numbers[10], relative = strncmp(line, "ordinary", 8) == 0 ? 1e-11 : 1e-6;

		read_numbers(strchr(line, ',') + 1, numbers, COUNT_OF(numbers));

		size_t faults = count_wrong_cells(numbers, numbers + 4, relative, 0) +
						count_wrong_cells(numbers, numbers + 4, relative, COPIES - 1);

		if (faults > 0)
			printf("# %s", line);
		wrong += faults;
	}
	check(rows == 240 && wrong == 0, "Clayton's cells equal the reference");
}

static void
test_reference_gradients(FILE *file)
{
	size_t rows = 0, wrong = 0;
	char line[400];

	for (; fgets(line, sizeof line, file); rows++)
	{
		double at[4], want[5];
		char *name = read_numbers(line, at, 4), *end = strchr(name, ',');
		size_t c = 0;

		*end = '\0';
		read_numbers(end + 1, want, 5);
		while (c + 1 < COUNT_OF(funnel_names) && strcmp(funnel_names[c], name) != 0)
			c++;

		Evaluation have = evaluate(COPULA_CLAYTON, funnel_cells[c], at, 0);

		for (int j = 0; j <= BY_THETA; j++)
			wrong += !(fabs(exp(have.log_p) * have.first[j] - want[j + 1]) <= 1e-12);
	}
	check(rows == 324 && wrong == 0, "their derivatives equal the reference");
}

static double
total_chance(const double *at)
{
	double total = 0;

	for (size_t c = 0; c < COUNT_OF(funnel_cells); c++)
		total += chance(COPULA_CLAYTON, funnel_cells[c], at);
	return total;
}

static void
test_edges(void)
{
	static const double tiny[] = {0, 1e-17, 1e-12};
	double worst = 0;

	for (size_t i = 0; i < COUNT_OF(tiny); i++)
	{
		Evaluation have = evaluate(COPULA_CLAYTON, CELL_00, (double[]){0, 0, 0, tiny[i]}, 0);

		check_near(exp(have.log_p), 0.25, 4e-12, "near theta = 0 the equations are independent");
		check_near(have.first[BY_THETA], M_LN2 * M_LN2, 1e-11,
				   "and the slope by theta is log(2)^2");
	}
	for (int corner = 0; corner < 8; corner++)
	{
		double at[] = {corner & 1 ? 30 : -30, corner & 2 ? 30 : -30, corner & 4 ? 30 : -30, 18};
		double error = fabs(total_chance(at) - 1);

		worst = error <= worst ? worst : error;
	}
	check(worst < 1e-14, "at theta = 18 and predictors of 30, the cells add up to 1");
	check(chance(COPULA_CLAYTON, CELL_00, (double[]){3, 3, 0, -0.5}) == 0,
		  "a cell can be ruled out");
}

/* The largest error of a slope against central differences of the order below. */
static double
slope_error(CopulaFamily family, CopulaCell cell, const double *at)
{
	Evaluation here = evaluate(family, cell, at, 0);
	double step = 2e-4, worst = 0;

	for (int k = 0; k <= BY_THETA; k++)
	{
		double moved[2][BY_THETA + 1];

		for (int j = 0; j <= BY_THETA; j++)
		{
			moved[0][j] = at[j] - step * (j == k);
			moved[1][j] = at[j] + step * (j == k);
		}

		Evaluation below = evaluate(family, cell, moved[0], 0),
				   above = evaluate(family, cell, moved[1], 0);

		for (int j = -1; j <= k; j++)
		{
			double have = j < 0 ? here.first[k] : here.second[j][k];
			double change = j < 0 ? above.log_p - below.log_p : above.first[j] - below.first[j];
			double error = fabs(change / (2 * step) - have) / (1 + fabs(have));

			worst = error <= worst ? worst : error;
		}
	}
	return worst;
}

static void
test_slopes(CopulaFamily family)
{
	static const double taus[] = {-0.15, -1e-5, 0, 3e-5, 0.01, 0.5};
	Random random = random_stream(1, family);
	size_t wrong = 0;

	for (size_t trial = 0; trial < 10 * COUNT_OF(taus); trial++)
	{
		double at[] = {random_normal(&random), random_normal(&random) - 1,
					   random_normal(&random) - 1,
					   copula_theta(family, taus[trial % COUNT_OF(taus)])};

		for (CopulaCell cell = 0; cell < CELL_COUNT; cell++)
			if (family == COPULA_CLAYTON || cell_equations(cell) == 2)
				wrong += !(slope_error(family, cell, at) < 1e-4);
	}
	check(wrong == 0, formatted("the slopes of %s equal differences", copula_names[family]));
}

/* P(both give 1), by Simpson's rule over the first normal error. */
static double
integrate_gaussian(const double *at)
{
	double x = normal_quantile(1 / (1 + exp(-at[0]))), y = normal_quantile(1 / (1 + exp(-at[1])));
	double rho = at[BY_THETA], step = 1e-3, sum = 0;

	for (int i = 0; i <= 12000; i++)
	{
		double t = x - i * step;

		sum += (i == 0 ? 1 : 2 + i % 2 * 2) * normal_density(t) *
			   normal_tail((rho * t - y) / sqrt(1 - rho * rho));
	}
	return sum * step / 3;
}

static void
test_symmetric_families(void)
{
	static const double places[][4] = {{0.5, -1, 0, 0.25}, {2, 1, 0, -0.7},
									   {-4, -3, 0, 0.95},  {-6, -5, 0, -0.8},
									   {-20, 1, 0, -0.45}, {-1, -0.5, 0, -0.95}};

	for (size_t i = 0; i < COUNT_OF(places); i++)
	{
		const double *at = places[i];
		long double a = 1 / (1 + expl(-at[0])), b = 1 / (1 + expl(-at[1])),
					theta = 20 * at[BY_THETA];

		check_near(chance(COPULA_GAUSSIAN, CELL_11, at), integrate_gaussian(at), 1e-8,
				   "the Gaussian cell equals its integral");
		check_near(chance(COPULA_FRANK, CELL_11, (double[]){at[0], at[1], 0, theta}),
				   -log1pl(expm1l(-theta * a) * expm1l(-theta * b) / expm1l(-theta)) / theta, 1e-12,
				   "Frank's cell equals its formula in long doubles");
	}
	check_near(chance(COPULA_FRANK, CELL_11, (double[]){5, 30, 0, 38}), 1 / (1 + exp(-5)), 1e-12,
			   "also where that formula cancels");
	check_near(copula_tau(COPULA_FRANK, 5.7363), 0.5, 1e-5,
			   "Frank's tau is one half at theta = 5.7363");
	for (int i = -9; i <= 9; i += 3)
		check_near(copula_tau(COPULA_FRANK, copula_theta(COPULA_FRANK, i / 10.)), i / 10., 1e-12,
				   "and theta follows from tau");
}

static void
with_reference(const char *name, void (*test)(FILE *))
{
	FILE *file = open_reference(name);

	if (!file)
		return;
	test(file);
	fclose(file);
}

int
main(void)
{
	with_reference("copula_cells.csv", test_reference_cells);
	with_reference("copula_gradients.csv", test_reference_gradients);
	test_edges();
	for (CopulaFamily family = 0; copula_names[family]; family++)
		test_slopes(family);
	test_symmetric_families();
	return checks_done();
}
