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

/* Rows that enter the Hessian together. */
#define FOLD 4
/* Pairs of points that share a pass over the slopes, which in a long history exceed the cache. */
#define PAIRS 8

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declared name cannot stand in parentheses. */
#define UNROLLED(i, count) _Pragma("GCC unroll 8") for (size_t i = 0; i < (count); i++)

/* Given the data.  It lasts until the integrator is next used. */
typedef struct Integral
{
	Lanes log_likelihood; /* with z integrated out; its exponential is unbiased */
	Lanes shrinkage;      /* the variance of the data's eta, as a part of that before the data */
	Lanes *mean;          /* of the coefficients */
	Lanes *chances;       /* sigma(eta) of the targets or, if there are none, of the data's rows */
} Integral;

typedef struct Integrator
{
	size_t width;
	size_t row_count;
	size_t target_count;
	const Lanes *component;

	Lanes *slopes; /* a_t, row by row */
	Lanes *eta;    /* of each row, at the mode */
	Lanes *steps;  /* PAIRS of them; Newton's method uses the first */
	Lanes *shifts; /* a_t' step, for one step after the other */
	Lanes *mode;
	Lanes *guess; /* the coefficients at the last mode of these rows */
	Lanes *root;  /* L, with the reciprocals of its diagonal */
	Lanes *spare;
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
					 .steps = lanes_new(PAIRS * width),
					 .shifts = lanes_new(PAIRS * most_rows),
					 .mode = lanes_new(width),
					 .guess = lanes_new(width),
					 .root = lanes_new(triangle_size(width)),
					 .spare = lanes_new(FOLD * width),
					 .mean_step = lanes_new(width),
					 .result = {.mean = lanes_new(width), .chances = lanes_new(most_rows)}};
	return integrator;
}

/* Begins with other users.  For each component: set it, set all rows, and find_mode(). */
static void
integrator_begin(Integrator *job, size_t row_count, size_t target_count)
{
	job->row_count = row_count;
	job->target_count = target_count;
	memset(job->guess, 0, job->width * sizeof(Lanes));
}

static ALWAYS_INLINE size_t
all_rows(const Integrator *job)
{
	return job->row_count + job->target_count;
}

static ALWAYS_INLINE const Lanes *
factor_row(const Integrator *job, size_t j)
{
	return job->component + AT_MEAN + job->width + triangle_size(j);
}

/* `row` is as in a Cohort.  The data come first, and then the targets, which have no sign. */
static ALWAYS_INLINE void
integrator_set_row(Integrator *job, size_t t, const Lanes *row)
{
	size_t width = job->width;
	Lanes *slopes = job->slopes + t * width;

	job->eta[t] = row[0] + lanes_dot(row + 1, job->component + AT_MEAN, width);
	memset(slopes, 0, width * sizeof(Lanes));
	for (size_t j = 0; j < width; j++)
		lanes_add_scaled(slopes, row[1 + j], factor_row(job, j), j + 1);
	host_check_interrupts();
}

static void
find_coefficients(const Integrator *job, const Lanes *z, Lanes *beta)
{
	for (size_t j = 0; j < job->width; j++)
		beta[j] = job->component[AT_MEAN + j] + lanes_dot(factor_row(job, j), z, j + 1);
}

/* Of `count` steps, which is a constant. */
static ALWAYS_INLINE void
find_shifts(Integrator *job, const Lanes *steps, size_t count)
{
	size_t width = job->width, rows = all_rows(job);

	for (size_t t = 0; t < rows; t++)
	{
		const Lanes *a = job->slopes + t * width;
		Lanes sums[PAIRS] = {0};

		for (size_t j = 0; j < width; j++)
			UNROLLED (i, count)
				sums[i] += a[j] * steps[i * width + j];
		UNROLLED (i, count)
			job->shifts[i * rows + t] = sums[i];
	}
	host_check_interrupts();
}

