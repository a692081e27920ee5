/*
 * estimate.c
 *		Fits an equation's curves: least squares, reweighting, and the jackknife.
 *
 * A Poisson or binomial fit repeats a weighted Gaussian one, and chooses the
 * smoothness anew in each round.  The split-panel jackknife is that of Dhaene
 * and Jochmans (2015), but with each unit's own rows halved.
 */
#include "tvc/estimate.h"

#include "base/tasks.h"

#define MOST_ROUNDS 50
#define DEVIANCE_TOLERANCE 1e-9

/* The first rounds' weights are too rough to settle which minimum of V is the lowest. */
#define SEARCHING_ROUNDS 2
#define BETTER_CRITERION 1e-3

static double *
curves_of(const Estimate *estimate, const double *solution)
{
	const Coordinates *coordinates = &estimate->coordinates;
	double *curves = NEW_ARRAY(double, curves_length(estimate->equation));

	for (size_t j = 0; j < coordinates->count; j++)
		expand_part(coordinates, &coordinates->parts[j], estimate->sums,
					solution + coordinates->parts[j].first, curves + j * coordinates->splines);
	for (size_t m = 0; m < coordinates->splines; m++)
		curves[m] += estimate->equation->shift;
	return curves;
}

static void
adopt_smoothing(Estimate *estimate, Smoothing smoothing)
{
	estimate->smoothing = smoothing;
	estimate->curves = estimate->plain_curves = curves_of(estimate, smoothing.solution);
}

static Smoothing
smooth(const Estimate *estimate, const double *start)
{
	return smooth_by_reml(estimate->equation, &estimate->coordinates, estimate->sums, start);
}

static void
require_signal(const Equation *equation, Sums sums)
{
	size_t last = sums.products.rows - 1;

	if (sums.totals->rows == 0)
		FAIL(PROBLEM_BAD_DATA, "no unit has an outcome to explain",
			 "In each unit the outcomes are all zero, or all successes.",
			 "Check the response column, or set the option \"unit_effects\" to false.");
	for (size_t k = 0; k <= last; k++)
		if (!(matrix_row(sums.products, k)[k] < 1e250))
			FAIL(PROBLEM_OUT_OF_RANGE, "a column is too large to fit",
				 .hint = "Rescale it in the query.");
	if (!scale_is_known(equation->family) && !(matrix_row(sums.products, last)[last] > 0))
		FAIL(PROBLEM_BAD_DATA,
			 equation->has_unit_effects ? "the response never changes within a unit"
										: "the response is the same on all rows",
			 .hint = "There is nothing to explain. Check the response and unit columns.");
}

Estimate *
estimate_from_sums(const Equation *equation, Sums sums)
{
	Estimate *estimate = NEW(Estimate);

	require_signal(equation, sums);
	*estimate = (Estimate){.equation = equation,
						   .sums = sums,
						   .coordinates = coordinates_choose(equation, sums),
						   .separated = NO_REGRESSOR};
	if (estimate->coordinates.size == 0 && equation->varying_count > 0)
		FAIL(PROBLEM_BAD_DATA, "no term of the model can be estimated",
			 .hint = "Each is zero, or fixed within units. Add a term that changes.");
	adopt_smoothing(estimate, smooth(estimate, NULL));
	return estimate;
}

static const Candidate *
candidate_of(const Estimate *first_stage)
{
	if (!first_stage)
		return NULL;

	Candidate *candidate = NEW(Candidate);

	*candidate = (Candidate){first_stage->equation, first_stage->plain_curves};
	return candidate;
}

const Candidate *
first_stage_of(const Estimate *estimate)
{
	return candidate_of(estimate->first_stage);
}

/* At a finite maximum the variances have settled too; under separation one grows e-fold a round. */
static size_t
find_separated(const Coordinates *coordinates, Matrix before, Matrix after)
{
	for (size_t j = coordinates->count; j-- > 0;)
	{
		const CurvePart *part = &coordinates->parts[j];
		size_t end = part->first + part->width - penalised_width(coordinates, part);

		for (size_t k = part->first; k < end; k++)
			if (matrix_row(after, k)[k] > 2 * matrix_row(before, k)[k])
				return j;
	}
	return NO_REGRESSOR;
}

static void
release_round(const Estimate *round)
{
	host_free(round->sums.totals);
	host_free(round->smoothing.gram.values);
	host_free(round->smoothing.inverse.values);
}

