/*
 * multiply.c
 *		Products of a block with several vectors, up to twelve of them in registers.
 */
#include "design/multiply.h"

static ALWAYS_INLINE void
predict_quads(const Block *shared, const double *b, size_t lanes, double *out, size_t quads)
{
	const Block block = *shared;
	size_t dense_count = block.design->dense_count;
	size_t row_size = block.design->row_size;
	size_t end = block.design->sparse_count * block.capacity;

	for (size_t i = 0; i < block.count; i++)
	{
		const double *x = block.dense + i * block.stride;
		Quad sums[MOST_QUADS];

		/* The next block usually follows, and can arrive during this arithmetic. */
		for (size_t at = 0; at < row_size; at += CACHE_LINE)
			__builtin_prefetch(block.rows + (block.count + i) * row_size + at, 0, 2);
		FOR_EACH_QUAD (q, quads)
			sums[q] = block.offsets[i] + (Quad){0};
		for (size_t j = 0; j < dense_count; j++)
			FOR_EACH_QUAD (q, quads)
				sums[q] += x[j] * QUAD_AT(b + block.dense_columns[j] * lanes + q * QUAD);
		for (size_t at = i; at < end; at += block.capacity)
			FOR_EACH_QUAD (q, quads)
				sums[q] += block.values[at] * QUAD_AT(b + block.columns[at] * lanes + q * QUAD);
		FOR_EACH_QUAD (q, quads)
			QUAD_AT(out + i * lanes + q * QUAD) = sums[q];
	}
}

VECTORIZED void
block_predict_many(const Block *block, const double *b, size_t lanes, double *out)
{
	for (size_t first = 0; first < lanes; first += MOST_QUADS * QUAD)
		WITH_QUADS(lanes - first, predict_quads, block, b + first, lanes, out + first);
}

/* Four dense columns, from `column` on. */
static ALWAYS_INLINE void
add_dense_quads(const Block *block, size_t column, const double *u, size_t lanes, double *sums,
				size_t quads)
{
	const double *x = block->dense + column;
	Quad tile[QUAD][MOST_QUADS] = {0};

	for (size_t i = 0; i < block->count; i++, x += block->stride, u += lanes)
#pragma GCC unroll 4
		for (size_t r = 0; r < QUAD; r++)
			FOR_EACH_QUAD (q, quads)
				tile[r][q] += x[r] * QUAD_AT(u + q * QUAD);
#pragma GCC unroll 4
	for (size_t r = 0; r < QUAD; r++)
		if (column + r < block->design->dense_count)
			FOR_EACH_QUAD (q, quads)
				QUAD_AT(sums + block->dense_columns[column + r] * lanes + q * QUAD) += tile[r][q];
}

static ALWAYS_INLINE void
add_quads(const Block *shared, const double *u, size_t lanes, double *sums, size_t quads)
{
	const Block block = *shared;
	size_t end = block.design->sparse_count * block.capacity;

	for (size_t column = 0; column < block.stride; column += QUAD)
		add_dense_quads(&block, column, u, lanes, sums, quads);
	for (size_t i = 0; i < block.count; i++)
	{
		Quad row[MOST_QUADS];

		FOR_EACH_QUAD (q, quads)
			row[q] = QUAD_AT(u + i * lanes + q * QUAD);
		for (size_t at = i; at < end; at += block.capacity)
		{
			double *level = sums + block.columns[at] * lanes;
			double value = block.values[at];

			FOR_EACH_QUAD (q, quads)
				QUAD_AT(level + q * QUAD) += value * row[q];
		}
	}
}

VECTORIZED void
block_add_transposed_many(const Block *block, const double *u, size_t lanes, double *sums)
{
	for (size_t first = 0; first < lanes; first += MOST_QUADS * QUAD)
		WITH_QUADS(lanes - first, add_quads, block, u + first, lanes, sums + first);
}
