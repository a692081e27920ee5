/*
 * block.c
 *		Codes packed rows, a term at a time, and multiplies them by vectors.
 */
#include "design/block.h"

typedef int64_t QuadBits __attribute__((vector_size(sizeof(Quad)), aligned(4), may_alias));

/* Four dense columns that lie side by side in a packed row, as plain numbers usually do. */
typedef struct QuadCopy
{
	bool is_possible;
	size_t offset;
	QuadBits mask; /* 0 for the intercept and for padding */
	Quad centres;
} QuadCopy;

static void
plan_copy(const Design *design, const DesignTerm *term, size_t lane, QuadCopy *copy)
{
	bool is_first = (copy->mask[0] | copy->mask[1] | copy->mask[2]) == 0;

	copy->centres[lane] = term->term.count == 0 ? -1 : term->centre + term->shifts[0];
	copy->is_possible = lane == 0 || copy->is_possible;
	if (term->term.count > 0)
	{
		size_t offset = design->variables[term->term.variables[0]].offset - lane * sizeof(double);

		copy->is_possible &= term->term.count == 1 && (is_first || offset == copy->offset);
		copy->offset = offset;
		copy->mask[lane] = -1;
	}
	copy->is_possible &=
		copy->offset < design->row_size && copy->offset + sizeof(Quad) <= design->row_size;
}

Block *
block_create(const Design *design, size_t capacity)
{
	Block *block = NEW(Block);
	size_t stride = round_up(design->dense_count, QUAD);
	size_t entries = design->sparse_count * capacity;

	*block = (Block){.design = design,
					 .dense = aligned_zeros(stride * capacity),
					 .stride = stride,
					 .dense_columns = NEW_ARRAY(size_t, design->dense_count),
					 .copies = NEW_ZEROS(QuadCopy, stride / QUAD),
					 .columns = NEW_ARRAY(uint32_t, entries),
					 .values = NEW_ARRAY(double, entries),
					 .capacity = capacity,
					 .offsets = NEW_ZEROS(double, capacity),
					 .scratch = aligned_zeros(stride)};
	for (size_t i = 0, j = 0; i < design->term_count; i++)
		if (!design->terms[i].is_sparse)
		{
			plan_copy(design, &design->terms[i], j % QUAD, &block->copies[j / QUAD]);
			block->dense_columns[j++] = design->terms[i].first;
		}
	return block;
}

/* Stores the centred product of a term's numbers in every `step`-th place. */
static ALWAYS_INLINE void
load_numbers(const Block *block, const DesignTerm *term, double *restrict out, size_t step)
{
	const Design *design = block->design;
	size_t row_size = design->row_size;
	size_t offsets[MOST_TERM_VARIABLES];
	double shifts[MOST_TERM_VARIABLES];
	size_t count = 0;
	double centre = term->centre;

	for (size_t j = 0; j < term->term.count; j++)
		if (!is_factor(design->variables[term->term.variables[j]].variable))
		{
			shifts[count] = term->shifts[j];
			offsets[count++] = design->variables[term->term.variables[j]].offset;
		}
	if (count == 1)
	{
		const char *at = block->rows + offsets[0];

		centre += shifts[0];
		for (size_t i = 0; i < block->count; i++)
			out[i * step] = *(const PackedNumber *) (at + i * row_size) - centre;
		return;
	}
	for (size_t i = 0; i < block->count; i++)
	{
		double product = 1;

		for (size_t j = 0; j < count; j++)
			product *=
				*(const PackedNumber *) (block->rows + i * row_size + offsets[j]) - shifts[j];
		out[i * step] = product - centre;
	}
}

static ALWAYS_INLINE void
load_dense(const Block *block, const DesignTerm *term, size_t place)
{
	QuadCopy copy = block->copies[place / QUAD];
	size_t row_size = block->design->row_size;
	size_t stride = block->stride;
	const char *from = block->rows + (copy.is_possible ? copy.offset : 0);
	double *to = block->dense + place;

	if (!copy.is_possible)
		load_numbers(block, term, to, stride);
	else if (place % QUAD == 0)
		for (size_t i = block->count; i > 0; i--, from += row_size, to += stride)
			QUAD_AT(to) = (Quad) (*(const QuadBits *) from & copy.mask) - copy.centres;
}

/* The usual sparse term, in one loop. */
static ALWAYS_INLINE void
load_factor(const Block *block, const DesignTerm *term, uint32_t *restrict columns,
			double *restrict values)
{
	const DesignVariable *variable = &block->design->variables[term->term.variables[0]];
	const uint32_t *by_code = variable->levels.by_code;
	const char *at = block->rows + variable->offset;
	size_t row_size = block->design->row_size;
	size_t count = block->count;
	uint32_t skipped = term->first_levels[0];
	uint32_t before = (uint32_t) term->first - skipped;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		columns[i] = by_code[*(const uint32_t *) (at + i * row_size)];
#pragma omp simd
	for (size_t i = 0; i < count; i++)
	{
		values[i] = columns[i] >= skipped;
		columns[i] = before + GREATER(columns[i], skipped);
	}
}

