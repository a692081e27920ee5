/*
 * shifts.c
 *		Marginal effects of any number of levels, at the cost of a few.
 *
 * Setting every row to one level adds that level's coefficient s to the predictor
 * without the factor.  The sum of the means, and its gradient, are analytic in s.
 * So we find them at a few Chebyshev points that span the coefficients, and
 * interpolate (Berrut and Trefethen, 2004), to an error near 1e-9.
 */
#include "regression/shifts.h"

#include "design/multiply.h"

/* How far from the real line the mean stays small.  The logistic function has poles at pi. */
#define LOGISTIC_WIDTH 2.9
#define NORMAL_WIDTH 1.6
#define ACCURACY 1e-9

typedef struct Factor
{
	const DesignTerm *term;
	size_t entry;         /* of the term, in a block */
	Coefficients without; /* the fit's, with this term's at zero */
	size_t count;
	double *points;
	double *odds;         /* exp(-point), if the mean is logistic */
	bool is_interpolated; /* else point i is level i's coefficient */
	size_t lanes;         /* the count, rounded up */
	double *means;        /* by point, summed over the rows */
	double *slopes;
	double *gradients; /* by column and point */
} Factor;

struct Shifts
{
	const Fit *fit;
	const Design *design;
	Factor *factors; /* by term */
	double *scratch;
	size_t most_lanes;
};

Shifts *
shifts_create(const Fit *fit)
{
	Shifts *shifts = NEW(Shifts);
	const Design *design = fit->regression->designs[0];

	*shifts = (Shifts){fit, design, NEW_ZEROS(Factor, design->term_count)};
	return shifts;
}

/* SIZE_MAX for a reference level, which has none. */
static size_t
level_column(const DesignTerm *term, size_t level)
{
	return level < term->first_levels[0] ? SIZE_MAX : term->first + level - term->first_levels[0];
}

/* NAN if it has no estimate. */
static double
level_shift(const Fit *fit, const DesignTerm *term, size_t level)
{
	size_t column = level_column(term, level);

	if (column == SIZE_MAX)
		return 0;
	return fit->standings[column] == STANDING_ESTIMATED ? fit->coefficients.values[column] : NAN;
}

static const double *
copy_without(const double *values, size_t copies, size_t size, const DesignTerm *term)
{
	double *copy = NEW_ARRAY(double, copies *size);

	for (size_t i = 0; i < copies * size; i++)
		copy[i] = i % size - term->first < term->width ? 0 : values[i];
	return copy;
}

static void
choose_points(const Fit *fit, Factor *factor)
{
	size_t levels = factor->term->width + factor->term->first_levels[0];
	double low = 0, high = 0;

	for (size_t level = 0; level < levels; level++)
	{
		low = fmin(low, level_shift(fit, factor->term, level));
		high = fmax(high, level_shift(fit, factor->term, level));
	}

	/* The error falls by exp(-rate) with each point. */
	double width = fit->regression->family == &probit_family ? NORMAL_WIDTH : LOGISTIC_WIDTH;
	double rate = asinh(2 * width / (high - low));
	double needed = fit->regression->family == &linear_family ? 2 : 1 - log(ACCURACY) / rate;

	factor->is_interpolated = needed + QUAD <= (double) levels;
	factor->count = factor->is_interpolated ? round_up((size_t) needed, QUAD) : levels;
	factor->lanes = round_up(factor->count, QUAD);
	factor->points = NEW_ZEROS(double, factor->lanes);
	for (size_t i = 0; i < factor->count; i++)
	{
		double angle = M_PI * (double) i / (double) (factor->count - 1);
		double point = factor->is_interpolated ? (low + high) / 2 + (high - low) / 2 * cos(angle)
											   : level_shift(fit, factor->term, i);

		factor->points[i] = isnan(point) ? 0 : point;
	}
	if (fit->regression->family->mean != logit_family.mean || high - low > LARGEST_EXPONENT / 10.0)
		return;
	factor->odds = NEW_ARRAY(double, factor->lanes);
	for (size_t i = 0; i < factor->lanes; i++)
		factor->odds[i] = exp(-factor->points[i]);
}

void
shifts_include(Shifts *shifts, const DesignTerm *term)
{
	Factor *factor = &shifts->factors[term - shifts->design->terms];
	Coefficients all = shifts->fit->coefficients;
	size_t size = shifts->design->column_count;

	factor->term = term;
	for (const DesignTerm *earlier = shifts->design->terms; earlier < term; earlier++)
		factor->entry += earlier->is_sparse;
	factor->without = (Coefficients){copy_without(all.values, 1, size, term),
									 copy_without(all.directions, all.direction_count, size, term),
									 all.direction_count};
	choose_points(shifts->fit, factor);
	factor->means = NEW_ZEROS(double, factor->lanes);
	factor->slopes = NEW_ZEROS(double, factor->lanes);
	factor->gradients = aligned_zeros(size * factor->lanes);
	if (factor->lanes > shifts->most_lanes)
	{
		shifts->most_lanes = factor->lanes;
		shifts->scratch = aligned_zeros(3 * factor->lanes * shifts->fit->pass->blocks[0]->capacity);
	}
}

