/*
 * removal_test.c
 *		All three solvers agree with letting the journeys flow through the chain.
 */
#include "attribution/sweep.h"
#include "check.h"
#include "sample_paths.h"

#define FLOW_ROUNDS 1500
#define TOLERANCE 1e-10

/* What reaches an ending when steps into `channel` lead nowhere. */
static Stakes
flow_without(const Chain *chain, uint32_t channel)
{
	size_t n = chain->states->count;
	const Counts *counts = &chain->counts;
	double *leaving = NEW_ZEROS(double, n);
	double *now = NEW_ZEROS(double, n);
	double *next = NEW_ZEROS(double, n);
	Stakes won = {0};

	for (size_t state = 0; state < n; state++)
		leaving[state] = counts->endings[state].stakes.of[STAKE_CONVERSIONS] +
						 counts->endings[state].non_conversions;
	for (size_t i = 0; i < chain->step_count; i++)
		leaving[chain->steps[i].from] += counts->steps[i];
	now[START] = leaving[START];
	for (int round = 0; round < FLOW_ROUNDS; round++)
	{
		for (size_t i = 0; i < chain->step_count; i++)
			if (chain->steps[i].channel != channel)
				next[chain->steps[i].to] +=
					now[chain->steps[i].from] * counts->steps[i] / leaving[chain->steps[i].from];
		for (size_t state = 0; state < n; state++)
		{
			for (Stake stake = 0; stake < STAKE_COUNT; stake++)
				won.of[stake] +=
					now[state] * counts->endings[state].stakes.of[stake] / leaving[state];
			now[state] = next[state];
			next[state] = 0;
		}
	}
	return won;
}

static void
test_chain(const Paths *paths, size_t memory)
{
	uint32_t count = (uint32_t) paths->channels.count;
	const Chain *chain = chain_build(paths, memory);
	Removal *removal = removal_create(chain, NULL, count);
	Stakes total = chain_total(chain, &chain->counts);
	double *visits = NEW_ZEROS(double, chain->states->count);
	Stakes *lost[] = {NEW_ARRAY(Stakes, count), NEW_ARRAY(Stakes, count), NEW_ARRAY(Stakes, count)};
	double worst[3] = {0};

	for (size_t i = 0; i < chain->step_count; i++)
		if (chain->steps[i].from != chain->steps[i].to)
			visits[chain->steps[i].to] += chain->counts.steps[i];
	removal->plan = sweep_plan_create(chain);
	removal_by_inverse(removal, &chain->counts, visits, lost[0]);

	Sweeping job = sweeping_create(removal, &chain->counts, visits);

	check(!solve_by_sweeps(&job, 2, lost[1]) && !solve_by_krylov(&job, 0, lost[2]),
		  "two sweeps do not pass for a solution");
	check(solve_by_sweeps(&job, 1000, lost[1]) && solve_by_krylov(&job, 1000, lost[2]),
		  "both iterations converge");
	for (uint32_t channel = 0; channel < count; channel++)
	{
		Stakes kept = flow_without(chain, channel);

		for (size_t i = 0; i < 3 * (size_t) STAKE_COUNT; i++)
		{
			Stake stake = i / 3;
			double error = (kept.of[stake] + lost[i % 3][channel].of[stake]) / total.of[stake] - 1;

			worst[i % 3] = fabs(error) <= worst[i % 3] ? worst[i % 3] : fabs(error);
		}
	}
	check(worst[0] < TOLERANCE, formatted("inverse of %u states", chain->states->count));
	check(worst[1] < TOLERANCE, formatted("sweeps over %u states", chain->states->count));
	check(worst[2] < TOLERANCE, "BiCGSTAB likewise");
}

int
main(void)
{
	test_chain(paths_open(sample_paths(1, 5, 60, 8)), 1);
	test_chain(paths_open(sample_paths(2, 40, 150, 6)), 1);
	test_chain(paths_open(sample_paths(3, 12, 100, 12)), 2);
	test_chain(paths_open(sample_paths(4, 4, 200, 15)), 3);
	return checks_done();
}
