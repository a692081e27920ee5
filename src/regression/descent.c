/*
 * descent.c
 *		Proximal Newton steps for all training sets together.
 *
 * Each lambda starts where the last solutions point, so it needs one or two passes.
 * A set's Hessian is renewed only when the set has moved away from it.
 */
#include "regression/training.h"

/* These are distances in the linear predictor. */
#define PATH_TOLERANCE 8e-6
#define FINAL_TOLERANCE 1e-13

/* A Hessian serves the farther, the better the guesses are. */
#define LEAST_REACH 0.05
#define MOST_REACH 0.3

#define MOST_PASSES 200

/* A guess that is worse than the last solution by more than this is dropped. */
#define GUESS_SLACK 1e-5

/* A step is off as much as its Hessian, and that of a rare level follows its own coefficient. */
static double
step_error(const Descent *descent, const Set *set)
{
	double error = set_distance(descent, set, set->point, set->base) *
				   fmin(set_distance(descent, set, set->point, set->curved_at), 1);

	for (size_t j = 0; j < descent->size; j++)
		if (descent->is_level[j] && set->point[j] != set->base[j])
			error = fmax(error, set->scales[j] * fabs(set->point[j] - set->base[j]) *
									fmin(fabs(set->point[j] - set->curved_at[j]), 1));
	return error;
}

static double
penalty_at(const Descent *descent, const Set *set, const double *point)
{
	double sum = 0;

	for (size_t j = 0; j < descent->size; j++)
		sum += point[j] != 0 ? set->scales[j] * fabs(point[j]) : 0;
	return sum;
}

static double
objective_at(const Descent *descent, const Set *set, double lambda)
{
	double penalty = penalty_at(descent, set, set->point);

	return (penalty > 0 ? lambda * penalty : 0) - set->value / set->n;
}

static void
retreat(const Descent *descent, Set *set)
{
	for (size_t j = 0; j < descent->size; j++)
		set->point[j] = set->is_guess ? set->base[j] : (set->point[j] + set->base[j]) / 2;
	if (set->is_guess)
		set->base_objective = INFINITY;
	set->is_guess = set->is_done = false;
	set->wants_curvature = true;
	set->may_borrow = false;
}

/* Moves to the top of the set's quadratic, less the penalty. */
static void
maximize(Descent *descent, Set *set, double lambda)
{
	for (size_t j = 0; j < descent->size; j++)
		descent->penalties[j] = set->scales[j] > 0 ? set->n * lambda * set->scales[j] : 0;
	quadratic_maximize(&set->quadratic, descent->penalties, 1e-24 * set->n, set->point,
					   set->gradient);
}

/* Takes the step that the last pass suggests, and leaves the value and gradient that it expects. */
static void
advance(Descent *descent, Set *set, double lambda, double tolerance, int pass)
{
	size_t size = descent->size;
	double objective = objective_at(descent, set, lambda);

	if (!(objective <= set->base_objective + (set->is_guess ? GUESS_SLACK : 1e-13)))
	{
		retreat(descent, set);
		return;
	}
	set->is_guess = false;
	set->base_objective = objective;
	memcpy(set->base, set->point, size * sizeof(double));

	double *before = descent->by_row;

	memcpy(before, set->gradient, size * sizeof(double));
	maximize(descent, set, lambda);
	for (size_t j = 0; j < size; j++)
		set->value += (before[j] + set->gradient[j]) / 2 * (set->point[j] - set->base[j]);

	double stale = set_staleness(descent, set, set->curved_at);
	double error = step_error(descent, set);

	if (pass == 0)
		set->reach = fmax(fmin(stale * tolerance / (3 * error), MOST_REACH), LEAST_REACH);
	set->is_done = error < tolerance;
	set->may_borrow &= pass <= 1;
	set->wants_curvature =
		!set->is_done && (stale > LEAST_REACH || pass > 1 || tolerance < PATH_TOLERANCE);
}

static void
solve(Descent *descent, double lambda, double tolerance)
{
	for (int pass = 0; pass < MOST_PASSES; pass++)
	{
		bool is_done = true;

		training_evaluate(descent);
		for (Set *set = descent->sets; set < descent->sets + descent->set_count; set++)
		{
			/* The pass was made anyway, so one that is done may as well improve. */
			advance(descent, set, lambda, tolerance, pass);
			is_done &= set->is_done;
		}
		if (is_done)
			return;
	}
	FAIL(PROBLEM_BAD_DATA, formatted("the LASSO did not converge at lambda %g", lambda),
		 .hint = "Look for extreme values and terms that nearly repeat each other, or give a "
				 "larger lambda.");
}

