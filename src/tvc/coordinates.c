/*
 * coordinates.c
 *		Moves between raw columns and differences, and finds what is aliased.
 *
 * L is a running sum, taken once or twice, so neither direction needs a product.
 */
#include "tvc/coordinates.h"

#include "numeric/cholesky.h"
#include "numeric/dense.h"

/* Of a column's sum of squares before the unit effects were removed. */
#define LEAST_PIVOT 1e-9
#define LEAST_SPREAD 1e-12

static void
locate_parts(Coordinates *coordinates, const Equation *equation, size_t first_regressor)
{
	coordinates->size = 0;
	for (size_t j = 0; j < coordinates->count; j++)
	{
		Regressor regressor = equation->regressors[first_regressor + j];
		CurvePart *part = &coordinates->parts[j];

		part->first = coordinates->size;
		part->width = part->shape == SHAPE_DROPPED ? 0
					  : part->shape == SHAPE_CONSTANT
						  ? 1
						  : coordinates->splines - (part->shape == SHAPE_CENTRED);
		part->raw_step = equation->varying_count;
		part->raw_first = regressor.varies ? regressor.place
										   : first_constant_column(equation) + regressor.place -
												 equation->varying_count;
		coordinates->size += part->width;
	}
}

Coordinates
coordinates_within(const Coordinates *coordinates, const Equation *equation, size_t first)
{
	Coordinates copy = *coordinates;

	copy.parts = memcpy(NEW_ARRAY(CurvePart, copy.count), coordinates->parts,
						copy.count * sizeof(CurvePart));
	locate_parts(&copy, equation, first);
	return copy;
}

static void
reduce_part(const CurvePart *part, size_t splines, const double *raw, double *entries)
{
	size_t skipped = part->shape == SHAPE_CENTRED;
	double once = 0, twice = 0;

	for (size_t m = splines - 1; m > 0; m--)
	{
		once += raw[m * part->raw_step];
		twice += once;
		entries[m - skipped] = part->order == 1 ? once : twice;
	}
	if (!skipped)
		entries[0] = once + raw[0];
}

void
reduce_vector(const Coordinates *coordinates, const double *raw, double *reduced)
{
	for (const CurvePart *part = coordinates->parts; part < coordinates->parts + coordinates->count;
		 part++)
		if (part->shape == SHAPE_CONSTANT)
			reduced[part->first] = raw[part->raw_first];
		else if (part->shape != SHAPE_DROPPED)
			reduce_part(part, coordinates->splines, raw + part->raw_first, reduced + part->first);
}

static Matrix
reduce_rows(const Coordinates *coordinates, Matrix raw)
{
	Matrix reduced = dense_zeros(raw.rows, coordinates->size);

	for (size_t i = 0; i < raw.rows; i++)
		reduce_vector(coordinates, matrix_row(raw, i), matrix_row(reduced, i));
	host_check_interrupts();

	Matrix transposed = dense_transposed(reduced);

	host_free(reduced.values);
	return transposed;
}

Matrix
reduce_matrix(const Coordinates *rows, const Coordinates *columns, Matrix raw)
{
	Matrix half = reduce_rows(columns, raw);
	Matrix reduced = reduce_rows(rows, half);

	host_free(half.values);
	return reduced;
}

void
expand_part(const Coordinates *coordinates, const CurvePart *part, CurveSums sums,
			const double *entries, double *theta)
{
	size_t splines = coordinates->splines;
	size_t skipped = part->shape == SHAPE_CENTRED;
	double step = 0;

	theta[0] = part->width > 0 && !skipped ? entries[0] : 0;
	for (size_t m = 1; m < splines; m++)
	{
		if (part->width + skipped == splines)
			step = entries[m - skipped] + (part->order == 2 ? step : 0);
		theta[m] = theta[m - 1] + step;
	}
	if (skipped)
		subtract_mean(coordinates, sums, theta);
}

void
subtract_mean(const Coordinates *coordinates, CurveSums sums, double *theta)
{
	double mean = dot(theta, sums.basis, coordinates->splines) / sums.totals->rows;

	for (size_t m = 0; m < coordinates->splines; m++)
		theta[m] -= mean;
}

