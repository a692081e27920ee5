/*
 * propensity_model.c
 *		The model that propensity_agg returns, and its readers.
 */
#include "design/coder.h"
#include "numeric/distributions.h"
#include "regression/propensity.h"

static const char *const link_names[] = {"logit", "probit", NULL};

const PropensityOptions propensity_defaults = {.price = NAN};

const OptionSpec propensity_specs[] = {
	OPTION(PropensityOptions, link, OPTION_CHOICE, .choices = link_names),
	OPTION(PropensityOptions, trim, OPTION_NUMBER, 0, 0.49),
	OPTION(PropensityOptions, price, OPTION_NUMBER, 0, 1e15),
	OPTION(PropensityOptions, cluster, OPTION_TEXT),
	OPTION(PropensityOptions, weights, OPTION_TEXT),
	OPTION(PropensityOptions, reference, OPTION_TEXT_PAIRS),
	OPTION(PropensityOptions, on_failure, OPTION_CHOICE, .choices = failure_choices),
	{0}};

static const Column kept_columns[] = {{"effect", COLUMN_TEXT},
									  {"method", COLUMN_TEXT},
									  {"estimate", COLUMN_NUMBER},
									  {"std_error", COLUMN_NUMBER}};

static const Column effect_columns[] = {
	{"effect", COLUMN_TEXT},     {"method", COLUMN_TEXT},      {"outcome", COLUMN_TEXT},
	{"estimate", COLUMN_NUMBER}, {"std_error", COLUMN_NUMBER}, {"low", COLUMN_NUMBER},
	{"high", COLUMN_NUMBER},     {"statistic", COLUMN_NUMBER}, {"p_value", COLUMN_NUMBER},
	{"cpm", COLUMN_NUMBER},      {"cpm_low", COLUMN_NUMBER},   {"cpm_high", COLUMN_NUMBER}};

typedef struct PropensityPredictor
{
	Predictor base;
	Coder *coder;
	const double *coefficients;
	const Family *family;
	bool gives_link;
} PropensityPredictor;

static Table *
read_effects(const Model *model, const ReaderArguments *arguments)
{
	Table *kept = model_table(model, "effects", kept_columns, COUNT_OF(kept_columns));
	Table *effects = TABLE_NEW(effect_columns);
	int64_t clusters = model_integer(model, "clusters", 0, INT64_MAX);
	double df = clusters > 1 ? (double) clusters - 1 : INFINITY;
	double critical = critical_value(arguments->confidence, df);
	double per_mille = 1000 * model_number(model, "price");

	for (size_t i = 0; i < kept->row_count; i++)
	{
		double estimate = table_cell(kept, i, 2).number, error = table_cell(kept, i, 3).number;
		double low = estimate - critical * error, high = estimate + critical * error;
		double statistic = error > 0 ? estimate / error : NAN;

		TABLE_ADD(effects, table_cell(kept, i, 0), table_cell(kept, i, 1),
				  {.text = model_text(model, "outcome")}, {.number = estimate}, {.number = error},
				  {.number = low}, {.number = high}, {.number = statistic},
				  {.number = 2 * t_tail(fabs(statistic), df)}, {.number = per_mille * estimate},
				  {.number = per_mille * low}, {.number = per_mille * high});
	}
	return effects;
}

static Table *
read_overlap(const Model *model, const ReaderArguments *arguments)
{
	return model_table(model, "overlap", overlap_columns, COUNT_OF(overlap_columns));
}

static Table *
read_balance(const Model *model, const ReaderArguments *arguments)
{
	return model_table(model, "balance", balance_columns, COUNT_OF(balance_columns));
}

static Table *
read_histogram(const Model *model, const ReaderArguments *arguments)
{
	return model_table(model, "histogram", histogram_columns, COUNT_OF(histogram_columns));
}

static Table *
read_metrics(const Model *model, const ReaderArguments *arguments)
{
	return model_metrics(model, "metrics");
}

