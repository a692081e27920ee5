/*
 * bootstrap.c
 *		Percentile intervals of Markov shares, by the Poisson bootstrap.
 *
 * A resample replaces each path's conversions and non-conversions by Poisson
 * draws with those means.  One pass over the paths counts many resamples, side
 * by side in vector lanes; each is then solved on the same chain.
 */
#include "attribution/markov.h"

#include "base/sort.h"
#include "numeric/random.h"

#define MOST_LANES 256
#define LANE_MEMORY ((size_t) 256 << 20)
#define MOST_SHARES 100000000

typedef struct Batch
{
	int64_t seed;
	uint32_t first; /* resample */
	size_t width;
} Batch;

/* The shares in each resample that had conversions, channel by channel. */
typedef struct Shares
{
	double *values;
	size_t stride;
	size_t count;
} Shares;

static void
resample_path(const PathCursor *path, double *conversions, double *non_conversions, void *context)
{
	const Batch *batch = context;
	uint64_t stream = path_stream(path, batch->seed);

	if (path->tally.conversions > 0)
		random_poisson_lanes(stream, batch->first, batch->width, path->tally.conversions,
							 conversions);
	if (path->tally.non_conversions > 0)
		random_poisson_lanes(hash_mix(stream), batch->first, batch->width,
							 path->tally.non_conversions, non_conversions);
}

static void
solve_lanes(Removal *removal, const LaneCounts *lanes, size_t lane_count, Shares *shares)
{
	const Chain *chain = removal->chain;
	Counts counts = {NEW_ARRAY(double, chain->step_count), NEW_ARRAY(Ending, chain->states->count)};
	Stakes *lost = NEW_ARRAY(Stakes, removal->group_count);

	for (size_t lane = 0; lane < lane_count; lane++)
	{
		double sum = 0;

		for (size_t i = 0; i < chain->step_count; i++)
			counts.steps[i] = lanes->steps[i * lanes->width + lane];
		for (size_t i = 0; i < chain->states->count; i++)
			counts.endings[i] = (Ending){{{lanes->conversions[i * lanes->width + lane]}},
										 lanes->non_conversions[i * lanes->width + lane]};
		removal_solve(removal, &counts, lost);
		for (size_t i = 0; i < removal->group_count; i++)
			sum += lost[i].of[STAKE_CONVERSIONS];
		for (size_t i = 0; i < removal->group_count && sum > 0; i++)
			shares->values[i * shares->stride + shares->count] =
				lost[i].of[STAKE_CONVERSIONS] / sum;
		shares->count += sum > 0;
	}
}

static void
resample(Removal *removal, int64_t seed, Shares *shares)
{
	const Chain *chain = removal->chain;
	size_t lane_size = (chain->step_count + 2 * (size_t) chain->states->count) * sizeof(double);
	size_t widest =
		GREATER(LESSER(LANE_MEMORY / lane_size, MOST_LANES) / POISSON_LANES, 1) * POISSON_LANES;

	for (size_t first = 0; first < shares->stride; first += widest)
	{
		size_t count = LESSER(widest, shares->stride - first);
		Batch batch = {seed, (uint32_t) first, count + -count % POISSON_LANES};
		Arena *scratch = arena_create();
		Arena *outer = arena_enter(scratch);
		LaneCounts lanes = chain_count_lanes(chain, batch.width, resample_path, &batch);

		solve_lanes(removal, &lanes, count, shares);
		arena_enter(outer);
		arena_destroy(scratch);
	}
}

/* As percentile_cont computes it. */
static double
percentile(const double *sorted, size_t count, double fraction)
{
	if (count == 0)
		return NAN;

	double place = fraction * (double) (count - 1);
	size_t below = (size_t) place;
	size_t above = LESSER(below + 1, count - 1);

	return sorted[below] + (place - (double) below) * (sorted[above] - sorted[below]);
}

ShareInterval *
bootstrap_shares(Removal *removal, const MarkovOptions *options)
{
	size_t channel_count = removal->group_count;
	size_t resamples = (size_t) options->resamples;
	double tail = (1 - options->confidence) / 2;

	if (channel_count * resamples > MOST_SHARES)
		FAIL(PROBLEM_PAST_LIMIT, "too many resamples for so many channels",
			 formatted("Their product may come to %d.", MOST_SHARES),
			 "Pool the rare channels with attrib.transform().");

	Shares shares = {NEW_ARRAY(double, channel_count *resamples), resamples, 0};
	ShareInterval *intervals = NEW_ARRAY(ShareInterval, channel_count);

	resample(removal, options->seed, &shares);
	for (size_t i = 0; i < channel_count; i++)
	{
		double *values = shares.values + i * shares.stride;

		sort_doubles(values, shares.count);
		intervals[i] = (ShareInterval){percentile(values, shares.count, tail),
									   percentile(values, shares.count, 1 - tail)};
		host_check_interrupts();
	}
	return intervals;
}