static ALWAYS_INLINE void
load_interaction(const Block *block, const DesignTerm *term, uint32_t *columns, double *values)
{
	const Design *design = block->design;
	uint32_t step = 1;

	load_numbers(block, term, values, 1);
	for (size_t i = 0; i < block->count; i++)
		columns[i] = (uint32_t) term->first;
	for (size_t j = 0; j < term->term.count; j++)
	{
		const DesignVariable *variable = &design->variables[term->term.variables[j]];
		const char *at = block->rows + variable->offset;
		uint32_t skipped = term->first_levels[j];

		if (!is_factor(variable->variable))
			continue;
		for (size_t i = 0; i < block->count; i++, at += design->row_size)
		{
			uint32_t level = variable->levels.by_code[*(const uint32_t *) at];

			values[i] *= level >= skipped;
			columns[i] += (GREATER(level, skipped) - skipped) * step;
		}
		step *= (uint32_t) variable->levels.count - skipped;
	}
}

VECTORIZED void
block_load(Block *block, const char *rows, size_t count)
{
	const Design *design = block->design;
	size_t place = 0;
	size_t entry = 0;

	block->rows = rows;
	block->count = count;
	for (const DesignTerm *term = design->terms; term < design->terms + design->term_count; term++)
	{
		if (!term->is_sparse)
			load_dense(block, term, place++);
		else if (term->term.count == 1)
			load_factor(block, term, block->columns + entry, block->values + entry);
		else
			load_interaction(block, term, block->columns + entry, block->values + entry);
		entry += term->is_sparse ? block->capacity : 0;
	}
	for (size_t j = 0; j < design->offset_count; j++)
	{
		const char *at = rows + design->variables[design->offsets[j]].offset;

		for (size_t i = 0; i < count; i++, at += design->row_size)
			block->offsets[i] = (j > 0 ? block->offsets[i] : 0) + *(const PackedNumber *) at;
	}
}

VECTORIZED void
block_times(const Block *block, const double *b, double *out)
{
	double *gathered = block->scratch;
	const double *x = block->dense;
	size_t stride = block->stride;
	size_t count = block->count;

	for (size_t j = 0; j < block->design->dense_count; j++)
		gathered[j] = b[block->dense_columns[j]];
	for (size_t i = 0; i < count; i++, x += stride)
	{
		Quad sum = {0};

		for (size_t j = 0; j < stride; j += QUAD)
			sum += QUAD_AT(x + j) * QUAD_AT(gathered + j);
		out[i] = (sum[0] + sum[2]) + (sum[1] + sum[3]);
	}
	for (size_t s = 0; s < block->design->sparse_count; s++)
	{
		const uint32_t *columns = block->columns + s * block->capacity;
		const double *values = block->values + s * block->capacity;

#pragma GCC unroll 4
		for (size_t i = 0; i < count; i++)
			out[i] += values[i] * b[columns[i]];
	}
}

void
block_predict(const Block *block, const double *b, double *out)
{
	block_times(block, b, out);
	if (block->design->offset_count > 0)
		add_scaled(out, 1, block->offsets, block->count);
}

VECTORIZED void
block_add_transposed(const Block *block, const double *u, double *sums)
{
	size_t count = block->count;
	size_t stride = block->stride;

	for (size_t j = 0; j < stride; j += QUAD)
	{
		const double *x = block->dense + j;
		Quad even = {0};
		Quad odd = {0};

		for (size_t i = 0; i + 1 < count; i += 2)
		{
			even += u[i] * QUAD_AT(x + i * stride);
			odd += u[i + 1] * QUAD_AT(x + (i + 1) * stride);
		}
		if (count % 2)
			even += u[count - 1] * QUAD_AT(x + (count - 1) * stride);
		for (size_t lane = 0; lane < QUAD && j + lane < block->design->dense_count; lane++)
			sums[block->dense_columns[j + lane]] += even[lane] + odd[lane];
	}

	const uint32_t *columns = block->columns;
	const double *values = block->values;
	size_t capacity = block->capacity;
	size_t end = block->design->sparse_count * capacity;

	/* Term after term would make each addition wait for the last to the same level. */
	for (size_t i = 0; i < count; i++)
	{
		double factor = u[i];

		for (size_t at = i; at < end; at += capacity)
			sums[columns[at]] += values[at] * factor;
	}
}

void
block_add_row(const Block *block, size_t i, double factor, double *sums)
{
	const Design *design = block->design;

	for (size_t j = 0; j < design->dense_count; j++)
		sums[block->dense_columns[j]] += factor * block->dense[i * block->stride + j];
	for (size_t s = 0, at = i; s < design->sparse_count; s++, at += block->capacity)
		sums[block->columns[at]] += factor * block->values[at];
}

void
block_expand(const Block *block, Matrix out)
{
	const Design *design = block->design;

	for (size_t i = 0; i < block->count; i++)
	{
		double *row = matrix_row(out, i);

		if (design->sparse_count > 0)
			set_zero(row, design->column_count);
		for (size_t j = 0; j < design->dense_count; j++)
			row[block->dense_columns[j]] = block->dense[i * block->stride + j];
		for (size_t s = 0, at = i; s < design->sparse_count; s++, at += block->capacity)
			row[block->columns[at]] = block->values[at];
	}
}
