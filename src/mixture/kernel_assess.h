/*
 * kernel_assess.h
 *		Users' profiles, and their likelihood when each is held out in turn.
 *
 * Weighting each draw by 1 / m, where m is a user's likelihood with the
 * coefficients integrated out, gives the posterior without that user (Gelfand
 * et al., 1992).  One user barely moves the population, so the weights are even.
 * The weight and the likelihood that it multiplies are separate estimates of m,
 * since the noise of a shared one would bias their product.
 */
#ifndef ATTRIB_MIXTURE_KERNEL_ASSESS_H
#define ATTRIB_MIXTURE_KERNEL_ASSESS_H

#include "mixture/kernel_integral.h"
#include "numeric/logistic_normal.h"

#define BISECTIONS 10

struct Assessor
{
	const Cohort *cohort;
	MixtureDraws draws;
	MixtureDraws mean;
	size_t rounds;
	Integrator *integrator;
	Lanes *component;
	Lanes *likelihoods; /* two estimates for each draw, as logs */

	/* For each component, its part of a profile and then the chance of each row. */
	size_t stride;
	Lanes *latest;    /* under one draw */
	Lanes *sums;      /* over draws, weighted by the membership */
	Lanes *variances; /* of each row */
};

static Assessor *
assessor_create(const Cohort *cohort, MixtureDraws draws, MixtureDraws mean, size_t rounds)
{
	Assessor *job = NEW(Assessor);
	size_t stride = AT_COEFFICIENTS + cohort->width + cohort->most_rows;

	*job = (Assessor){cohort,
					  draws,
					  mean,
					  rounds,
					  integrator_create(cohort->width, cohort->most_rows),
					  lanes_new(component_length(draws.shape)),
					  lanes_new(2 * draws.count),
					  stride,
					  lanes_new(draws.shape.components * stride),
					  lanes_new(draws.shape.components * stride),
					  lanes_new(cohort->most_rows)};
	return job;
}

static size_t
used_length(const Assessor *job, size_t block)
{
	return AT_COEFFICIENTS + job->cohort->width + cohort_row_count(job->cohort, block);
}

static void
add_integral(const Assessor *job, size_t block, const Integral *integral, Lanes *profile)
{
	size_t width = job->cohort->width;

	profile[AT_SHRINKAGE] += integral->shrinkage / 2;
	lanes_add_scaled(profile + AT_COEFFICIENTS, lanes_of(0.5F), integral->mean, width);
	lanes_add_scaled(profile + AT_COEFFICIENTS + width, lanes_of(0.5F), integral->chances,
					 cohort_row_count(job->cohort, block));
}

/* Leaves the log of the component's weight in place of the membership. */
static void
assess_component(Assessor *job, size_t block, const double *component, Random *random,
				 Lanes *profile, Lanes estimates[2])
{
	const Lanes *rows = cohort_rows(job->cohort, block);
	size_t count = cohort_row_count(job->cohort, block);

	for (size_t i = 0; i < component_length(job->draws.shape); i++)
		job->component[i] = lanes_of((float) component[i]);
	job->integrator->component = job->component;
	for (size_t t = 0; t < count; t++)
		integrator_set_row(job->integrator, t, rows + t * (job->cohort->width + 1));
	find_mode(job->integrator);
	memset(profile, 0, used_length(job, block) * sizeof(Lanes));
	for (size_t half = 0; half < 2; half++)
	{
		const Integral *integral = integrate(job->integrator, random, job->rounds);

		estimates[half] = integral->log_likelihood + (float) log(component[AT_SIZE]);
		add_integral(job, block, integral, profile);
	}
	profile[AT_MEMBERSHIP] = lanes_log_sum(estimates[0], estimates[1]);
}

