/*
 * sampler.c
 *		Non-centred Hamiltonian Monte Carlo, interwoven with a centred Gibbs step.
 *
 * Most users say little about their own coefficients, and then a Gibbs sampler
 * barely moves the population.  So a trajectory moves the population together
 * with every user's z.  Where users say much, the Gibbs step that follows is the
 * one that mixes (Yu and Meng, 2011).  Nothing adapts after the warm-up.
 */
#include "mixture/sampler.h"

#include "base/tasks.h"
#include "bayes/diagnostics.h"
#include "mixture/kernels.h"
#include "mixture/metric.h"
#include "mixture/population.h"
#include "numeric/vector.h"

#define MOST_STEPS 256
#define MOST_EARLY_STEPS 32

/* Of the average trajectory.  A z without data goes round in 2 pi. */
#define DURATION 5

/* Rises in energy: one that counts as a divergence, and one that is too large to learn from. */
#define DIVERGENCE 1000
#define POOR_RISE 10

/* The posterior is stiffer where the spread is large, and a bolder step sticks there. */
#define TARGET_ACCEPTANCE 0.88

/* A user is slowed whose mean squared gradient exceeds this, and most other users'. */
#define STIFF_FORCE 1.5

struct Sampler
{
	Chain *chain;
	const MixturePrior *prior;
	const Cohort *cohort;
	const Kernels *kernels;
	UserStates users; /* z and the pace lie in the chain */
	Sweep *sweep;
	Population *population;
	MetricTuner *tuner; /* during the warm-up */
	size_t most_steps;
	size_t steps_taken;

	double *position; /* this and the metric lie in the chain */
	double *metric;
	double *proposal;
	double *momentum;
	double *gradient;
	double *draw;
	float *saved_z;
	double residuals[MOST_COEFFICIENTS]; /* at the end of the latest trajectory */
};

/* Dual averaging of the step size (Hoffman and Gelman, 2014). */
typedef struct StepTuner
{
	double centre;
	double error;
	double average;
	double count;
} StepTuner;

/* Each user's squared gradient, summed over steps. */
typedef struct Forces
{
	double *sums;
	double steps;
} Forces;

static size_t
doubles_size(MixtureShape shape)
{
	return round_up(sizeof(Chain) + (draw_length(shape) + metric_length(shape)) * sizeof(double),
					WIDEST_VECTOR);
}

size_t
chain_bytes(const Cohort *cohort, MixtureShape shape)
{
	return doubles_size(shape) + cohort_places(cohort) * (1 + shape.width) * sizeof(float);
}

static size_t
z_count(const Sampler *sampler)
{
	return cohort_places(sampler->cohort) * sampler->chain->shape.width;
}

Sampler *
sampler_create(Chain *chain, const Cohort *cohort, const MixturePrior *prior)
{
	Sampler *sampler = NEW(Sampler);
	size_t length = draw_length(chain->shape);
	size_t places = cohort_places(cohort), count = places * chain->shape.width;
	float *pace = (float *) ((char *) chain + doubles_size(chain->shape));
	UserStates users = {pace + places, aligned_floats(count), pace, aligned_floats(places)};
	const Kernels *kernels = kernels_up_to(cohort->lanes);

	*sampler = (Sampler){.chain = chain,
						 .prior = prior,
						 .cohort = cohort,
						 .kernels = kernels,
						 .users = users,
						 .sweep = kernels->sweep_create(cohort, chain->shape, users),
						 .population = population_create(chain->shape, prior),
						 .most_steps = MOST_STEPS,
						 .position = (double *) (chain + 1),
						 .metric = (double *) (chain + 1) + length,
						 .proposal = NEW_ARRAY(double, length),
						 .momentum = NEW_ARRAY(double, length),
						 .gradient = NEW_ARRAY(double, length),
						 .draw = NEW_ARRAY(double, length),
						 .saved_z = aligned_floats(count)};
	return sampler;
}

static void
keep_residuals(Sampler *sampler)
{
	MixtureShape shape = sampler->chain->shape;

	set_zero(sampler->residuals, shape.width);
	for (size_t at = AT_MEAN; at < draw_length(shape); at += component_length(shape))
		add_scaled(sampler->residuals, 1, sampler->gradient + at, shape.width);
}

