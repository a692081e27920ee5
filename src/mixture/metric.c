/*
 * metric.c
 *		Applies and tunes the sampler's metric.
 *
 * The covariance C of positions gives the posterior's width.  The covariance P
 * of gradients gives the width with every user's z held fixed, P^-1, which
 * limits the step.  M M' is their geometric mean, which solves X P X = C.
 */
#include "mixture/metric.h"

#include "base/host.h"
#include "numeric/vector.h"

#define MOST_JOINT (MOST_COMPONENTS * (MOST_COEFFICIENTS + 2))
#define FEWEST_TRAJECTORIES 5
#define MEAN_ROUNDS 12

/* This part of P^-1 is added to C, for directions in which the chain has yet to move. */
#define LEAST_WIDTH 0.3

/* A diagonal overlooks that covariates covary, and would set the step for all the rest. */
#define DIAGONAL_DAMPING 0.7

/* Sums of values, of their squares, and of the products of the joint ones. */
typedef struct Moments
{
	double *sums;
	double *squares;
	double *products;
} Moments;

enum
{
	POSITIONS,
	GRADIENTS
};

struct MetricTuner
{
	MixtureShape shape;
	size_t length;   /* of one Moments */
	double *pending; /* the number of points, and then both Moments */
	double *kept;
	size_t trajectories;
};

static size_t
joint_per_component(MixtureShape shape)
{
	return at_factor(shape) + 1;
}

static size_t
joint_count(MixtureShape shape)
{
	return shape.components * joint_per_component(shape);
}

static size_t
joint_index(MixtureShape shape, size_t i)
{
	size_t each = joint_per_component(shape);

	return i / each * component_length(shape) + i % each;
}

static void
gather(MixtureShape shape, const double *all, double *joint)
{
	size_t each = joint_per_component(shape);

	for (size_t k = 0; k < shape.components; k++)
		memcpy(joint + k * each, all + k * component_length(shape), each * sizeof(double));
}

static void
scatter(MixtureShape shape, double step, const double *joint, double *all)
{
	size_t each = joint_per_component(shape);

	for (size_t k = 0; k < shape.components; k++)
		add_scaled(all + k * component_length(shape), step, joint + k * each, each);
}

/* The diagonal, which is 0 at the joint parameters, and then their triangle. */
size_t
metric_length(MixtureShape shape)
{
	return draw_length(shape) + triangle_size(joint_count(shape));
}

void
metric_start(double *metric, MixtureShape shape, double scale)
{
	for (size_t i = 0; i < metric_length(shape); i++)
		metric[i] = i < draw_length(shape) ? scale : 0;
	for (size_t i = 0; i < joint_count(shape); i++)
	{
		metric[joint_index(shape, i)] = 0;
		metric[draw_length(shape) + triangle_diagonal(i)] = scale;
	}
}

static void
add_product(const double *metric, MixtureShape shape, double step, const double *x, double *to,
			void (*times)(const double *, const double *, size_t, double *))
{
	double joint[MOST_JOINT], product[MOST_JOINT];

#pragma omp simd
	for (size_t i = 0; i < draw_length(shape); i++)
		to[i] += step * metric[i] * x[i];
	gather(shape, x, joint);
	times(metric + draw_length(shape), joint, joint_count(shape), product);
	scatter(shape, step, product, to);
}

void
metric_move(const double *metric, MixtureShape shape, double step, const double *momentum,
			double *position)
{
	add_product(metric, shape, step, momentum, position, triangle_times);
}

void
metric_kick(const double *metric, MixtureShape shape, double step, const double *gradient,
			double *momentum)
{
	add_product(metric, shape, step, gradient, momentum, triangle_transposed_times);
}

MetricTuner *
metric_tuner_create(MixtureShape shape)
{
	MetricTuner *tuner = NEW(MetricTuner);
	size_t length = draw_length(shape) + metric_length(shape);

	*tuner = (MetricTuner){shape, length, NEW_ZEROS(double, 1 + 2 * length),
						   NEW_ZEROS(double, 1 + 2 * length)};
	return tuner;
}

static Moments
moments_in(const MetricTuner *tuner, double *both, size_t which)
{
	double *start = both + 1 + which * tuner->length;
	size_t count = draw_length(tuner->shape);

	return (Moments){start, start + count, start + 2 * count};
}

