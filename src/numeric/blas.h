/*
 * blas.h
 *		The one way into OpenBLAS.  Matrices are row-major.
 */
#ifndef ATTRIB_NUMERIC_BLAS_H
#define ATTRIB_NUMERIC_BLAS_H

#include "base/host.h"

/* A matrix, or a block of one. */
typedef struct Matrix
{
	double *values;
	size_t rows;
	size_t columns;
	size_t stride; /* from one row to the next */
} Matrix;

static inline Matrix
matrix_of(double *values, size_t rows, size_t columns)
{
	return (Matrix){values, rows, columns, columns};
}

static inline double *
matrix_row(Matrix a, size_t row)
{
	return a.values + row * a.stride;
}

static inline Matrix
matrix_block(Matrix a, size_t row, size_t column, size_t rows, size_t columns)
{
	return (Matrix){matrix_row(a, row) + column, rows, columns, a.stride};
}

/* c = alpha a b + beta c, in pieces between which it can be cancelled. */
extern void matrix_multiply(double alpha, Matrix a, Matrix b, double beta, Matrix c);

/* The same with a b', and with a' b. */
extern void matrix_multiply_transposed(double alpha, Matrix a, Matrix b, double beta, Matrix c);
extern void matrix_cross_multiply(double alpha, Matrix a, Matrix b, double beta, Matrix c);

/* Adds factor * a' a to the lower triangle of c. */
extern void matrix_add_gram(Matrix c, double factor, Matrix a);

/* Turns each row x into L^-1 x, or L'^-1 x, in one piece. */
extern void matrix_solve_lower(Matrix lower, bool is_transposed, Matrix x);

/* Turns L into the lower triangle of (L L')^-1. */
extern void matrix_invert_factor(Matrix lower);

/* Overwrites a small symmetric matrix with its eigenvectors, one in each row. */
extern void matrix_eigenvectors(Matrix a, double *eigenvalues);

#endif
