/*
 * sweep_plan.c
 *		Orders a chain's states for sweeping.
 *
 * They go breadth first from Start, so that one sweep carries news a long way.
 * But states that differ only in their last channel stay together: they have
 * the same sources, which are then fetched from memory once for all of them.
 */
#include "attribution/sweep_plan.h"

#include "base/sort.h"

/* Lists the steps by their `from`, or by the `place` of their `to`.  Returns the lists' starts. */
static uint32_t *
index_steps(const Chain *chain, const uint32_t *place, uint32_t *steps)
{
	const Step *end = chain->steps + chain->step_count;
	uint32_t *starts = NEW_ZEROS(uint32_t, chain->states->count + 2);

	for (const Step *step = chain->steps; step < end; step++)
		starts[(place ? place[step->to] : step->from) + 2] += step->from != step->to;
	for (uint32_t state = 0; state < chain->states->count; state++)
		starts[state + 2] += starts[state + 1];
	host_check_interrupts();
	for (const Step *step = chain->steps; step < end; step++)
		if (step->from != step->to)
			steps[starts[(place ? place[step->to] : step->from) + 1]++] =
				(uint32_t) (step - chain->steps);
	host_check_interrupts();
	return starts;
}

/* Each state's key numbers all its channels but the last, in order of discovery. */
static KeyedIndex *
breadth_first(const Chain *chain, uint32_t *steps)
{
	const uint32_t *outgoing = index_steps(chain, NULL, steps);
	KeyedIndex *queue = NEW_ZEROS(KeyedIndex, chain->states->count);
	bool *is_reached = NEW_ZEROS(bool, chain->states->count);
	Dictionary *prefixes = dictionary_create();

	for (size_t next = 0, reached = 1; next < reached; next++)
	{
		for (uint32_t i = outgoing[queue[next].index]; i < outgoing[queue[next].index + 1]; i++)
		{
			uint32_t to = chain->steps[steps[i]].to;

			if (is_reached[to])
				continue;

			Text prefix = chain->states->entries[to];

			prefix.length -= sizeof(uint32_t);
			queue[reached++] = (KeyedIndex){dictionary_code(prefixes, prefix), to};
			is_reached[to] = true;
		}
		host_check_interrupts();
	}
	return queue;
}

SweepPlan *
sweep_plan_create(const Chain *chain)
{
	size_t n = chain->states->count;
	SweepPlan *plan = NEW(SweepPlan);
	uint32_t *place = NEW_ARRAY(uint32_t, n);

	plan->states = NEW_ARRAY(uint32_t, n);
	plan->steps = NEW_ARRAY(uint32_t, chain->step_count);
	plan->sources = NEW_ZEROS(uint32_t, chain->step_count + SWEEP_LOOKAHEAD);

	KeyedIndex *order = breadth_first(chain, plan->steps);

	sort_by_key(order, n);
	for (uint32_t t = 0; t < n; t++)
	{
		plan->states[t] = (uint32_t) order[t].index;
		place[order[t].index] = t;
	}
	plan->starts = index_steps(chain, place, plan->steps);
	for (uint32_t i = 0; i < plan->starts[n]; i++)
		plan->sources[i] = place[chain->steps[plan->steps[i]].from];
	host_free(order);
	host_free(place);
	return plan;
}
