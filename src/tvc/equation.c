/*
 * equation.c
 *		Builds equations.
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
	equation->regressors[regressor] = (Regressor){(uint16_t) column, .varies = varies};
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

void
require_few_regressors(size_t count)
{
	if (count > MOST_REGRESSORS)
		FAIL(PROBLEM_PAST_LIMIT, "the model has too many terms",
			 formatted("It has %zu, counting each level of a factor, and may have %d.", count,
					   MOST_REGRESSORS),
			 "Make a factor with many levels the unit column, or pool its rare levels.");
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