VECTORIZED static void
moments_add(Moments moments, MixtureShape shape, const double *values)
{
	double joint[MOST_JOINT];

#pragma omp simd
	for (size_t i = 0; i < draw_length(shape); i++)
	{
		moments.sums[i] += values[i];
		moments.squares[i] += values[i] * values[i];
	}
	gather(shape, values, joint);
	for (size_t i = 0; i < joint_count(shape); i++)
		add_scaled(moments.products + triangle_size(i), joint[i], joint, i + 1);
}

void
metric_observe(MetricTuner *tuner, const double *position, const double *gradient)
{
	tuner->pending[0]++;
	moments_add(moments_in(tuner, tuner->pending, POSITIONS), tuner->shape, position);
	moments_add(moments_in(tuner, tuner->pending, GRADIENTS), tuner->shape, gradient);
}

void
metric_end_trajectory(MetricTuner *tuner, bool keep)
{
	if (keep)
	{
		add_scaled(tuner->kept, 1, tuner->pending, 1 + 2 * tuner->length);
		tuner->trajectories++;
	}
	set_zero(tuner->pending, 1 + 2 * tuner->length);
}

/* Turns the squares into variances, and the products into covariances. */
static Moments
covariances(const MetricTuner *tuner, size_t which)
{
	MixtureShape shape = tuner->shape;
	Moments moments = moments_in(tuner, tuner->kept, which);
	double count = tuner->kept[0];
	double means[MOST_JOINT];

	for (size_t i = 0; i < draw_length(shape); i++)
	{
		moments.sums[i] /= count;
		moments.squares[i] = moments.squares[i] / count - moments.sums[i] * moments.sums[i];
	}
	gather(shape, moments.sums, means);
	for (size_t i = 0; i < joint_count(shape); i++)
		for (size_t j = 0; j <= i; j++)
			moments.products[triangle_size(i) + j] =
				moments.products[triangle_size(i) + j] / count - means[i] * means[j];
	return moments;
}

static bool
invert_symmetric(const double *a, size_t order, double *inverse, double *spare)
{
	memcpy(inverse, a, triangle_size(order) * sizeof(double));
	host_check_interrupts();
	if (!triangle_cholesky(inverse, order))
		return false;
	triangle_invert(inverse, order, spare);
	triangle_inner(spare, spare, order, inverse);
	return true;
}

/*
 * Overwrites c with the solution of X p X = c.  Replacing two matrices by their
 * arithmetic and harmonic means, again and again, leads to their geometric mean.
 */
static bool
solve_for_metric(double *c, double *p, size_t order)
{
	size_t size = triangle_size(order);
	double *work = NEW_ARRAY(double, 3 * size);
	double *p_inverse = work, *c_inverse = work + size, *spare = work + 2 * size;
	bool solved = true;

	for (int round = 0; round < MEAN_ROUNDS && solved; round++)
	{
		solved = invert_symmetric(p, order, p_inverse, spare);
		if (round == 0)
			add_scaled(c, LEAST_WIDTH, p_inverse, size);
		solved = solved && invert_symmetric(c, order, c_inverse, spare);
		for (size_t i = 0; i < size; i++)
		{
			c[i] = (c[i] + p_inverse[i]) / 2;
			p[i] = (p[i] + c_inverse[i]) / 2;
		}
	}
	host_free(work);
	return solved;
}

static void
update(const MetricTuner *tuner, double *metric)
{
	MixtureShape shape = tuner->shape;
	Moments positions = covariances(tuner, POSITIONS), gradients = covariances(tuner, GRADIENTS);
	size_t order = joint_count(shape);

	for (size_t i = 0; i < draw_length(shape); i++)
	{
		double width = fmax(positions.squares[i], 1 / gradients.squares[i]);
		double scale = pow(width / gradients.squares[i], 0.25);

		if (metric[i] > 0 && scale > 0 && isfinite(scale))
			metric[i] = scale * DIAGONAL_DAMPING;
	}
	for (size_t i = 0; i < order; i++)
		gradients.products[triangle_diagonal(i)] *= 1 + 0.5 / tuner->kept[0];
	if (solve_for_metric(positions.products, gradients.products, order) &&
		triangle_cholesky(positions.products, order))
		memcpy(metric + draw_length(shape), positions.products,
			   triangle_size(order) * sizeof(double));
}

void
metric_tune(MetricTuner *tuner, double *metric)
{
	if (tuner->trajectories < FEWEST_TRAJECTORIES)
		return;
	update(tuner, metric);
	set_zero(tuner->kept, 1 + 2 * tuner->length);
	tuner->trajectories = 0;
}
