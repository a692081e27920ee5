/*
 * fit.c
 *		Drives Newton's method to the maximum, or to the limit where there is none.
 *
 * Each direction of separation takes its rows out of the fit, and with them at
 * least one column; the rest is fitted again.  A large frame is first fitted on
 * its sample, which gives a start.  If the sample has neither aliased nor
 * separated columns, then neither has the whole.
 */
#include "regression/fit.h"

#include <float.h>

#include "numeric/distributions.h"
#include "regression/identify.h"

#define TOLERANCE 1e-14
#define SAMPLE_TOLERANCE 1e-2
#define SAMPLE_ALIASED_SHARE 1e-6

/* Separation is tested below this many tolerances, and sooner where progress is slow. */
#define FLAT_TOLERANCES 1e6
#define SLOW_TOLERANCES 1e10

#define INNOCENT_SHARE 1e-2
#define LARGEST_SHAPE 1e9

typedef enum Ending
{
	ENDING_CONVERGED,
	ENDING_STALLED,
	ENDING_ALL_SEPARATED,
	ENDING_UNBOUNDED
} Ending;

typedef struct Solver
{
	Fit *fit;
	size_t size;
	bool is_rough; /* it only seeks a start */
	double tolerance;
	double *reaches;
	Writer directions;
	double *direction;  /* that stopped the last climb */
	bool trusts_steps;  /* as evidence of separation */
	double least_start; /* a start whose value is below this is given up */
	Newton newton;
} Solver;

const char *
describe_parameter(const Pass *pass, size_t parameter)
{
	const Design *const *designs = pass->regression->designs;

	if (predictor_of(pass, parameter) == 1)
		return formatted("precision term %s",
						 design_describe(designs[1], parameter - pass->firsts[1]));
	return design_describe(designs[0], parameter);
}

static void
sum_at(void *context, const double *parameters, Information information, Sums *sums)
{
	const Fit *fit = ((Solver *) context)->fit;
	Coefficients coefficients = fit->coefficients;

	coefficients.values = parameters;
	pass_sum(fit->pass, coefficients, information, sums);
}

static bool
should_stop(void *context, const Newton *newton)
{
	Solver *solver = context;
	Fit *fit = solver->fit;
	double tolerances = newton->decrement / solver->tolerance;
	bool is_slow = newton->decrement > newton->last_decrement / 10;

	if (newton->sums.value < solver->least_start || fit->pass->sharpest > LARGEST_SHAPE)
		return true;

	/* A linear model is solved by one step, and a second removes the rounding. */
	if (fit->regression->family == &linear_family)
		return newton->iterations == 2;
	if (fit->regression->family->is_binary && solver->trusts_steps &&
		tolerances < (is_slow ? SLOW_TOLERANCES : FLAT_TOLERANCES))
		solver->direction =
			separating_direction(fit->pass, fit->coefficients, newton->step, solver->reaches);
	return solver->direction != NULL;
}

static void
run_newton(Solver *solver, const double *start)
{
	Fit *fit = solver->fit;
	bool is_linear = fit->regression->family == &linear_family;
	Objective objective = {fit->pass->shape,
						   sum_at,
						   solver,
						   fit->left_out,
						   is_linear          ? DBL_MIN
						   : solver->is_rough ? SAMPLE_TOLERANCE
											  : solver->tolerance,
						   should_stop,
						   is_linear ? NULL : solver->reaches};
	double *from = NEW_ARRAY(double, solver->size);

	for (size_t j = 0; j < solver->size; j++)
		from[j] = fit->left_out[j] ? 0 : start[j];
	if (solver->newton.factor)
		newton_free(&solver->newton);
	solver->direction = NULL;
	solver->newton = newton_maximize(&objective, from);
	fit->iterations += solver->newton.iterations;
	if (is_linear && solver->newton.outcome == NEWTON_STOPPED)
	{
		add_scaled(solver->newton.parameters, 1, solver->newton.step, solver->size);
		solver->newton.sums.value =
			fmin(solver->newton.sums.value + solver->newton.decrement / 2, 0);
		solver->newton.outcome = NEWTON_CONVERGED;
	}
}

/* The intercepts that match the mean and, for beta, the variance. */
static double *
plain_start(const Solver *solver)
{
	const Regression *regression = solver->fit->regression;
	const Design *design = regression->designs[0];
	double *start = NEW_ZEROS(double, solver->size);
	double mean = solver->fit->totals.mean;

	if (design->has_intercept && design->offset_count == 0)
		start[0] = regression->family == &linear_family   ? mean
				   : regression->family == &probit_family ? normal_quantile(mean)
														  : log(mean) - log1p(-mean);
	if (regression->family == &beta_family && regression->designs[1]->has_intercept)
	{
		double square = solver->fit->totals.square;
		double precision = (mean - square) / (square - mean * mean);

		start[design->column_count] =
			precision > 0 && precision < LARGEST_SHAPE ? log(precision) : 0;
	}
	return start;
}

