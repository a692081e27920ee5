/*
 * chain.h
 *		The Markov chain of a summary's paths.
 *
 * In the chain of order k ("memory"), the state after a touch is the last k
 * channels, or all of them near the start.  State 0 is Start.  Conversion and
 * Null are not states here, but the endings of the state where a path stops.
 */
#ifndef ATTRIB_ATTRIBUTION_CHAIN_H
#define ATTRIB_ATTRIBUTION_CHAIN_H

#include "base/table.h"
#include "journey/paths.h"
#include "store/dictionary.h"

#define CHAIN_MAX_MEMORY 1000
#define START 0

typedef struct Step
{
	uint32_t from;
	uint32_t channel;
	uint32_t to;
} Step;

/* What removing a channel can lose.  Paths of negative value are kept apart from the others. */
typedef enum Stake
{
	STAKE_CONVERSIONS,
	STAKE_GAINS,
	STAKE_REFUNDS,
	STAKE_COUNT
} Stake;

typedef struct Stakes
{
	double of[STAKE_COUNT];
} Stakes;

typedef struct Ending
{
	Stakes stakes;
	double non_conversions;
} Ending;

typedef struct Counts
{
	double *steps;   /* journeys that take each step, repeats included */
	Ending *endings; /* by state */
} Counts;

typedef struct Chain
{
	const Paths *paths;
	size_t memory;
	Dictionary *states; /* each is its channels, as uint32_t */
	Step *steps;
	uint32_t step_count;
	Counts counts;

	uint32_t *step_slots; /* a hash table of steps' numbers, from 1 */
	uint32_t slot_mask;
	size_t step_capacity;
	size_t state_capacity;
} Chain;

/* A memory of 0 gives a chain with no state but Start. */
extern Chain *chain_build(const Paths *paths, size_t memory);

/* The number of a step that some path takes. */
extern uint32_t chain_find_step(const Chain *chain, uint32_t from, uint32_t channel);

/* The last channel of a state other than Start. */
extern uint32_t chain_last_channel(const Chain *chain, uint32_t state);

/* The state of `shorter`, a chain of the same paths, that `state` ends in. */
extern uint32_t chain_shorten_state(const Chain *chain, uint32_t state, const Chain *shorter);

extern Stakes chain_total(const Chain *chain, const Counts *counts);

/* Counts under several weightings of the paths, side by side: `width` numbers for each. */
typedef struct LaneCounts
{
	size_t width;
	double *steps;
	double *conversions; /* by state */
	double *non_conversions;
} LaneCounts;

/* Fills in the path's conversions in each lane if it has any, and likewise its non-conversions. */
typedef void (*PathWeigher)(const PathCursor *path, double *conversions, double *non_conversions,
							void *context);

extern LaneCounts chain_count_lanes(const Chain *chain, size_t width, PathWeigher weigh,
									void *context);

/* Names a path's random stream by its contents, so that no draw depends on an order. */
static inline uint64_t
path_stream(const PathCursor *path, int64_t seed)
{
	return XXH3_64bits_withSeed(path->steps, path->length * sizeof *path->steps, (uint64_t) seed);
}

#define START_NAME TEXT("Start")
#define CONVERSION_NAME TEXT("Conversion")
#define NULL_NAME TEXT("Null")

/* from_state, to_state, count, probability */
extern Table *transition_table(const Chain *chain);

#endif
