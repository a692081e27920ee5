/*
 * fit.c
 *		A treatment fit from start to end: the model as asked for, and then its rivals.
 */
#include "treatment/fit.h"

#include "bayes/posterior.h"
#include "treatment/effects.h"

#define GRID_DRAWS 2000
#define CHAIN_DRAWS 5000
#define OTHER_DELTA 0.25

/* A draw's effects cost several likelihoods, so large tables get them for fewer draws. */
#define EFFECT_ROW_BUDGET 2e7
#define FEWEST_EFFECT_DRAWS 500

/* A peak that is flatter along phi than this lies at an end of the copula's range. */
#define WIDEST_PHI_SD 30

typedef struct Exploration
{
	NodeList scan;
	NodeList peaks;     /* perhaps none */
	const Node *missed; /* see missed_peak() */
} Exploration;

static bool
has_peak(Exploration found)
{
	return found.peaks.count > 0 && found.peaks.items[0]->phi_sd < WIDEST_PHI_SD;
}

static const char *
describe_missed(Posterior posterior, const Node *missed)
{
	return formatted(
		"The fit is %s at a Kendall's tau of %.2f, from where no peak could be reached.",
		posterior.assumptions.has_priors ? "about as good or better" : "better",
		node_tau(posterior, missed));
}

/*
 * With a delta, the scan can follow a ridge on which direct effects explain the
 * instrument away.  So it also climbs from `exact`'s peak, which has no delta.
 */
static Exploration
explore(const TreatmentFit *fit, Assumptions assumptions, const Node *independent,
		Exploration exact)
{
	NodeList scan = scan_dependence(fit->crew, assumptions, independent);
	const Node *start = has_peak(exact) ? exact.peaks.items[0] : NULL;
	Peaks peaks = find_peaks(fit->crew, assumptions, scan, start);

	return (Exploration){scan, peaks.found,
						 peaks.found.count > 0 ? missed_peak(peaks, assumptions) : NULL};
}

static _Noreturn void
reject_peakless(Posterior posterior, const Node *missed)
{
	Assumptions assumptions = posterior.assumptions;

	if (!isnan(assumptions.theta))
		FAIL(PROBLEM_BAD_DATA, formatted("the model has no fit with theta = %g", assumptions.theta),
			 "Dependence this strong rules out some of the rows.", "Try a theta nearer to 0.");
	FAIL(PROBLEM_BAD_DATA, "the fit has no peak within the copula's range of theta",
		 missed ? describe_missed(posterior, missed) : NULL,
		 assumptions.has_priors ? "Fix theta, or try another copula."
								: "Try another copula, or leave out the option \"method\", "
								  "so that the priors apply.");
}

/* Sets `*trouble` if the draws are not to be trusted. */
static Sample
draw_sample(const TreatmentFit *fit, Assumptions assumptions, NodeList peaks, const char **trouble)
{
	const TreatmentOptions *options = fit->options;
	Table *metrics = fit->results->metrics;
	bool has_chains = options->method == METHOD_MALA;
	size_t chains = has_chains ? (size_t) options->chains : 1;
	size_t draws = options->draws ? (size_t) options->draws : has_chains ? CHAIN_DRAWS : GRID_DRAWS;

	if (chains * draws > most_draws(fit->crew.rows))
		FAIL(PROBLEM_PAST_LIMIT, "too many draws for a model of this size",
			 formatted("It may have %zu in all.", most_draws(fit->crew.rows)),
			 "Lower the option \"draws\".");
	if (has_chains)
	{
		Sample sample = sample_chains(fit->crew, assumptions, peaks.items[0], chains, draws,
									  (uint64_t) options->seed);

		metrics_add(metrics, "acceptance", sample.acceptance);
		return sample;
	}

	Grid grid = lay_grid(fit->crew, assumptions, peaks);
	Sample sample = sample_grid(fit->crew, assumptions, grid, draws, (uint64_t) options->seed);

	metrics_add(metrics, "nodes", (double) grid.nodes.count);
	metrics_add(metrics, "pareto_k", sample.quality.pareto_k);
	metrics_add(metrics, "ess", sample.quality.ess);
	if (!grid.is_whole)
		*trouble = "The posterior could not be followed to its ends along theta.";
	else if (!weights_are_good(sample.quality))
		*trouble =
			formatted("The weights of %zu draws have Pareto k %.2f and ESS %.0f; they need at "
					  "most %g and at least %d.",
					  sample.points.rows, sample.quality.pareto_k, sample.quality.ess,
					  GOOD_PARETO_K, GOOD_ESS);
	return sample;
}

