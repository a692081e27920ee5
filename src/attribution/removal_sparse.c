/*
 * removal_sparse.c
 *		Every group's loss by Gauss-Seidel sweeps, for chains too large to invert.
 *
 * Let u[t] be the chance that a walk now in state t has met the group.  It is 1
 * on the group's states and 0 at Start, and elsewhere
 *
 *		u[t] = sum over s of count[s,t] u[s] / visits[t]
 *
 * The loss is the sum of stake[t] u[t].  From u = 0, sweeps only raise u.  The
 * same sweeps with no state held, from g = 1, bound the error of every group:
 * u <= exact <= u + g.  We stop when that bound is small, never before.
 */
#include "attribution/removal.h"

#define TOLERANCE 1e-12

typedef struct Sweeping
{
	const SweepPlan *plan;
	size_t n;
	double *weights; /* count[s,t] / visits[t], beside plan->sources */
	Stakes *stakes;
	uint32_t *groups;
	double *g;
	Stakes *bounds; /* the sum of stake[t] g[t] after each sweep so far */
	size_t bound_count;
	size_t bound_capacity;
} Sweeping;

static Sweeping
start_sweeping(const Removal *removal, const Counts *counts, const double *visits)
{
	const SweepPlan *plan = removal->plan;
	size_t n = removal->chain->states->count;
	Sweeping job = {.plan = plan,
					.n = n,
					.weights = NEW_ARRAY(double, plan->starts[n]),
					.stakes = NEW_ARRAY(Stakes, n),
					.groups = NEW_ARRAY(uint32_t, n),
					.g = NEW_ARRAY(double, n),
					.bounds = NEW_ARRAY(Stakes, 0)};

	for (size_t t = 0; t < n; t++)
	{
		uint32_t state = plan->states[t];

		for (uint32_t i = plan->starts[t]; i < plan->starts[t + 1]; i++)
			job.weights[i] = visits[state] > 0 ? counts->steps[plan->steps[i]] / visits[state] : 0;
		job.stakes[t] = counts->endings[state].stakes;
		job.groups[t] = removal->groups[state];
		job.g[t] = t != START;
	}
	return job;
}

static Stakes
bound_after(Sweeping *job, size_t sweeps)
{
	const SweepPlan *plan = job->plan;

	while (job->bound_count < sweeps)
	{
		Stakes bound = {0};

		for (size_t t = 1; t < job->n; t++)
		{
			double sum = 0;

			for (uint32_t i = plan->starts[t]; i < plan->starts[t + 1]; i++)
				sum += job->weights[i] * job->g[plan->sources[i]];
			job->g[t] = sum;
			for (Stake stake = 0; stake < STAKE_COUNT; stake++)
				bound.of[stake] += job->stakes[t].of[stake] * sum;
		}
		RESERVE(job->bounds, job->bound_capacity, job->bound_count + 1);
		job->bounds[job->bound_count++] = bound;
		host_check_interrupts();
	}
	return job->bounds[sweeps - 1];
}

/*
 * For each group, a bit for each stake that can be reached from it.  The other
 * losses are exactly 0, which no relative bound could confirm.
 */
static uint8_t *
reachable_stakes(const Sweeping *job, size_t group_count)
{
	const SweepPlan *plan = job->plan;
	uint8_t *of_group = NEW_ZEROS(uint8_t, group_count);
	uint8_t *of_state = NEW_ZEROS(uint8_t, job->n);
	uint32_t *queue = NEW_ARRAY(uint32_t, job->n);

	for (Stake stake = 0; stake < STAKE_COUNT; stake++)
	{
		uint8_t bit = 1 << stake;
		size_t queued = 0;

		for (uint32_t t = 0; t < job->n; t++)
			if (job->stakes[t].of[stake] > 0)
				of_state[queue[queued++] = t] |= bit;
		for (size_t next = 0; next < queued; next++)
		{
			uint32_t t = queue[next];

			if (job->groups[t] != NO_CODE)
				of_group[job->groups[t]] |= bit;
			for (uint32_t i = plan->starts[t]; i < plan->starts[t + 1]; i++)
				if (job->weights[i] > 0 && !(of_state[plan->sources[i]] & bit))
					of_state[queue[queued++] = plan->sources[i]] |= bit;
		}
	}
	return of_group;
}