/* At mode + length * the step of this number, whose shifts have been found. */
static Lanes
log_density_along(const Integrator *job, size_t number, Lanes length)
{
	const Lanes *step = job->steps + number * job->width;
	const Lanes *shifts = job->shifts + number * all_rows(job);
	LogLikelihood total = log_likelihood_start();
	Lanes squares = {0};

	for (size_t t = 0; t < job->row_count; t++)
		log_likelihood_add(&total, t, job->eta[t] + length * shifts[t]);
	for (size_t j = 0; j < job->width; j++)
	{
		Lanes z = job->mode[j] + length * step[j];

		squares += z * z;
	}
	return log_likelihood_total(&total) - squares / 2;
}

/*
 * Adds A' A to L L' by Householder's reflections, for the FOLD rows of A, which
 * come column by column.  The sums of a long history would be too large to square.
 */
static void
fold_into_root(Lanes *root, size_t width, Lanes *columns)
{
	for (size_t j = 0; j < width; j++)
	{
		Lanes old = root[triangle_diagonal(j)], *entry = root + triangle_diagonal(j);
		Lanes own[FOLD];

		memcpy(own, columns + j * FOLD, sizeof own);
		*entry = lanes_sqrt(old * old + lanes_dot(own, own, FOLD));

		Lanes inverse = 1 / *entry, per_sum = 1 / (old + *entry);

		for (size_t i = j + 1; i < width; i++)
		{
			Lanes *column = columns + i * FOLD;
			Lanes before = *(entry += i), after = old * before;

			UNROLLED (t, FOLD)
				after += own[t] * column[t];
			*entry = after *= inverse;
			UNROLLED (t, FOLD)
				column[t] -= (before + after) * per_sum * own[t];
		}
	}
}

