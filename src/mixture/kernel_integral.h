/*
 * kernel_integral.h
 *		Integrates over a user's coefficients, by importance sampling.
 *
 * In each lane z is standard normal, and row t has the likelihood
 * sigma(c_t + a_t' z).  A lane is one user under one draw of one component,
 * whether the users or the draws differ from lane to lane.
 *
 * Newton's method finds the mode and its Hessian L L'.  Half of the points come
 * from the normal with that Hessian.  The posterior has the prior's tail where
 * the likelihood saturates, so the other half come from N(mode, I).  As the
 * log-likelihood is concave, that bounds the weights.  Every point is paired
 * with its mirror image.
 */
#ifndef ATTRIB_MIXTURE_KERNEL_INTEGRAL_H
#define ATTRIB_MIXTURE_KERNEL_INTEGRAL_H

#include "mixture/kernel_rows.h"

#define MOST_NEWTON_STEPS 40
#define MOST_HALVINGS 40

/* Of the log density, summed over the lanes.  A rough mode only costs a little variance. */
#define CLOSE_ENOUGH 0.05
#define DENSITY_ROUNDING 1e-5 /* as a part of the log density, which is negative */

/* A pivot that is less than this part of its diagonal is mostly rounding error. */
#define LEAST_PIVOT 1e-4F

/* Given the data.  It lasts until the integrator is next used. */
typedef struct Integral
{
	Lanes log_likelihood; /* with z integrated out; its exponential is unbiased */
	Lanes shrinkage;      /* the variance of the data's eta, as a part of that before the data */
	Lanes *mean;          /* of the coefficients */
	Lanes *chances;       /* sigma(eta) of the data's rows, and then of the targets */
} Integral;

typedef struct Integrator
{
	size_t width;
	size_t row_count;
	size_t target_count;
	const Lanes *component;
	Lanes *slopes; /* a_t, row by row */
	Lanes *eta;    /* of each row, at the mode */
	Lanes *shifts; /* a_t' step */
	Lanes *mode;
	Lanes *step;
	Lanes *root; /* L, with the reciprocals of its diagonal */
	Lanes *mean_step;
	Lanes peak; /* the log density at the mode */
	Lanes log_determinant;
	Lanes weight;
	Integral result;
} Integrator;

/* `most_rows` counts the targets too. */
static Integrator *
integrator_create(size_t width, size_t most_rows)
{
	Integrator *integrator = NEW(Integrator);

	*integrator =
		(Integrator){.width = width,
					 .slopes = lanes_new(most_rows * width),
					 .eta = lanes_new(most_rows),
					 .shifts = lanes_new(most_rows),
					 .mode = lanes_new(width),
					 .step = lanes_new(width),
					 .root = lanes_new(triangle_size(width)),
					 .mean_step = lanes_new(width),
					 .result = {.mean = lanes_new(width), .chances = lanes_new(most_rows)}};
	return integrator;
}

static void
find_shifts(Integrator *job, const Lanes *step)
{
	for (size_t t = 0; t < job->row_count + job->target_count; t++)
		job->shifts[t] = lanes_dot(job->slopes + t * job->width, step, job->width);
	host_check_interrupts();
}

/* At mode + length * step, whose shifts have been found. */
static Lanes
log_density_along(const Integrator *job, Lanes length)
{
	LogLikelihood total = log_likelihood_start();
	Lanes squares = {0};

	for (size_t t = 0; t < job->row_count; t++)
		log_likelihood_add(&total, t, job->eta[t] + length * job->shifts[t]);
	for (size_t j = 0; j < job->width; j++)
	{
		Lanes z = job->mode[j] + length * job->step[j];

		squares += z * z;
	}
	return log_likelihood_total(&total) - squares / 2;
}

/* Leaves the gradient in `step`, and the Hessian in `root`. */
static void
differentiate(Integrator *job)
{
	memset(job->root, 0, triangle_size(job->width) * sizeof(Lanes));
	for (size_t j = 0; j < job->width; j++)
	{
		job->step[j] = -job->mode[j];
		job->root[triangle_diagonal(j)] = lanes_of(1);
	}
	for (size_t t = 0; t < job->row_count; t++)
	{
		const Lanes *a = job->slopes + t * job->width;
		Lanes miss = lanes_logistic(-job->eta[t]);

		lanes_add_scaled(job->step, miss, a, job->width);
		for (size_t j = 0; j < job->width; j++)
			lanes_add_scaled(job->root + triangle_size(j), miss * (1 - miss) * a[j], a, j + 1);
		host_check_interrupts();
	}
}

