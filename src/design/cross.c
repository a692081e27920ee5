/*
 * cross.c
 *		Weighted cross-products, in three pieces.
 *
 *		dense by dense		tiles that stay in registers, or OpenBLAS if there are many columns
 *		sparse by dense		the weighted dense row is added to the row of its level
 *		sparse by sparse	a weighted cross-tabulation, straight into the result
 *
 * The first two collect in compact arrays, which cross_finish() spreads out.
 */
#include "design/cross.h"

#define WIDEST_TILED 48

struct Cross
{
	const Block *x;
	const Block *z;
	size_t x_first;
	size_t z_first;
	double *weighted; /* W times z's dense columns */
	double *dense;    /* x's dense columns by z's */
	double *x_levels; /* x's columns by z's dense ones */
	double *z_levels; /* z's columns by x's dense ones, if z is not x */
	double *squares;  /* the diagonal of the sparse terms, if it is */
};

static size_t
levels_length(const Block *sparse, const Block *dense)
{
	return sparse->design->sparse_count > 0 ? sparse->design->column_count * dense->stride : 0;
}

Cross *
cross_create(const Block *x, size_t x_first, const Block *z, size_t z_first)
{
	Cross *cross = NEW(Cross);

	*cross = (Cross){x,
					 z,
					 x_first,
					 z_first,
					 aligned_zeros(z->stride * z->capacity),
					 aligned_zeros(x->stride * z->stride),
					 aligned_zeros(levels_length(x, z)),
					 aligned_zeros(x == z ? 0 : levels_length(z, x)),
					 NEW_ZEROS(double, x == z ? x->design->column_count : 0)};
	return cross;
}

/* Four of x's columns by `quads` times four of z's. */
static ALWAYS_INLINE void
add_tile(const Cross *cross, size_t row, size_t column, size_t quads)
{
	size_t x_stride = cross->x->stride;
	size_t z_stride = cross->z->stride;
	const double *x = cross->x->dense + row;
	const double *z = cross->weighted + column;
	Quad sums[QUAD][2] = {0};

	for (size_t i = cross->x->count; i > 0; i--, x += x_stride, z += z_stride)
#pragma GCC unroll 4
		for (size_t r = 0; r < QUAD; r++)
#pragma GCC unroll 2
			for (size_t q = 0; q < quads; q++)
				sums[r][q] += x[r] * QUAD_AT(z + q * QUAD);
#pragma GCC unroll 4
	for (size_t r = 0; r < QUAD; r++)
#pragma GCC unroll 2
		for (size_t q = 0; q < quads; q++)
			QUAD_AT(cross->dense + (row + r) * z_stride + column + q * QUAD) += sums[r][q];
}

/* For X'WX, only the lower triangle is sure to be filled. */
VECTORIZED static void
add_dense(Cross *cross, const double *weights)
{
	const Block *x = cross->x;
	const Block *z = cross->z;
	size_t stride = z->stride;

	for (size_t j = 0; j < stride; j += QUAD)
	{
		const double *from = z->dense + j;
		double *to = cross->weighted + j;

		for (size_t i = 0, count = z->count; i < count; i++)
			QUAD_AT(to + i * stride) = weights[i] * QUAD_AT(from + i * stride);
	}
	if (LESSER(x->stride, stride) > WIDEST_TILED)
	{
		for (size_t row = 0; row < x->stride; row += WIDEST_TILED)
		{
			size_t rows = LESSER(WIDEST_TILED, x->stride - row);
			size_t columns = x == z ? row + rows : stride;

			matrix_cross_multiply(1, (Matrix){x->dense + row, x->count, rows, x->stride},
								  (Matrix){cross->weighted, x->count, columns, stride}, 1,
								  (Matrix){cross->dense + row * stride, rows, columns, stride});
		}
		return;
	}
	for (size_t row = 0; row < x->stride; row += QUAD)
	{
		size_t end = x == z ? row + QUAD : stride;
		size_t column = 0;

		for (; column + QUAD < end; column += 2 * QUAD)
			add_tile(cross, row, column, 2);
		if (column < end)
			add_tile(cross, row, column, 1);
	}
}

static ALWAYS_INLINE void
add_to_levels(const Block *sparse, const double *dense, size_t stride, const double *weights,
			  double *levels, size_t quads)
{
	size_t terms = sparse->design->sparse_count;
	size_t capacity = sparse->capacity;
	size_t count = sparse->count;
	const uint32_t *columns = sparse->columns;
	const double *values = sparse->values;

	for (size_t i = 0; i < count; i++, dense += stride)
	{
		Quad row[MOST_QUADS];

		FOR_EACH_QUAD (q, quads)
			row[q] = weights[i] * QUAD_AT(dense + q * QUAD);
		for (size_t at = i; at < terms * capacity; at += capacity)
		{
			double *level = levels + columns[at] * stride;
			double value = values[at];

			FOR_EACH_QUAD (q, quads)
				QUAD_AT(level + q * QUAD) += value * row[q];
		}
	}
}

VECTORIZED static void
add_sparse_by_dense(const Block *sparse, const Block *dense, const double *weights, double *levels)
{
	size_t stride = dense->stride;

	for (size_t first = 0; first < stride; first += MOST_QUADS * QUAD)
		WITH_QUADS(stride - first, add_to_levels, sparse, dense->dense + first, stride, weights,
				   levels + first);
}

/* One sparse term of a block, and where its design starts in the result. */
typedef struct Entries
{
	const uint32_t *columns;
	const double *values;
	size_t first;
} Entries;

static Entries
entries_of(const Block *block, size_t term, size_t first)
{
	return (Entries){block->columns + term * block->capacity,
					 block->values + term * block->capacity, first};
}

