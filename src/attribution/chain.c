/*
 * chain.c
 *		Builds the Markov chain of a summary's paths, and counts its steps.
 *
 * Only the part of a path that differs from the one before is looked up.
 */
#include "attribution/chain.h"

#define FIRST_SLOTS 512

/* The channels of all states together, which is where a large memory meets long paths. */
#define MOST_STATE_CHANNELS 100000000

static inline uint32_t *
step_slot(const Chain *chain, uint32_t from, uint32_t channel)
{
	for (uint32_t i = (uint32_t) hash_pair(from, channel);; i++)
	{
		uint32_t *slot = &chain->step_slots[i & chain->slot_mask];

		if (*slot == 0 ||
			(chain->steps[*slot - 1].from == from && chain->steps[*slot - 1].channel == channel))
			return slot;
	}
}

uint32_t
chain_find_step(const Chain *chain, uint32_t from, uint32_t channel)
{
	return *step_slot(chain, from, channel) - 1;
}

static void
make_slots(Chain *chain, uint32_t count)
{
	chain->step_slots = NEW_ZEROS(uint32_t, count);
	chain->slot_mask = count - 1;
	for (uint32_t i = 0; i < chain->step_count; i++)
		*step_slot(chain, chain->steps[i].from, chain->steps[i].channel) = i + 1;
}

/* The state after `length` steps. */
static uint32_t
find_state(Chain *chain, const uint32_t *steps, size_t length)
{
	size_t remembered = LESSER(length, chain->memory);
	uint32_t known = chain->states->count;
	uint32_t state =
		dictionary_code(chain->states, (Text){(const char *) (steps + length - remembered),
											  remembered * sizeof *steps});

	if (state < known)
		return state;
	if (known * LESSER(chain->memory, chain->paths->longest) > MOST_STATE_CHANNELS)
		FAIL(PROBLEM_PAST_LIMIT, formatted("the chain of order %zu is too large", chain->memory),
			 formatted("Its states times its order may come to %d.", MOST_STATE_CHANNELS),
			 "Lower the memory, or shorten the paths with attrib.transform().");
	RESERVE(chain->counts.endings, chain->state_capacity, known + 1);
	chain->counts.endings[state] = (Ending){0};
	return state;
}

static uint32_t
add_step(Chain *chain, uint32_t *slot, uint32_t from, const uint32_t *steps, size_t length)
{
	uint32_t step = chain->step_count++;

	if (step == chain->step_capacity)
	{
		RESERVE(chain->steps, chain->step_capacity, step + 1);
		chain->counts.steps =
			host_resize(chain->counts.steps, chain->step_capacity, sizeof(double));
	}
	chain->steps[step] = (Step){from, steps[length - 1], find_state(chain, steps, length)};
	chain->counts.steps[step] = 0;
	*slot = step + 1;
	if (chain->step_count > chain->slot_mask / 3)
	{
		host_free(chain->step_slots);
		make_slots(chain, 2 * (chain->slot_mask + 1));
	}
	return step;
}

/* Brings `trail`, the steps that the path before took, up to date.  Returns the last state. */
static ALWAYS_INLINE uint32_t
follow_path(Chain *chain, const PathCursor *path, uint32_t *trail)
{
	uint32_t state = path->shared ? chain->steps[trail[path->shared - 1]].to : START;

	for (size_t i = path->shared; i < path->length; i++)
	{
		uint32_t *slot = step_slot(chain, state, path->steps[i]);

		trail[i] = LIKELY(*slot) ? *slot - 1 : add_step(chain, slot, state, path->steps, i + 1);
		state = chain->steps[trail[i]].to;
	}
	return state;
}

/* Counts the steps that later paths do not share, and hands their journeys to the step before. */
static ALWAYS_INLINE void
leave_steps(Chain *chain, const uint32_t *trail, double *beyond, size_t length, size_t shared)
{
	double journeys = 0;

	for (; length > shared; length--)
	{
		chain->counts.steps[trail[length - 1]] += journeys += beyond[length];
		beyond[length] = 0;
	}
	beyond[shared] += journeys;
}

