/*
 * training.c
 *		One pass over the rows for all training sets, side by side in vector lanes.
 *
 * A Hessian for each set would cost more than the pass.  Sets that are near set 0,
 * as on large data, add theirs up from the folds' Hessians at that set's point.
 */
#include "regression/training.h"

#include "design/multiply.h"
#include "regression/identify.h"

/* One level's coefficient counts this much toward staleness. */
#define LEVEL_LENIENCE 0.1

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
	block_add_transposed_many(block, descent->by_row, descent->lanes, descent->gradients);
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

	block_predict_many(block, descent->points, lanes, margins);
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
	block_add_transposed_many(block, misses, lanes, descent->gradients);
}

double
set_distance(const Descent *descent, const Set *set, const double *a, const double *b)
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

double
set_staleness(const Descent *descent, const Set *set, const double *curved_at)
{
	double most = 0;

	for (size_t j = 0; j < descent->size; j++)
		most = GREATER(most, descent->is_level[j] * fabs(set->point[j] - curved_at[j]));
	return fmax(set_distance(descent, set, set->point, curved_at), LEVEL_LENIENCE * most);
}

/* If one set borrows, then all that can do. */
static void
plan_borrowing(Descent *descent)
{
	Set *lender = descent->sets;

	for (Set *set = lender + 1; set < lender + descent->set_count; set++)
	{
		set->borrows = set->may_borrow && set_staleness(descent, set, lender->point) < set->reach;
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
			reject_large_term(design_describe(design, j));
		set->scales[j] =
			square - mean * mean > NOISE_SHARE * square ? sqrt(square - mean * mean) : INFINITY;
		if (design->has_intercept && (j == 0 || repeats_earlier(set, j)))
			set->scales[j] = j == 0 ? 0 : INFINITY;
		host_check_interrupts();
	}
	set->wants_curvature = true;
}

void
training_standardize(Descent *descent)
{
	run_pass(descent, add_moments);
	for (size_t l = 0; l < descent->set_count; l++)
		standardize(descent, &descent->sets[l]);
}

void
training_evaluate(Descent *descent)
{
	run_pass(descent, add_likelihoods);
}
