/*
 * summaries.c
 *		Summarises a treatment model's parameters and effects over a set of points.
 */
#include "base/sort.h"
#include "regression/propensity.h"
#include "treatment/effects.h"
#include "treatment/fit.h"

/* Of the delta method, in standard deviations. */
#define AXIS_STEP 1e-5

/* Trimming at this drops only the rows whose covariates decide their treatment. */
#define CERTAIN_PROPENSITY 1e-12

typedef struct Weighted
{
	double value;
	double weight;
} Weighted;

static const struct
{
	const char *name;
	bool has_cpm;
} effect_kinds[OVERALL_EFFECTS] = {[EFFECT_ATE] = {"ate", true},
								   [EFFECT_LIFT] = {"lift"},
								   [EFFECT_BASELINE] = {"baseline", true},
								   [EFFECT_ATT] = {"att", true},
								   [EFFECT_GAINED] = {"gained"},
								   [EFFECT_COST] = {"selection_cost", true},
								   [EFFECT_PAPER_ATT] = {"att_paper", true},
								   [EFFECT_PAPER_COST] = {"selection_cost_paper", true},
								   [EFFECT_PAPER_LIFT] = {"lift_paper"}};

static inline bool
is_smaller(const Weighted *a, const Weighted *b, const void *context)
{
	return a->value < b->value;
}

DEFINE_SORT(sort_weighted, Weighted, is_smaller)

Spread
spread_around(Posterior posterior, const Node *peak)
{
	size_t phi = phi_index(posterior.rows);
	Matrix points = points_create(posterior.rows, phi + 2);

	points.rows = 1;
	node_point(posterior, peak, peak->point[phi], points.values);
	for (size_t k = 0; k <= phi; k++)
		if (parameter_is_free(posterior, k))
		{
			double *point = matrix_row(points, points.rows++);

			point[k] = AXIS_STEP;
			node_point(posterior, peak,
					   peak->point[phi] + (k == phi ? AXIS_STEP * peak->phi_sd : 0), point);
		}
	return (Spread){{points}, true};
}

static Summary
normal_summary(double mean, double sd)
{
	return (Summary){{mean, sd, NAN, NAN, NAN}, NAN};
}

/* Each draw stands at the middle of its weight, and quantiles lie on the lines between them. */
static const double *
sketch_of(Weighted *draws, size_t count)
{
	double *sketch = NEW_ARRAY(double, SKETCH_SIZE);

	sort_weighted(draws, count, NULL);

	double position = draws[0].weight / 2;

	for (size_t q = 0, i = 0; q < SKETCH_SIZE; q++)
	{
		double chance = (double) q / (SKETCH_SIZE - 1), gap = 0;

		while (i + 1 < count &&
			   position + (gap = (draws[i].weight + draws[i + 1].weight) / 2) <= chance)
		{
			position += gap;
			i++;
		}
		sketch[q] = draws[i].value;
		if (i + 1 < count && chance > position)
			sketch[q] += (chance - position) / gap * (draws[i + 1].value - draws[i].value);
	}
	return sketch;
}

/* The ESS is the number of independent draws that would give the mean as precisely. */
static Summary
weighted_summary(Sample sample, const double *values)
{
	Weighted *draws = NEW_ARRAY(Weighted, sample.points.rows);
	double shift = 0, variance = 0, error = 0, positive = 0;
	size_t count = 0;

	for (size_t i = 0; i < sample.points.rows; i++)
		if (sample.weights[i] > 0)
		{
			draws[count++] = (Weighted){values[i], sample.weights[i]};
			shift += sample.weights[i] * (values[i] - draws[0].value);
		}

	double mean = draws[0].value + shift;

	for (size_t i = 0; i < count; i++)
	{
		double square = (draws[i].value - mean) * (draws[i].value - mean);

		variance += draws[i].weight * square;
		error += draws[i].weight * draws[i].weight * square;
		positive += draws[i].weight * (draws[i].value > 0);
	}

	Summary summary = {{mean, sqrt(variance), NAN, variance / error, NAN},
					   fmin(positive, 1),
					   sketch_of(draws, count)};

	host_free(draws);
	if (sample.chains > 0 && variance > 0)
		summary.draws = summarize_draws((Draws){values, sample.chains, count / sample.chains});
	return summary;
}