/* Solves on new sums.  Returns whether the fit has converged. */
static bool
take_round(Estimate *estimate, Sums sums, int round)
{
	Estimate before = *estimate;
	double deviance = sums.totals->deviance;
	bool has_settled =
		round > 1 && fabs(deviance - before.sums.totals->deviance) <=
						 DEVIANCE_TOLERANCE * (deviance + 1e-4 * sums.totals->weight + 0.1);

	estimate->sums = sums;
	adopt_smoothing(estimate,
					smooth(estimate, round < SEARCHING_ROUNDS ? NULL : before.smoothing.rho));
	if (has_settled)
	{
		Smoothing other = smooth(estimate, NULL);

		estimate->separated = find_separated(&estimate->coordinates, before.smoothing.inverse,
											 estimate->smoothing.inverse);
		has_settled = other.criterion > estimate->smoothing.criterion - BETTER_CRITERION;
		if (!has_settled)
			adopt_smoothing(estimate, other);
	}
	release_round(&before);
	return has_settled;
}

static void
reweight(const Panel *panel, Estimate *estimate)
{
	size_t length = curves_length(estimate->equation);
	const double *accepted = NULL;

	for (int round = 1; round <= MOST_ROUNDS; round++)
	{
		double *curves = estimate->curves;
		Sums sums =
			pass_sums(panel, (Candidate){estimate->equation, curves}, first_stage_of(estimate));

		/* The deviance may rise a little, since the penalty changes, but this is an overshoot. */
		if (accepted && !(sums.totals->deviance <= 2 * estimate->sums.totals->deviance + 1))
		{
			for (size_t k = 0; k < length; k++)
				curves[k] = (curves[k] + accepted[k]) / 2;
			host_free(sums.totals);
			continue;
		}
		accepted = curves;
		if (take_round(estimate, sums, round))
			return;
	}
	FAIL(PROBLEM_BAD_DATA,
		 formatted("the %s fit did not converge", curve_family_names[estimate->equation->family]),
		 formatted("Its deviance still changed after %d rounds.", MOST_ROUNDS),
		 "Leave out a term that predicts the outcome perfectly, list terms in the option "
		 "\"constant\", or use fewer knots.");
}

Estimate *
estimate_curves(const Panel *panel, const Equation *equation, const Estimate *first_stage)
{
	equation_check_size(equation);

	Estimate *estimate = estimate_from_sums(
		equation, pass_sums(panel, (Candidate){equation}, candidate_of(first_stage)));

	estimate->first_stage = first_stage;
	if (equation->family != CURVE_GAUSSIAN)
		reweight(panel, estimate);
	return estimate;
}

/* Outside the Gaussian family this is one Newton step, which is enough for so small a move. */
bool
estimate_jackknife(const Panel *panel, Estimate *estimate)
{
	const Equation *equation = estimate->equation;
	const double *start = equation->family == CURVE_GAUSSIAN ? NULL : estimate->plain_curves;
	Sums sums = pass_sums(panel, (Candidate){equation, start, true}, first_stage_of(estimate));

	if (!coordinates_are_identified(&estimate->coordinates, equation, sums))
		return false;
	estimate->halves = NEW(Smoothing);
	*estimate->halves = smooth_at(equation, &estimate->coordinates, sums, estimate->smoothing.rho);
	estimate->halved_curves = curves_of(estimate, estimate->halves->solution);
	estimate->curves = NEW_ARRAY(double, curves_length(equation));
	for (size_t k = 0; k < curves_length(equation); k++)
		estimate->curves[k] = 2 * estimate->plain_curves[k] - estimate->halved_curves[k];
	return true;
}

UnitEffects
estimate_effects(const Panel *panel, const Estimate *estimate, bool sums_exponentials)
{
	return pass_effects(panel, (Candidate){estimate->equation, estimate->curves},
						sums_exponentials);
}

double
curve_edf(const Estimate *estimate, size_t regressor)
{
	const CurvePart *part = &estimate->coordinates.parts[regressor];
	const Smoothing *smoothing = &estimate->smoothing;
	double edf = 0;

	for (size_t k = part->first; k < part->first + part->width; k++)
		edf += 1 - smoothing->penalty[k] * matrix_row(smoothing->inverse, k)[k];
	return edf;
}

Goodness
estimate_goodness(const Estimate *estimate)
{
	const Equation *equation = estimate->equation;
	const Smoothing *smoothing = &estimate->smoothing;
	const Totals *totals = estimate->sums.totals;
	double edf = equation->has_unit_effects ? totals->units : 0;
	double rss = smoothing->misfit;

	for (size_t j = 0; j < equation->count; j++)
		edf += curve_edf(estimate, j);
	for (size_t k = 0; k < estimate->coordinates.size; k++)
		rss -= smoothing->penalty[k] * smoothing->solution[k] * smoothing->solution[k];
	rss = fmax(equation->family == CURVE_GAUSSIAN ? rss : totals->deviance, 0);

	double badness = equation->family == CURVE_GAUSSIAN
						 ? totals->rows * (log(2 * M_PI * rss / totals->rows) + 1)
					 : scale_is_known(equation->family) ? rss
														: NAN;

	return (Goodness){edf, rss, badness + 2 * (edf + 1), badness + log(totals->rows) * (edf + 1)};
}
