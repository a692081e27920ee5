/*
 * cells.c
 *		Cross-products of short rows, added up by key.
 */
#include "tvc/cells.h"

static size_t
row_start(size_t row)
{
	size_t quads = row / QUAD;

	return QUAD + QUAD * (quads + 1) * (QUAD / 2 * quads + row % QUAD);
}

Cells *
cells_create(size_t width)
{
	Cells *cells = NEW(Cells);

	*cells = (Cells){dictionary_create(), width, row_start(width), NEW_ARRAY(double, 0)};
	return cells;
}

void
cells_extend(Cells *cells)
{
	size_t count = cells->keys->count;

	RESERVE(cells->values, cells->capacity, count * cells->length);
	set_zero(cell_numbered(cells, count - 1), cells->length);
}

double
cell_unpack(const double *cell, Matrix products)
{
	for (size_t a = 0; a < products.rows; a++)
	{
		const double *row = cell + row_start(a);

		for (size_t b = 0; b <= a; b++)
			matrix_row(products, a)[b] = matrix_row(products, b)[a] = row[b];
	}
	return cell[0];
}

void
cell_shift_last(double *cell, size_t width, double change)
{
	double *last = cell + row_start(width - 1);

	last[width - 1] += change * (2 * last[0] + change * cell[row_start(0)]);
	for (size_t a = 0; a + 1 < width; a++)
		last[a] += change * cell[row_start(a)];
}
