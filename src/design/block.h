/*
 * block.h
 *		Packed rows as rows of a design, and their products with vectors.
 *
 * Factors are never expanded.  A row is its dense columns, and one entry (a
 * column and a value) for each sparse term.  At a reference level the value is 0.
 * Equal rows give bit-equal products, wherever they lie in a block.
 */
#ifndef ATTRIB_DESIGN_BLOCK_H
#define ATTRIB_DESIGN_BLOCK_H

#include "design/design.h"

/* Kernels keep up to three Quads of a row in registers, and are compiled for each number. */
#define MOST_QUADS 3
#define FOR_EACH_QUAD(q, quads) _Pragma("GCC unroll 3") for (size_t q = 0; (q) < (quads); (q)++)
#define WITH_QUADS(width, kernel, ...)                                                             \
	((width) >= 3 * QUAD   ? kernel(__VA_ARGS__, 3)                                                \
	 : (width) == 2 * QUAD ? kernel(__VA_ARGS__, 2)                                                \
						   : kernel(__VA_ARGS__, 1))

typedef struct Block
{
	const Design *design;
	size_t count;
	const char *rows; /* as they were packed */

	double *dense; /* row by row, padded with zeros to `stride`, a multiple of QUAD */
	size_t stride;
	size_t *dense_columns;   /* where each belongs in the design */
	struct QuadCopy *copies; /* for each Quad of a row */

	uint32_t *columns; /* entry s of row i is at s * capacity + i */
	double *values;
	size_t capacity;

	double *offsets;
	double *scratch; /* `stride` numbers */
} Block;

/* `capacity` is the most rows that it will be given, usually BLOCK_ROWS. */
extern Block *block_create(const Design *design, size_t capacity);
extern void block_load(Block *block, const char *rows, size_t count);

/* out = X b, without the offsets. */
extern void block_times(const Block *block, const double *b, double *out);

/* out = X b + offsets */
extern void block_predict(const Block *block, const double *b, double *out);

/* sums += X' u */
extern void block_add_transposed(const Block *block, const double *u, double *sums);

/* sums += factor times row i */
extern void block_add_row(const Block *block, size_t i, double factor, double *sums);

/* Writes the rows out in full, into the first rows of a matrix with all the design's columns. */
extern void block_expand(const Block *block, Matrix out);

#endif
