/*
 * pareto.c
 *		Replaces the largest weights by quantiles of a generalised Pareto
 *		distribution, fitted to them as by Zhang and Stephens (2009).
 */
#include "numeric/pareto.h"

#include <math.h>

#include "base/sort.h"

typedef struct Pareto
{
	double shape;
	double scale;
} Pareto;

static inline bool
is_lighter(const size_t *a, const size_t *b, const void *weights)
{
	return ((const double *) weights)[*a] < ((const double *) weights)[*b];
}

DEFINE_SORT(sort_by_weight, size_t, is_lighter)

/* The best shape for a given b = -shape / scale. */
static double
shape_given(double b, const double *excess, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += log1p(-b * excess[i]);
	return sum / (double) count;
}

/* `excess` ascends.  The shape is drawn toward 0.5 as by ten more values. */
static Pareto
fit_pareto(const double *excess, size_t count)
{
	double m = (double) count, quartile = excess[(size_t) (m / 4 + 0.5) - 1];
	int candidates = 30 + (int) sqrt(m);
	double best = -INFINITY, total = 0, sum = 0;

	for (int j = 1; j <= candidates; j++)
	{
		double b = 1 / excess[count - 1] + (1 - sqrt(candidates / (j - 0.5))) / (3 * quartile);
		double shape = shape_given(b, excess, count);
		double height = m * (log(-b / shape) - shape - 1), top = fmax(height, best);

		total = total * exp(best - top) + exp(height - top);
		sum = sum * exp(best - top) + b * exp(height - top);
		best = top;
	}

	double b = sum / total, shape = shape_given(b, excess, count);

	return (Pareto){(m * shape + 5) / (m + 10), -shape / b};
}

/* The largest weight is 1.  Returns the shape, which is infinite if no tail can be fitted. */
static double
smooth_tail(double *weights, size_t count)
{
	size_t tail = (size_t) ceil(fmin((double) count / 5, 3 * sqrt((double) count)));
	size_t *order = NEW_ARRAY(size_t, count), *largest = order + count - tail;
	double *excess = NEW_ARRAY(double, tail);

	for (size_t i = 0; i < count; i++)
		order[i] = i;
	sort_by_weight(order, count, weights);

	double threshold = weights[largest[-1]];

	for (size_t i = 0; i < tail; i++)
		excess[i] = weights[largest[i]] - threshold;

	Pareto fit = fit_pareto(excess, tail);

	if (!isfinite(fit.shape))
		return INFINITY;
	for (size_t i = 0; i < tail; i++)
	{
		double log_tail = log1p(-((double) i + 0.5) / (double) tail);

		weights[largest[i]] =
			fmin(1, threshold + fit.scale * expm1(-fit.shape * log_tail) / fit.shape);
	}
	return fit.shape;
}

WeightQuality
smooth_weights(const double *log_weights, size_t count, double *weights)
{
	double largest = -INFINITY, total = 0, squares = 0;

	for (size_t i = 0; i < count; i++)
		largest = fmax(largest, log_weights[i]);
	for (size_t i = 0; i < count; i++)
		weights[i] = isfinite(largest) ? exp(log_weights[i] - largest) : 1;

	double pareto_k = smooth_tail(weights, count);

	for (size_t i = 0; i < count; i++)
		total += weights[i];
	for (size_t i = 0; i < count; i++)
	{
		weights[i] /= total;
		squares += weights[i] * weights[i];
	}
	return (WeightQuality){pareto_k, isfinite(largest) ? 1 / squares : 0};
}