/* Adds the parameters, and returns the points from which to take the effects. */
static Spread
add_posterior(const TreatmentFit *fit, Posterior posterior, Exploration found, bool keeps_model)
{
	const char *trouble = NULL, *name = NULL;
	Sample sample = draw_sample(fit, posterior.assumptions, found.peaks, &trouble);
	DrawSummary worst = add_parameters(fit, posterior, (Spread){sample}, &name);
	size_t affordable = (size_t) (EFFECT_ROW_BUDGET / (double) posterior.rows->row_count);
	const char *hint = sample.chains > 0
						   ? "Use the method \"grid\", or raise the option \"draws\"."
						   : "Pool rare levels, leave out terms, or raise the option \"draws\".";

	if (sample.chains > 0 && !(convergence_shortfall(worst, GOOD_ESS) <= 1))
		trouble = formatted("Term %s has %s.", name, describe_convergence(worst));
	if (found.missed)
	{
		trouble = describe_missed(posterior, found.missed);
		hint = "Fix theta, or try another copula.";
	}
	if (trouble)
		report_unconverged(keeps_model, fit->options->allow_unconverged, trouble, hint);
	metrics_add(fit->results->metrics, "draws", (double) sample.points.rows);
	metrics_add(fit->results->metrics, "converged", !trouble);
	judge_direct_effects(fit, posterior, sample);
	return (Spread){thin_sample(sample, GREATER(affordable, FEWEST_EFFECT_DRAWS))};
}

static Spread
add_maximum(const TreatmentFit *fit, Posterior posterior, const Node *peak)
{
	Spread spread = spread_around(posterior, peak);
	const char *unused;

	add_parameters(fit, posterior, spread, &unused);
	metrics_add(fit->results->metrics, "converged", true);
	return spread;
}

/* `ates` are those of the main fit, or NULL where another sign is no surprise. */
static void
add_rival(const TreatmentFit *fit, Assumptions assumptions, const Node *peak, const char *method,
		  const double *ates)
{
	const TreatmentPlan *plan = fit->design->plan;
	double own[2];

	if (!peak->is_found || peak->phi_sd >= WIDEST_PHI_SD)
		return;
	add_effects(fit, assumptions, spread_around((Posterior){fit->crew.rows, assumptions}, peak),
				method, false, own);
	for (int outcome = 0; ates && outcome < plan->equations - 1; outcome++)
		if (own[outcome] * ates[outcome] < 0)
		{
			fit->results->sign_changes++;
			WARN(formatted("the effect on %s changes sign with the %s copula and delta %g",
						   quoted(plan->responses[outcome + 1].column),
						   copula_names[assumptions.family], assumptions.delta),
				 formatted("The ATE is then %.3g instead of %.3g.", own[outcome], ates[outcome]),
				 "The data do not settle its direction.");
		}
}

/* Each other copula climbs from the degree of dependence that the main one found. */
static void
add_other_copulas(const TreatmentFit *fit, Assumptions main, const Node *independent,
				  const double *ates)
{
	double tau = metrics_get(fit->results->metrics, "tau");

	for (CopulaFamily family = 0; copula_names[family]; family++)
	{
		Assumptions other = {family, main.delta, NAN, main.has_priors};
		double phi = phi_of_tau((Posterior){fit->crew.rows, other}, tau);

		if (family == main.family || isnan(phi))
			continue;

		const Node *node = find_independence(fit->crew, other, independent);

		node = climb_to(fit->crew, other, GOAL_NODE, node, phi);
		add_rival(fit, other, climb_to(fit->crew, other, GOAL_PEAK, node, phi),
				  copula_names[family], ates);
	}
}

