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
	for (size_t j = 0; j < size; j++)
		descent->penalties[j] = set->scales[j] > 0 ? set->n * lambda * set->scales[j] : 0;

	double *before = descent->by_row;

	memcpy(before, set->gradient, size * sizeof(double));
	quadratic_maximize(&set->quadratic, descent->penalties, 1e-24 * set->n, set->point,
					   set->gradient);
	for (size_t j = 0; j < size; j++)
		set->value += (before[j] + set->gradient[j]) / 2 * (set->point[j] - set->base[j]);

	double stale = set_staleness(descent, set, set->curved_at);

	set->is_done = step_error(descent, set) < tolerance;
	set->may_borrow &= pass <= 1;
	set->wants_curvature =
		!set->is_done && (stale > STALE_DISTANCE || pass > 1 || tolerance < PATH_TOLERANCE);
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
			   .base_objective = INFINITY,
			   .quadratic = quadratic_create(design_shape(folds->design)),
			   .cross = cross_create(descent->block, 0, descent->block, 0),
			   .curved_at = NEW_ARRAY(double, size),
			   .wants_curvature = true,
			   .may_borrow = true};

	for (size_t f = 0; f < folds->count; f++)
		add_scaled(weights, f + 1 != index, folds->items[f].weights, 2);
	set.n = weights[0] + weights[1];
	if (folds->design->has_intercept && folds->design->offset_count == 0)
		set.point[0] = log(weights[1] / weights[0]);
	for (size_t i = 0; i < HISTORY; i++)
		set.history[i] = NEW_ZEROS(double, size);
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

/* Extends each coefficient's curve, with as high a degree as its non-zero history allows. */
static void
guess(const Descent *descent, Set *set)
{
	double *oldest = set->history[HISTORY - 1];

	memmove(set->history + 1, set->history, (HISTORY - 1) * sizeof *set->history);
	set->history[0] = memcpy(oldest, set->point, descent->size * sizeof(double));
	for (size_t j = 0; j < descent->size; j++)
	{
		double last = set->history[0][j], before = set->history[1][j], first = set->history[2][j];
		double next = descent->steps < HISTORY ? last
					  : before * first > 0     ? 3 * (last - before) + first
											   : 2 * last - before;

		set->point[j] = next * last > 0 || set->scales[j] == 0 ? next : 0;
	}
}

void
descent_step(Descent *descent, double lambda)
{
	for (Set *set = descent->sets; set < descent->sets + descent->set_count; set++)
	{
		set->base_objective = objective_at(descent, set, lambda);
		memcpy(set->base, set->point, descent->size * sizeof(double));
		guess(descent, set);
		set->is_guess = true;
		set->is_done = false;
		set->wants_curvature = set_staleness(descent, set, set->curved_at) > STALE_DISTANCE;
		set->may_borrow = true;
	}
	descent->sets->wants_curvature |=
		set_staleness(descent, descent->sets, descent->sets->curved_at) > STALE_DISTANCE / 5;
	descent->steps++;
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