/* Whether it is 0, or differs from its centre only by rounding. */
static bool
is_nothing(const Equation *equation, CurveSums sums, const Regressor *x)
{
	return sum_of_squares(sums, x) <= pow(LEAST_SPREAD * x->centre, 2) *
										  sum_of_squares(sums, &equation->regressors[x->parent]);
}

/* The columns without a penalty, which alone can be aliased. */
typedef struct FreeColumns
{
	Symmetric gram;
	size_t *regressors;
	double *least_pivots;
} FreeColumns;

static FreeColumns
free_columns(const Coordinates *coordinates, const Equation *equation, CurveSums sums)
{
	Matrix gram = reduce_matrix(coordinates, coordinates, sums.products);
	size_t *columns = NEW_ARRAY(size_t, 2 * coordinates->count);
	FreeColumns free = {.regressors = NEW_ARRAY(size_t, 2 * coordinates->count),
						.least_pivots = NEW_ARRAY(double, 2 * coordinates->count)};
	size_t count = 0;

	for (size_t j = 0; j < coordinates->count; j++)
	{
		const CurvePart *part = &coordinates->parts[j];

		for (size_t k = 0; k < part->width - penalised_width(coordinates, part); k++, count++)
		{
			bool is_slope = k > 0 || part->shape == SHAPE_CENTRED;
			double reach = is_slope ? (double) coordinates->splines : 1;

			columns[count] = part->first + k;
			free.regressors[count] = j;
			free.least_pivots[count] =
				LEAST_PIVOT * reach * reach * sum_of_squares(sums, &equation->regressors[j]);
		}
	}
	free.gram = symmetric_zeros((Shape){count});
	for (size_t a = 0; a < count; a++)
		for (size_t b = 0; b < count; b++)
			symmetric_row(free.gram, a)[b] = matrix_row(gram, columns[a])[columns[b]];
	host_free(gram.values);
	return free;
}

/* Changes the shape of the first regressor that is aliased, and of all that the units absorb. */
static bool
remove_aliased(Coordinates *coordinates, const Equation *equation, CurveSums sums)
{
	FreeColumns free = free_columns(coordinates, equation, sums);
	size_t count = free.gram.shape.size;
	bool *dependent = NEW_ZEROS(bool, count);
	bool changed = false;

	mark_dependent_columns(free.gram, free.least_pivots, dependent);
	for (size_t k = 0; k < count; k++)
	{
		CurvePart *part = &coordinates->parts[free.regressors[k]];
		bool is_level = k == 0 || free.regressors[k - 1] != free.regressors[k];

		if (!dependent[k])
			continue;

		bool is_absorbed = is_level && part->shape == SHAPE_VARYING &&
						   symmetric_row(free.gram, k)[k] <= free.least_pivots[k];

		changed = true;
		part->shape = is_absorbed ? SHAPE_CENTRED : SHAPE_DROPPED;

		/* Dropping a term's other column changes what the later ones depend on. */
		if (!is_absorbed && part->order == 2 && part->width > 1)
			break;
	}
	locate_parts(coordinates, equation, 0);
	return changed;
}

Coordinates
coordinates_choose(const Equation *equation, CurveSums sums)
{
	Coordinates coordinates = {NEW_ARRAY(CurvePart, equation->count), equation->count,
							   .splines = spline_size(equation->spline)};

	for (size_t j = 0; j < equation->count; j++)
	{
		const Regressor *x = &equation->regressors[j];
		CurveShape shape = x->varies ? SHAPE_VARYING : SHAPE_CONSTANT;

		coordinates.parts[j] = (CurvePart){is_nothing(equation, sums, x) ? SHAPE_DROPPED : shape,
										   equation->penalty_order};
	}
	locate_parts(&coordinates, equation, 0);
	while (remove_aliased(&coordinates, equation, sums))
		host_check_interrupts();
	return coordinates;
}

bool
coordinates_are_identified(const Coordinates *coordinates, const Equation *equation, CurveSums sums)
{
	Coordinates copy = coordinates_within(coordinates, equation, 0);

	return !remove_aliased(&copy, equation, sums);
}