static void
assess_draw(Assessor *job, size_t block, size_t draw, Random *random)
{
	size_t components = job->draws.shape.components;
	Lanes *totals = job->likelihoods + 2 * draw;

	for (size_t k = 0; k < components; k++)
	{
		Lanes estimates[2];

		assess_component(job, block, draw_component(job->draws, draw, k), random,
						 job->latest + k * job->stride, estimates);
		for (size_t half = 0; half < 2; half++)
			totals[half] = k == 0 ? estimates[half] : lanes_log_sum(totals[half], estimates[half]);
	}

	Lanes total = lanes_log_sum(totals[0], totals[1]);

	for (size_t at = 0; at < components * job->stride; at += job->stride)
	{
		Lanes membership = lanes_exp(job->latest[at + AT_MEMBERSHIP] - total);

		job->latest[at + AT_MEMBERSHIP] = lanes_of(1);
		lanes_add_scaled(job->sums + at, membership, job->latest + at, used_length(job, block));
	}
}

/*
 * The posterior of a user who seldom converts is skewed, and a normal with its
 * variance scores them too high.  So move the shrinkage, by a factor of 2 at most,
 * until the normal gives the rarer outcomes of the user's rows their true chance.
 */
static void
calibrate(Assessor *job, size_t block, const double *factor, Lanes *profile)
{
	size_t width = job->cohort->width, count = cohort_row_count(job->cohort, block);
	Lanes *rows = profile + AT_COEFFICIENTS + width; /* the chances, and then -|eta| */
	Lanes low = profile[AT_SHRINKAGE] / 2, high = 2 * profile[AT_SHRINKAGE], wanted = {0};

	for (size_t t = 0; t < count; t++)
	{
		const Lanes *x = (const Lanes *) cohort_rows(job->cohort, block) + t * (width + 1) + 1;
		Lanes eta = x[-1] + lanes_dot(x, profile + AT_COEFFICIENTS, width);

		wanted += lanes_if_negative(eta, rows[t], 1 - rows[t]);
		rows[t] = -lanes_abs(eta);
		job->variances[t] = lanes_of(0);
		for (size_t l = 0; l < width; l++)
		{
			Lanes slope = {0};

			for (size_t j = l; j < width; j++)
				slope += x[j] * (float) factor[triangle_size(j) + l];
			job->variances[t] += slope * slope;
		}
		host_check_interrupts();
	}
	for (int round = 0; round < BISECTIONS; round++)
	{
		Lanes middle = (low + high) / 2, excess = -wanted;

		for (size_t t = 0; t < count; t++)
			excess += mean_logistic(rows[t], middle * job->variances[t]);
		low = lanes_if_negative(excess, middle, low);
		high = lanes_if_negative(excess, high, middle);
		host_check_interrupts();
	}
	profile[AT_SHRINKAGE] = (low + high) / 2;
}

/* With estimates a and b, this is log(sum of (a / b + b / a) / sum of (1 / b + 1 / a)). */
static Lanes
held_out_likelihood(const Assessor *job)
{
	const Lanes *logs = job->likelihoods;
	Lanes above = logs[1] - logs[0], below = -logs[0];

	if (job->draws.count == 1)
		return lanes_log_sum(logs[0], logs[1]) - (float) M_LN2;
	for (size_t i = 1; i < 2 * job->draws.count; i++)
	{
		above = lanes_log_sum(above, logs[i ^ 1] - logs[i]);
		below = lanes_log_sum(below, -logs[i]);
	}
	return above - below;
}

static void
assess_block(Assessor *job, size_t block, Random random, float *results)
{
	MixtureShape shape = job->draws.shape;
	size_t length = AT_COEFFICIENTS + shape.width;
	Lanes *out = (Lanes *) results;

	for (size_t k = 0; k < shape.components; k++)
		memset(job->sums + k * job->stride, 0, used_length(job, block) * sizeof(Lanes));
	integrator_begin(job->integrator, cohort_row_count(job->cohort, block), 0);
	for (size_t draw = 0; draw < job->draws.count; draw++)
		assess_draw(job, block, draw, &random);
	for (size_t k = 0; k < shape.components; k++)
	{
		Lanes *profile = job->sums + k * job->stride;

		for (size_t i = AT_SHRINKAGE; i < used_length(job, block); i++)
			profile[i] /= profile[AT_MEMBERSHIP];
		profile[AT_MEMBERSHIP] /= (float) job->draws.count;
		calibrate(job, block, draw_component(job->mean, 0, k) + at_factor(shape), profile);
		memcpy(out + k * length, profile, length * sizeof(Lanes));
	}
	out[profile_length(shape)] = held_out_likelihood(job);
}

#endif
