/*
 * ad_fit.c
 *		fit_ad_response: from ad-days to a model.
 *
 * The model is that of the paper "How search engine advertising affects sales
 * over time", to which we add ad effects and a jackknife.  With
 * instruments, a first stage regresses ln cost on them and on every other term,
 * and its residual enters the model to absorb what moves both cost and sales.
 */
#include "base/tasks.h"
#include "numeric/cholesky.h"
#include "numeric/dense.h"
#include "tvc/ad_response.h"
#include "tvc/sales.h"
#include "tvc/units.h"

#define PAPER_KNOTS 30
#define RECENT_DAYS 14
#define FEWEST_SAFE_ROWS 50
#define LEAST_STRONG_F 10

/* From here up, 1 + sales is within 5% of sales. */
#define LEAST_DENSE_SALES 20

static const char *const sales_scale_names[] = {"auto", "log", "counts", NULL};

#define COLUMN_OPTION(name, field, kind)                                                           \
	{                                                                                              \
		name, offsetof(AdRequest, columns.field), kind                                             \
	}

const OptionSpec ad_options[] = {
	COLUMN_OPTION("controls", controls, OPTION_TEXT_LIST),
	COLUMN_OPTION("instruments", instruments, OPTION_TEXT_LIST),
	COLUMN_OPTION("clicks", inputs[AD_CLICKS], OPTION_TEXT),
	COLUMN_OPTION("impressions", inputs[AD_IMPRESSIONS], OPTION_TEXT),
	COLUMN_OPTION("position", inputs[AD_POSITION], OPTION_TEXT),
	COLUMN_OPTION("demand", inputs[AD_DEMAND], OPTION_TEXT),
	COLUMN_OPTION("keyword", keyword, OPTION_TEXT),
	COLUMN_OPTION("retailers", words[WORDS_RETAILERS], OPTION_TEXT_LIST),
	COLUMN_OPTION("brands", words[WORDS_BRANDS], OPTION_TEXT_LIST),
	COLUMN_OPTION("holidays", words[WORDS_HOLIDAYS], OPTION_TEXT_LIST),
	COLUMN_OPTION("paper", paper, OPTION_BOOLEAN),
	OPTION(AdRequest, compare, OPTION_BOOLEAN),
	OPTION(AdRequest, sales_model, OPTION_CHOICE, .choices = sales_scale_names),
	OPTION(AdRequest, recent_days, OPTION_INTEGER, 1, 3660),
	{0}};

const Column comparison_columns[6] = {{"model", COLUMN_TEXT},  {"degree", COLUMN_INTEGER},
									  {"reml", COLUMN_NUMBER}, {"edf", COLUMN_NUMBER},
									  {"aic", COLUMN_NUMBER},  {"bic", COLUMN_NUMBER}};

typedef struct AdFit
{
	const AdRequest *request;
	AdTerms terms;
	AdPanel rows;
	CurvePlan plan;
	const Estimate *estimate;
	Model *model;
	Table *metrics;
} AdFit;

AdRequest
ad_default_request(bool paper)
{
	AdRequest request = {
		.curves = default_curve_options(!paper), .compare = true, .recent_days = RECENT_DAYS};

	request.curves.knots = paper ? PAPER_KNOTS : DEFAULT_KNOTS;
	request.curves.jackknife = !paper;
	return request;
}

static bool
is_own_flag(AdTermKind kind)
{
	return kind == TERM_NO_SPEND || kind == TERM_NO_CLICKS;
}

/* The paper's has no term of the model but the intercept, and nothing in it varies. */
static Equation *
first_stage_equation(const AdFit *fit, const Equation *main)
{
	bool is_papers = fit->request->columns.instruments.count == 0;
	Equation *first = is_papers ? equation_held_constant(main) : equation_copy(main);

	first->response = (uint16_t) term_column(TERM_COST);
	for (size_t term = TERM_LAG; term < fit->terms.count; term++)
		if (is_papers || term == TERM_COST)
			equation_set(first, term, ALL_ZEROS, false);
	for (size_t i = 0; i < fit->terms.instrument_count; i++)
		equation_add(first, term_column(fit->terms.count + i), !is_papers);
	return first;
}

/* The first stage has the instruments where the model has its residual. */
static void
name_terms(CurvePlan *plan, const AdTerms *terms, bool with_instruments)
{
	size_t count = terms->count + (with_instruments ? terms->instrument_count : 0);
	Text *names = NEW_ARRAY(Text, count + 1);
	Text *levels = NEW_ZEROS(Text, count + 1);

	for (size_t term = 0; term < count; term++)
	{
		names[term] = terms->items[term].name;
		levels[term] = terms->items[term].level;
	}
	names[count] = TEXT("control_function");
	plan->terms = names;
	plan->levels = levels;
}

