/*
 * sweep.c
 *		The sparse system of a chain's removal effects, and one Gauss-Seidel sweep of it.
 */
#include "attribution/sweep.h"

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

Sweeping
sweeping_create(const Removal *removal, const Counts *counts, const double *visits)
{
	const SweepPlan *plan = removal->plan;
	size_t n = removal->chain->states->count;
	Sweeping job = {.plan = plan,
					.n = n,
					.group_count = removal->group_count,
					.weights = NEW_ARRAY(double, plan->starts[n]),
					.visits = NEW_ARRAY(double, n),
					.stakes = NEW_ARRAY(Stakes, n),
					.total = chain_total(removal->chain, counts),
					.groups = NEW_ARRAY(uint32_t, n)};

	for (size_t t = 0; t < n; t++)
	{
		uint32_t state = plan->states[t];

		for (uint32_t i = plan->starts[t]; i < plan->starts[t + 1]; i++)
			job.weights[i] = visits[state] > 0 ? counts->steps[plan->steps[i]] / visits[state] : 0;
		job.visits[t] = visits[state];
		job.stakes[t] = counts->endings[state].stakes;
		job.groups[t] = removal->groups[state];
	}
	job.reachable = reachable_stakes(&job, job.group_count);
	return job;
}

/* Zeroed, with each row on its own cache lines. */
double *
sweep_vector(const Sweeping *job)
{
	size_t row_size = SWEEP_LANES * sizeof(double);
	char *memory = host_alloc_zeroed(job->n + 1, row_size);

	return (double *) (memory + -(uintptr_t) memory % row_size);
}

VECTORIZED static void
sweep_lanes(const Sweeping *job, uint32_t first, double held, double *u)
{
	const uint32_t *starts = job->plan->starts;
	const uint32_t *sources = job->plan->sources;
	const double *weights = job->weights;

	/* The last row holds no lane. */
	double masks[SWEEP_LANES + 1][SWEEP_LANES] = {0};

	for (size_t lane = 0; lane < SWEEP_LANES; lane++)
		masks[lane][lane] = 1;
	for (size_t t = 1; t < job->n; t++)
	{
		const double *mask = masks[LESSER(job->groups[t] - first, SWEEP_LANES)];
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
			u[t * SWEEP_LANES + lane] = row[lane] * (1 - mask[lane]) + held * mask[lane];
	}
}

void
sweep(const Sweeping *job, uint32_t first, double held, double *u)
{
	sweep_lanes(job, first, held, u);
	host_check_interrupts();
}

void
sweep_losses(const Sweeping *job, uint32_t first, const double *u, Stakes *lost)
{
	size_t lanes = LESSER(SWEEP_LANES, job->group_count - first);

	memset(lost + first, 0, lanes * sizeof *lost);
	for (size_t t = 1; t < job->n; t++)
		for (size_t lane = 0; lane < lanes && job->stakes[t].of[STAKE_CONVERSIONS] > 0; lane++)
			for (Stake stake = 0; stake < STAKE_COUNT; stake++)
				lost[first + lane].of[stake] +=
					job->stakes[t].of[stake] * u[t * SWEEP_LANES + lane];
}

bool
is_within_bound(Stakes lost, Stakes bound, double tolerance, uint8_t reachable)
{
	for (Stake stake = 0; stake < STAKE_COUNT; stake++)
		if (reachable >> stake & 1 && !(bound.of[stake] <= tolerance * lost.of[stake]))
			return false;
	return true;
}
