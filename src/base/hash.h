/*
 * hash.h
 *		Hashes: xxHash for bytes, and a reversible mix for integers.
 */
#ifndef ATTRIB_BASE_HASH_H
#define ATTRIB_BASE_HASH_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text.h"

/* SplitMix64's finalizer.  It is one-to-one, so a mixed integer is still an identity. */
static inline uint64_t
hash_mix(uint64_t x)
{
	x = (x ^ x >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
	x = (x ^ x >> 27) * UINT64_C(0x94D049BB133111EB);
	return x ^ x >> 31;
}

/* One wide multiplication: for hash tables, and never an identity. */
static inline uint64_t
hash_pair(uint64_t a, uint64_t b)
{
	return XXH3_mul128_fold64(a ^ UINT64_C(0x9E3779B97F4A7C15), b ^ UINT64_C(0xBF58476D1CE4E5B9));
}

static inline uint64_t
hash_text(Text text)
{
	return XXH3_64bits(text.bytes, text.length);
}

#endif
