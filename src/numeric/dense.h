/*
 * dense.h
 *		Makes, adds and rearranges dense matrices of up to a few thousand rows.
 */
#ifndef ATTRIB_NUMERIC_DENSE_H
#define ATTRIB_NUMERIC_DENSE_H

#include "numeric/blas.h"

extern Matrix dense_zeros(size_t rows, size_t columns);
extern Matrix dense_transposed(Matrix a);
extern Matrix dense_product(Matrix a, Matrix b);

/* to += factor * from */
extern void dense_add(Matrix to, double factor, Matrix from);

/* Copies the lower triangle to the upper. */
extern void dense_mirror(Matrix a);

/* Turns the factor that cholesky_in_place() left into the whole inverse. */
extern void dense_invert_factor(Matrix lower);

#endif