/* Returns false if too much has cancelled in some lane.  No true pivot is below 1. */
static bool
factorize(Integrator *job)
{
	Lanes *root = job->root, failures = {0};

	for (size_t j = 0; j < job->width; j++)
	{
		Lanes *row = root + triangle_size(j);
		Lanes pivot = row[j] - lanes_dot(row, row, j);

		failures += lanes_if_negative(pivot - LEAST_PIVOT * row[j], lanes_of(1), lanes_of(0));
		row[j] = 1 / lanes_sqrt(lanes_max(pivot, lanes_of(1)));
		for (size_t i = j + 1; i < job->width; i++)
		{
			Lanes *below = root + triangle_size(i);

			below[j] = (below[j] - lanes_dot(below, row, j)) * row[j];
		}
	}
	return lanes_sum(failures) == 0;
}

/*
 * Finds the same L by rotating one row after the other into I.  That is slower,
 * but squares nothing, and so copes with the huge sums of a very long history.
 */
static void
factorize_by_rotations(Integrator *job)
{
	size_t width = job->width;
	Lanes *root = job->root, *rest = job->mean_step;

	memset(root, 0, triangle_size(width) * sizeof(Lanes));
	for (size_t j = 0; j < width; j++)
		root[triangle_diagonal(j)] = lanes_of(1);
	for (size_t t = 0; t < job->row_count; t++)
	{
		Lanes miss = lanes_logistic(-job->eta[t]), weight = lanes_sqrt(miss * (1 - miss));

		for (size_t j = 0; j < width; j++)
			rest[j] = weight * job->slopes[t * width + j];
		for (size_t j = 0; j < width; j++)
		{
			Lanes diagonal = root[triangle_diagonal(j)];
			Lanes inverse = 1 / lanes_sqrt(diagonal * diagonal + rest[j] * rest[j]);
			Lanes cosine = diagonal * inverse, sine = rest[j] * inverse;

			for (size_t i = j; i < width; i++)
			{
				Lanes entry = root[triangle_size(i) + j];

				root[triangle_size(i) + j] = cosine * entry + sine * rest[i];
				rest[i] = cosine * rest[i] - sine * entry;
			}
		}
		host_check_interrupts();
	}
	for (size_t j = 0; j < width; j++)
		root[triangle_diagonal(j)] = 1 / root[triangle_diagonal(j)];
}

static void
solve_root(const Integrator *job, Lanes *x)
{
	for (size_t j = 0; j < job->width; j++)
		x[j] = (x[j] - lanes_dot(job->root + triangle_size(j), x, j)) *
			   job->root[triangle_diagonal(j)];
}

static void
solve_transposed_root(const Integrator *job, Lanes *x)
{
	for (size_t j = job->width; j-- > 0;)
	{
		x[j] *= job->root[triangle_diagonal(j)];
		lanes_add_scaled(x, -x[j], job->root + triangle_size(j), j);
	}
}

/* Each lane halves its own step until it gains. */
static void
climb(Integrator *job)
{
	Lanes length = lanes_of(1);

	find_shifts(job, job->step);
	for (int halving = 0; halving < MOST_HALVINGS; halving++)
	{
		Lanes gain = log_density_along(job, length) - job->peak * 1.00001F + 1e-4F;
		Lanes cut = lanes_if_negative(gain, length / 2, lanes_of(0));

		if (lanes_sum(cut) == 0)
			break;
		length -= cut;
	}
	job->peak = log_density_along(job, length);
	lanes_add_scaled(job->mode, length, job->step, job->width);
	lanes_add_scaled(job->eta, length, job->shifts, job->row_count + job->target_count);
}

static void
find_mode(Integrator *job)
{
	memset(job->mode, 0, job->width * sizeof(Lanes));
	memset(job->step, 0, job->width * sizeof(Lanes));
	memset(job->shifts, 0, job->row_count * sizeof(Lanes));
	job->peak = log_density_along(job, lanes_of(0));
	for (int round = 0; round < MOST_NEWTON_STEPS; round++)
	{
		differentiate(job);
		if (!factorize(job))
			factorize_by_rotations(job);
		solve_root(job, job->step);

		double decrement = lanes_sum(lanes_dot(job->step, job->step, job->width)) / 2;

		solve_transposed_root(job, job->step);
		climb(job);
		if (!(decrement > CLOSE_ENOUGH - DENSITY_ROUNDING * lanes_sum(job->peak)))
			break;
	}
	job->log_determinant = lanes_of(0);
	for (size_t j = 0; j < job->width; j++)
		job->log_determinant -= lanes_log(job->root[triangle_diagonal(j)]);
}