static void
summarize(const Model *model, Writer *out)
{
	static const char *const effects[] = {"effect", "method", "estimate", "std_error",
										  "low",    "high",   NULL};
	static const char *const overlap[] = {"effect",      "e_min",      "e_max", "ess_treated",
										  "ess_control", "max_weight", NULL};
	TextList formulas = model_names(model, "formulas", 2);
	const Table *metrics = read_metrics(model, NULL);

	write_string(out, "Treatment effects, if nothing but the covariates decides who is treated\n");
	for (size_t i = 0; i < formulas.count; i++)
		write_string(out, formatted("%s\n", text_copy(formulas.items[i]).bytes));
	write_string(out, formatted("Rows: %.15g, of which %.15g treated. Left out: %.15g for a NULL, "
								"%.15g by trimming.\n\n",
								metrics_get(metrics, "n"), metrics_get(metrics, "n_treated"),
								metrics_get(metrics, "dropped_rows"),
								metrics_get(metrics, "trimmed_rows")));
	table_print(out, read_effects(model, &(ReaderArguments){0.95}), effects, SIZE_MAX);
	write_string(out, "\n");
	table_print(out, read_overlap(model, NULL), overlap, SIZE_MAX);
}

static double
predict_propensity(Predictor *self, const FieldValue *values)
{
	const PropensityPredictor *predictor = (PropensityPredictor *) self;
	double mean, slope;

	if (!coder_load(predictor->coder, values))
		return NAN;

	double eta = coder_times(predictor->coder, predictor->coefficients);

	predictor->family->mean(&eta, 1, &mean, &slope);
	return predictor->gives_link ? eta : mean;
}

static Predictor *
create_predictor(const Model *model, PredictRequest request)
{
	static const char *const kinds[] = {"response", "link", NULL};
	PropensityPredictor *predictor = NEW(PropensityPredictor);
	FieldList fields = field_list_create();
	Arena *scratch = arena_create();
	Arena *outer = arena_enter(scratch);
	const Design *design = model_design(model, "design");
	NumberList coefficients = model_numbers(model, "coefficients", design->column_count);

	arena_enter(outer);
	predictor->coder = coder_create(design, &fields, request.unseen_is_null);
	predictor->base =
		(Predictor){fields.items, fields.count, predict_propensity, .outlives_model = true};
	predictor->coefficients = COPY_OF(coefficients.items, coefficients.count);
	predictor->family = model_integer(model, "link", LINK_LOGIT, LINK_PROBIT) == LINK_PROBIT
							? &probit_family
							: &logit_family;
	predictor->gives_link = choose("kind of prediction", request.kind, kinds) == 1;
	arena_destroy(scratch);
	return &predictor->base;
}

static void
check(const Model *model)
{
	Writer unused = writer_create();

	summarize(model, &unused);
	read_balance(model, NULL);
	read_histogram(model, NULL);
	create_predictor(model, (PredictRequest){TEXT("link")});
}

static const TableReader readers[] = {
	{"effects", read_effects}, {"overlap", read_overlap},
	{"balance", read_balance}, {"propensity_histogram", read_histogram},
	{"metrics", read_metrics}, {0}};

static const ModelKind propensity_kind = {"propensity", check, readers, summarize,
										  create_predictor};
REGISTER_MODEL_KIND(propensity_kind)

CausalFormulas
propensity_plan(Layout *layout, Text treatment, Text outcome, const PropensityOptions *options)
{
	if (options->cluster.bytes)
		layout_set_key(layout, options->cluster);
	if (options->weights.bytes)
		layout_set_weights(layout, options->weights);
	return layout_add_causal_formulas(layout, treatment, outcome);
}

static Table *
tabulate_estimates(const Estimates *estimates)
{
	Table *table = TABLE_NEW(kept_columns);

	for (int k = 0; k < ESTIMATOR_COUNT; k++)
		if (!isnan(estimates->values[k]))
			TABLE_ADD(table, {.text = text_of(estimator_effect(k))},
					  {.text = text_of(estimator_method(k))}, {.number = estimates->values[k]},
					  {.number = estimates->errors[k]});
	return table;
}

