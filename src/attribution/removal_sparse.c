/*
 * removal_sparse.c
 *		Every group's loss by plain sweeps.
 *
 * From u = 0, sweeps only raise u.  The same sweeps with no state held, from
 * g = 1, bound the error of every group: u <= exact <= u + g.  We stop when
 * that bound is small, never before.
 */
#include "attribution/sweep.h"

#define TOLERANCE 1e-12

typedef struct Bounds
{
	const Sweeping *job;
	double *g;
	Stakes *after; /* the sum of stake[t] g[t] after each sweep so far */
	size_t count;
	size_t capacity;
} Bounds;

static Stakes
bound_after(Bounds *bounds, size_t sweeps)
{
	const Sweeping *job = bounds->job;
	const SweepPlan *plan = job->plan;

	while (bounds->count < sweeps)
	{
		Stakes bound = {0};

		for (size_t t = 1; t < job->n; t++)
		{
			double sum = 0;

			for (uint32_t i = plan->starts[t]; i < plan->starts[t + 1]; i++)
				sum += job->weights[i] * bounds->g[plan->sources[i]];
			bounds->g[t] = sum;
			for (Stake stake = 0; stake < STAKE_COUNT; stake++)
				bound.of[stake] += job->stakes[t].of[stake] * sum;
		}
		RESERVE(bounds->after, bounds->capacity, bounds->count + 1);
		bounds->after[bounds->count++] = bound;
		host_check_interrupts();
	}
	return bounds->after[sweeps - 1];
}

bool
solve_by_sweeps(const Sweeping *job, size_t most_sweeps, Stakes *lost)
{
	Bounds bounds = {job, NEW_ARRAY(double, job->n), NEW_ARRAY(Stakes, 0)};
	size_t fewest = 1;

	for (size_t t = 0; t < job->n; t++)
		bounds.g[t] = t != START;

	/* The bound alone is cheap, and shows whether the rest is worth starting. */
	for (; !is_within_bound(job->total, bound_after(&bounds, fewest), TOLERANCE, UINT8_MAX);
		 fewest++)
		if (fewest == most_sweeps)
			return false;

	double *u = sweep_vector(job);

	for (uint32_t first = 0; first < job->group_count; first += SWEEP_LANES)
	{
		memset(u, 0, job->n * SWEEP_LANES * sizeof *u);
		for (size_t sweeps = 0, due = fewest; sweeps < due;)
		{
			if (due > 4 * most_sweeps)
				return false;
			for (; sweeps < due; sweeps++)
				sweep(job, first, 1, u);
			sweep_losses(job, first, u, lost);

			/* Losses only rise, so the bound tells how many more sweeps are enough. */
			for (size_t group = first; group < LESSER(first + SWEEP_LANES, job->group_count);
				 group++)
				while (due < 2 * sweeps && !is_within_bound(lost[group], bound_after(&bounds, due),
															TOLERANCE, job->reachable[group]))
					due++;
		}
	}
	return true;
}
