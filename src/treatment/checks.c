/*
 * checks.c
 *		Whether the data, rather than the model's form or its priors, decide the effect.
 */
#include "treatment/effects.h"
#include "treatment/fit.h"

/* Rules of thumb. */
#define LEAST_CHI_SQUARE 10 /* for each instrument */
#define LEAST_SHIFT 0.10
#define LARGEST_XI 2

/*
 * Where a column separates a response, each step of Newton's method without priors
 * moves some rows' log-odds by 1 for ever.  Elsewhere it moves them far less.
 */
#define SEPARATING_STEP 0.9
#define RUNAWAY 5

#define FORM_ONLY "the effect is identified by functional form only"

static const Problem no_instrument = {
	"there is no instrument, so " FORM_ONLY,
	"An instrument is a term of the treatment's formula that the outcome's terms do not include, "
	"not even under another transform."};

static bool
needs_instruments(const TreatmentOptions *options)
{
	return isnan(options->theta) && !options->allow_weak_instrument;
}

static _Noreturn void
reject_instruments(Problem problem)
{
	problem.hint = "If the treatment was randomised, or the covariates explain who got it, use "
				   "propensity_agg. Otherwise add an instrument, fix theta, or set the option "
				   "\"allow_weak_instrument\".";
	host_fail(PROBLEM_BAD_DATA, problem);
}

void
require_instruments(const TreatmentDesign *design)
{
	if (design->instrument_count == 0 && needs_instruments(design->plan->options))
		reject_instruments(no_instrument);
}

/* How far a change of one parameter moves the log-odds between the ends of its column. */
static double
reach(const Parameter *parameter, double change)
{
	return parameter->column == 0
			   ? 0
			   : fabs(change) / parameter->scale * (parameter->high - parameter->low);
}

/* The parameter that the likelihood alone would push for ever, or SIZE_MAX. */
static size_t
find_unbounded(Posterior posterior, const double *point)
{
	size_t count = posterior.rows->parameter_count, found = SIZE_MAX;
	Sums sums = sums_create((Shape){count});
	Cholesky *factor = cholesky_create((Shape){count});
	bool *fixed = NEW_ARRAY(bool, count);
	double longest = SEPARATING_STEP;

	posterior.assumptions.has_priors = false;
	posterior_pass(posterior, point, 2, &sums);
	for (size_t k = 0; k < count; k++)
		fixed[k] = !parameter_is_free(posterior, k) ||
				   posterior.rows->parameters[k].role == ROLE_CARRYOVER;
	if (!cholesky_factor(factor, sums.information, fixed))
		return SIZE_MAX;
	cholesky_solve(factor, sums.gradient);
	for (size_t k = 0; k < count; k++)
		if (reach(&posterior.rows->parameters[k], sums.gradient[k]) > longest)
			longest = reach(&posterior.rows->parameters[found = k], sums.gradient[k]);
	return found;
}

static const char *
describe_separation(const TreatmentDesign *design, const Parameter *parameter)
{
	int equation = parameter->role == ROLE_SELECTION ? 0 : parameter->role == ROLE_NEXT ? 2 : 1;

	return formatted("%s is separated by %s", quoted(design->plan->responses[equation].column),
					 describe_column(design, parameter->column));
}

static const Node *
require_found(const Node *peak)
{
	if (!peak->is_found)
		FAIL(PROBLEM_BAD_DATA, "the fit did not converge, even without selection",
			 .hint =
				 "Look for extreme values, rare levels, and terms that nearly repeat each other.");
	return peak;
}

const Node *
fit_without_selection(const TreatmentFit *fit)
{
	const TreatmentRows *rows = fit->crew.rows;
	Posterior posterior = {rows, {COPULA_CLAYTON, 0, 0, true}};
	const Node *peak = require_found(
		climb_to(fit->crew, posterior.assumptions, GOAL_PEAK, node_at_origin(rows), 0));
	size_t k = find_unbounded(posterior, peak->point);

	if (fit->options->method != METHOD_ML)
	{
		if (k != SIZE_MAX)
			WARN(formatted("%s, so the prior sets the size of that coefficient",
						   describe_separation(fit->design, &rows->parameters[k])),
				 "Some values of the term occur with only one value of the response.",
				 "Pool rare levels, and look for extreme values.");
		return peak;
	}
	posterior.assumptions.has_priors = false;

	const Node *free = climb_to(fit->crew, posterior.assumptions, GOAL_PEAK, peak, 0);

	if (k != SIZE_MAX && reach(&rows->parameters[k], free->point[k] - peak->point[k]) > RUNAWAY)
		FAIL(PROBLEM_BAD_DATA,
			 formatted("maximum likelihood has no finite solution: %s",
					   describe_separation(fit->design, &rows->parameters[k])),
			 "Some values of the term occur with only one value of the response.",
			 "Leave out the option \"method\", so that the priors keep the coefficient finite.");
	return require_found(free);
}

