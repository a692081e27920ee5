/*
 * cells.h
 *		Cross-products z z' of short rows, added up by key.
 *
 * All rows of one time share their B-splines, so adding up z z' by time first
 * saves a factor of 16 on every row.  A cell is the number of its rows and then
 * the lower triangle, with each row padded to a multiple of QUAD.
 */
#ifndef ATTRIB_TVC_CELLS_H
#define ATTRIB_TVC_CELLS_H

#include "numeric/blas.h"
#include "numeric/vector.h"
#include "store/dictionary.h"

typedef struct Cells
{
	Dictionary *keys;
	size_t width;  /* of z */
	size_t length; /* of a cell */
	double *values;
	size_t capacity;
} Cells;

extern Cells *cells_create(size_t width);
extern void cells_extend(Cells *cells);

static inline double *
cell_numbered(const Cells *cells, size_t code)
{
	return cells->values + code * cells->length;
}

/* Zeroed if it is new.  It may move at the next call. */
static ALWAYS_INLINE double *
cell_of(Cells *cells, Text key)
{
	uint32_t known = cells->keys->count;
	uint32_t code = dictionary_code(cells->keys, key);

	if (UNLIKELY(code == known))
		cells_extend(cells);
	return cell_numbered(cells, code);
}

/* `z` must be padded to a multiple of QUAD. */
static ALWAYS_INLINE void
cell_add(double *cell, const double *z, size_t width, double weight)
{
	cell[0] += 1;
	cell += QUAD;
	for (size_t a = 0; a < width; a++)
	{
		double factor = weight * z[a];

		for (size_t b = 0; b <= a; b += QUAD, cell += QUAD)
			QUAD_AT(cell) += factor * QUAD_AT(z + b);
	}
}

/* Fills both triangles of a matrix, and returns the number of rows. */
extern double cell_unpack(const double *cell, Matrix products);

/* Makes it the cell of rows whose last number is larger by `change`.  Their first must be 1. */
extern void cell_shift_last(double *cell, size_t width, double change);

/* A time is its own key, and starts a longer one. */
static inline Text
time_key(const double *time)
{
	return (Text){(const char *) time, sizeof *time};
}

static inline double
key_time(Text key)
{
	double time;

	memcpy(&time, key.bytes, sizeof time);
	return time;
}

#endif