static Summary
summarize_column(Spread spread, Matrix table, size_t column)
{
	double *values = NEW_ARRAY(double, table.rows), squares = 0;

	host_check_interrupts();
	for (size_t i = 0; i < table.rows; i++)
	{
		values[i] = matrix_row(table, i)[column];
		squares += (values[i] - values[0]) * (values[i] - values[0]);
	}

	Summary summary = spread.is_normal ? normal_summary(values[0], sqrt(squares) / AXIS_STEP)
									   : weighted_summary(spread.sample, values);

	host_free(values);
	return summary;
}

/* Only chains have an R-hat. */
static double
badness(DrawSummary summary, Spread spread)
{
	return spread.sample.chains > 0 ? convergence_shortfall(summary, GOOD_ESS) : -summary.ess;
}

DrawSummary
add_parameters(const TreatmentFit *fit, Posterior posterior, Spread spread, const char **worst)
{
	Matrix points = spread.sample.points;
	size_t most = most_reported(posterior.rows);
	Label *labels = NEW_ARRAY(Label, most);
	size_t count =
		report_parameters(fit->design, posterior, points.values, NEW_ARRAY(double, most), labels);
	Matrix table = matrix_of(NEW_ARRAY(double, points.rows *count), points.rows, count);
	DrawSummary least = normal_summary(NAN, NAN).draws;

	for (size_t i = 0; i < points.rows; i++)
	{
		host_check_interrupts();
		report_parameters(fit->design, posterior, matrix_row(points, i), matrix_row(table, i),
						  NULL);
	}
	*worst = NULL;
	for (size_t j = 0; j < count; j++)
	{
		Label label = labels[j];
		Summary summary = summarize_column(spread, table, j);
		bool is_copula = text_equal(label.part, TEXT("copula"));

		results_add(fit->results,
					(Quantity){NO_TEXT, label.part, NO_TEXT, label.term, label.level, NAN, NAN},
					summary);
		if (is_copula)
			metrics_add(fit->results->metrics, label.term.bytes, summary.draws.mean);
		if ((!is_copula || isnan(posterior.assumptions.theta)) &&
			(!*worst || badness(summary.draws, spread) > badness(least, spread)))
		{
			least = summary.draws;
			*worst = formatted("%s of part %s", quoted(label.term), quoted(label.part));
		}
	}
	host_free(table.values);
	return least;
}

static Quantity
effect_of(const TreatmentFit *fit, int outcome, Effect effect, const char *method, double delta)
{
	const TreatmentPlan *plan = fit->design->plan;
	double price =
		outcome + 2 == plan->equations ? fit->options->price : fit->options->outcome_price;

	return (Quantity){.effect = text_of(effect_kinds[effect].name),
					  .source = text_of(method),
					  .outcome = variable_name(plan->responses[outcome + 1]),
					  .delta = delta,
					  .price = effect_kinds[effect].has_cpm ? price : NAN};
}

