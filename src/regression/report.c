/*
 * report.c
 *		What the models of all methods have in common.
 */
#include "regression/report.h"

#include "design/centring.h"
#include "numeric/distributions.h"
#include "regression/profile.h"

typedef struct Review
{
	Effects *effects;
	Profile *profile;
	const Diagnosis *diagnosis;
} Review;

Report *
report_create(const Study *study, const Frame *frame)
{
	Report *report = NEW(Report);

	*report = (Report){study,          frame,         model_new(regression_kinds[study->method]),
					   metrics_new(),  metrics_new(), TABLE_NEW(effect_columns),
					   .clusters = NAN};
	return report;
}

Regression *
report_regression(const Report *report, const Family *family, const FormulaPart *part,
				  Centring centring)
{
	Regression *regression = NEW(Regression);

	*regression = (Regression){report->frame,
							   family,
							   {design_create(report->frame, part, centring)},
							   report->study->outcome,
							   report->study->formula->variables[0].slot,
							   report->study->trials_slot};
	return regression;
}

static void
review_block(Pass *pass, void *context)
{
	const Review *review = context;

	if (review->profile)
		profile_add(review->profile, pass);
	if (review->effects)
		effects_add(review->effects, pass);
	if (review->diagnosis)
		review->diagnosis->visit(pass, review->diagnosis->context);
}

static void
review_rows(const Fit *fit, Review *review)
{
	Shards *shards = shards_of(fit->pass);

	pass_scan(fit->pass, fit->coefficients, review_block, review);
	if (review->profile)
		profile_list_sums(review->profile, shards);
	if (review->effects)
		effects_list_sums(review->effects, shards);
	if (review->diagnosis)
		review->diagnosis->list_sums(review->diagnosis->context, shards);
	shards_merge(shards, "review");
}

static bool
find_coefficient_gradient(void *context, size_t parameter, double *gradient)
{
	const Fit *fit = context;
	size_t predictor = predictor_of(fit->pass, parameter);
	size_t first = fit->pass->firsts[predictor];

	design_uncentring_row(fit->regression->designs[predictor], parameter - first, gradient + first);
	return fit->standings[parameter] == STANDING_ESTIMATED;
}

static void
report_inflation(Report *report, const Fit *fit, Part *part, bool is_mean)
{
	size_t count = part->design->term_count;
	double *factors = NEW_ARRAY(double, count);
	double *adjusted = NEW_ARRAY(double, count);

	for (size_t t = 0; t < count; t++)
		factors[t] = adjusted[t] = NAN;
	if (fit)
		variance_inflation(fit, factors, adjusted);
	for (size_t t = 0; is_mean && t < count; t++)
	{
		Text name = part->design->terms[t].name;

		if (!isnan(factors[t]))
			metrics_add(report->late_metrics, formatted("gvif:%.*s", (int) name.length, name.bytes),
						factors[t]);
	}
	part->inflations = factors;
	part->adjusted_inflations = adjusted;
}

static void
count_standings(Report *report, const Fit *fit)
{
	for (size_t j = 0; j < fit->pass->shape.size; j++)
	{
		report->aliased_columns += fit->standings[j] == STANDING_ALIASED;
		report->separated_columns += fit->standings[j] > STANDING_ALIASED;
	}
	report->separated_rows += fit->separated_weight;
}

void
report_fit(Report *report, const Fit *fit, PartName first, const Diagnosis *diagnosis)
{
	Covariance covariance = covariance_of(fit, report->study->errors);
	const double *errors = standard_errors(&covariance, fit->pass->shape.size,
										   find_coefficient_gradient, (void *) fit);
	Review review = {report->study->options.effects ? effects_create(fit) : NULL,
					 first == PART_MEAN ? profile_create(fit) : NULL, diagnosis};

	if (review.effects || review.profile || diagnosis)
		review_rows(fit, &review);
	if (review.profile)
		model_put_profile(report->model, review.profile);
	if (review.effects)
		effects_finish(review.effects, &covariance, report->effects);
	for (size_t p = 0; p < fit->regression->family->predictor_count; p++)
	{
		Part part = {fit->regression->designs[p], fit->coefficients,
					 fit->standings + fit->pass->firsts[p], errors + fit->pass->firsts[p]};

		part.coefficients.values += fit->pass->firsts[p];
		report_inflation(report, p == 0 && fit->factor ? fit : NULL, &part, first == PART_MEAN);
		model_put_part(report->model, (PartName) (first + p), &part);
	}
	count_standings(report, fit);
	report->clusters = fmax(report->clusters, covariance.clusters);
}

void
add_likelihood(Likelihood *sum, const Fit *fit)
{
	size_t null_rank;

	sum->value += fit->value;
	sum->null_value += null_value(fit, &null_rank);
	sum->rank += fit->rank;
	sum->null_rank += null_rank;
}

void
report_likelihood(Report *report, double n, Likelihood likelihood)
{
	Table *metrics = report->metrics;
	double parameters = (double) (likelihood.rank + likelihood.scales);
	double df = (double) likelihood.rank - (double) likelihood.null_rank;
	double statistic = df > 0 ? 2 * (likelihood.value - likelihood.null_value) : 0;

	metrics_add(metrics, "n", n);
	metrics_add(metrics, "k", (double) likelihood.rank);
	metrics_add(metrics, "log_likelihood", likelihood.value);
	metrics_add(metrics, "null_log_likelihood", likelihood.null_value);
	metrics_add(metrics, "aic", 2 * parameters - 2 * likelihood.value);
	metrics_add(metrics, "bic", log(n) * parameters - 2 * likelihood.value);
	if (likelihood.is_penalised)
		return;
	metrics_add(metrics, "lr_statistic", statistic);
	metrics_add(metrics, "lr_df", df);
	metrics_add(metrics, "lr_p", chi_square_tail(statistic, df));
}

Model *
report_finish(Report *report)
{
	const Study *study = report->study;
	const Frame *frame = report->frame;
	Variable response = study->formula->variables[0];
	Table *metrics = report->metrics;
	const Table *late = report->late_metrics;

	metrics_add(metrics, "input_rows", (double) frame->row_count);
	metrics_add(metrics, "dropped_rows", (double) frame->dropped_rows);
	metrics_add(metrics, "aliased_columns", report->aliased_columns);
	metrics_add(metrics, "separated_columns", report->separated_columns);
	metrics_add(metrics, "separated_rows", report->separated_rows);
	if (study->errors == ERRORS_CLUSTERED)
		metrics_add(metrics, "clusters", report->clusters);
	if (report->clusters < FEWEST_SAFE_CLUSTERS)
		WARN(formatted("errors rest on only %.0f clusters", report->clusters),
			 formatted("With fewer than %d they tend to be too small.", FEWEST_SAFE_CLUSTERS),
			 "Cluster by a column with more values, or make this one a factor of the formula.");
	for (size_t row = 0; row < late->row_count; row++)
		table_add(metrics, late->cells + row * late->column_count, late->column_count);
	model_put_heading(
		report->model,
		&(Heading){study->formula->text, response,
				   study->trials_slot == NO_SLOT
					   ? NO_TEXT
					   : frame->layout->numbers.items[study->trials_slot].variable.column,
				   study->errors, study->options.boundary,
				   frame->numbers[response.slot].mean * frame->weight});
	model_put_table(report->model, "metrics", metrics);
	if (study->options.effects)
		model_put_table(report->model, "effects", report->effects);
	return report->model;
}