/* A term outside the diagonal block, made ready to be tabulated with others in its own rows. */
typedef struct Tabulator
{
	double *rows[BLOCK_ROWS];
	double weights[BLOCK_ROWS];
} Tabulator;

static ALWAYS_INLINE void
tabulator_start(Tabulator *tabulator, Entries a, const double *weights, size_t count, Symmetric out)
{
	double *known = symmetric_row(out, a.first + a.columns[0]);
	ptrdiff_t size = (ptrdiff_t) out.shape.size;
	ptrdiff_t known_column = a.columns[0];

#pragma omp simd
	for (size_t i = 0; i < count; i++)
	{
		tabulator->rows[i] = known + (a.columns[i] - known_column) * size;
		tabulator->weights[i] = weights[i] * a.values[i];
	}
}

static ALWAYS_INLINE void
tabulate(const Tabulator *tabulator, Entries b, size_t count)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		tabulator->rows[i][b.first + b.columns[i]] += tabulator->weights[i] * b.values[i];
}

/* Each pair of terms goes to the rows of x's term, unless those are in the diagonal block. */
VECTORIZED static void
add_sparse_by_sparse(Cross *cross, const double *weights, Symmetric out)
{
	const Block *x = cross->x;
	const Block *z = cross->z;
	Tabulator tabulator;

	for (size_t s = 0; s < x->design->sparse_count; s++)
	{
		Entries a = entries_of(x, s, cross->x_first);
		bool is_diagonal = in_diagonal_block(out.shape, a.first + a.columns[0]);

		for (size_t t = 0; t < (x == z ? s : z->design->sparse_count); t++)
		{
			Entries b = entries_of(z, t, cross->z_first);

			if (is_diagonal || t == 0)
				tabulator_start(&tabulator, is_diagonal ? b : a, weights, x->count, out);
			tabulate(&tabulator, is_diagonal ? a : b, x->count);
		}
	}
}

/* An indicator is its own square, so its product with the intercept will do. */
static bool
needs_squares(const Design *design, const DesignTerm *term)
{
	return term->has_numbers || !design->has_intercept;
}

static void
add_squares(Cross *cross, const double *weights)
{
	const Design *design = cross->x->design;
	size_t s = 0;

	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
	{
		if (!term->is_sparse)
			continue;

		Entries a = entries_of(cross->x, s++, 0);

		for (size_t i = 0; needs_squares(design, term) && i < cross->x->count; i++)
			cross->squares[a.columns[i]] += weights[i] * a.values[i] * a.values[i];
	}
}

void
cross_add(Cross *cross, const double *weights, Symmetric out)
{
	if (cross->x->count == 0)
		return;
	add_dense(cross, weights);
	add_sparse_by_dense(cross->x, cross->z, weights, cross->x_levels);
	if (cross->x != cross->z)
		add_sparse_by_dense(cross->z, cross->x, weights, cross->z_levels);
	else
		add_squares(cross, weights);
	add_sparse_by_sparse(cross, weights, out);
}

static void
spread_levels(const Block *sparse, size_t sparse_first, const Block *dense, size_t dense_first,
			  double *levels, Symmetric out)
{
	const Design *design = sparse->design;

	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
		for (size_t i = term->first; term->is_sparse && i < term->first + term->width; i++)
			for (size_t j = 0; j < dense->design->dense_count; j++)
				symmetric_add(out, sparse_first + i, dense_first + dense->dense_columns[j],
							  levels[i * dense->stride + j]);
	set_zero(levels, levels_length(sparse, dense));
}

/* Copies the tabulation of two terms to its mirror image, if both are kept. */
static void
mirror(size_t row, size_t rows, size_t column, size_t columns, Symmetric out)
{
	if (in_diagonal_block(out.shape, row) || in_diagonal_block(out.shape, column))
		return;
	for (size_t i = row; i < row + rows; i++)
		for (size_t j = column; j < column + columns; j++)
			symmetric_row(out, j)[i] = symmetric_row(out, i)[j];
}

static void
finish_sparse(Cross *cross, Symmetric out)
{
	const Design *x = cross->x->design;
	const Design *z = cross->z->design;
	bool is_square = cross->x == cross->z;

	for (const DesignTerm *a = x->terms; a < x->terms + x->term_count; a++)
	{
		if (!a->is_sparse)
			continue;
		for (const DesignTerm *b = z->terms; b < (is_square ? a : z->terms + z->term_count); b++)
			if (b->is_sparse)
				mirror(cross->x_first + a->first, a->width, cross->z_first + b->first, b->width,
					   out);
		for (size_t i = a->first; is_square && i < a->first + a->width; i++)
		{
			symmetric_add(out, cross->x_first + i, cross->x_first + i,
						  needs_squares(x, a) ? cross->squares[i]
											  : cross->x_levels[i * cross->x->stride]);
			cross->squares[i] = 0;
		}
		host_check_interrupts();
	}
}

void
cross_finish(Cross *cross, Symmetric out)
{
	const Block *x = cross->x;
	const Block *z = cross->z;

	for (size_t i = 0; i < x->design->dense_count; i++)
		for (size_t j = 0; j < (x == z ? i + 1 : z->design->dense_count); j++)
			symmetric_add(out, cross->x_first + x->dense_columns[i],
						  cross->z_first + z->dense_columns[j], cross->dense[i * z->stride + j]);
	set_zero(cross->dense, x->stride * z->stride);
	finish_sparse(cross, out);
	spread_levels(x, cross->x_first, z, cross->z_first, cross->x_levels, out);
	if (x != z)
		spread_levels(z, cross->z_first, x, cross->x_first, cross->z_levels, out);
}