void
add_effects(const TreatmentFit *fit, Assumptions assumptions, Spread spread, const char *method,
			bool is_main, double *ates)
{
	const TreatmentRows *rows = fit->crew.rows;
	Matrix table = crew_evaluate(fit->crew, JOB_EFFECTS, assumptions, spread.sample.points);

	spread.sample.chains = 0;
	for (size_t j = 0; j < table.columns; j++)
	{
		int outcome = (int) (j / effects_per_outcome(rows));
		size_t index = j % effects_per_outcome(rows), in_groups = index - OVERALL_EFFECTS;
		Effect effect = index < OVERALL_EFFECTS ? index : in_groups % GROUP_EFFECTS;
		Quantity quantity = effect_of(fit, outcome, effect, method, assumptions.delta);

		if (!is_main && index != EFFECT_ATE && index != EFFECT_ATT)
			continue;
		if (index >= OVERALL_EFFECTS)
		{
			quantity.term = fit->design->groups[in_groups / GROUP_EFFECTS].term;
			quantity.level = fit->design->groups[in_groups / GROUP_EFFECTS].level;
		}

		Summary summary = summarize_column(spread, table, j);

		results_add(fit->results, quantity, summary);
		if (index == EFFECT_ATE)
			ates[outcome] = summary.draws.mean;
	}
	host_free(table.values);
}

void
add_sensitivity(const TreatmentFit *fit, Assumptions assumptions, NodeList scan)
{
	const TreatmentRows *rows = fit->crew.rows;
	Matrix points = points_create(rows, scan.count);
	double top = -INFINITY;

	assumptions.theta = NAN;
	for (size_t i = 0; i < scan.count; i++)
	{
		memcpy(matrix_row(points, i), scan.items[i]->point, points.columns * sizeof(double));
		top = fmax(top, node_merit(scan.items[i], assumptions));
	}

	Matrix effects = crew_evaluate(fit->crew, JOB_EFFECTS, assumptions, points);

	for (int outcome = 0; outcome < rows->equations - 1; outcome++)
		for (size_t i = 0; i < scan.count; i++)
		{
			const double *own = matrix_row(effects, i) + outcome * effects_per_outcome(rows);
			double theta = copula_at((Posterior){rows, assumptions}, matrix_row(points, i)).theta;
			double tau = round(100 * copula_tau(assumptions.family, theta)) / 100 + 0.0;

			TABLE_ADD(fit->results->sensitivity,
					  {.text = variable_name(fit->design->plan->responses[outcome + 1])},
					  {.number = tau}, {.number = copula_theta(assumptions.family, tau)},
					  {.number = own[EFFECT_ATE]}, {.number = own[EFFECT_ATT]},
					  {.number = node_merit(scan.items[i], assumptions) - top});
		}
}

void
add_comparisons(const TreatmentFit *fit, const Frame *frame)
{
	static const Estimator shown[] = {AIPW_ATE, AIPW_ATT, NAIVE_ATE, DIFFERENCE_ATE};
	const TreatmentPlan *plan = fit->design->plan;
	const FormulaPart *terms = &plan->formulas.adjustment;
	Comparison selection = compare_selection(frame, plan->responses[0], terms, LINK_LOGIT, 0);

	if (selection.obstacle.message)
		selection =
			compare_selection(frame, plan->responses[0], terms, LINK_LOGIT, CERTAIN_PROPENSITY);
	if (selection.trimmed_weight > 0)
		NOTE(formatted("AIPW leaves out %.15g rows that have no counterpart in the other arm",
					   selection.trimmed_weight));

	for (int outcome = 0; outcome < plan->equations - 1; outcome++)
	{
		Comparison comparison = selection;

		if (!comparison.obstacle.message)
			compare_outcome(&comparison, plan->responses[outcome + 1], terms);
		if (comparison.obstacle.message)
		{
			NOTE(formatted("no AIPW estimate is shown: %s", comparison.obstacle.message),
				 comparison.obstacle.detail);
			return;
		}

		Estimates estimates = comparison_estimates(&comparison);

		for (const Estimator *k = shown; k < shown + COUNT_OF(shown); k++)
			if (!isnan(estimates.values[*k]))
				results_add(fit->results,
							effect_of(fit, outcome, *k == AIPW_ATT ? EFFECT_ATT : EFFECT_ATE,
									  estimator_method(*k), NAN),
							normal_summary(estimates.values[*k], estimates.errors[*k]));
	}
}
