/*
 * equation.c
 *		Builds equations, and passes them to workers and shards.
 */
#include "tvc/equation.h"

#include <math.h>

const char *const curve_family_names[] = {"gaussian", "poisson", "binomial", "quasipoisson", NULL};

Equation *
equation_create(size_t response)
{
	Equation *equation = NEW(Equation);

	equation->until = INFINITY;
	equation->response = (uint16_t) response;
	equation->offset = equation->skip = ALL_ZEROS;
	equation->trials = ALL_ONES;
	return equation;
}

Equation *
equation_copy(const Equation *equation)
{
	return memcpy(NEW(Equation), equation, sizeof *equation);
}

static void
assign_places(Equation *equation)
{
	Regressor *regressors = equation->regressors;
	uint16_t place = 0;

	for (size_t j = 0; j < equation->count; j++)
		if (regressors[j].varies)
			regressors[j].place = place++;
	equation->varying_count = place;
	for (size_t j = 0; j < equation->count; j++)
		if (!regressors[j].varies)
			regressors[j].place = place++;
}

void
equation_set(Equation *equation, size_t regressor, size_t column, bool varies)
{
	equation->regressors[regressor] =
		(Regressor){(uint16_t) column, .varies = varies, .is_flag = column == ALL_ONES};
	assign_places(equation);
}

void
equation_add(Equation *equation, size_t column, bool varies)
{
	equation_set(equation, equation->count++, column, varies);
}

Equation *
equation_held_constant(const Equation *equation)
{
	Equation *copy = equation_copy(equation);

	for (size_t j = 0; j < copy->count; j++)
		copy->regressors[j].varies = false;
	assign_places(copy);
	return copy;
}

Equation *
equation_uncentred(const Equation *equation)
{
	Equation *copy = equation_copy(equation);

	for (size_t j = 0; j < copy->count; j++)
		copy->regressors[j].centre = 0;
	return copy;
}

Equation *
equation_joined(const Equation *equation, const Equation *other)
{
	Equation *joint = equation_copy(equation);

	for (size_t j = 0; j < other->count; j++)
	{
		joint->regressors[joint->count] = other->regressors[j];
		joint->regressors[joint->count++].parent += equation->count;
	}
	assign_places(joint);
	return joint;
}

void
equation_write(Writer *out, const Equation *equation)
{
	write_double(out, equation->spline.low);
	write_double(out, equation->spline.high);
	write_varint(out, equation->spline.knots);
	write_varint(out, equation->spline.degree);
	write_varint(out, equation->family);
	write_varint(out, equation->has_unit_effects);
	write_double(out, equation->until);
	write_double(out, equation->shift);
	write_varint(out, equation->response);
	write_varint(out, equation->offset);
	write_varint(out, equation->trials);
	write_varint(out, equation->skip);
	write_varint(out, equation->count);
	for (const Regressor *x = equation->regressors; x < equation->regressors + equation->count; x++)
	{
		write_varint(out, x->column);
		write_varint(out, x->varies);
		write_varint(out, x->parent);
		write_number(out, x->centre);
	}
}

static uint16_t
read_at_most(Reader *in, size_t most)
{
	uint64_t value = read_varint(in);

	if (value > most)
		reader_reject(in, "A number of the equation is too large.");
	return (uint16_t) value;
}

/* Any column will do but `skip`, since a pass reads zeros for one that the panel lacks. */
Equation *
equation_read(Reader *in, size_t width)
{
	Equation *equation = NEW(Equation);
	Spline *spline = &equation->spline;

	spline->low = read_double(in);
	spline->high = read_double(in);
	spline->knots = read_at_most(in, MOST_KNOTS);
	spline->degree = read_at_most(in, MOST_DEGREE);
	equation->family = (CurveFamily) read_at_most(in, CURVE_QUASIPOISSON);
	equation->has_unit_effects = read_at_most(in, 1);
	equation->until = read_double(in);
	equation->shift = read_double(in);
	equation->response = read_at_most(in, UINT16_MAX);
	equation->offset = read_at_most(in, UINT16_MAX);
	equation->trials = read_at_most(in, UINT16_MAX);
	equation->skip = read_at_most(in, UINT16_MAX);
	equation->count = read_at_most(in, COUNT_OF(equation->regressors));
	for (Regressor *x = equation->regressors; x < equation->regressors + equation->count; x++)
	{
		x->column = read_at_most(in, UINT16_MAX);
		x->varies = read_at_most(in, 1);
		x->parent = read_at_most(in, equation->count - 1);
		x->centre = read_number(in);
	}
	if (!(spline->high > spline->low && isnormal(spline_density(*spline))) || spline->degree == 0 ||
		equation->count == 0 || (equation->skip >= width && equation->skip != ALL_ZEROS))
		reader_reject(in, "The equation does not fit the rows.");
	assign_places(equation);
	return equation;
}

void
require_few_regressors(size_t count)
{
	if (count > MOST_REGRESSORS)
		FAIL(PROBLEM_PAST_LIMIT, "the model has too many terms",
			 formatted("It has %zu or more, counting each level of a factor, and may have %d.",
					   count, MOST_REGRESSORS),
			 "Make a factor with many levels the unit column, pool its rare levels, or cast "
			 "numbers that are stored as text.");
}

void
equation_check_size(const Equation *equation)
{
	if (raw_size(equation) > MOST_COEFFICIENTS)
		FAIL(PROBLEM_PAST_LIMIT, "the model has too many coefficients",
			 formatted("Its %zu curves have %zu each, and a model may have %d in all.",
					   equation->varying_count, spline_size(equation->spline), MOST_COEFFICIENTS),
			 "Use fewer knots, or list some terms in the option \"constant\".");
}