/* Returns the log posterior, without the prior of z; at an inner step, only part of it. */
static double
take_step(Sampler *sampler, const double *position, StepKind kind, double step_size,
		  double *log_likelihood)
{
	population_draw_at(sampler->population, position, sampler->draw);
	sampler->steps_taken++;
	*log_likelihood =
		sampler->kernels->step(sampler->sweep, sampler->draw, kind, step_size, sampler->gradient);
	if (kind == LAST_STEP)
		keep_residuals(sampler);
	return *log_likelihood +
		   population_add_prior(sampler->population, position, sampler->draw, sampler->gradient);
}

static double
kinetic_energy(const Sampler *sampler)
{
	return dot(sampler->momentum, sampler->momentum, draw_length(sampler->chain->shape)) / 2 +
		   sampler->kernels->energy(sampler->sweep);
}

/* Runs from the position to the proposal, and returns the rise in energy. */
static double
run_trajectory(Sampler *sampler, size_t steps, double step_size, double *log_likelihood)
{
	MixtureShape shape = sampler->chain->shape;
	double *proposal = sampler->proposal;
	double start = kinetic_energy(sampler);
	double log_posterior = 0;

	for (size_t step = 0; step <= steps && isfinite(log_posterior); step++)
	{
		StepKind kind = step == 0 ? FIRST_STEP : step < steps ? INNER_STEP : LAST_STEP;

		if (kind != FIRST_STEP)
			metric_move(sampler->metric, shape, step_size, sampler->momentum, proposal);
		log_posterior = take_step(sampler, proposal, kind, step_size, log_likelihood);
		metric_kick(sampler->metric, shape, kind == INNER_STEP ? step_size : step_size / 2,
					sampler->gradient, sampler->momentum);
		if (kind == FIRST_STEP)
			start -= log_posterior;
		if (sampler->tuner)
			metric_observe(sampler->tuner, proposal, sampler->gradient);
	}

	double rise = kinetic_energy(sampler) - log_posterior - start;

	return isfinite(rise) ? rise : INFINITY;
}

/* Returns the chance that the trajectory had of being accepted. */
static double
move_jointly(Sampler *sampler, Iteration *result)
{
	Chain *chain = sampler->chain;
	size_t length = draw_length(chain->shape);
	double step_size = chain->step_size * exp((0.5 - random_uniform(&chain->random)) / 2);
	double steps = ceil(DURATION * (0.5 + random_uniform(&chain->random)) / chain->step_size);

	random_normals(&chain->random, sampler->momentum, length);
	sampler->kernels->normals(&chain->random, sampler->users.momentum, z_count(sampler));
	memcpy(sampler->proposal, sampler->position, length * sizeof(double));
	memcpy(sampler->saved_z, sampler->users.z, z_count(sampler) * sizeof(float));

	double rise = run_trajectory(sampler, (size_t) fmin(steps, (double) sampler->most_steps),
								 step_size, &result->log_likelihood);

	result->diverged = rise > DIVERGENCE;
	if (sampler->tuner)
		metric_end_trajectory(sampler->tuner, rise < POOR_RISE);
	if (random_uniform(&chain->random) < exp(-rise))
		memcpy(sampler->position, sampler->proposal, length * sizeof(double));
	else
	{
		/* A step of size 0 finds the shares of the place that the chain stays at. */
		memcpy(sampler->users.z, sampler->saved_z, z_count(sampler) * sizeof(float));
		memset(sampler->users.momentum, 0, z_count(sampler) * sizeof(float));
		take_step(sampler, sampler->position, LAST_STEP, 0, &result->log_likelihood);
	}
	return fmin(1, exp(-rise));
}

static double
redraw_population(Sampler *sampler)
{
	Random *random = &sampler->chain->random;
	double *sums = sampler->gradient, *maps = sampler->proposal;
	double log_likelihood = sampler->kernels->assign(sampler->sweep, random, sums);

	population_redraw(sampler->population, random, sums, sampler->position, maps);
	sampler->kernels->map(sampler->sweep, maps);
	return log_likelihood;
}

Iteration
sampler_iterate(Sampler *sampler, double *draw, double *residuals)
{
	Iteration result;

	move_jointly(sampler, &result);
	memcpy(residuals, sampler->residuals, sampler->chain->shape.width * sizeof(double));
	result.paper_log_likelihood = redraw_population(sampler);
	population_draw_at(sampler->population, sampler->position, draw);
	progress_add(1);
	return result;
}