/* The predictor without the factor. */
static ALWAYS_INLINE void
find_bases(const Shifts *shifts, const Factor *factor, const Pass *pass, size_t count,
		   double *bases)
{
	const Block *block = pass->blocks[0];
	const double *coefficients = shifts->fit->coefficients.values;
	size_t at = factor->entry * block->capacity;

	if (factor->without.direction_count > 0)
	{
		coefficients_predict(factor->without, block, bases);
		return;
	}
	for (size_t i = 0; i < count; i++, at++)
		bases[i] = pass->rows->eta[0][i] - block->values[at] * coefficients[block->columns[at]];
}

/* exp(-base - point) is a product, so a row needs one exponential for all points. */
static ALWAYS_INLINE void
find_logistic_means(const Factor *factor, double *bases, size_t count, double *means,
					double *slopes)
{
	size_t lanes = factor->lanes;

#pragma omp simd
	for (size_t i = 0; i < count; i++)
		bases[i] = exp(-LESSER(GREATER(bases[i], -LARGEST_EXPONENT), LARGEST_EXPONENT));
	for (size_t q = 0; q < lanes; q += QUAD)
	{
		Quad of_points = QUAD_AT(factor->odds + q);

		for (size_t i = 0; i < count; i++)
		{
			Quad against = bases[i] * of_points;
			Quad mean = 1 / (1 + against);

			QUAD_AT(means + i * lanes + q) = mean;
			QUAD_AT(slopes + i * lanes + q) = against * mean * mean;
		}
	}
}

VECTORIZED static void
add_factor(const Shifts *shifts, const Factor *factor, const Pass *pass)
{
	const double *w = pass->rows->w;
	size_t count = pass->rows->count;
	size_t lanes = factor->lanes;
	double *eta = shifts->scratch, *means = eta + count * lanes, *slopes = means + count * lanes;
	double bases[BLOCK_ROWS];

	find_bases(shifts, factor, pass, count, bases);
	if (factor->odds)
		find_logistic_means(factor, bases, count, means, slopes);
	else
	{
		for (size_t q = 0; q < lanes; q += QUAD)
			for (size_t i = 0; i < count; i++)
				QUAD_AT(eta + i * lanes + q) = bases[i] + QUAD_AT(factor->points + q);
		pass->regression->family->mean(eta, count * lanes, means, slopes);
	}
	for (size_t q = 0; q < lanes; q += QUAD)
	{
		Quad mean = {0};
		Quad slope = {0};

		for (size_t i = 0; i < count; i++)
		{
			mean += w[i] * QUAD_AT(means + i * lanes + q);
			slope += QUAD_AT(slopes + i * lanes + q) *= w[i];
		}
		QUAD_AT(factor->means + q) += mean;
		QUAD_AT(factor->slopes + q) += slope;
	}
	block_add_transposed_many(pass->blocks[0], slopes, lanes, factor->gradients);
}

void
shifts_add(Shifts *shifts, const Pass *pass)
{
	for (size_t t = 0; t < shifts->design->term_count; t++)
		if (shifts->factors[t].term)
			add_factor(shifts, &shifts->factors[t], pass);
}

void
shifts_list_sums(const Shifts *shifts, Shards *shards)
{
	for (size_t t = 0; t < shifts->design->term_count; t++)
	{
		const Factor *factor = &shifts->factors[t];

		shards_add(shards, factor->means, factor->lanes);
		shards_add(shards, factor->slopes, factor->lanes);
		shards_add(shards, factor->gradients, shifts->design->column_count * factor->lanes);
	}
}

/* The weights of the points, in the barycentric formula. */
static void
weigh_points(const Factor *factor, size_t level, double shift, double *weights)
{
	size_t exact = factor->is_interpolated ? SIZE_MAX : level;
	double total = 0;

	for (size_t i = 0; i < factor->count && exact == SIZE_MAX; i++)
	{
		bool is_end = i == 0 || i == factor->count - 1;

		weights[i] = (i % 2 ? -1 : 1) * (is_end ? 0.5 : 1) / (shift - factor->points[i]);
		total += weights[i];
		exact = isfinite(total) ? exact : i;
	}
	for (size_t i = 0; i < factor->count; i++)
		weights[i] = exact == SIZE_MAX ? weights[i] / total : i == exact;
}

double
shifts_contrast(const Shifts *shifts, const DesignTerm *term, size_t level, double *gradient)
{
	const Factor *factor = &shifts->factors[term - shifts->design->terms];
	double shift = level_shift(shifts->fit, term, level);
	double reference_shift = level_shift(shifts->fit, term, 0);
	double *weights = shifts->scratch;
	double *reference = weights + factor->count;

	if (isnan(shift) || isnan(reference_shift))
		return NAN;
	weigh_points(factor, level, shift, weights);
	weigh_points(factor, 0, reference_shift, reference);
	gradient[level_column(term, level)] = dot(weights, factor->slopes, factor->count);
	if (level_column(term, 0) != SIZE_MAX)
		gradient[term->first] = -dot(reference, factor->slopes, factor->count);
	add_scaled(weights, -1, reference, factor->count);
	for (size_t j = 0; j < shifts->design->column_count; j++)
		if (j - term->first >= term->width)
			gradient[j] = dot(weights, factor->gradients + j * factor->lanes, factor->count);
	return dot(weights, factor->means, factor->count);
}
