/*
 * removal.c
 *		Chooses between inverting a chain and sweeping over it.
 */
#include "attribution/sweep.h"

/* An inverse of this size takes 1.2 GB while it is made. */
#define MOST_DENSE_STATES 10000

/* Groups times steps.  Sweeps would take about ten minutes. */
#define MOST_SWEPT_SIZE 1e11

/* Measured costs in nanoseconds: of n^3 in an inverse, and of one step in one sweep. */
#define INVERSE_COST 0.04
#define SWEEP_COST 3.0

#define USUAL_SWEEPS 30

/* Past either of these, a Krylov method is the faster. */
#define MOST_PLAIN_SWEEPS 200
#define MOST_PLAIN_STEPS_PER_STATE 30

/* Where an inverse is out of reach, sweeps go on for at least this many steps, and sweeps. */
#define PATIENT_STEPS 4e8
#define PATIENT_SWEEPS 1000

Removal *
removal_create(const Chain *chain, const uint32_t *groups, uint32_t group_count)
{
	Removal *removal = NEW(Removal);

	if (chain->states->count > MOST_DENSE_STATES &&
		(double) group_count * chain->step_count > MOST_SWEPT_SIZE)
		FAIL(PROBLEM_PAST_LIMIT,
			 formatted("the chain of order %zu has too many channels to solve", chain->memory),
			 formatted("Its %u channels times its %u transitions may come to %g.", group_count,
					   chain->step_count, MOST_SWEPT_SIZE),
			 "Pool the rare channels with the option \"pool_after\" of attrib.transform().");
	*removal = (Removal){chain, NEW_ARRAY(uint32_t, chain->states->count), group_count, NULL,
						 arena_current()};
	removal->groups[START] = NO_CODE;
	for (uint32_t state = 1; state < chain->states->count; state++)
	{
		uint32_t channel = chain_last_channel(chain, state);

		removal->groups[state] = groups ? groups[channel] : channel;
	}
	return removal;
}

/* A step from a state to itself changes no outcome, and near 1 it would cost digits. */
static double *
count_visits(const Chain *chain, const Counts *counts)
{
	double *visits = NEW_ZEROS(double, chain->states->count);

	for (uint32_t i = 0; i < chain->step_count; i++)
		if (chain->steps[i].from != chain->steps[i].to)
			visits[chain->steps[i].to] += counts->steps[i];
	return visits;
}

/* The sweeps that are worth trying before an inverse, or before giving up. */
static double
sweep_allowance(const Removal *removal)
{
	double states = removal->chain->states->count;
	double steps = removal->chain->step_count + states;
	double blocks = ceil((double) removal->group_count / SWEEP_LANES) + 1;

	if (states > MOST_DENSE_STATES)
		return fmax(PATIENT_STEPS / steps, PATIENT_SWEEPS);
	return INVERSE_COST * states * states * states / (SWEEP_COST * steps * blocks);
}

static bool
iterate(const Removal *removal, const Counts *counts, const double *visits, size_t allowance,
		Stakes *lost)
{
	Sweeping job = sweeping_create(removal, counts, visits);
	bool is_dense = removal->chain->step_count > MOST_PLAIN_STEPS_PER_STATE * job.n;

	return (is_dense && solve_by_krylov(&job, LESSER(allowance, MOST_PLAIN_SWEEPS), lost)) ||
		   solve_by_sweeps(&job, LESSER(allowance, MOST_PLAIN_SWEEPS), lost) ||
		   (allowance > MOST_PLAIN_SWEEPS && solve_by_krylov(&job, allowance, lost));
}

void
removal_solve(Removal *removal, const Counts *counts, Stakes *lost)
{
	const Chain *chain = removal->chain;
	double allowance = sweep_allowance(removal);
	bool sweeps = allowance >= USUAL_SWEEPS;
	Arena *outer = arena_enter(removal->arena);

	if (sweeps && !removal->plan)
		removal->plan = sweep_plan_create(chain);

	Arena *scratch = arena_create();

	arena_enter(scratch);

	const double *visits = count_visits(chain, counts);

	if (!sweeps || !iterate(removal, counts, visits, (size_t) allowance, lost))
	{
		if (chain->states->count > MOST_DENSE_STATES)
			FAIL(PROBLEM_PAST_LIMIT,
				 formatted("the chain of order %zu could not be solved", chain->memory),
				 formatted(
					 "It has %u states, and its paths loop too long to converge in %.0f sweeps.",
					 chain->states->count, allowance),
				 "Lower the memory, or cut the longest paths with the option \"keep_last\" of "
				 "attrib.transform().");
		removal_by_inverse(removal, counts, visits, lost);
	}
	arena_enter(outer);
	arena_destroy(scratch);
}
