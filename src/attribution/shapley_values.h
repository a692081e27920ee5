/*
 * shapley_values.h
 *		The Shapley values of one set's members, from the observed sets within it.
 */
#ifndef ATTRIB_ATTRIBUTION_SHAPLEY_VALUES_H
#define ATTRIB_ATTRIBUTION_SHAPLEY_VALUES_H

#include "base/host.h"

#define MOST_EXACT_MEMBERS 16
#define MOST_SAMPLED_MEMBERS 10000

typedef struct Rate
{
	double conversions;
	double journeys;
} Rate;

/* It is `member` and the members of the nearest subset before it that is smaller by one. */
typedef struct Subset
{
	Rate rate; /* of exactly this set; zero if it only leads to others */
	uint32_t member;
	uint32_t size;
} Subset;

typedef struct Coalition
{
	uint32_t size;
	Subset *subsets;
	size_t subset_count;
} Coalition;

/* Each adds to values[member] a common multiple of that member's value. */
extern void add_exact_values(const Coalition *set, double *values);
extern void add_sampled_values(const Coalition *set, size_t permutations, uint64_t seed,
							   double *values);

#endif
