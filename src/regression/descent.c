/*
 * descent.c
 *		Proximal Newton steps for all training sets, side by side in vector lanes.
 *
 * One pass over the rows gives every set its gradient.  Each lambda starts where
 * the last solutions point, so it needs one or two passes.  A set's Hessian is renewed
 * only when the set has moved away from it.  Sets that are near set 0, as on large
 * data, add theirs up from the folds' Hessians at that set's point.
 */
#include "regression/descent.h"

#include "design/lanes.h"
#include "numeric/quadratic.h"

/* These are distances in the linear predictor. */
#define PATH_TOLERANCE 8e-6
#define FINAL_TOLERANCE 1e-13
#define STALE_DISTANCE 0.05

/* One level's coefficient counts this much toward that distance. */
#define LEVEL_LENIENCE 0.1

#define MOST_PASSES 200
#define HISTORY 3

/* A guess that is worse than the last solution by more than this is dropped. */
#define GUESS_SLACK 1e-5

/* Of a column's mean square: a variance this small is rounding noise. */
#define NOISE_SHARE 1e-13

typedef struct Set
{
	double n;
	double *means;
	double *scales; /* of the penalty: the sd, 0 for the intercept, infinite for an idle column */

	double *point;
	double value; /* the log-likelihood there, and its gradient */
	double *gradient;
	double *base; /* the best point so far */
	double base_objective;
	bool is_guess;
	bool is_done;

	Quadratic quadratic;
	Cross *cross;
	double *curved_at;
	bool wants_curvature;
	bool may_borrow; /* the Hessians at set 0's point */
	bool borrows;

	double *history[HISTORY]; /* solutions, the latest first */
} Set;

struct Descent
{
	Folds *folds;
	Block *block;
	size_t size;
	Set *sets;
	size_t set_count;
	size_t lanes;
	size_t steps;
	bool *is_level; /* by column */
	double *penalties;
	Symmetric of_fold; /* set 0's Hessian on the fold at hand */

	/* In lanes. */
	double *points;
	double *gradients;
	double *values;
	double *included; /* 0 for the set that leaves out the fold at hand, and else 1 */
	double *by_row;   /* three arrays */
};

static void
add_curvatures(Descent *descent, const double *weights, const double *misses)
{
	double curvatures[BLOCK_ROWS];

	for (size_t l = 0; l < descent->set_count; l++)
	{
		Set *set = &descent->sets[l];

		if (!set->wants_curvature || set->borrows || descent->included[l] == 0)
			continue;
		for (size_t i = 0; i < descent->block->count; i++)
		{
			double miss = misses ? misses[i * descent->lanes + l] : 0;

			curvatures[i] = fabs(weights[i]) * (misses ? miss * (1 - miss) : 1);
		}
		cross_add(set->cross, curvatures, l == 0 ? descent->of_fold : set->quadratic.curvature);
	}
}

/* The sums of a set's columns, and of their products. */
static void
add_moments(const Block *block, const double *weights, void *context)
{
	Descent *descent = context;

	for (size_t i = 0; i < block->count; i++)
		for (size_t l = 0; l < descent->lanes; l++)
			descent->by_row[i * descent->lanes + l] = fabs(weights[i]) * descent->included[l];
	lanes_add_transposed(block, descent->by_row, descent->lanes, descent->gradients);
	add_curvatures(descent, weights, NULL);
}

/* Rows of weight 1 share one logarithm, of the product of their 1 + odds. */
VECTORIZED static void
add_likelihoods(const Block *block, const double *weights, void *context)
{
	Descent *descent = context;
	size_t lanes = descent->lanes, count = block->count, total = count * lanes;
	double *margins = descent->by_row, *misses = margins + total, *factors = misses + total;
	bool has_unit_weights = true;

	lanes_predict(block, descent->points, lanes, margins);
	for (size_t i = 0; i < count; i++)
		has_unit_weights &= fabs(weights[i]) == 1;
	for (size_t q = 0; q < lanes; q += QUAD)
		for (size_t i = 0; i < count; i++)
			QUAD_AT(margins + i * lanes + q) *= copysign(1, weights[i]);
#pragma omp simd
	for (size_t i = 0; i < total; i++)
	{
		double odds = lesser_odds(margins[i]);

		factors[i] = 1 + odds;
		misses[i] = (margins[i] > 0 ? odds : 1) / (1 + odds);
		margins[i] = LESSER(margins[i], 0);
	}
#pragma omp simd
	for (size_t i = 0; i < (has_unit_weights ? 0 : total); i++)
		margins[i] -= log(factors[i]);
	add_curvatures(descent, weights, misses);
	for (size_t q = 0; q < lanes; q += QUAD)
	{
		Quad included = QUAD_AT(descent->included + q), value = {0}, product = {1, 1, 1, 1};

		for (size_t i = 0; i < count; i++)
		{
			value += fabs(weights[i]) * QUAD_AT(margins + i * lanes + q);
			product *= QUAD_AT(factors + i * lanes + q);
			QUAD_AT(misses + i * lanes + q) *= weights[i] * included;
		}
		for (size_t l = 0; l < QUAD; l++)
			descent->values[q + l] +=
				included[l] * (value[l] - (has_unit_weights ? log(product[l]) : 0));
	}
	lanes_add_transposed(block, misses, lanes, descent->gradients);
}

/* About the root mean square of the change in the linear predictor. */
static double
distance(const Descent *descent, const Set *set, const double *a, const double *b)
{
	double mean = 0, squares = 0;

	for (size_t j = 0; j < descent->size; j++)
		if (a[j] != b[j])
		{
			mean += set->means[j] * (a[j] - b[j]);
			squares += set->scales[j] * (a[j] - b[j]) * set->scales[j] * (a[j] - b[j]);
		}
	return sqrt(mean * mean + squares);
}

