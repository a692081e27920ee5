/*
 * study.c
 *		Checks a regression's options and response, and hands it to its method.
 */
#include "regression/study.h"

#include "regression/ranking.h"
#include "regression/report.h"

const char *const failure_choices[] = {"error", "null", NULL};

static const char *const robust_choices[] = {"false", "hc0", "hc1", "true", NULL};
static const char *const boundary_choices[] = {"error", "inflate", "squeeze", NULL};
static const char *const measure_choices[] = {"deviance", "auc", NULL};

static const OptionSpec common_options[] = {
	OPTION(StudyOptions, weights, OPTION_TEXT),
	OPTION(StudyOptions, cluster, OPTION_TEXT),
	OPTION(StudyOptions, robust, OPTION_CHOICE, .choices = robust_choices),
	OPTION(StudyOptions, reference, OPTION_TEXT_PAIRS),
	OPTION(StudyOptions, effects, OPTION_BOOLEAN),
	OPTION(StudyOptions, on_failure, OPTION_CHOICE, .choices = failure_choices),
	{0}};

static const OptionSpec binary_options[] = {
	OPTION(StudyOptions, trials, OPTION_TEXT),
	OPTION(StudyOptions, hl_groups, OPTION_INTEGER, 3, MOST_CALIBRATION_GROUPS),
	{0}};

static const OptionSpec beta_options[] = {
	OPTION(StudyOptions, boundary, OPTION_CHOICE, .choices = boundary_choices), {0}};

static const OptionSpec lasso_options[] = {
	OPTION(StudyOptions, lambda, OPTION_TEXT),
	OPTION(StudyOptions, folds, OPTION_INTEGER, 2, MOST_FOLDS),
	OPTION(StudyOptions, fold, OPTION_TEXT),
	OPTION(StudyOptions, measure, OPTION_CHOICE, .choices = measure_choices),
	OPTION(StudyOptions, refit, OPTION_BOOLEAN),
	OPTION(StudyOptions, seed, OPTION_INTEGER, -0x1p63, 0x1p63),
	{0}};

typedef struct TrialsScan
{
	const Study *study;
	const Layout *layout;
	double successes; /* of a row that has too many, or NAN */
	double trials;
} TrialsScan;

size_t
study_option_tables(Method method, const OptionSpec *tables[MOST_OPTION_TABLES])
{
	size_t count = 0;

	tables[count++] = common_options;
	if (method != METHOD_LINEAR)
		tables[count++] = method == METHOD_BETA ? beta_options : binary_options;
	if (method == METHOD_LASSO)
		tables[count++] = lasso_options;
	return count;
}

Study
study_create(Method method, Text formula)
{
	return (Study){method, formula, {.effects = true, .hl_groups = 10, .seed = 1}};
}

static void
plan_lambda(Study *study)
{
	const StudyOptions *options = &study->options;
	Text lambda = text_trim(options->lambda.bytes ? options->lambda : TEXT("1se"));

	study->is_within_one = text_equal_ignoring_ascii_case(lambda, TEXT("1se"));
	if (study->is_within_one || text_equal_ignoring_ascii_case(lambda, TEXT("min")))
	{
		if (options->fold.bytes && options->folds > 0)
			FAIL(PROBLEM_BAD_ARGUMENT, "options \"fold\" and \"folds\" exclude each other",
				 .hint = "Give a column that holds each row's fold, or a number of folds.");
		return;
	}
	if (!text_as_number(lambda, &study->lambda) || !(study->lambda > 0) || isinf(study->lambda))
		FAIL(PROBLEM_BAD_ARGUMENT, "invalid value for option \"lambda\"",
			 formatted("Its value is %s.", quoted(lambda)),
			 "Give a positive number, or \"1se\" or \"min\" to cross-validate. For no penalty, use "
			 "logit_agg.");
	if (options->fold.bytes || options->folds > 0)
		FAIL(PROBLEM_BAD_ARGUMENT, "a given lambda leaves nothing to cross-validate",
			 .hint = "Leave out either \"lambda\", or \"fold\" and \"folds\".");
}