static void
add_rivals(const TreatmentFit *fit, Assumptions main, const Node *independent, Exploration exact,
		   const double *ates)
{
	Assumptions other = main;

	if (main.theta != 0)
		add_rival(fit, (Assumptions){COPULA_CLAYTON, 0, 0, main.has_priors}, independent,
				  "independent", NULL);
	other.delta = main.delta > 0 ? 0 : OTHER_DELTA;
	if (main.has_priors && fit->design->instrument_count > 0)
	{
		Exploration found = main.delta > 0 ? exact : explore(fit, other, independent, exact);

		if (has_peak(found) && !found.missed)
			add_rival(fit, other, found.peaks.items[0], "other_delta", ates);
	}
	if (fit->crew.rows->equations == 2 && isnan(main.theta))
		add_other_copulas(fit, main, independent, ates);
}

static void
describe_data(const TreatmentFit *fit, Posterior posterior)
{
	const TreatmentPlan *plan = fit->design->plan;
	const TreatmentRows *rows = posterior.rows;
	Table *metrics = fit->results->metrics;
	Text *formulas = NEW_ARRAY(Text, MOST_EQUATIONS);
	double parameters = 0;

	formulas[0] = plan->formulas.treatment_text;
	formulas[1] = plan->formulas.outcome_text;
	if (rows->equations == 3)
		formulas[2] = text_of(formatted("and then %s", text_copy(plan->responses[2].column).bytes));
	fit->results->formulas = (TextList){formulas, (size_t) rows->equations};
	for (size_t k = 0; k < rows->parameter_count; k++)
		parameters += parameter_is_free(posterior, k);
	metrics_add(metrics, "n", observed_weight(rows, -1));
	metrics_add(metrics, "n_treated", observed_weight(rows, 0));
	metrics_add(metrics, "dropped_rows", (double) fit->design->frame->dropped_rows);
	metrics_add(metrics, "patterns", (double) rows->cell_starts[CELL_COUNT]);
	metrics_add(metrics, "k", parameters);
	metrics_add(metrics, "delta", posterior.assumptions.delta);
}

static double
log_likelihood(Posterior posterior, const Node *peak)
{
	double value;

	posterior.assumptions.has_priors = false;
	log_posteriors(posterior, matrix_of(peak->point, 1, peak->factor.rows), &value);
	return value;
}

static void
fit_copula_model(const TreatmentFit *fit, bool keeps_model)
{
	const TreatmentOptions *options = fit->options;
	Assumptions main = {options->family, options->delta, options->theta,
						options->method != METHOD_ML};
	Posterior posterior = {fit->crew.rows, main};
	double ates[2];

	progress_stage("scanning theta", 0);
	describe_data(fit, posterior);

	const Node *independent = fit_without_selection(fit);

	judge_instruments(fit, posterior, independent);

	Assumptions without_delta = {main.family, 0, main.theta, main.has_priors};
	Exploration exact = explore(fit, without_delta, independent, (Exploration){0});
	Exploration found = main.delta > 0 ? explore(fit, main, independent, exact) : exact;

	if (!has_peak(found) || (found.missed && !main.has_priors))
		reject_peakless(posterior, found.missed);
	judge_peaks(fit, posterior, found.peaks);
	metrics_add(fit->results->metrics, "log_likelihood",
				log_likelihood(posterior, found.peaks.items[0]));

	Spread spread = main.has_priors ? add_posterior(fit, posterior, found, keeps_model)
									: add_maximum(fit, posterior, found.peaks.items[0]);

	progress_stage("averaging the effects", spread.sample.points.rows);
	add_effects(fit, main, spread, main.theta == 0 ? "independent" : copula_names[main.family],
				true, ates);
	progress_stage("trying other assumptions", 0);
	add_sensitivity(fit, main, found.scan);
	add_rivals(fit, main, independent, exact, ates);
	metrics_add(fit->results->metrics, "sign_changes", (double) fit->results->sign_changes);
}

Model *
treatment_fit(Collection *collection, const TreatmentPlan *plan, bool keeps_model)
{
	const Frame *frame = frame_create(collection, plan->options->reference);
	TreatmentFit fit = {plan->options, treatment_design_create(frame, plan),
						.results = results_create()};

	require_instruments(fit.design);
	fit.crew = crew_start(fit.design->rows);
	fit_copula_model(&fit, keeps_model);
	team_stop(fit.crew.team);
	add_comparisons(&fit, frame);
	return results_model(fit.results);
}