/* Leaves the gradient in the first step, and finds L. */
static void
differentiate(Integrator *job)
{
	size_t width = job->width;

	memset(job->root, 0, triangle_size(width) * sizeof(Lanes));
	for (size_t j = 0; j < width; j++)
	{
		job->steps[j] = -job->mode[j];
		job->root[triangle_diagonal(j)] = lanes_of(1);
	}
	for (size_t first = 0; first < job->row_count; first += FOLD)
	{
		for (size_t i = 0; i < FOLD; i++)
		{
			size_t t = LESSER(first + i, job->row_count - 1);
			const Lanes *a = job->slopes + t * width;
			Lanes miss = t == first + i ? lanes_logistic(-job->eta[t]) : lanes_of(0);
			Lanes weight = lanes_sqrt(miss * (1 - miss));

			for (size_t j = 0; j < width; j++)
			{
				job->steps[j] += miss * a[j];
				job->spare[j * FOLD + i] = weight * a[j];
			}
		}
		fold_into_root(job->root, width, job->spare);
		host_check_interrupts();
	}
	for (size_t j = 0; j < width; j++)
		job->root[triangle_diagonal(j)] = 1 / job->root[triangle_diagonal(j)];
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

static void
move_mode(Integrator *job, Lanes length)
{
	job->peak = log_density_along(job, 0, length);
	lanes_add_scaled(job->mode, length, job->steps, job->width);
	lanes_add_scaled(job->eta, length, job->shifts, all_rows(job));
}

/* Each lane halves its own step until it gains. */
static void
climb(Integrator *job)
{
	Lanes length = lanes_of(1);

	find_shifts(job, job->steps, 1);
	for (int halving = 0; halving < MOST_HALVINGS; halving++)
	{
		Lanes gain = log_density_along(job, 0, length) - job->peak * 1.00001F + 1e-4F;
		Lanes cut = lanes_if_negative(gain, length / 2, lanes_of(0));

		if (lanes_sum(cut) == 0)
			break;
		length -= cut;
	}
	move_mode(job, length);
}

/*
 * Under the mean coefficients a long history's chances are near 0 and 1, from where
 * Newton's method crawls.  So a lane starts at the guess if that is the higher.
 */
static void
try_guess(Integrator *job)
{
	for (size_t j = 0; j < job->width; j++)
		job->steps[j] = (job->guess[j] - job->component[AT_MEAN + j] -
						 lanes_dot(factor_row(job, j), job->steps, j)) /
						factor_row(job, j)[j];
	find_shifts(job, job->steps, 1);

	Lanes gain = log_density_along(job, 0, lanes_of(1)) - job->peak;

	move_mode(job, lanes_if_negative(gain, lanes_of(0), lanes_of(1)));
}

static void
find_mode(Integrator *job)
{
	bool is_long = job->row_count > job->width;

	memset(job->mode, 0, job->width * sizeof(Lanes));
	memset(job->steps, 0, job->width * sizeof(Lanes));
	memset(job->shifts, 0, job->row_count * sizeof(Lanes));
	job->peak = log_density_along(job, 0, lanes_of(0));
	if (is_long)
		try_guess(job);
	for (int round = 0; round < MOST_NEWTON_STEPS; round++)
	{
		differentiate(job);
		solve_root(job, job->steps);

		double decrement = lanes_sum(lanes_dot(job->steps, job->steps, job->width)) / 2;

		solve_transposed_root(job, job->steps);
		climb(job);
		if (!(decrement > CLOSE_ENOUGH - DENSITY_ROUNDING * lanes_sum(job->peak)))
			break;
	}
	if (is_long)
		find_coefficients(job, job->mode, job->guess);
	job->log_determinant = lanes_of(0);
	for (size_t j = 0; j < job->width; j++)
		job->log_determinant -= lanes_log(job->root[triangle_diagonal(j)]);
}

/* Draws a step, and returns the log density of the even mix of both normals there. */
static Lanes
draw_step(Integrator *job, Random *random, bool is_wide, Lanes *step)
{
	size_t width = job->width;
	Lanes narrow;

	lanes_random_normals(random, step, width);
	if (is_wide)
	{
		Lanes *product = job->spare;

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

static ALWAYS_INLINE size_t
chance_count(const Integrator *job)
{
	return job->target_count > 0 ? job->target_count : job->row_count;
}

/* The step of this number, and its mirror image. */
static void
add_pair(Integrator *job, size_t number, Lanes log_proposal)
{
	const Lanes *shifts = job->shifts + number * all_rows(job);
	size_t first = all_rows(job) - chance_count(job);
	Lanes weights[2];

	for (size_t side = 0; side < 2; side++)
		weights[side] = lanes_exp(lanes_min(
			log_density_along(job, number, lanes_of(side ? -1 : 1)) - job->peak - log_proposal,
			lanes_of(40)));
	job->weight += weights[0] + weights[1];
	job->result.shrinkage += (weights[0] + weights[1]) * lanes_dot(shifts, shifts, job->row_count);
	lanes_add_scaled(job->mean_step, weights[0] - weights[1], job->steps + number * job->width,
					 job->width);
	for (size_t t = first; t < all_rows(job); t++)
		job->result.chances[t - first] += weights[0] * lanes_logistic(job->eta[t] + shifts[t]) +
										  weights[1] * lanes_logistic(job->eta[t] - shifts[t]);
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
	for (size_t t = 0; t < chance_count(job); t++)
		result->chances[t] *= inverse;
	for (size_t j = 0; j < width; j++)
		job->mean_step[j] *= inverse;
	find_shifts(job, job->mean_step, 1);
	result->shrinkage = lanes_max((result->shrinkage * inverse -
								   lanes_dot(job->shifts, job->shifts, job->row_count) + 1e-20F) /
									  before,
								  lanes_of(0));
	lanes_add_scaled(job->mean_step, lanes_of(1), job->mode, width);
	find_coefficients(job, job->mean_step, result->mean);
}

/* An estimate from 2 PAIRS points a round, independent of earlier ones. */
static const Integral *
integrate(Integrator *job, Random *random, size_t rounds)
{
	job->weight = job->result.shrinkage = lanes_of(0);
	memset(job->mean_step, 0, job->width * sizeof(Lanes));
	memset(job->result.chances, 0, chance_count(job) * sizeof(Lanes));
	for (size_t round = 0; round < rounds; round++)
	{
		Lanes log_proposals[PAIRS];

		for (size_t i = 0; i < PAIRS; i++)
			log_proposals[i] = draw_step(job, random, i % 2 == 1, job->steps + i * job->width);
		find_shifts(job, job->steps, PAIRS);
		for (size_t i = 0; i < PAIRS; i++)
			add_pair(job, i, log_proposals[i]);
	}
	finish_integral(job, rounds * 2 * PAIRS);
	return &job->result;
}

#endif
