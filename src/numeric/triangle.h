/*
 * triangle.h
 *		Small lower triangular matrices, packed row by row.
 */
#ifndef ATTRIB_NUMERIC_TRIANGLE_H
#define ATTRIB_NUMERIC_TRIANGLE_H

#include "base/compiler.h"

/* The entries of a triangle of this order, and so also where the row of this number starts. */
static inline size_t
triangle_size(size_t order)
{
	return order * (order + 1) / 2;
}

static inline size_t
triangle_diagonal(size_t row)
{
	return triangle_size(row) + row;
}

/* No output may be an input, except in triangle_cholesky(). */
extern void triangle_invert(const double *a, size_t order, double *inverse);
extern void triangle_multiply(const double *a, const double *b, size_t order, double *product);
extern void triangle_times(const double *a, const double *x, size_t order, double *ax);
extern void triangle_transposed_times(const double *a, const double *x, size_t order, double *ax);

/* The lower triangles of a b' and of a' b. */
extern void triangle_outer(const double *a, const double *b, size_t order, double *product);
extern void triangle_inner(const double *a, const double *b, size_t order, double *product);

/* Turns a symmetric matrix's lower triangle into L, with a = L L'; false unless it is definite. */
extern bool triangle_cholesky(double *a, size_t order);

#endif