/* One sweep for the groups from `first`, each in its own lane of u. */
VECTORIZED static void
sweep(const Sweeping *job, uint32_t first, double *u)
{
	const uint32_t *starts = job->plan->starts;
	const uint32_t *sources = job->plan->sources;
	const double *weights = job->weights;

	/* Since u is at most 1, holding a lane is taking the maximum with a row of this. */
	double floors[SWEEP_LANES + 1][SWEEP_LANES] = {0};

	for (size_t lane = 0; lane < SWEEP_LANES; lane++)
		floors[lane][lane] = 1;
	for (size_t t = 1; t < job->n; t++)
	{
		const double *floor = floors[LESSER(job->groups[t] - first, SWEEP_LANES)];
		double row[SWEEP_LANES] = {0};

		for (uint32_t i = starts[t]; i < starts[t + 1]; i++)
		{
			const double *source = u + (size_t) sources[i] * SWEEP_LANES;

			for (size_t line = 0; line < SWEEP_LANES; line += 8)
				__builtin_prefetch(u + (size_t) sources[i + SWEEP_LOOKAHEAD] * SWEEP_LANES + line);
#pragma omp simd
			for (size_t lane = 0; lane < SWEEP_LANES; lane++)
				row[lane] += weights[i] * source[lane];
		}
#pragma omp simd
		for (size_t lane = 0; lane < SWEEP_LANES; lane++)
			u[t * SWEEP_LANES + lane] = GREATER(row[lane], floor[lane]);
	}
}

static void
add_up_losses(const Sweeping *job, const double *u, size_t lanes, Stakes *lost)
{
	memset(lost, 0, lanes * sizeof *lost);
	for (size_t t = 1; t < job->n; t++)
		for (size_t lane = 0; lane < lanes && job->stakes[t].of[STAKE_CONVERSIONS] > 0; lane++)
			for (Stake stake = 0; stake < STAKE_COUNT; stake++)
				lost[lane].of[stake] += job->stakes[t].of[stake] * u[t * SWEEP_LANES + lane];
}

static bool
is_within_bound(Stakes lost, Stakes bound, uint8_t reachable)
{
	for (Stake stake = 0; stake < STAKE_COUNT; stake++)
		if (reachable >> stake & 1 && !(bound.of[stake] <= TOLERANCE * lost.of[stake]))
			return false;
	return true;
}

bool
removal_by_sweeps(const Removal *removal, const Counts *counts, const double *visits,
				  size_t most_sweeps, Stakes *lost)
{
	Sweeping job = start_sweeping(removal, counts, visits);
	Stakes total = chain_total(removal->chain, counts);
	const uint8_t *reachable = reachable_stakes(&job, removal->group_count);
	size_t line = SWEEP_LANES * sizeof(double);
	char *memory = host_alloc(job.n + 1, line);
	double *u = (double *) (memory + -(uintptr_t) memory % line);

	size_t fewest = 1;

	/* The bound alone is cheap, and shows whether the rest is worth starting. */
	for (; !is_within_bound(total, bound_after(&job, fewest), UINT8_MAX); fewest++)
		if (fewest == most_sweeps)
			return false;

	for (uint32_t first = 0; first < removal->group_count; first += SWEEP_LANES)
	{
		size_t lanes = LESSER(SWEEP_LANES, removal->group_count - first);

		memset(u, 0, job.n * line);
		for (size_t sweeps = 0, due = fewest; sweeps < due;)
		{
			if (due > 4 * most_sweeps)
				return false;
			for (; sweeps < due; sweeps++)
			{
				sweep(&job, first, u);
				host_check_interrupts();
			}
			add_up_losses(&job, u, lanes, lost + first);

			/* Losses only rise, so the bound tells how many more sweeps are enough. */
			for (size_t group = first; group < first + lanes; group++)
				while (due < 2 * sweeps &&
					   !is_within_bound(lost[group], bound_after(&job, due), reachable[group]))
					due++;
		}
	}
	return true;
}
