/*
 * floats.h
 *		Arrays of floats for vectors of any width.
 */
#ifndef ATTRIB_NUMERIC_FLOATS_H
#define ATTRIB_NUMERIC_FLOATS_H

#include "numeric/vector.h"

#define MOST_LANES 16
#define WIDEST_VECTOR (MOST_LANES * sizeof(float))

_Static_assert(CACHE_LINE % WIDEST_VECTOR == 0, "a vector fits a cache line");

/* Zeroed, and at a multiple of WIDEST_VECTOR.  Only its arena frees it. */
static inline float *
aligned_floats(size_t count)
{
	return (float *) aligned_zeros((count + 1) / 2);
}

#endif
