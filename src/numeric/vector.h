/*
 * vector.h
 *		Lets loops over exp, expm1, log, log1p and erfc compile to libmvec's vector code.
 *
 * Include this, mark the function VECTORIZED, and put `#pragma omp simd` above
 * a loop without branches.  Elsewhere the same loop is the scalar code.  The
 * vector functions are right to 4 units in the last place, and slow down a lot
 * on arguments that overflow or underflow, so clamp those first.
 */
#ifndef ATTRIB_NUMERIC_VECTOR_H
#define ATTRIB_NUMERIC_VECTOR_H

#include <math.h>
#include <string.h>

#include "base/host.h"

/* glibc itself declares these only under -ffast-math. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define HAS_VECTOR_FORM __attribute__((simd("notinbranch")))
#if __GLIBC_PREREQ(2, 22)
extern double exp(double) HAS_VECTOR_FORM;
extern double log(double) HAS_VECTOR_FORM;
#endif
#if __GLIBC_PREREQ(2, 35)
extern double log1p(double) HAS_VECTOR_FORM;
extern double expm1(double) HAS_VECTOR_FORM;
extern double erfc(double) HAS_VECTOR_FORM;
#endif
#endif

/* Four doubles that add and multiply side by side.  They may lie at any address. */
#define QUAD 4
#define CACHE_LINE 64
typedef double Quad __attribute__((vector_size(QUAD * sizeof(double)), aligned(4), may_alias));

#define QUAD_AT(address) (*(Quad *) (address))

/* A new array with the same items. */
#define COPY_OF(items, count)                                                                      \
	memcpy(host_alloc(count, sizeof *(items)), items, (count) * sizeof *(items))

/* Zeros that start on a cache line, so that no Quad straddles two.  They cannot be freed. */
static inline double *
aligned_zeros(size_t count)
{
	char *memory = host_alloc_zeroed(count + CACHE_LINE / sizeof(double), sizeof(double));

	return (double *) (memory + -(uintptr_t) memory % CACHE_LINE);
}

static inline size_t
round_up(size_t count, size_t multiple)
{
	return (count + multiple - 1) / multiple * multiple;
}

static ALWAYS_INLINE double
dot(const double *a, const double *b, size_t count)
{
	double sum = 0;

#pragma omp simd reduction(+ : sum)
	for (size_t i = 0; i < count; i++)
		sum += a[i] * b[i];
	return sum;
}

static ALWAYS_INLINE double
sum_of(const double *values, size_t count)
{
	double sum = 0;

#pragma omp simd reduction(+ : sum)
	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum;
}

/* to += factor * from */
static ALWAYS_INLINE void
add_scaled(double *to, double factor, const double *from, size_t count)
{
#pragma omp simd
	for (size_t i = 0; i < count; i++)
		to[i] += factor * from[i];
}

static inline void
set_zero(double *values, size_t count)
{
	memset(values, 0, count * sizeof *values);
}

#endif
