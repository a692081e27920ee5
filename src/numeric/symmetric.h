/*
 * symmetric.h
 *		A symmetric matrix that may have one diagonal block.
 *
 * No row has two levels of one factor, so that factor's block of X'WX is
 * diagonal.  Keeping only its diagonal makes thousands of levels cheap.  The
 * other rows are whole, with both triangles.  Without such a block, `rows` is
 * the plain row-major matrix.
 */
#ifndef ATTRIB_NUMERIC_SYMMETRIC_H
#define ATTRIB_NUMERIC_SYMMETRIC_H

#include "numeric/blas.h"
#include "numeric/vector.h"

typedef struct Shape
{
	size_t size;
	size_t diagonal_first;
	size_t diagonal_count;
} Shape;

typedef struct Symmetric
{
	Shape shape;
	double *rows;     /* those outside the diagonal block */
	double *diagonal; /* of the block; it follows the rows in memory */
} Symmetric;

static inline bool
in_diagonal_block(Shape shape, size_t i)
{
	return i - shape.diagonal_first < shape.diagonal_count;
}

static inline size_t
whole_row_count(Shape shape)
{
	return shape.size - shape.diagonal_count;
}

/* The index in the matrix of the r-th whole row. */
static inline size_t
whole_row_index(Shape shape, size_t r)
{
	return r < shape.diagonal_first ? r : r + shape.diagonal_count;
}

/* The doubles from `rows` on.  Matrices of one shape add element by element. */
static inline size_t
shape_length(Shape shape)
{
	return whole_row_count(shape) * shape.size + shape.diagonal_count;
}

static inline Symmetric
symmetric_zeros(Shape shape)
{
	double *values = NEW_ZEROS(double, shape_length(shape));

	return (Symmetric){shape, values, values + whole_row_count(shape) * shape.size};
}

/* Row i must lie outside the diagonal block. */
static inline double *
symmetric_row(Symmetric a, size_t i)
{
	return a.rows + (i < a.shape.diagonal_first ? i : i - a.shape.diagonal_count) * a.shape.size;
}

static inline double
symmetric_get(Symmetric a, size_t i, size_t j)
{
	if (!in_diagonal_block(a.shape, i))
		return symmetric_row(a, i)[j];
	if (!in_diagonal_block(a.shape, j))
		return symmetric_row(a, j)[i];
	return i == j ? a.diagonal[i - a.shape.diagonal_first] : 0;
}

/* Adds to the entry (i, j), and to (j, i) if that is another.  It must be one that is kept. */
static inline void
symmetric_add(Symmetric a, size_t i, size_t j, double value)
{
	if (!in_diagonal_block(a.shape, i))
		symmetric_row(a, i)[j] += value;
	else if (i == j)
		a.diagonal[i - a.shape.diagonal_first] += value;
	if (i != j && !in_diagonal_block(a.shape, j))
		symmetric_row(a, j)[i] += value;
}

#endif
