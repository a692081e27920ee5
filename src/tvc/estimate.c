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
#define DEVIANCE_NOISE 1e-6
#define TOLERATED_RISE 1e-4

/* The first rounds' weights are too rough to settle which minimum of V is the lowest. */
#define SEARCHING_ROUNDS 2
#define BETTER_CRITERION 1e-3

/*
 * Regressors enter as given, as they do in mgcv, unless they are far from 0.  One that is less
 * far is centred only if its curve came out flat, and the centred fit is decisively better.
 */
#define FAR_DISTANCE 30
#define SUSPECT_DISTANCE 5
#define FLAT_EDF 2
#define DECISIVE_CRITERION 5

typedef struct Rounds
{
	int number;
	double last_change; /* in the deviance, relatively */
	bool has_searched_again;
} Rounds;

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

static double *
uncentred_curves_of(const Estimate *estimate, const double *solution)
{
	size_t splines = estimate->coordinates.splines;
	double *curves = NEW_ARRAY(double, curves_length(estimate->equation));

	for (size_t j = 0; j < estimate->equation->count; j++)
		expand_uncentred(estimate->equation, &estimate->coordinates, estimate->sums, j, solution,
						 curves + j * splines);
	for (size_t m = 0; m < splines; m++)
		curves[m] += estimate->equation->shift;
	return curves;
}

static void
adopt_smoothing(Estimate *estimate, Smoothing smoothing)
{
	estimate->smoothing = smoothing;
	if (!smoothing.has_converged)
		return;
	estimate->plain_curves = curves_of(estimate, smoothing.solution);
	estimate->curves = uncentred_curves_of(estimate, smoothing.solution);
}

static Smoothing
smooth(const Estimate *estimate, const double *start)
{
	return smooth_by_reml(estimate->equation, &estimate->coordinates, estimate->sums, start);
}

static void
require_signal(const Equation *equation, CurveSums sums)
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

static Estimate *
first_round(const Equation *equation, CurveSums sums)
{
	Estimate *estimate = NEW(Estimate);

	require_signal(equation, sums);
	*estimate = (Estimate){.equation = equation,
						   .sums = sums,
						   .coordinates = coordinates_choose(equation, sums),
						   .separated = NO_REGRESSOR};
	adopt_smoothing(estimate, smooth(estimate, NULL));
	return estimate->smoothing.has_converged ? estimate : NULL;
}

static bool
is_flat(const Estimate *estimate, size_t regressor)
{
	const CurvePart *part = &estimate->coordinates.parts[regressor];
	size_t free = part->width - penalised_width(&estimate->coordinates, part);

	return curve_edf(estimate, regressor) < (double) free + FLAT_EDF;
}

/* Returns the fit with the suspects centred, or NULL.  `given` is NULL if it did not converge. */
static Estimate *
recentred_round(const Equation *equation, CurveSums sums, const Estimate *given)
{
	Equation *other = NULL;

	for (size_t j = 0; j < equation->count; j++)
	{
		if (!equation->regressors[j].varies || (given && !is_flat(given, j)) ||
			centre_of(equation, sums, j).distance < SUSPECT_DISTANCE)
			continue;
		if (!other)
		{
			other = equation_copy(equation);
			sums = sums_at(equation, COPY_OF((double *) sums.totals, sums_length(equation)));
		}
		centre_in_sums(other, sums, j);
	}
	return other ? first_round(other, sums) : NULL;
}

static Estimate *
first_round_with_centres(Equation *equation, CurveSums sums)
{
	if (equation->has_chosen_centres)
		return first_round(equation, sums);
	equation->has_chosen_centres = true;
	for (size_t j = 0; j < equation->count; j++)
		if (equation->regressors[j].varies && centre_of(equation, sums, j).distance >= FAR_DISTANCE)
			centre_in_sums(equation, sums, j);

	Estimate *given = first_round(equation, sums);
	Estimate *other = recentred_round(equation, sums, given);

	if (!other ||
		(given && other->smoothing.criterion > given->smoothing.criterion - DECISIVE_CRITERION))
		return given;
	*equation = *other->equation;
	other->equation = equation;
	return other;
}

static Estimate *
converged(Estimate *estimate)
{
	if (!estimate)
		FAIL(PROBLEM_BAD_DATA, "the fit did not converge",
			 "Some terms are nearly collinear, or the rows are too few for so many curves.",
			 "List some terms in the option \"constant\", or use fewer knots.");
	return estimate;
}