static CurvePlan
plan_of(const AdFit *fit, const Layout *layout)
{
	const AdTerms *terms = &fit->terms;
	CurvePlan plan = {&fit->request->curves, equation_create(RESPONSE_COLUMN),
					  .time = layout_column(layout, terms->columns->inputs[AD_DAY]),
					  .units_ignore_case = units_ignore_case(layout)};

	name_terms(&plan, terms, false);

	const bool *is_constant = constant_terms(plan.options, (TextList){plan.terms, terms->count});

	for (size_t term = 0; term < terms->count; term++)
		if (is_own_flag(terms->items[term].kind) && fit->rows.is_zero[term])
			equation_add(plan.equation, ALL_ZEROS, false);
		else
			equation_add(plan.equation, term_column(term), !is_constant[term]);
	if (terms->instrument_count > 0)
	{
		plan.first_stage = first_stage_equation(fit, plan.equation);
		equation_add(plan.equation, FIRST_STAGE_RESIDUAL, false);
	}
	plan_prepare(&plan, &fit->rows.panel->timeline);
	return plan;
}

static void
require_levels(const AdFit *fit)
{
	const Text *inputs = fit->request->columns.inputs;

	for (size_t term = TERM_LAG; term <= TERM_COST; term++)
		if (!has_level(fit->estimate->coordinates.parts[term].shape))
			FAIL(PROBLEM_BAD_DATA,
				 formatted("the %s cannot be estimated", fit->terms.items[term].name.bytes),
				 formatted("Column %s changes too little%s.",
						   quoted(inputs[term == TERM_LAG ? AD_SALES : AD_COST]),
						   fit->request->curves.unit_effects ? " within ads" : ""),
				 "Fit on a longer period, in which budgets were raised or cut.");
}

/* The Wald statistic of the instruments, which are the last coefficients, over their number. */
static double
instrument_strength(const Estimate *first, const Uncertainty *uncertainty, size_t first_instrument)
{
	size_t start = first->coordinates.parts[first_instrument].first;
	size_t count = first->coordinates.size - start;

	if (count == 0)
		FAIL(PROBLEM_BAD_DATA, "no instrument adds anything to the model's own terms",
			 .hint = "An instrument must change within ads, and must not be a control too.");

	Matrix covariance = dense_zeros(count, count);
	double *z =
		memcpy(NEW_ARRAY(double, count), first->smoothing.solution + start, count * sizeof *z);

	dense_add(covariance, 1, matrix_block(uncertainty->covariance, start, start, count, count));
	if (!cholesky_in_place(covariance))
		return NAN;
	solve_lower(covariance, z);
	return dot(z, z, count) / (double) count;
}

static void
report_first_stage(const AdFit *fit, BandKind bands)
{
	const Panel *panel = fit->rows.panel;
	CurvePlan plan = fit->plan;

	progress_rename("testing instruments");
	name_terms(&plan, &fit->terms, true);

	const Estimate *first = estimate_curves(panel, equation_held_constant(plan.first_stage), NULL);
	Uncertainty uncertainty = estimate_uncertainty(panel, first, bands);
	double f = instrument_strength(first, &uncertainty, fit->terms.count);

	put_coefficients(fit->model, "first_stage", &plan, first, &uncertainty);
	metrics_add(fit->metrics, "first_stage_f", f);
	metrics_add(fit->metrics, "first_stage_r2",
				1 - first->smoothing.misfit / first->smoothing.squares);
	if (f < LEAST_STRONG_F)
		WARN("the instruments are weak",
			 formatted("Their F statistic in the first stage is %.3g, which is below %d.", f,
					   LEAST_STRONG_F),
			 "The elasticity and its band cannot be trusted. Find an instrument that moves cost "
			 "more.");
}

static bool
has_control_function(const AdFit *fit)
{
	const Estimate *estimate = fit->estimate;

	return estimate->first_stage &&
		   estimate->coordinates.parts[fit->terms.count].shape != SHAPE_DROPPED;
}

static void
report_caveats(const AdFit *fit)
{
	double rows_per_ad = metrics_get(fit->metrics, "rows_per_unit");

	if (fit->plan.first_stage && !has_control_function(fit))
		NOTE(
			"the control function was dropped",
			"The first stage leaves no residual, as when cost is impressions times CTR times CPC.");
	if (!has_control_function(fit))
		NOTE("the elasticity is an association, not a proven effect",
			 "If budgets follow expected demand, it overstates what more spend would bring.",
			 "Name columns that move cost but not demand in the option \"instruments\".");
	if (fit->request->curves.unit_effects && rows_per_ad < FEWEST_SAFE_ROWS)
		WARN(formatted("ads have only %.1f rows each on average", rows_per_ad),
			 fit->estimate->halves
				 ? "Short histories pull the carryover down. The jackknife removes most of that."
				 : "Short histories pull the carryover down.",
			 formatted("Fit on a longer period, with %d days or more for each ad.",
					   FEWEST_SAFE_ROWS));
}

