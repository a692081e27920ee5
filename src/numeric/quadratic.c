/*
 * quadratic.c
 *		Coordinate descent finds the signs, and a Cholesky solve finishes.
 *
 * Descent alone (Friedman et al., 2010) crawls where columns are correlated, as
 * the levels of a factor are.  With the signs known the problem is smooth, so one
 * solve reaches its top, or the first point where a sign would change.
 */
#include "numeric/quadratic.h"

#define MOST_SWEEPS 2000

/* A coordinate at the very edge of its penalty stays zero, whatever the rounding. */
#define ENTRY_MARGIN 1e-10

Quadratic
quadratic_create(Shape shape)
{
	return (Quadratic){symmetric_zeros(shape), .factor = cholesky_create(shape),
					   .inactive = NEW_ZEROS(bool, shape.size),
					   .step = NEW_ARRAY(double, shape.size)};
}

static ALWAYS_INLINE void
move(Symmetric a, size_t j, double to, double *x, double *gradient)
{
	double change = to - x[j];

	x[j] = to;
	if (!in_diagonal_block(a.shape, j))
	{
		add_scaled(gradient, -change, symmetric_row(a, j), a.shape.size);
		return;
	}
	gradient[j] -= change * a.diagonal[j - a.shape.diagonal_first];
	for (size_t r = 0; r < whole_row_count(a.shape); r++)
		gradient[whole_row_index(a.shape, r)] -= change * a.rows[r * a.shape.size + j];
}

/* Returns about twice the gain. */
VECTORIZED static double
sweep(Symmetric a, const double *penalties, double *x, double *gradient)
{
	double gain = 0;

	for (size_t j = 0; j < a.shape.size; j++)
	{
		double curvature = symmetric_get(a, j, j);
		double pull = curvature * x[j] + gradient[j];

		if (!(curvature > 0) || (x[j] == 0 && fabs(pull) <= penalties[j] * (1 + ENTRY_MARGIN)))
			continue;

		double to =
			fabs(pull) > penalties[j] ? (pull - copysign(penalties[j], pull)) / curvature : 0;

		gain += curvature * (to - x[j]) * (to - x[j]);
		move(a, j, to, x, gradient);
	}
	return gain;
}

static bool
factor_active(Quadratic *quadratic, const double *penalties, const double *x)
{
	for (size_t j = 0; j < quadratic->curvature.shape.size; j++)
	{
		bool is_inactive = x[j] == 0 && penalties[j] > 0;

		quadratic->is_factored &= quadratic->inactive[j] == is_inactive;
		quadratic->inactive[j] = is_inactive;
	}
	if (!quadratic->is_factored)
		quadratic->is_definite =
			cholesky_factor(quadratic->factor, quadratic->curvature, quadratic->inactive);
	quadratic->is_factored = true;
	return quadratic->is_definite;
}

VECTORIZED static void
solve_active(Quadratic *quadratic, const double *penalties, double *x, double *gradient)
{
	size_t size = quadratic->curvature.shape.size;
	double *step = quadratic->step;
	double length = 1;
	size_t blocker = size;

	for (size_t j = 0; j < size; j++)
		step[j] = quadratic->inactive[j] ? 0 : gradient[j] - copysign(penalties[j], x[j]);
	cholesky_solve(quadratic->factor, step);
	for (size_t j = 0; j < size; j++)
		if (penalties[j] > 0 && x[j] * (x[j] + length * step[j]) < 0)
		{
			length = -x[j] / step[j];
			blocker = j;
		}
	for (size_t j = 0; j < size; j++)
		if (step[j] != 0)
			move(quadratic->curvature, j, j == blocker ? 0 : x[j] + length * step[j], x, gradient);
}

void
quadratic_maximize(Quadratic *quadratic, const double *penalties, double least_gain, double *x,
				   double *gradient)
{
	for (int i = 0; i < MOST_SWEEPS; i++)
	{
		if (factor_active(quadratic, penalties, x))
			solve_active(quadratic, penalties, x, gradient);
		if (!(sweep(quadratic->curvature, penalties, x, gradient) > 2 * least_gain))
			return;
		host_check_interrupts();
	}
}