static Table *
tabulate_metrics(const Comparison *comparison, const Estimates *estimates)
{
	const Fit *naive = comparison->fits[NUISANCE_NAIVE];
	Table *metrics = metrics_new();

	metrics_add(metrics, "n", comparison->frame->weight);
	metrics_add(metrics, "n_treated", comparison->arm_weights[1]);
	metrics_add(metrics, "dropped_rows", (double) comparison->frame->dropped_rows);
	metrics_add(metrics, "trimmed_rows", comparison->trimmed_weight);
	if (estimates->clusters > 0)
		metrics_add(metrics, "clusters", estimates->clusters);
	if (!isnan(estimates->values[NAIVE_ATE]))
		metrics_add(metrics, "naive_coefficient",
					naive->coefficients.values[naive->pass->shape.size - 1]);
	return metrics;
}

static void
note_aliased(const Fit *fit, size_t columns)
{
	for (size_t j = 0; j < columns; j++)
		if (fit->standings[j] == STANDING_ALIASED)
		{
			NOTE(formatted("%s is left out of the model of %s", describe_parameter(fit->pass, j),
						   quoted(fit->regression->outcome)),
				 "It is constant, or a combination of the terms before it.");
		}
}

static Comparison
comparison_of(Collection *collection, const CausalFormulas *formulas,
			  const PropensityOptions *options)
{
	const Frame *frame = frame_create(collection, options->reference);

	require_both_arms(frame, formulas->treatment);
	require_varying_outcome(frame, formulas->outcome);

	Comparison comparison = compare_selection(frame, formulas->treatment, &formulas->selection,
											  options->link, options->trim);

	if (!comparison.obstacle.message)
		compare_outcome(&comparison, formulas->outcome, &formulas->adjustment);
	if (comparison.obstacle.message)
		host_fail(PROBLEM_BAD_DATA, comparison.obstacle);
	if (comparison.trimmed_weight > 0)
		NOTE(formatted("%.15g %s left out by trimming, and the estimates are for the rest",
					   comparison.trimmed_weight,
					   comparison.trimmed_weight == 1 ? "row was" : "rows were"));
	note_aliased(comparison.fits[NUISANCE_PROPENSITY],
				 comparison.fits[NUISANCE_PROPENSITY]->pass->shape.size);
	note_aliased(comparison.fits[NUISANCE_NAIVE],
				 comparison.fits[NUISANCE_NAIVE]->pass->shape.size - 1);
	return comparison;
}

Model *
propensity_model(Collection *collection, const CausalFormulas *formulas,
				 const PropensityOptions *options)
{
	Comparison comparison = comparison_of(collection, formulas, options);
	const Fit *propensity = comparison.fits[NUISANCE_PROPENSITY];
	Estimates estimates = comparison_estimates(&comparison);
	Diagnostics diagnostics = comparison_diagnostics(&comparison, &formulas->selection);
	Model *model = model_new(&propensity_kind);
	Text *texts = NEW_ARRAY(Text, 2);

	texts[0] = formulas->treatment_text;
	texts[1] = formulas->outcome_text;
	model_put_texts(model, "formulas", texts, 2);
	model_put_text(model, "outcome", variable_name(formulas->outcome));
	model_put_number(model, "price", options->price);
	model_put_integer(model, "clusters", (int64_t) estimates.clusters);
	model_put_table(model, "effects", tabulate_estimates(&estimates));
	model_put_table(model, "overlap", diagnostics.overlap);
	model_put_table(model, "balance", diagnostics.balance);
	model_put_table(model, "histogram", diagnostics.histogram);
	model_put_table(model, "metrics", tabulate_metrics(&comparison, &estimates));
	model_put_integer(model, "link", options->link);
	model_put_design(model, "design", propensity->regression->designs[0]);
	model_put_numbers(model, "coefficients", propensity->coefficients.values,
					  propensity->pass->shape.size);
	return model;
}
