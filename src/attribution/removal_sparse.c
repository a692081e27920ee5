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

/* The chain's incoming steps, with states numbered in the order of the sweep. */
struct SweepPlan
{
	uint32_t *states; /* the chain's number for each */
	uint32_t *starts; /* into the next two, for each state and one past them */
	uint32_t *sources;
	uint32_t *steps; /* the chain's number for each */
};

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

/* Lists the steps between different states by their `from` or `to`, which `place` renumbers. */
static uint32_t *
index_steps(const Chain *chain, bool by_target, const uint32_t *place, uint32_t *steps)
{
	uint32_t *starts = NEW_ZEROS(uint32_t, chain->states->count + 2);

	for (int pass = 0; pass < 2; pass++)
	{
		for (uint32_t i = 0; i < chain->step_count; i++)
		{
			Step step = chain->steps[i];
			uint32_t state = by_target ? place[step.to] : step.from;

			if (step.from != step.to && pass == 0)
				starts[state + 2]++;
			else if (step.from != step.to)
				steps[starts[state + 1]++] = i;
		}
		for (uint32_t state = 0; pass == 0 && state < chain->states->count; state++)
			starts[state + 2] += starts[state + 1];
		host_check_interrupts();
	}
	return starts;
}

/* Breadth first from Start, so that one sweep carries news a long way. */
SweepPlan *
sweep_plan_create(const Chain *chain)
{
	size_t n = chain->states->count;
	SweepPlan *plan = NEW(SweepPlan);
	uint32_t *place = NEW_ZEROS(uint32_t, n);
	uint32_t reached = 1;

	plan->states = NEW_ZEROS(uint32_t, n);
	plan->steps = NEW_ARRAY(uint32_t, chain->step_count);
	plan->sources = NEW_ARRAY(uint32_t, chain->step_count);

	const uint32_t *outgoing = index_steps(chain, false, NULL, plan->steps);

	for (uint32_t next = 0; next < reached; next++)
		for (uint32_t i = outgoing[plan->states[next]]; i < outgoing[plan->states[next] + 1]; i++)
		{
			uint32_t to = chain->steps[plan->steps[i]].to;

			if (place[to] == 0)
				plan->states[place[to] = reached++] = to;
		}
	plan->starts = index_steps(chain, true, place, plan->steps);
	for (uint32_t i = 0; i < plan->starts[n]; i++)
		plan->sources[i] = place[chain->steps[plan->steps[i]].from];
	return plan;
}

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
sweep(const Sweeping *job, uint32_t first, double *u, double lost[STAKE_COUNT][SWEEP_LANES])
{
	const uint32_t *starts = job->plan->starts;
	const uint32_t *sources = job->plan->sources;
	double sums[STAKE_COUNT][SWEEP_LANES] = {0};

	for (size_t t = 1; t < job->n; t++)
	{
		double row[SWEEP_LANES] = {0};
		uint64_t held = job->groups[t] - first;

		for (uint32_t i = starts[t]; i < starts[t + 1]; i++)
		{
			const double *source = u + (size_t) sources[i] * SWEEP_LANES;
			double weight = job->weights[i];

#pragma omp simd
			for (size_t lane = 0; lane < SWEEP_LANES; lane++)
				row[lane] += weight * source[lane];
		}
#pragma omp simd
		for (size_t lane = 0; lane < SWEEP_LANES; lane++)
		{
			double met = lane == held ? 1 : row[lane];

			u[t * SWEEP_LANES + lane] = met;
			for (Stake stake = 0; stake < STAKE_COUNT; stake++)
				sums[stake][lane] += job->stakes[t].of[stake] * met;
		}
	}
	memcpy(lost, sums, sizeof sums);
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

	/* The bound alone is cheap, and shows whether the rest is worth starting. */
	for (size_t sweeps = 1; !is_within_bound(total, bound_after(&job, sweeps), UINT8_MAX); sweeps++)
		if (sweeps == most_sweeps)
			return false;

	for (uint32_t first = 0; first < removal->group_count; first += SWEEP_LANES)
	{
		size_t lanes = LESSER(SWEEP_LANES, removal->group_count - first);
		double lane_losses[STAKE_COUNT][SWEEP_LANES];

		memset(u, 0, job.n * line);
		for (size_t sweeps = 1, done = 0; done < lanes; sweeps++)
		{
			if (sweeps > 4 * most_sweeps)
				return false;
			sweep(&job, first, u, lane_losses);
			done = 0;
			for (size_t lane = 0; lane < lanes; lane++)
			{
				for (Stake stake = 0; stake < STAKE_COUNT; stake++)
					lost[first + lane].of[stake] = lane_losses[stake][lane];
				done += is_within_bound(lost[first + lane], bound_after(&job, sweeps),
										reachable[first + lane]);
			}
			host_check_interrupts();
		}
	}
	return true;
}