/* Begins a problem under a `component` as in a draw.  Set its rows, and then find_mode(). */
static void
integrator_begin(Integrator *job, size_t row_count, size_t target_count, const Lanes *component)
{
	job->row_count = row_count;
	job->target_count = target_count;
	job->component = component;
}

/* `row` is as in a Cohort.  The data come first, and then the targets, which have no sign. */
static ALWAYS_INLINE void
integrator_set_row(Integrator *job, size_t t, const Lanes *row)
{
	size_t width = job->width;
	const Lanes *factor = job->component + AT_MEAN + width;
	Lanes *slopes = job->slopes + t * width;

	job->eta[t] = row[0] + lanes_dot(row + 1, job->component + AT_MEAN, width);
	memset(slopes, 0, width * sizeof(Lanes));
	for (size_t j = 0; j < width; j++)
		lanes_add_scaled(slopes, row[1 + j], factor + triangle_size(j), j + 1);
	host_check_interrupts();
}

/* Draws a step, and returns the log density of the even mix of both normals there. */
static Lanes
draw_step(Integrator *job, Random *random, bool is_wide)
{
	size_t width = job->width;
	Lanes *step = job->step;
	Lanes narrow;

	lanes_random_normals(random, step, width);
	if (is_wide)
	{
		Lanes *product = job->result.mean;

		for (size_t j = 0; j < width; j++)
		{
			lanes_add_scaled(product, step[j], job->root + triangle_size(j), j);
			product[j] = step[j] / job->root[triangle_diagonal(j)];
		}
		narrow = lanes_dot(product, product, width);
	}
	else
	{
		narrow = lanes_dot(step, step, width);
		solve_transposed_root(job, step);
	}

	/* Both are divided by the determinant, so that the weights are near 1. */
	Lanes a = -narrow / 2;
	Lanes b = -lanes_dot(step, step, width) / 2 - job->log_determinant;

	return lanes_log_sum(a, b) - (float) M_LN2;
}

static void
add_point(Integrator *job, float side, Lanes log_proposal)
{
	Lanes log_weight = log_density_along(job, lanes_of(side)) - job->peak - log_proposal;
	Lanes weight = lanes_exp(lanes_min(log_weight, lanes_of(40)));

	job->weight += weight;
	job->result.shrinkage += weight * lanes_dot(job->shifts, job->shifts, job->row_count);
	lanes_add_scaled(job->mean_step, weight * side, job->step, job->width);
	for (size_t t = 0; t < job->row_count + job->target_count; t++)
		job->result.chances[t] += weight * lanes_logistic(job->eta[t] + side * job->shifts[t]);
}

static void
finish_integral(Integrator *job, size_t points)
{
	Integral *result = &job->result;
	size_t width = job->width;
	Lanes inverse = 1 / job->weight;
	Lanes before = lanes_dot(job->slopes, job->slopes, job->row_count * width) + 1e-20F;

	result->log_likelihood =
		job->peak - job->log_determinant + lanes_log(job->weight / (float) points);
	for (size_t t = 0; t < job->row_count + job->target_count; t++)
		result->chances[t] *= inverse;
	for (size_t j = 0; j < width; j++)
		job->mean_step[j] *= inverse;
	find_shifts(job, job->mean_step);
	result->shrinkage = lanes_max((result->shrinkage * inverse -
								   lanes_dot(job->shifts, job->shifts, job->row_count) + 1e-20F) /
									  before,
								  lanes_of(0));
	for (size_t j = 0; j < width; j++)
	{
		job->mean_step[j] += job->mode[j];
		result->mean[j] =
			job->component[AT_MEAN + j] +
			lanes_dot(job->component + AT_MEAN + width + triangle_size(j), job->mean_step, j + 1);
	}
}

/* An estimate from 4 * `rounds` points, independent of earlier ones. */
static const Integral *
integrate(Integrator *job, Random *random, size_t rounds)
{
	job->weight = job->result.shrinkage = lanes_of(0);
	memset(job->mean_step, 0, job->width * sizeof(Lanes));
	memset(job->result.chances, 0, (job->row_count + job->target_count) * sizeof(Lanes));
	for (size_t pair = 0; pair < 2 * rounds; pair++)
	{
		Lanes log_proposal = draw_step(job, random, pair % 2 == 1);

		find_shifts(job, job->step);
		add_point(job, 1, log_proposal);
		add_point(job, -1, log_proposal);
	}
	finish_integral(job, 4 * rounds);
	return &job->result;
}

#endif
