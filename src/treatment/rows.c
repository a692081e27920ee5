/*
 * rows.c
 *		Lays out a treatment model's rows, and multiplies them by vectors.
 *
 * A factor is one entry of a row, however many levels it has.  Looking up its
 * coefficient cannot be vectorised across rows, so we work on SWEEP vectors at once:
 * several draws, several equations or several weights.
 */
#include "treatment/rows.h"

#include "numeric/vector.h"

#define CACHE_LINE 64

/* Gives out the next `count` items of a piece of memory; of none, to measure its size. */
static void *
carve(char *base, size_t *size, size_t count, size_t item_size)
{
	size_t start = *size;

	*size += round_up(count * item_size, sizeof(double));
	return base ? base + start : NULL;
}

static size_t
place_arrays(TreatmentRows *rows, char *base)
{
	size_t size = sizeof *rows, count = rows->row_count;
	size_t patterns = rows->cell_starts[CELL_COUNT];

	/* The parameters are chosen last, and a column has at most two. */
	rows->parameters = carve(base, &size, 2 * rows->column_count + 4, sizeof(Parameter));
	rows->values = carve(base, &size, count * rows->width, sizeof(double));
	rows->columns = carve(base, &size, count * rows->width, sizeof(uint16_t));
	rows->groups = carve(base, &size, count * rows->grouping_count, sizeof(uint16_t));
	rows->weights = carve(base, &size, count, sizeof(double));
	rows->treated_weights = carve(base, &size, count, sizeof(double));
	rows->pattern_rows = carve(base, &size, patterns, sizeof(uint32_t));
	rows->pattern_weights = carve(base, &size, patterns, sizeof(double));
	rows->bytes = (Text){base, size};
	return size;
}

TreatmentRows *
treatment_rows_create(TreatmentRows sizes)
{
	TreatmentRows *rows = host_alloc_zeroed(place_arrays(&sizes, NULL), 1);

	*rows = sizes;
	place_arrays(rows, (char *) rows);
	return rows;
}

const TreatmentRows *
treatment_rows_open(Text bytes)
{
	TreatmentRows *rows = NEW(TreatmentRows);

	memcpy(rows, bytes.bytes, sizeof *rows);
	place_arrays(rows, (char *) bytes.bytes);
	return rows;
}

Stretch
cell_stretch(const TreatmentRows *rows, CopulaCell cell, size_t first)
{
	size_t end = LESSER(first + COPULA_BLOCK, rows->cell_starts[cell + 1]);

	/* A cell's rows are scattered, so the CPU cannot guess which come next. */
	for (size_t i = first; i < end; i++)
	{
		size_t at = rows->pattern_rows[i] * rows->width;

		for (size_t e = 0; e < rows->width; e += CACHE_LINE / sizeof(double))
			__builtin_prefetch(rows->values + at + e);
		__builtin_prefetch(rows->values + at + rows->width - 1);
		__builtin_prefetch(rows->columns + at);
	}
	return (Stretch){rows->pattern_rows + first, end - first, 0,
					 cell_shows(cell, 0) ? rows->width : rows->base_width};
}

Stretch
row_stretch(const TreatmentRows *rows, size_t first, uint32_t *numbers)
{
	Stretch stretch = {numbers, LESSER(COPULA_BLOCK, rows->row_count - first), 0, rows->base_width};

	host_check_interrupts();
	for (size_t i = 0; i < stretch.count; i++)
		numbers[i] = (uint32_t) (first + i);
	return stretch;
}

Sweep *
sweeps_create(size_t count)
{
	return (Sweep *) round_up((uintptr_t) NEW_ZEROS(Sweep, count + 1), CACHE_LINE);
}

/* The compiler turns the inner statements into a transposition in registers. */
#define FOR_EACH_OF_SWEEP(statement)                                                               \
	statement(0);                                                                                  \
	statement(1);                                                                                  \
	statement(2);                                                                                  \
	statement(3);                                                                                  \
	statement(4);                                                                                  \
	statement(5);                                                                                  \
	statement(6);                                                                                  \
	statement(7)

/* A sweep as two halves, which stay in registers at every vector width. */
#define LOW(sweep) QUAD_AT(sweep)
#define HIGH(sweep) QUAD_AT((sweep) + QUAD)

VECTORIZED void
sweep_predictors(const TreatmentRows *rows, Stretch stretch, const Sweep *coefficients, Lanes *eta)
{
	Sweep by_row[COPULA_BLOCK] __attribute__((aligned(CACHE_LINE)));

	for (size_t i = 0; i < stretch.count; i++)
	{
		const double *values = rows->values + stretch.rows[i] * rows->width;
		const uint16_t *columns = rows->columns + stretch.rows[i] * rows->width;
		Quad low = {0}, high = {0};

		for (size_t e = stretch.first_entry; e < stretch.end_entry; e++)
		{
			low += values[e] * LOW(coefficients[columns[e]]);
			high += values[e] * HIGH(coefficients[columns[e]]);
		}
		LOW(by_row[i]) = low;
		HIGH(by_row[i]) = high;
	}
	EACH_LANE (i, stretch.count)
	{
#define TO_LANE(k) eta[k][i] = by_row[i][k]
		FOR_EACH_OF_SWEEP(TO_LANE);
	}
}

static ALWAYS_INLINE void
arrange_by_row(const Lanes *weights, size_t count, Sweep *by_row)
{
	EACH_LANE (i, count)
	{
#define FROM_LANE(k) by_row[i][k] = weights[k][i]
		FOR_EACH_OF_SWEEP(FROM_LANE);
	}
}

/* Adds a sweep, times each of a row's entries from `first` on, to the sums of their columns. */
static ALWAYS_INLINE void
add_to_columns(const TreatmentRows *rows, size_t row, size_t first, size_t end, double factor,
			   const double *sweep, Sweep *sums)
{
	const double *values = rows->values + row * rows->width;
	const uint16_t *columns = rows->columns + row * rows->width;
	Quad low = factor * LOW(sweep), high = factor * HIGH(sweep);

	for (size_t e = first; e < end; e++)
	{
		double value = values[e], *sum = sums[columns[e]];

		LOW(sum) += value * low;
		HIGH(sum) += value * high;
	}
}

VECTORIZED void
sweep_sums(const TreatmentRows *rows, Stretch stretch, const Lanes *weights, Sweep *sums)
{
	Sweep by_row[COPULA_BLOCK] __attribute__((aligned(CACHE_LINE)));
	TreatmentRows local = *rows; /* or each store would make the compiler read these again */

	arrange_by_row(weights, stretch.count, by_row);
	for (size_t i = 0; i < stretch.count; i++)
		add_to_columns(&local, stretch.rows[i], stretch.first_entry, stretch.end_entry, 1,
					   by_row[i], sums);
}

VECTORIZED void
sweep_products(const TreatmentRows *rows, Stretch stretch, const Lanes *weights, Sweep *sums)
{
	Sweep by_row[COPULA_BLOCK] __attribute__((aligned(CACHE_LINE)));
	TreatmentRows local = *rows;

	arrange_by_row(weights, stretch.count, by_row);
	for (size_t i = 0; i < stretch.count; i++)
		for (size_t e = stretch.first_entry; e < stretch.end_entry; e++)
		{
			size_t at = stretch.rows[i] * local.width + e;

			add_to_columns(&local, stretch.rows[i], e, stretch.end_entry, local.values[at],
						   by_row[i], sums + local.columns[at] * local.column_count);
		}
}