/* Wald's statistic for all instruments together. */
static double
instrument_chi_square(const TreatmentDesign *design, const Node *peak)
{
	size_t count = design->instrument_count, size = peak->factor.rows, found = 0;
	Matrix axes = matrix_of(NEW_ZEROS(double, count *size), count, size);
	Matrix covariance = matrix_of(NEW_ZEROS(double, count *count), count, count);
	double *estimates = NEW_ZEROS(double, count);

	for (size_t k = 0; k < size; k++)
		if (design->rows->parameters[k].is_instrument)
		{
			matrix_row(axes, found)[k] = 1;
			solve_lower(peak->factor, matrix_row(axes, found));
			for (size_t j = 0; j <= found; j++)
				matrix_row(covariance, found)[j] =
					dot(matrix_row(axes, found), matrix_row(axes, j), size);
			estimates[found++] = peak->point[k];
		}
	if (count == 0 || !cholesky_in_place(covariance))
		return 0;
	solve_lower(covariance, estimates);
	return dot(estimates, estimates, count);
}

void
judge_instruments(const TreatmentFit *fit, Posterior posterior, const Node *peak)
{
	double count = (double) fit->design->instrument_count;
	double chi_square = instrument_chi_square(fit->design, peak);
	double shift = instrument_shift(posterior, peak->point);
	bool is_faint = count == 0 || chi_square < LEAST_CHI_SQUARE * count;
	bool is_weak = isnan(fit->options->theta) && (is_faint || shift < LEAST_SHIFT);
	Problem weakness = {
		"the instrument is weak, so " FORM_ONLY,
		formatted("Its chi-square is %.1f, and it moves the chance of treatment by %.3f. "
				  "A strong one reaches %g and %g.",
				  chi_square, shift, LEAST_CHI_SQUARE * count, LEAST_SHIFT),
		"See in sensitivity() how the effect depends on the selection."};

	if (count == 0)
		weakness = (Problem){no_instrument.message, no_instrument.detail, weakness.hint};
	if (is_faint && needs_instruments(fit->options))
		reject_instruments(weakness);
	if (is_weak)
		raise_warning(weakness);
	metrics_add(fit->results->metrics, "instruments", count);
	metrics_add(fit->results->metrics, "instrument_chi_square", chi_square);
	metrics_add(fit->results->metrics, "instrument_shift", shift);
	metrics_add(fit->results->metrics, "weak_instrument", is_weak);
}

void
judge_peaks(const TreatmentFit *fit, Posterior posterior, NodeList peaks)
{
	size_t count = rival_peaks(peaks, posterior.assumptions);

	metrics_add(fit->results->metrics, "peaks", (double) count);
	if (count > 1 && isnan(posterior.assumptions.theta))
		WARN("two degrees of selection fit the data about as well",
			 formatted("There are peaks at a Kendall's tau of %.2f and of %.2f.",
					   node_tau(posterior, peaks.items[0]), node_tau(posterior, peaks.items[1])),
			 "See in sensitivity() what the effect is at each.");
	else if (count > 1)
		WARN("two effects of the treatment fit the data about as well",
			 "At one of the peaks, a direct effect explains the instrument away.",
			 "Lower delta, if you trust the instrument.");
}

void
judge_direct_effects(const TreatmentFit *fit, Posterior posterior, Sample sample)
{
	for (size_t k = 0; k < posterior.rows->parameter_count; k++)
	{
		const Parameter *parameter = &posterior.rows->parameters[k];
		double xi = 0;

		for (size_t i = 0; parameter->role == ROLE_DIRECT && i < sample.points.rows; i++)
			xi += sample.weights[i] * matrix_row(sample.points, i)[k];
		if (fabs(xi) > LARGEST_XI)
			WARN(formatted("instrument %s and the model disagree",
						   describe_column(fit->design, parameter->column)),
				 formatted("Its direct effect on the outcome is %.1f times what delta allows "
						   "as typical.",
						   fabs(xi)),
				 "Either it is no valid instrument, or the copula is the wrong one.");
	}
}
