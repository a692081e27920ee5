/*
 * mala.c
 *		The sampler of Chiong, Chen and Yang (2017): Langevin steps of one size.
 *
 * It knows nothing of the posterior's shape, so along phi it needs about a
 * thousand gradients for each effective draw.  See Roberts and Tweedie (1996).
 */
#include "treatment/sample.h"

#define BEST_ACCEPTANCE 0.574
#define STEPS_PER_JOB 100

struct ChainState
{
	Random random;
	double log_step;
	size_t done;     /* steps so far */
	size_t warm_up;  /* steps in which the step's size is tuned */
	size_t count;    /* steps in this job */
	size_t accepted; /* after the warm-up */
	double points[]; /* the current one, and then those of this job */
};

typedef struct Position
{
	double *point;
	Sums sums;
} Position;

size_t
chain_size(const TreatmentRows *rows)
{
	return sizeof(ChainState) + (STEPS_PER_JOB + 1) * rows->parameter_count * sizeof(double);
}

static void
evaluate(Posterior posterior, Position *position)
{
	position->sums.value = 0;
	set_zero(position->sums.gradient, posterior.rows->parameter_count);
	posterior_pass(posterior, position->point, 1, &position->sums);
}

/* Fills `there`, and returns the chance of moving to it. */
static double
propose(Posterior posterior, ChainState *chain, const Position *here, Position *there)
{
	size_t count = posterior.rows->parameter_count;
	double step = exp(chain->log_step), drift = step * step / 2, log_ratio = 0;

	for (size_t k = 0; k < count; k++)
	{
		there->point[k] = here->point[k];
		if (!parameter_is_free(posterior, k))
			continue;

		double noise = random_normal(&chain->random);

		there->point[k] += drift * here->sums.gradient[k] + step * noise;
		log_ratio += noise * noise / 2;
	}
	evaluate(posterior, there);
	for (size_t k = 0; k < count; k++)
	{
		double back = (here->point[k] - there->point[k] - drift * there->sums.gradient[k]) / step;

		log_ratio -= parameter_is_free(posterior, k) ? back * back / 2 : 0;
	}
	log_ratio += there->sums.value - here->sums.value;
	return isfinite(log_ratio) ? exp(fmin(log_ratio, 0)) : 0;
}

void
chain_job(Posterior posterior, ChainState *chain)
{
	size_t count = posterior.rows->parameter_count, size = count * sizeof(double);
	Position here = {NEW_ARRAY(double, count), {.gradient = NEW_ARRAY(double, count)}};
	Position there = {NEW_ARRAY(double, count), {.gradient = NEW_ARRAY(double, count)}};

	memcpy(here.point, chain->points, size);
	evaluate(posterior, &here);
	for (size_t i = 1; i <= chain->count; i++)
	{
		double chance = propose(posterior, chain, &here, &there);
		bool is_warming = chain->done++ < chain->warm_up;

		if (random_uniform(&chain->random) < chance)
		{
			Position left = here;

			here = there;
			there = left;
			chain->accepted += !is_warming;
		}
		if (is_warming)
			chain->log_step += (chance - BEST_ACCEPTANCE) / pow((double) chain->done, 0.6);
		memcpy(chain->points + i * count, here.point, size);
		progress_add(1);
	}
	memcpy(chain->points, here.point, size);
}

/* The first step is as long as the posterior is narrow. */
static ChainState *
start_chain(Job *job, const Node *start, size_t warm_up, Random random)
{
	ChainState *chain = (ChainState *) job->data;
	double steepest = 1;

	for (size_t k = 0; k < start->factor.rows; k++)
		steepest = fmax(steepest, matrix_row(start->factor, k)[k]);
	*chain = (ChainState){random, log(0.5 / steepest), .warm_up = warm_up};
	memcpy(chain->points, start->point, start->factor.rows * sizeof(double));
	return chain;
}

Sample
sample_chains(Crew crew, Assumptions assumptions, const Node *start, size_t chains, size_t length,
			  uint64_t seed)
{
	size_t warm_up = round_up(length / 2, STEPS_PER_JOB), width = crew.rows->parameter_count;
	Sample sample = {points_create(crew.rows, chains * length),
					 NEW_ARRAY(double, chains *length),
					 chains,
					 {NAN, NAN}};
	ChainState *states[MOST_JOBS];

	for (size_t c = 0; c < chains; c++)
		states[c] = start_chain(crew_job(crew, c, JOB_CHAIN, assumptions), start, warm_up,
								random_stream(seed, c));
	progress_stage("running the chains", chains * (warm_up + length));
	for (size_t done = 0; done < warm_up + length; done += STEPS_PER_JOB)
	{
		size_t count = LESSER(STEPS_PER_JOB, warm_up + length - done);

		for (size_t c = 0; c < chains; c++)
			states[c]->count = count;
		team_run(crew.team, chains);
		for (size_t c = 0; c < chains && done >= warm_up; c++)
			memcpy(matrix_row(sample.points, c * length + done - warm_up),
				   states[c]->points + width, count * width * sizeof(double));
	}
	for (size_t i = 0; i < sample.points.rows; i++)
		sample.weights[i] = 1 / (double) sample.points.rows;
	for (size_t c = 0; c < chains; c++)
		sample.acceptance += (double) states[c]->accepted / (double) sample.points.rows;
	return sample;
}