Chain *
chain_build(const Paths *paths, size_t memory)
{
	Chain *chain = NEW(Chain);
	uint32_t *trail = NEW_ZEROS(uint32_t, paths->longest);
	double *beyond = NEW_ZEROS(double, paths->longest + 1); /* by prefix: its uncounted journeys */
	size_t length = 0;

	*chain = (Chain){.paths = paths,
					 .memory = memory,
					 .states = dictionary_create(),
					 .steps = NEW_ARRAY(Step, 0),
					 .counts = {NEW_ARRAY(double, 0), NEW_ARRAY(Ending, 0)}};
	make_slots(chain, FIRST_SLOTS);
	find_state(chain, trail, 0);
	for (PathCursor path = paths_cursor(paths); path_next(&path);)
	{
		leave_steps(chain, trail, beyond, length, path.shared);

		uint32_t last = follow_path(chain, &path, trail);
		Ending *ending = &chain->counts.endings[last];

		length = path.length;
		beyond[length] = tally_journeys(path.tally);
		ending->stakes.of[STAKE_CONVERSIONS] += path.tally.conversions;
		ending->stakes.of[path.tally.value < 0 ? STAKE_REFUNDS : STAKE_GAINS] +=
			fabs(path.tally.value);
		ending->non_conversions += path.tally.non_conversions;
	}
	leave_steps(chain, trail, beyond, length, 0);
	return chain;
}

uint32_t
chain_last_channel(const Chain *chain, uint32_t state)
{
	Text channels = chain->states->entries[state];
	uint32_t channel;

	memcpy(&channel, channels.bytes + channels.length - sizeof channel, sizeof channel);
	return channel;
}

uint32_t
chain_shorten_state(const Chain *chain, uint32_t state, const Chain *shorter)
{
	Text channels = chain->states->entries[state];
	size_t size = LESSER(channels.length, shorter->memory * sizeof(uint32_t));

	return dictionary_find(shorter->states, (Text){channels.bytes + channels.length - size, size});
}

Stakes
chain_total(const Chain *chain, const Counts *counts)
{
	Stakes total = {0};

	for (uint32_t state = 0; state < chain->states->count; state++)
		for (Stake stake = 0; stake < STAKE_COUNT; stake++)
			total.of[stake] += counts->endings[state].stakes.of[stake];
	return total;
}

/* Adds `sign` times `lanes` to the rows of `table` that `rows` lists. */
VECTORIZED static void
add_lanes(double *table, const uint32_t *rows, size_t row_count, const double *lanes, size_t width,
		  double sign)
{
	for (size_t i = 0; i < row_count; i++)
	{
		double *row = table + rows[i] * width;

#pragma omp simd
		for (size_t lane = 0; lane < width; lane++)
			row[lane] += sign * lanes[lane];
	}
}

/*
 * Sorted paths that share a step are neighbours.  So the step's count is what
 * the running total of journeys gains from the first of them to the last, and
 * each path touches only the steps in which it differs from the one before.
 */
LaneCounts
chain_count_lanes(const Chain *chain, size_t width, PathWeigher weigh, void *context)
{
	size_t state_count = chain->states->count;
	LaneCounts counts = {width, NEW_ZEROS(double, chain->step_count *width),
						 NEW_ZEROS(double, state_count *width),
						 NEW_ZEROS(double, state_count *width)};
	uint32_t *trail = NEW_ARRAY(uint32_t, chain->paths->longest);
	size_t trail_length = 0;
	double *running = NEW_ZEROS(double, width);
	double *won = NEW_ZEROS(double, width);
	double *lost = NEW_ZEROS(double, width);
	const uint32_t only_row = 0;

	for (PathCursor path = paths_cursor(chain->paths); path_next(&path);)
	{
		add_lanes(counts.steps, trail + path.shared, trail_length - path.shared, running, width, 1);

		/* Every step is known by now, so the chain does not change. */
		uint32_t last = follow_path((Chain *) chain, &path, trail);

		trail_length = path.length;
		add_lanes(counts.steps, trail + path.shared, trail_length - path.shared, running, width,
				  -1);
		weigh(&path, won, lost, context);
		if (path.tally.conversions > 0)
		{
			add_lanes(counts.conversions, &last, 1, won, width, 1);
			add_lanes(running, &only_row, 1, won, width, 1);
		}
		if (path.tally.non_conversions > 0)
		{
			add_lanes(counts.non_conversions, &last, 1, lost, width, 1);
			add_lanes(running, &only_row, 1, lost, width, 1);
		}
	}
	add_lanes(counts.steps, trail, trail_length, running, width, 1);
	return counts;
}