void
study_plan(Study *study, Layout *layout)
{
	const StudyOptions *options = &study->options;

	study->errors =
		options->cluster.bytes ? ERRORS_CLUSTERED : (ErrorKind) LESSER(options->robust, ERRORS_HC1);
	if (study->method == METHOD_LASSO)
		plan_lambda(study);
	if (study->method == METHOD_LASSO && study->errors != ERRORS_MODEL && !options->refit)
		FAIL(PROBLEM_BAD_ARGUMENT, "penalised estimates have no robust or clustered errors",
			 .hint = "Add \"refit\": true. To keep a cluster's rows in one fold, give \"fold\".");
	if (options->weights.bytes)
		layout_set_weights(layout, options->weights);
	if (options->cluster.bytes)
		layout_set_key(layout, options->cluster);
	study->trials_slot =
		options->trials.bytes ? layout_add_number(layout, options->trials) : NO_SLOT;
	study->fold_slot = options->fold.bytes ? layout_add_label(layout, options->fold) : NO_SLOT;
	study->formula = layout_add_formula(layout, study->formula_text,
										study->method == METHOD_BETA ? MOST_FORMULA_PARTS : 1);
	layout->trials_slot = study->trials_slot;
	layout->successes_slot = study->formula->variables[0].slot;
	study->outcome = variable_name(study->formula->variables[0]);
}

static void
find_excess(const char *rows, size_t count, void *context)
{
	TrialsScan *scan = context;

	for (; count > 0; count--, rows += scan->layout->format->row_size)
	{
		double successes = row_number(scan->layout, rows, scan->study->formula->variables[0].slot);
		double trials = row_number(scan->layout, rows, scan->study->trials_slot);

		if (successes < 0 || successes > trials)
		{
			scan->successes = successes;
			scan->trials = trials;
		}
	}
}

static void
require_binary_response(const Study *study, const Frame *frame)
{
	NumberSummary y = frame->numbers[study->formula->variables[0].slot];
	TrialsScan scan = {study, frame->layout, NAN};

	if (study->trials_slot == NO_SLOT)
	{
		if (y.low < 0 || y.high > 1 || !y.is_whole)
			FAIL(PROBLEM_OUT_OF_RANGE,
				 formatted("response %s must be true, false, 0 or 1", quoted(study->outcome)),
				 formatted("Its values run from %g to %g%s.", y.low, y.high,
						   y.is_whole ? "" : ", and not all are whole"),
				 "Compare it in the query, as in orders > 0. For counts of successes give the "
				 "option \"trials\", and for rates use beta_agg.");
		return;
	}
	frame_scan(frame, find_excess, &scan);
	if (!isnan(scan.successes))
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("response %s must lie between 0 and the number of trials",
					   quoted(study->outcome)),
			 formatted("One row has %g successes in %g trials.", scan.successes, scan.trials),
			 "Leave out those rows, or cap the response with least().");
	shards_merge(frame->shards, "trials");
	if (!y.is_whole && y.high <= 1 && frame->numbers[study->trials_slot].is_whole)
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("response %s looks like a rate, not a count", quoted(study->outcome)),
			 "With \"trials\", the response is the number of successes.",
			 "Multiply it by the trials in the query.");
}

Model *
study_fit(const Study *study, Collection *collection)
{
	const Frame *frame = frame_create(collection, study->options.reference);
	Report *report = report_create(study, frame);

	if (study->method != METHOD_LINEAR && study->method != METHOD_BETA)
		require_binary_response(study, frame);
	if (study->method == METHOD_LINEAR)
		report_linear(report);
	else if (study->method == METHOD_BETA)
		report_beta(report);
	else if (study->method == METHOD_LASSO)
		report_lasso(report);
	else
		report_binary(report, &study->formula->parts[0]);
	return report_finish(report);
}
