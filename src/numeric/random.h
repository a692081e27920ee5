/*
 * random.h
 *		Seeded random numbers.
 *
 * A stream is named by its seed alone, so that work can be dealt to any
 * process in any order.  The generator is SplitMix64 (Steele et al., 2014).
 */
#ifndef ATTRIB_NUMERIC_RANDOM_H
#define ATTRIB_NUMERIC_RANDOM_H

#include "base/hash.h"

typedef struct Random
{
	uint64_t state;
} Random;

/* Independent streams for each `name` under one `seed`. */
static inline Random
random_stream(uint64_t seed, uint64_t name)
{
	return (Random){hash_mix(hash_mix(seed) + name)};
}

static inline uint64_t
random_bits(Random *random)
{
	return hash_mix(random->state += UINT64_C(0x9E3779B97F4A7C15));
}

/* Strictly between 0 and 1. */
static inline double
random_uniform(Random *random)
{
	return ((double) (int64_t) (random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* From 0 to count - 1. */
static inline uint32_t
random_below(Random *random, uint32_t count)
{
	return (uint32_t) ((random_bits(random) >> 32) * count >> 32);
}

extern void random_shuffle(Random *random, uint32_t *items, size_t count);
extern double random_poisson(Random *random, double mean);
extern double random_binomial(Random *random, double trials, double chance);

extern double random_normal(Random *random); /* of mean 0 and sd 1 */
extern void random_normals(Random *random, double *draws, size_t count);
extern double random_gamma(Random *random, double shape); /* of scale 1 and a finite shape > 0 */
extern double random_chi_square(Random *random, double df);

/*
 * Draws numbers `first` to `first + count - 1` of the stream `key` of Poisson
 * variates, side by side in vector lanes.  `count` is a multiple of POISSON_LANES.
 */
#define POISSON_LANES 16
extern void random_poisson_lanes(uint64_t key, uint32_t first, size_t count, double mean,
								 double *draws);

#endif