static double
binary_null_value(Totals totals)
{
	double p = totals.mean;

	return totals.weight * (p * log(p) + (1 - p) * log1p(-p));
}

/* Tries `start` first, if it is not NULL. */
static void
climb(Solver *solver, const double *start)
{
	const Fit *fit = solver->fit;

	if (start)
	{
		solver->least_start =
			fit->regression->family->is_binary && fit->regression->designs[0]->offset_count == 0
				? 2 * binary_null_value(fit->totals)
				: -INFINITY;
		run_newton(solver, start);
		solver->least_start = -INFINITY;
		if (solver->newton.outcome == NEWTON_CONVERGED || solver->direction)
			return;
	}
	run_newton(solver, plain_start(solver));
}

static void
set_direction_count(Solver *solver, size_t count)
{
	solver->directions.length = count * solver->size * sizeof(double);
	solver->fit->coefficients.directions = (const double *) solver->directions.bytes;
	solver->fit->coefficients.direction_count = count;
}

/*
 * A huge value of x can pass for separation, as its row alone sets the step.  The
 * other rows then still determine every column, and their fit is a good start.
 */
static void
climb_past_outliers(Solver *solver)
{
	Newton stopped = solver->newton;

	solver->trusts_steps = false;
	climb(solver, stopped.parameters);
	set_direction_count(solver, solver->fit->coefficients.direction_count - 1);
	solver->least_start = stopped.sums.value - 1e-6;
	run_newton(solver, solver->newton.parameters);
	solver->least_start = -INFINITY;
	if (solver->newton.outcome != NEWTON_CONVERGED)
		run_newton(solver, stopped.parameters);
}

static Ending
ending_of(const Solver *solver)
{
	if (solver->fit->pass->sharpest > LARGEST_SHAPE)
		return ENDING_UNBOUNDED;
	return solver->newton.outcome == NEWTON_CONVERGED ? ENDING_CONVERGED : ENDING_STALLED;
}

/* Where every row is separated, innocent columns drift along.  The error should not name them. */
static void
keep_main_columns(const Solver *solver, double *direction)
{
	double most = 0;

	for (size_t j = 0; j < solver->size; j++)
		most = fmax(most, fabs(direction[j]) * solver->reaches[j]);
	for (size_t j = 0; j < solver->size; j++)
		if (fabs(direction[j]) * solver->reaches[j] < INNOCENT_SHARE * most)
			direction[j] = 0;
}

/* Takes out the rows along `direction`, which may be NULL, and along each further one. */
static Ending
solve(Solver *solver, double *direction, const double *start)
{
	Fit *fit = solver->fit;

	for (;;)
	{
		if (!direction)
		{
			climb(solver, start);
			if (!(direction = solver->direction))
				return ending_of(solver);
		}
		write_bytes(&solver->directions, direction, solver->size * sizeof(double));
		set_direction_count(solver, fit->coefficients.direction_count + 1);

		Census census = take_census(fit->pass, fit->coefficients, ALIASED_SHARE, fit->left_out);

		if (census.weight > 0 && census.newly_left_out == 0)
		{
			if (!solver->newton.factor)
				return ENDING_STALLED;
			climb_past_outliers(solver);
			return ending_of(solver);
		}
		if (census.weight == 0)
			keep_main_columns(solver, direction);
		mark_separated(fit->regression->designs[0], direction, fit->standings);
		fit->separated_weight = census.separated_weight;
		if (census.weight == 0)
			return ENDING_ALL_SEPARATED;
		direction = census.pure_direction;
	}
}

static Solver *
solver_create(const Regression *regression)
{
	Solver *solver = NEW(Solver);
	Fit *fit = NEW(Fit);
	Pass *pass = pass_create(regression);
	size_t size = pass->shape.size;

	*fit = (Fit){regression,
				 pass,
				 regression_totals(pass),
				 {NEW_ZEROS(double, size)},
				 NEW_ZEROS(Standing, size),
				 NEW_ZEROS(bool, size)};

	/* Tiny weights make every decrement tiny. */
	*solver = (Solver){.fit = fit,
					   .size = size,
					   .tolerance = TOLERANCE * fmin(fit->totals.weight, 1),
					   .reaches = column_reaches(pass),
					   .directions = writer_create(),
					   .trusts_steps = true,
					   .least_start = -INFINITY};
	return solver;
}

/* Returns a start or NULL.  `*is_regular` says that every column was estimated. */
static const double *
fit_sample(const Regression *whole, bool *is_regular)
{
	Regression *regression = NEW(Regression);

	*regression = *whole;
	regression->frame = whole->frame->sample;

	Solver *solver = solver_create(regression);
	Fit *fit = solver->fit;
	Census census = take_census(fit->pass, fit->coefficients, SAMPLE_ALIASED_SHARE, fit->left_out);

	solver->is_rough = true;
	if (!(census.weight > 0) || solve(solver, census.pure_direction, NULL) != ENDING_CONVERGED)
		return NULL;
	newton_free(&solver->newton);
	*is_regular = census.newly_left_out == 0 && fit->coefficients.direction_count == 0;
	return solver->newton.parameters;
}