/* How far the Hessian at `curved_at` is off, for the choice of when to renew it. */
static double
staleness(const Descent *descent, const Set *set, const double *curved_at)
{
	double most = 0;

	for (size_t j = 0; j < descent->size; j++)
		most = GREATER(most, descent->is_level[j] * fabs(set->point[j] - curved_at[j]));
	return fmax(distance(descent, set, set->point, curved_at), LEVEL_LENIENCE * most);
}

/* A step is off as much as its Hessian, and that of a rare level follows its own coefficient. */
static double
step_error(const Descent *descent, const Set *set)
{
	double error = distance(descent, set, set->point, set->base) *
				   fmin(distance(descent, set, set->point, set->curved_at), 1);

	for (size_t j = 0; j < descent->size; j++)
		if (descent->is_level[j] && set->point[j] != set->base[j])
			error = fmax(error, set->scales[j] * fabs(set->point[j] - set->base[j]) *
									fmin(fabs(set->point[j] - set->curved_at[j]), 1));
	return error;
}

/* If one set borrows, then all that can do. */
static void
plan_borrowing(Descent *descent)
{
	Set *lender = descent->sets;

	for (Set *set = lender + 1; set < lender + descent->set_count; set++)
	{
		set->borrows = set->may_borrow && staleness(descent, set, lender->point) < STALE_DISTANCE;
		lender->wants_curvature |= set->borrows && set->wants_curvature;
	}
	for (Set *set = lender + 1; set < lender + descent->set_count; set++)
		set->wants_curvature |= set->borrows && lender->wants_curvature;
}

static void
lend_curvature(Descent *descent)
{
	size_t length = shape_length(descent->of_fold.shape);

	cross_finish(descent->sets->cross, descent->of_fold);
	for (size_t l = 0; l < descent->set_count; l++)
		if ((l == 0 || descent->sets[l].borrows) && descent->included[l] > 0)
			add_scaled(descent->sets[l].quadratic.curvature.rows, 1, descent->of_fold.rows, length);
	set_zero(descent->of_fold.rows, length);
}

static void
run_pass(Descent *descent, FoldVisitor visit)
{
	size_t lanes = descent->lanes;

	plan_borrowing(descent);
	set_zero(descent->gradients, descent->size * lanes);
	set_zero(descent->values, lanes);
	for (size_t l = 0; l < descent->set_count; l++)
	{
		Set *set = &descent->sets[l];

		for (size_t j = 0; j < descent->size; j++)
			descent->points[j * lanes + l] = set->point[j];
		if (set->wants_curvature)
			set_zero(set->quadratic.curvature.rows, shape_length(set->quadratic.curvature.shape));
	}
	for (size_t f = 0; f < descent->folds->count; f++)
	{
		for (size_t l = 0; l < lanes; l++)
			descent->included[l] = l != f + 1;
		fold_scan(&descent->folds->items[f], descent->block, visit, descent);
		if (descent->sets->wants_curvature)
			lend_curvature(descent);
	}
	for (size_t l = 0; l < descent->set_count; l++)
	{
		Set *set = &descent->sets[l];

		set->value = descent->values[l];
		for (size_t j = 0; j < descent->size; j++)
			set->gradient[j] = descent->gradients[j * lanes + l];
		if (!set->wants_curvature)
			continue;
		if (l > 0 && !set->borrows)
			cross_finish(set->cross, set->quadratic.curvature);
		memcpy(set->curved_at, set->borrows ? descent->sets->point : set->point,
			   descent->size * sizeof(double));
		set->quadratic.is_factored = set->wants_curvature = false;
	}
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
	set->is_guess = false;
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

	double stale = staleness(descent, set, set->curved_at);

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

		run_pass(descent, add_likelihoods);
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

/* Of two columns that are the same up to scale, only the earlier is used. */
static bool
repeats_earlier(const Set *set, size_t j)
{
	Symmetric gram = set->quadratic.curvature;
	size_t end = in_diagonal_block(gram.shape, j) ? gram.shape.diagonal_first : j;

	for (size_t i = 1; i < end; i++)
		if (fabs(symmetric_get(gram, i, j) / set->n - set->means[i] * set->means[j]) >
			(1 - 1e-12) * set->scales[i] * set->scales[j])
			return true;
	return false;
}

static void
standardize(const Descent *descent, Set *set)
{
	const Design *design = descent->folds->design;

	for (size_t j = 0; j < descent->size; j++)
	{
		double square = symmetric_get(set->quadratic.curvature, j, j) / set->n;
		double mean = set->means[j] = set->gradient[j] / set->n;

		if (!isfinite(square))
			FAIL(PROBLEM_OUT_OF_RANGE,
				 formatted("term %s is too large to fit", design_describe(design, j)),
				 .hint = "Rescale its columns in the query.");
		set->scales[j] =
			square - mean * mean > NOISE_SHARE * square ? sqrt(square - mean * mean) : INFINITY;
		if (design->has_intercept && (j == 0 || repeats_earlier(set, j)))
			set->scales[j] = j == 0 ? 0 : INFINITY;
		host_check_interrupts();
	}
	set->wants_curvature = true;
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
	run_pass(descent, add_moments);
	for (size_t l = 0; l < count; l++)
		standardize(descent, &descent->sets[l]);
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
		set->wants_curvature = staleness(descent, set, set->curved_at) > STALE_DISTANCE;
		set->may_borrow = true;
	}
	descent->sets->wants_curvature |=
		staleness(descent, descent->sets, descent->sets->curved_at) > STALE_DISTANCE / 5;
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
