/*
 * numeric_test.c
 *		Distributions against R's values, and Cholesky factors against their definitions.
 */
#include "check.h"
#include "numeric/distributions.h"
#include "numeric/gamma.h"
#include "numeric/newton.h"
#include "numeric/random.h"

#define SIZE 230
#define BLOCK_FIRST 20
#define BLOCK_COUNT 100
#define ROWS 900

static void
test_distributions(void)
{
	check_near(chi_square_tail(0.5, 1), 0.47950012218695348, 1e-13, "chi-square, by the series");
	check_near(chi_square_tail(1419.2312518162598, 32), 2.9920062546904116e-278, 1e-12, "far out");
	check_near(chi_square_tail(10300, 1e4), 0.017638117447345399, 1e-10, "with many degrees");
	check_near(t_tail(0.3, 1), 0.40722642092225769, 1e-13, "t near zero");
	check_near(t_tail(12, 3.5), 0.00028726709642806395, 1e-13, "t far out");
	check_near(t_tail(-2, 20), 0.97036723227671473, 1e-13, "t below zero");
	check_near(t_tail(5, 99999), 2.8713508877053596e-07, 1e-9, "t with many degrees");
	check_near(t_tail(5, 2e5), 2.8689324583921437e-07, 1e-12, "t as a transformed normal");
	check_near(f_tail(3.2, 4, 17), 0.039402570364665442, 1e-13, "F");
	check_near(critical_value(0.95, 1), 12.706204736174694, 1e-12, "a quantile of Cauchy's");
	check_near(critical_value(1 - 1e-6, 3), 130.15458956192757, 1e-9, "a far quantile of t");
	check_near(critical_value(0.95, 1e7), 1.9599642217672049, 1e-12, "one that is nearly normal");
	check_near(normal_quantile(1e-300), -37.047096299361201, 1e-14, "a far normal quantile");
	check_near(normal_quantile(0.975), 1.9599639845400536, 1e-14, "the usual one");
	check_near(log_normal_tail(40), -804.6084420137538, 1e-14, "a tail that underflows");
}

static void
test_gamma(void)
{
	static const double x[] = {1e-8, 0.7, 35, 1e9};
	static const double want[3][4] = {
		{18.420680738180209, 0.2608672465316666, 88.580827542197667, 19723265827.503716},
		{-100000000.57721566, -1.2200235536979349, 3.5409943255438998, 20.723265836446412},
		{1e16, 2.8340491566946104, 0.028983478471641531, 1.0000000005000008e-09}};
	double have[3][4];

	gamma_functions(x, 4, have[0], have[1], have[2]);
	for (int f = 0; f < 3; f++)
		for (int i = 0; i < 4; i++)
			check_near(have[f][i], want[f][i], 1e-13,
					   formatted("gamma function %d at %g", f, x[i]));
}

/* Column 7 repeats 3, column 5 is the sum of two levels, and 200 is a level plus column 1. */
static Symmetric
sample_gram(Shape shape)
{
	Random random = random_stream(1, 1);
	Symmetric gram = symmetric_zeros(shape);
	double row[SIZE];

	for (int r = 0; r < ROWS; r++)
	{
		for (size_t j = 0; j < SIZE; j++)
			row[j] = j - BLOCK_FIRST < BLOCK_COUNT ? j - BLOCK_FIRST == (size_t) r % BLOCK_COUNT
												   : random_uniform(&random) - 0.3;
		row[7] = 2 * row[3];
		row[5] = row[30] + row[60];
		row[200] = row[90] + row[1];
		for (size_t i = 0; i < SIZE; i++)
			for (size_t j = 0; j <= i && row[i] != 0; j++)
				if (row[j] != 0)
					symmetric_add(gram, i, j, row[i] * row[j]);
	}
	return gram;
}

/* Row i is i times b, whose solution is x. */
static void
test_many_rows(const Cholesky *factor, const double *b, const double *x)
{
	enum
	{
		COUNT = CHOLESKY_BATCH + 3
	};
	Matrix rows = matrix_of(NEW_ZEROS(double, COUNT *SIZE), COUNT, SIZE);
	double variances[20], worst = 0;

	for (size_t i = 0; i < COUNT; i++)
		add_scaled(matrix_row(rows, i), (double) i, b, SIZE);
	cholesky_variances(factor, matrix_of(COPY_OF(rows.values, 20 * SIZE), 20, SIZE), variances);
	check_near(variances[19], 19 * 19 * dot(b, x, SIZE), 1e-12, "a variance agrees with it");
	cholesky_solve_rows(factor, rows);
	for (size_t i = 1; i < COUNT; i++)
		for (size_t j = 0; j < SIZE; j++)
			worst = fmax(worst, fabs(matrix_row(rows, i)[j] / (double) i - x[j]));
	check(worst < 1e-12, "and so do the solutions of many rows at once");
}

/* Returns the log determinant. */
static double
test_cholesky(Shape shape)
{
	Symmetric gram = sample_gram(shape);
	Cholesky *factor = cholesky_create(shape);
	bool dependent[SIZE] = {0};
	double least[SIZE], b[SIZE], x[SIZE];
	size_t wrong = 0;
	double worst = 0;

	for (size_t j = 0; j < SIZE; j++)
	{
		least[j] = 1e-10 * symmetric_get(gram, j, j);
		x[j] = b[j] = sin((double) j);
	}
	mark_dependent_columns(gram, least, dependent);
	for (size_t j = 0; j < SIZE; j++)
		wrong += dependent[j] != (j == 7 || j == 60 || j == 200);
	check(wrong == 0, "the last of each set of dependent columns is marked");
	check(cholesky_factor(factor, gram, dependent), "the others are positive definite");
	cholesky_solve(factor, x);
	for (size_t i = 0; i < SIZE; i++)
	{
		double product = 0;

		for (size_t j = 0; j < SIZE; j++)
			product += symmetric_get(gram, i, j) * x[j];
		worst = fmax(worst, fabs(dependent[i] ? x[i] : product - b[i]));
	}
	check(worst < 1e-11, "a solution solves");
	test_many_rows(factor, b, x);

	double log_determinant = cholesky_log_determinant(factor);

	symmetric_add(gram, SIZE - 1, SIZE - 1, -1e4);
	check(!cholesky_factor(factor, gram, dependent), "an indefinite matrix is refused");
	return log_determinant;
}

static void
rise_for_ever(void *context, const double *x, Information information, Sums *sums)
{
	sums->value = log(x[0]);
	sums->gradient[0] = 1 / x[0];
	sums->information.rows[0] = 1 / (x[0] * x[0]);
}

int
main(void)
{
	test_distributions();
	test_gamma();
	check_near(test_cholesky((Shape){SIZE, BLOCK_FIRST, BLOCK_COUNT}), test_cholesky((Shape){SIZE}),
			   1e-12, "a diagonal block does not change the determinant");
	check(newton_maximize(&(Objective){{1}, rise_for_ever}, &(double){1}).outcome == NEWTON_FAILED,
		  "a function without a maximum does not converge");
	return checks_done();
}
