/*
 * shapley.h
 *		Shapley credit in the game of conversion rates.
 *
 * The worth w(A) of a set of channels is the conversion rate of the paths with
 * exactly that set; failing those, of the paths whose set lies within it.  A
 * set's conversions are shared by the Shapley values of its channels.  One that
 * lowers the rate gets a negative part.
 */
#ifndef ATTRIB_ATTRIBUTION_SHAPLEY_H
#define ATTRIB_ATTRIBUTION_SHAPLEY_H

#include "journey/paths.h"

typedef struct Shapley Shapley;

/* Sets of more than 16 channels are sampled, with up to this many permutations. */
extern Shapley *shapley_create(const Paths *paths, size_t permutations, int64_t seed);

/* By channel. */
extern Credit *shapley_credit(Shapley *game);

/* Sets parts[channel] for each channel in a path.  Those of its distinct channels sum to 1. */
extern void shapley_parts(Shapley *game, const uint32_t *steps, size_t length, double *parts);

#endif