Estimate *
estimate_from_sums(Equation *equation, CurveSums sums)
{
	return converged(first_round_with_centres(equation, sums));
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

/* With nearly collinear terms, rounding in the search keeps the deviance from coming to rest. */
static bool
has_settled(Rounds *rounds, const Estimate *before, const RowTotals *after)
{
	double size =
		after->deviance + 1e-4 * after->weight + 0.1 * fmin(before->smoothing.variance, 1);
	double change = fabs(after->deviance - before->sums.totals->deviance) / size;
	bool is_noise = change <= DEVIANCE_NOISE && change >= rounds->last_change;

	rounds->last_change = change;
	return rounds->number > 1 && (change <= DEVIANCE_TOLERANCE || is_noise);
}

/* Solves on new sums.  Returns whether to stop. */
static bool
take_round(Estimate *estimate, CurveSums sums, Rounds *rounds)
{
	Estimate before = *estimate;
	bool has_converged = has_settled(rounds, &before, sums.totals);

	estimate->sums = sums;
	adopt_smoothing(
		estimate,
		smooth(estimate, rounds->number < SEARCHING_ROUNDS ? NULL : before.smoothing.rho));
	estimate->separated = find_separated(&estimate->coordinates, before.smoothing.inverse,
										 estimate->smoothing.inverse);
	release_round(&before);
	if (!estimate->smoothing.has_converged)
		return true;
	if (!has_converged || rounds->has_searched_again)
		return has_converged;

	/* Only once, since two minima can each be the lower under the other's weights. */
	Smoothing other = smooth(estimate, NULL);

	rounds->has_searched_again = true;
	if (!other.has_converged || other.criterion > estimate->smoothing.criterion - BETTER_CRITERION)
		return true;
	adopt_smoothing(estimate, other);
	rounds->last_change = INFINITY;
	return false;
}

/* What a round's step must lower, at that round's smoothness. */
static double
penalised_deviance(const Estimate *estimate, const RowTotals *totals, const double *solution)
{
	double sum = totals->deviance;

	for (size_t k = 0; k < estimate->coordinates.size; k++)
		sum += estimate->smoothing.penalty[k] * solution[k] * solution[k];
	return sum;
}

/* Returns whether it converged. */
static bool
reweight(const Panel *panel, Estimate *estimate)
{
	const double *accepted = NULL;

	for (Rounds rounds = {1, INFINITY}; rounds.number <= MOST_ROUNDS; rounds.number++)
	{
		double *solution = estimate->smoothing.solution;
		CurveSums sums =
			pass_sums(panel, (Candidate){estimate->equation, curves_of(estimate, solution)},
					  first_stage_of(estimate));
		double before =
			accepted ? penalised_deviance(estimate, estimate->sums.totals, accepted) : 0;
		double after = penalised_deviance(estimate, sums.totals, solution);

		if (accepted && !(after <= before + TOLERATED_RISE * (before + 1)))
		{
			double part = after < 10 * before ? 0.5 : 0.1;

			for (size_t k = 0; k < estimate->coordinates.size; k++)
				solution[k] = accepted[k] + part * (solution[k] - accepted[k]);
			host_free(sums.totals);
			continue;
		}
		accepted = solution;
		if (take_round(estimate, sums, &rounds))
			return estimate->smoothing.has_converged;
	}
	return false;
}

Estimate *
try_estimate_curves(const Panel *panel, Equation *equation, const Estimate *first_stage)
{
	equation_check_size(equation);

	CurveSums sums = pass_sums(panel, (Candidate){equation}, candidate_of(first_stage));

	if (!equation->has_chosen_centres && centre_before_summing(equation, sums))
		sums = pass_sums(panel, (Candidate){equation}, candidate_of(first_stage));

	Estimate *estimate = first_round_with_centres(equation, sums);

	if (!estimate)
		return NULL;
	estimate->first_stage = first_stage;
	return equation->family == CURVE_GAUSSIAN || reweight(panel, estimate) ? estimate : NULL;
}

Estimate *
estimate_curves(const Panel *panel, Equation *equation, const Estimate *first_stage)
{
	return converged(try_estimate_curves(panel, equation, first_stage));
}

/* Outside the Gaussian family this is one Newton step, which is enough for so small a move. */
bool
estimate_jackknife(const Panel *panel, Estimate *estimate)
{
	const Equation *equation = estimate->equation;
	const double *start = equation->family == CURVE_GAUSSIAN ? NULL : estimate->plain_curves;
	CurveSums sums = pass_sums(panel, (Candidate){equation, start, true}, first_stage_of(estimate));

	if (!coordinates_are_identified(&estimate->coordinates, equation, sums))
		return false;

	Smoothing *halves = NEW(Smoothing);

	*halves = smooth_at(equation, &estimate->coordinates, sums, estimate->smoothing.rho);
	if (!halves->has_converged)
		return false;
	estimate->halves = halves;
	estimate->halved_curves = curves_of(estimate, estimate->halves->solution);

	const double *halved = uncentred_curves_of(estimate, halves->solution);

	for (size_t k = 0; k < curves_length(equation); k++)
		estimate->curves[k] = 2 * estimate->curves[k] - halved[k];
	return true;
}

UnitEffects
estimate_effects(const Panel *panel, const Estimate *estimate, Wanted wanted)
{
	return pass_effects(
		panel, (Candidate){equation_uncentred(estimate->equation), estimate->curves}, wanted);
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
	const RowTotals *totals = estimate->sums.totals;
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