/* The parameter, from `first` on, that the last step moved most. */
static const char *
restless_parameter(const Solver *solver, size_t first)
{
	const double *step = solver->newton.step;
	size_t most = first;

	for (size_t j = first; j < solver->size; j++)
		if (fabs(step[j]) * solver->reaches[j] > fabs(step[most]) * solver->reaches[most])
			most = j;
	return describe_parameter(solver->fit->pass, most);
}

static void
require_maximum(const Solver *solver, Ending ending)
{
	const Fit *fit = solver->fit;

	if (ending == ENDING_UNBOUNDED)
		reject_unbounded_precision(restless_parameter(solver, fit->pass->firsts[1]));
	if (ending == ENDING_ALL_SEPARATED)
		FAIL(PROBLEM_BAD_DATA,
			 formatted("complete separation of %s by %s", quoted(fit->regression->outcome),
					   name_columns(fit, STANDING_RISING, STANDING_FALLING)),
			 "These terms predict every row exactly, so no estimate is finite.",
			 "Leave out a term that is derived from the response, or use lasso_agg.");
	if (ending == ENDING_STALLED)
		FAIL(PROBLEM_BAD_DATA,
			 formatted("the fit of %s did not converge", quoted(fit->regression->outcome)),
			 solver->newton.factor ? formatted("After %d iterations, %s was moving most.",
											   fit->iterations, restless_parameter(solver, 0))
								   : NULL,
			 "Look for extreme values, rare levels, and terms that nearly repeat each other.");
}

static void
finish(Solver *solver)
{
	Fit *fit = solver->fit;
	Newton *newton = &solver->newton;

	fit->coefficients.values = newton->parameters;
	if (!fit->regression->family->is_canonical)
	{
		sums_clear(&newton->sums);
		pass_sum(fit->pass, fit->coefficients, INFORMATION_EXPECTED, &newton->sums);
		if (!cholesky_factor(newton->factor, newton->sums.information, fit->left_out))
			require_maximum(solver, ENDING_STALLED);
	}
	fit->value = newton->sums.value;
	fit->information = newton->sums.information;
	fit->factor = newton->factor;
	for (size_t j = 0; j < solver->size; j++)
	{
		if (fit->left_out[j] && fit->standings[j] == STANDING_ESTIMATED)
			fit->standings[j] = STANDING_UNDETERMINED;
		fit->rank += fit->standings[j] != STANDING_ALIASED;
	}
}

Fit *
regression_fit(const Regression *regression)
{
	Solver *solver = solver_create(regression);
	Fit *fit = solver->fit;
	const double *start = NULL;
	bool is_regular = false;
	Census census = {0};

	require_variation(regression, fit->totals);
	if (regression->family == &beta_family)
		require_bounded_precision(fit->pass);
	if (regression->frame->sample)
		start = fit_sample(regression, &is_regular);
	if (!is_regular)
		census = take_census(fit->pass, fit->coefficients, ALIASED_SHARE, fit->left_out);

	const Regression *changed = without_aliased_anchors(fit->pass, fit->left_out);

	if (changed)
		return regression_fit(changed);
	for (size_t j = 0; j < solver->size; j++)
		fit->standings[j] = fit->left_out[j] ? STANDING_ALIASED : STANDING_ESTIMATED;

	Ending ending = solve(solver, census.pure_direction, start);

	if (regression->is_tentative && ending != ENDING_CONVERGED)
		return fit;
	require_maximum(solver, ending);
	finish(solver);
	if (!regression->is_tentative)
		warn_of_standings(fit);
	return fit;
}

/* An intercept, and the offsets. */
static const Design *
null_design(const Design *full)
{
	Design *design = NEW(Design);

	*design = *full;
	design->terms = NEW(DesignTerm);
	design->term_count = 1;
	design->column_count = design->sparse_count = 0;
	design_assign_columns(design);
	return design;
}

double
null_value(const Fit *fit, size_t *rank)
{
	Regression regression = *fit->regression;
	size_t count = regression.family->predictor_count;

	*rank = 0;
	for (size_t p = 0; p < count; p++)
		*rank += regression.designs[p]->has_intercept;
	if (regression.family->is_binary && *rank == 1 && regression.designs[0]->offset_count == 0)
		return binary_null_value(fit->totals);
	for (size_t p = 0; p < count; p++)
		regression.designs[p] = null_design(regression.designs[p]);

	Solver *solver = solver_create(&regression);

	for (size_t p = 0; p < count; p++)
		solver->fit->left_out[p] = !fit->regression->designs[p]->has_intercept;
	solver->trusts_steps = false;
	climb(solver, NULL);
	require_maximum(solver, ending_of(solver));
	return solver->newton.sums.value;
}