static Set
set_create(const Descent *descent, size_t index)
{
	const Folds *folds = descent->folds;
	size_t size = descent->size;
	double weights[2] = {0};
	Set set = {.means = NEW_ZEROS(double, size),
			   .scales = NEW_ZEROS(double, size),
			   .point = NEW_ZEROS(double, size),
			   .gradient = NEW_ARRAY(double, size),
			   .base = NEW_ZEROS(double, size),
			   .past_points = NEW_ZEROS(double, 2 * size),
			   .past_gradients = NEW_ZEROS(double, 2 * size),
			   .base_objective = INFINITY,
			   .quadratic = quadratic_create(design_shape(folds->design)),
			   .cross = cross_create(descent->block, 0, descent->block, 0),
			   .curved_at = NEW_ARRAY(double, size),
			   .reach = LEAST_REACH,
			   .wants_curvature = true,
			   .may_borrow = true};

	for (size_t f = 0; f < folds->count; f++)
		add_scaled(weights, f + 1 != index, folds->items[f].weights, 2);
	set.n = weights[0] + weights[1];
	if (folds->design->has_intercept && folds->design->offset_count == 0)
		set.point[0] = log(weights[1] / weights[0]);
	return set;
}

Descent *
descent_create(Folds *folds)
{
	Descent *descent = NEW(Descent);
	size_t size = folds->design->column_count;
	size_t count = folds->count > 1 ? folds->count + 1 : 1;
	size_t lanes = round_up(count, QUAD);

	require_room(design_shape(folds->design), 2 * count + 1);
	*descent = (Descent){.folds = folds,
						 .block = block_create(folds->design, folds->capacity),
						 .size = size,
						 .sets = NEW_ARRAY(Set, count),
						 .set_count = count,
						 .lanes = lanes,
						 .lambda = INFINITY,
						 .is_level = NEW_ARRAY(bool, size),
						 .penalties = NEW_ARRAY(double, size),
						 .points = aligned_zeros(size * lanes),
						 .gradients = aligned_zeros(size * lanes),
						 .values = NEW_ARRAY(double, lanes),
						 .included = NEW_ARRAY(double, lanes),
						 .by_row = aligned_zeros(GREATER(3 * folds->capacity * lanes, size)),
						 .of_fold = symmetric_zeros(design_shape(folds->design))};
	for (size_t j = 0; j < size; j++)
		descent->is_level[j] =
			j >= folds->design->has_intercept && !design_term_of(folds->design, j)->has_numbers;
	for (size_t l = 0; l < count; l++)
		descent->sets[l] = set_create(descent, l);
	training_standardize(descent);
	solve(descent, INFINITY, FINAL_TOLERANCE);
	return descent;
}

double
descent_largest_lambda(const Descent *descent)
{
	const Set *set = descent->sets;
	double largest = 0;

	for (size_t j = 0; j < descent->size; j++)
		if (set->scales[j] > 0)
			largest = fmax(largest, fabs(set->gradient[j]) / (set->n * set->scales[j]));
	return largest;
}

/* Extends a + b lambda + c log(lambda) through `values` and the two before it, which then move
 * back. */
static void
extrapolate(const Descent *descent, double lambda, double *values, double *history)
{
	double *before = history, *first = history + descent->size;
	double ratio = lambda > 0 ? lambda / descent->lambda : 0;

	for (size_t j = 0; j < descent->size; j++)
	{
		double last = values[j];

		if (descent->steps > 2)
			values[j] = 2 * last - before[j] + ratio * (last - 2 * before[j] + first[j]);
		first[j] = before[j];
		before[j] = last;
	}
}

/*
 * The path has a kink wherever a column enters.  But the gradient is smooth in the
 * coefficients, so the two extended alike still agree, and the quadratic mends the rest.
 */
static void
guess(Descent *descent, Set *set, double lambda)
{
	extrapolate(descent, lambda, set->point, set->past_points);
	extrapolate(descent, lambda, set->gradient, set->past_gradients);
	maximize(descent, set, lambda);
}

void
descent_step(Descent *descent, double lambda)
{
	for (Set *set = descent->sets; set < descent->sets + descent->set_count; set++)
	{
		set->base_objective = objective_at(descent, set, lambda);
		memcpy(set->base, set->point, descent->size * sizeof(double));
		guess(descent, set, lambda);
		set->is_guess = true;
		set->is_done = false;
		set->wants_curvature = set_staleness(descent, set, set->curved_at) > set->reach;
		set->may_borrow = true;
	}
	descent->steps++;
	descent->lambda = lambda;
	solve(descent, lambda, PATH_TOLERANCE);
}

double
descent_polish(Descent *descent, double lambda, const double *start)
{
	Set *set = descent->sets;

	descent->set_count = 1;
	descent->lanes = QUAD;
	memmove(set->point, start, descent->size * sizeof(double));
	set->base_objective = INFINITY;
	set->wants_curvature = true;
	solve(descent, lambda, FINAL_TOLERANCE);
	return set->value;
}

const double *
descent_solution(const Descent *descent, size_t set)
{
	return descent->sets[set].point;
}

double
descent_penalty(const Descent *descent)
{
	return penalty_at(descent, descent->sets, descent->sets->point);
}