/* Only a first-difference penalty leaves all four the same unpenalised columns, as REML needs. */
static void
put_comparison(const AdFit *fit)
{
	static const char *const names[] = {"static", "linear", "quadratic", "cubic"};
	const Estimate *main = fit->estimate;
	Table *table = TABLE_NEW(comparison_columns);

	progress_rename("comparing degrees");
	for (size_t degree = 0; degree <= MOST_DEGREE; degree++)
	{
		Arena *scratch = arena_create();
		Arena *outer = arena_enter(scratch);
		Equation *equation =
			degree ? equation_copy(main->equation) : equation_held_constant(main->equation);

		equation->spline.degree = GREATER(degree, 1);

		const Estimate *estimate =
			degree == main->equation->spline.degree
				? main
				: estimate_curves(fit->rows.panel, equation, main->first_stage);
		Goodness goodness = estimate_goodness(estimate);

		arena_enter(outer);
		TABLE_ADD(table, {.text = text_of(names[degree])}, {.integer = (int64_t) degree},
				  {.number = equation->penalty_order == 1 ? estimate->smoothing.criterion : NAN},
				  {.number = goodness.edf}, {.number = goodness.aic}, {.number = goodness.bic});
		arena_destroy(scratch);
	}
	model_put_table(fit->model, "comparison", table);
}

static bool
fits_counts(const AdFit *fit)
{
	const AdRequest *request = fit->request;
	bool is_dense = fit->rows.least_sales >= LEAST_DENSE_SALES && request->curves.unit_effects;

	return !request->columns.paper &&
		   (request->sales_model == SALES_AUTO ? !is_dense : request->sales_model == SALES_COUNTS);
}

static uint64_t
expected_work(const AdFit *fit)
{
	const CurvePlan *plan = &fit->plan;
	uint64_t rows = fit->rows.panel->row_count;

	return plan_work(plan, rows) + (plan->first_stage ? 2 * rows : 0) +
		   (fit->request->compare ? MOST_DEGREE * rows + 2 * search_work(plan->equation) : 0) +
		   (fits_counts(fit) ? plan_estimate_work(plan, CURVE_QUASIPOISSON, rows) : 0);
}

static void
add_sales_model(const AdFit *fit, const UnitEffects *effects)
{
	if (!fits_counts(fit))
		put_sales_model(fit->model, fit->metrics, &fit->terms, &fit->rows, fit->estimate, *effects);
	else
	{
		const Estimate *counts =
			estimate_sales(&fit->plan, &fit->terms, &fit->rows, has_control_function(fit));

		put_sales_model(fit->model, fit->metrics, &fit->terms, &fit->rows, counts,
						estimate_effects(fit->rows.panel, counts, WANT_EFFECTS));
	}
}

Model *
ad_response_fit(const AdRequest *request, AdTable *table, Collection *collection)
{
	const Frame *frame = frame_of_source(collection, (TextPairs){0});

	ad_table_learn_levels(table, frame);

	AdFit fit = {request, ad_terms(&request->columns), .model = model_new(&ad_response_kind)};

	fit.rows = ad_panel_create(table, &fit.terms, collection, frame, (size_t) request->recent_days);
	fit.plan = plan_of(&fit, table->layout);
	progress_stage("fitting", expected_work(&fit));

	const Panel *panel = fit.rows.panel;
	const Estimate *estimate = fit.estimate = plan_estimate(&fit.plan, panel, "fitting");

	require_levels(&fit);

	Uncertainty uncertainty = plan_assess(&fit.plan, panel, estimate);
	UnitEffects effects = estimate_effects(panel, estimate, WANT_EXPONENTIALS);

	put_ad_columns(fit.model, &request->columns);
	put_curves(fit.model, &fit.plan, estimate, &uncertainty, &panel->timeline, panel_units(panel),
			   &effects);
	put_cross_bands(fit.model, "lag_bands", estimate, &uncertainty, TERM_LAG);
	put_cross_bands(fit.model, "cost_bands", estimate, &uncertainty, TERM_COST);
	fit.metrics = curve_metrics(estimate, &panel->timeline, true, fit.rows.null_rows);
	metrics_add(fit.metrics, "rows_without_lag", (double) fit.rows.unlagged_rows);
	metrics_add(fit.metrics, "late_rows", (double) fit.rows.late_rows);
	metrics_add(fit.metrics, "jackknife", estimate->halves != NULL);
	metrics_add(fit.metrics, "control_function", has_control_function(&fit));
	metrics_add(fit.metrics, "mean_log_cost", panel->scalings[term_column(TERM_COST)].centre);
	if (fit.plan.first_stage)
		report_first_stage(&fit, uncertainty.kind);
	report_caveats(&fit);
	if (request->compare)
		put_comparison(&fit);
	if (request->columns.paper)
		metrics_add(fit.metrics, "rows_with_zeros", (double) fit.rows.zero_rows);
	else
		add_sales_model(&fit, &effects);
	add_holdout_metrics(fit.metrics, &fit.plan, panel);
	model_put_table(fit.model, "metrics", fit.metrics);
	return fit.model;
}