void
sampler_start(Sampler *sampler)
{
	Chain *chain = sampler->chain;
	MixtureShape shape = chain->shape;
	const Cohort *cohort = sampler->cohort;
	double rows = (double) cohort->starts[cohort->blocks] * (double) cohort->lanes;

	for (size_t k = 0; k < shape.components; k++)
	{
		double *component = sampler->position + k * component_length(shape);

		component[AT_SIZE] = log(sampler->prior->concentration);
		for (size_t j = 0; j < shape.width; j++)
		{
			double degrees = sampler->prior->degrees - (double) (shape.width - 1 - j);

			component[AT_MEAN + j] =
				sampler->prior->mean[j] + 0.3 * random_normal(&chain->random) / sqrt(degrees);
			component[at_factor(shape) + triangle_diagonal(j)] =
				log(degrees) / 2 + 0.3 * random_normal(&chain->random);
		}
	}
	metric_start(sampler->metric, shape, 1 / sqrt(rows));
	sampler->kernels->normals(&chain->random, sampler->users.z, z_count(sampler));
	for (size_t place = 0; place < cohort_places(cohort); place++)
		sampler->users.pace[place] = 1;
	chain->step_size = 0.05;
}

static StepTuner
step_tuner_start(double step_size)
{
	return (StepTuner){log(2 * step_size), 0, log(step_size), 0};
}

static double
tune_step(StepTuner *tuner, double acceptance)
{
	tuner->count++;
	tuner->error += (TARGET_ACCEPTANCE - acceptance - tuner->error) / (tuner->count + 10);

	double log_size = fmin(0, tuner->centre - sqrt(tuner->count) / 0.1 * tuner->error);

	log_size = fmax(log_size, -20);
	tuner->average += (log_size - tuner->average) * pow(tuner->count, -0.75);
	return exp(log_size);
}

static void
add_forces(const Sampler *sampler, Forces *forces)
{
	for (size_t user = 0; user < sampler->cohort->users; user++)
		forces->sums[user] += sampler->users.force[user];
	forces->steps += (double) sampler->steps_taken;
}

/* One user with very many rows, or an outlier, would otherwise force a short step on all. */
static void
slow_stiff_users(Sampler *sampler, Forces *forces)
{
	size_t users = sampler->cohort->users;
	float *pace = sampler->users.pace;
	double usual = central_interval(forces->sums, users, 0.5).high;
	double limit = fmax(STIFF_FORCE * forces->steps, 2 * usual);

	for (size_t user = 0; user < users; user++)
		pace[user] = forces->sums[user] > limit ? (float) sqrt(limit / forces->sums[user]) : 1;
	set_zero(forces->sums, users);
	forces->steps = 0;
}

void
sampler_warm_up(Sampler *sampler, size_t iterations)
{
	static const double window_ends[] = {0.05, 0.1, 0.2, 0.4, 0.8, INFINITY};
	Chain *chain = sampler->chain;
	StepTuner steps = step_tuner_start(chain->step_size);
	Forces forces = {NEW_ZEROS(double, sampler->cohort->users)};
	size_t window = 0;

	sampler->tuner = metric_tuner_create(chain->shape);
	for (size_t done = 1; done <= iterations; done++)
	{
		Iteration result;

		sampler->most_steps = window < 3 ? MOST_EARLY_STEPS : MOST_STEPS;
		sampler->steps_taken = 0;
		memset(sampler->users.force, 0, cohort_places(sampler->cohort) * sizeof(float));
		chain->step_size = tune_step(&steps, move_jointly(sampler, &result));
		if (!result.diverged)
			add_forces(sampler, &forces);
		redraw_population(sampler);
		progress_add(1);
		if ((double) done >= window_ends[window] * (double) iterations)
		{
			metric_tune(sampler->tuner, sampler->metric);
			slow_stiff_users(sampler, &forces);
			steps = step_tuner_start(exp(steps.average));
			window++;
		}
	}
	chain->step_size = exp(steps.average);
	sampler->tuner = NULL;
	sampler->most_steps = MOST_STEPS;
}
