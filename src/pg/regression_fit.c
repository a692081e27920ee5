/*
 * regression_fit.c
 *		attrib.fit_regression and attrib.regression_model, whose source may lie on shards.
 */
#include "pg/fit.h"

#include "pg/regression.h"
#include "pg/sharded.h"

enum
{
	ARG_FORMULA = 1,
	ARG_FAMILY,
	ARG_OPTIONS
};

/* In the order of Method. */
static const char *const families[] = {"logit", "probit", "linear", "beta", NULL};

static void *
plan(FunctionCallInfo fcinfo, InputRow input, Layout **layout)
{
	Study *study = NEW(Study);
	Text formula = required_text(fcinfo, ARG_FORMULA, "formula");
	Method method =
		(Method) choose("family", required_text(fcinfo, ARG_FAMILY, "family"), families);

	*study = study_from_arguments(method, formula, fcinfo->args[ARG_OPTIONS]);
	if (study->options.on_failure == ON_FAILURE_NULL)
		FAIL(PROBLEM_BAD_ARGUMENT, "option \"on_failure\" is for a model of each group",
			 .hint = "Leave it out, or use an aggregate such as logit_agg with GROUP BY.");
	*layout = layout_create(input);
	study_plan(study, *layout);
	return study;
}

static Model *
fit_rows(const void *study, Collection *collection)
{
	return study_fit(study, collection);
}

const ShardedKind sharded_regression = {
	"regression", {TEXTOID, TEXTOID, JSONBOID}, plan, collection_add, fit_rows};

static Model *
fit(FunctionCallInfo fcinfo, const Source *source, bool keeps_model)
{
	Model *model = fit_on_shards(&sharded_regression, fcinfo, source);

	if (model)
		return model;

	Layout *layout;
	const Study *study = plan(fcinfo, source->input, &layout);

	return study_fit(study, source_collect(source, layout));
}

static const FitKind regression_fit_kind = {"fit_regression", "regression_model", "coefficients",
											fit};
DEFINE_FIT(regression_fit_kind, attrib_fit_regression, attrib_regression_model)
