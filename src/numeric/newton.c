/*
 * newton.c
 *		Newton's method with step halving.
 *
 * The pass that tries a step also serves the next iteration, so a fit that needs
 * no halving makes one pass for each.
 */
#include "numeric/newton.h"

#define DEFAULT_TOLERANCE 1e-14
#define MOST_HALVINGS 30
#define MOST_DAMPINGS 12
#define LONGEST_MOVE 6

/* Within this many tolerances, a decrement that no longer falls is rounding noise. */
#define NOISY_TOLERANCES 1e5

Sums
sums_create(Shape shape)
{
	return (Sums){.gradient = NEW_ZEROS(double, shape.size), .information = symmetric_zeros(shape)};
}

void
sums_clear(Sums *sums)
{
	sums->value = sums->rounding = 0;
	set_zero(sums->gradient, sums->information.shape.size);
	set_zero(sums->information.rows, shape_length(sums->information.shape));
}

static void
evaluate(const Objective *objective, const double *parameters, Information information, Sums *sums)
{
	host_check_interrupts();
	sums_clear(sums);
	objective->pass(objective->context, parameters, information, sums);
}

/* Weights the diagonal ever more, until the matrix is positive definite. */
static bool
factor_damped(const Objective *objective, Newton *newton)
{
	Symmetric information = newton->sums.information;

	for (int i = 0; i < MOST_DAMPINGS; i++)
	{
		for (size_t j = 0; j < objective->shape.size; j++)
			symmetric_add(information, j, j,
						  1e-12 * pow(30, i) * fabs(symmetric_get(information, j, j)) + 1e-200);
		if (cholesky_factor(newton->factor, information, objective->fixed))
			return true;
	}
	return false;
}

/* Sets the step and the decrement.  `*is_exact` says that no damping was needed. */
static bool
find_step(const Objective *objective, Newton *newton, bool *is_exact)
{
	size_t size = objective->shape.size;

	*is_exact = cholesky_factor(newton->factor, newton->sums.information, objective->fixed);
	if (!*is_exact)
	{
		evaluate(objective, newton->parameters, INFORMATION_EXPECTED, &newton->sums);
		*is_exact = cholesky_factor(newton->factor, newton->sums.information, objective->fixed);
	}
	if (!*is_exact && !factor_damped(objective, newton))
		return false;
	memcpy(newton->step, newton->sums.gradient, size * sizeof(double));
	cholesky_solve(newton->factor, newton->step);
	newton->last_decrement = newton->decrement;
	newton->decrement = dot(newton->step, newton->sums.gradient, size);
	return isfinite(newton->decrement);
}

/*
 * The gain of the other parameters can hide that a step throws a rare level far
 * out, where its curvature vanishes and no number of halvings brings it back.
 */
static double
longest_step(const Objective *objective, const Newton *newton)
{
	double length = 1;

	for (size_t j = 0; objective->reaches && j < objective->shape.size; j++)
	{
		double move = fabs(newton->step[j]) * objective->reaches[j];
		double limit =
			GREATER(LONGEST_MOVE, 2 * fabs(newton->parameters[j]) * objective->reaches[j]);

		if (move * length > limit)
			length = limit / move;
	}
	return length;
}

static bool
take_step(const Objective *objective, Newton *newton, double *trial)
{
	size_t size = objective->shape.size;
	double value = newton->sums.value;
	double least = value - 1e-13 * (1 + fabs(value)) - newton->sums.rounding;
	double length = longest_step(objective, newton);

	for (int halvings = 0; halvings <= MOST_HALVINGS; halvings++)
	{
		memcpy(trial, newton->parameters, size * sizeof(double));
		add_scaled(trial, ldexp(length, -halvings), newton->step, size);
		evaluate(objective, trial, INFORMATION_OBSERVED, &newton->sums);
		if (isfinite(newton->sums.value) && newton->sums.value >= least)
		{
			memcpy(newton->parameters, trial, size * sizeof(double));
			return true;
		}
	}
	return false;
}

static NewtonOutcome
iterate(const Objective *objective, Newton *newton)
{
	double tolerance = objective->tolerance > 0 ? objective->tolerance : DEFAULT_TOLERANCE;
	double *trial = NEW_ARRAY(double, objective->shape.size);
	bool is_exact;

	evaluate(objective, newton->parameters, INFORMATION_OBSERVED, &newton->sums);
	if (!isfinite(newton->sums.value))
		return NEWTON_FAILED;
	while (newton->iterations++ < NEWTON_MOST_ITERATIONS && find_step(objective, newton, &is_exact))
	{
		double decrement = newton->decrement;

		if (objective->should_stop && objective->should_stop(objective->context, newton))
			return NEWTON_STOPPED;
		if (decrement < tolerance ||
			(decrement < NOISY_TOLERANCES * tolerance && decrement >= newton->last_decrement))
		{
			add_scaled(newton->parameters, 1, newton->step, objective->shape.size);
			return is_exact ? NEWTON_CONVERGED : NEWTON_FAILED;
		}
		if (!take_step(objective, newton, trial))
			break;
	}
	return NEWTON_FAILED;
}

Newton
newton_maximize(const Objective *objective, const double *start)
{
	size_t size = objective->shape.size;
	Newton newton = {.parameters = NEW_ZEROS(double, size),
					 .step = NEW_ZEROS(double, size),
					 .decrement = INFINITY,
					 .sums = sums_create(objective->shape),
					 .factor = cholesky_create(objective->shape)};

	if (start)
		memcpy(newton.parameters, start, size * sizeof(double));
	newton.outcome = iterate(objective, &newton);
	return newton;
}

void
newton_free(Newton *newton)
{
	host_free(newton->sums.information.rows);
	cholesky_free(newton->factor);
}
