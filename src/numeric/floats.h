/*
 * floats.h
 *		Arrays of floats for vectors of any width.
 */
#ifndef ATTRIB_NUMERIC_FLOATS_H
#define ATTRIB_NUMERIC_FLOATS_H

#include "base/host.h"

#define MOST_LANES 16
#define WIDEST_VECTOR (MOST_LANES * sizeof(float))

/* Zeroed, and at a multiple of WIDEST_VECTOR.  Only its arena frees it. */
static inline float *
aligned_floats(size_t count)
{
	char *memory = host_alloc_zeroed(count + MOST_LANES, sizeof(float));

	return (float *) (memory + -(uintptr_t) memory % WIDEST_VECTOR);
}

#endif
