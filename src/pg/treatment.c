/*
 * treatment.c
 *		fit_treatment and treatment_model, and the reader that only they have.
 */
#include "pg/fit.h"

#include "pg/model.h"
#include "pg/options.h"
#include "treatment/treatment.h"

/* The core takes NaN to mean that there is none. */
static double
optional_number(FunctionCallInfo fcinfo, int n, const char *name, double fallback)
{
	if (ARG_IS_DEFAULT(n))
		return fallback;
	if (isnan(PG_GETARG_FLOAT8(n)))
		FAIL(PROBLEM_BAD_ARGUMENT, formatted("%s is out of range", name), "It is NaN.",
			 "Give a number, or NULL for the default.");
	return PG_GETARG_FLOAT8(n);
}

static Model *
fit(FunctionCallInfo fcinfo, const Source *source, bool keeps_model)
{
	TreatmentOptions *options = NEW(TreatmentOptions);
	Text copula = optional_text(fcinfo, 6);

	*options = treatment_defaults;
	options->treatment = required_text(fcinfo, 1, "treatment");
	options->outcome = required_text(fcinfo, 2, "outcome");
	options->next_outcome = optional_text(fcinfo, 3);
	options->price = optional_number(fcinfo, 4, "price", options->price);
	options->delta = optional_number(fcinfo, 5, "delta", options->delta);
	if (copula.bytes)
		options->family = choose("copula", copula, copula_names);
	options->theta = optional_number(fcinfo, 7, "theta", options->theta);
	if (!ARG_IS_DEFAULT(8))
		options->seed = PG_GETARG_INT64(8);
	OPTIONS_READ(fcinfo->args[9], {treatment_specs, options});

	Layout *layout = layout_create(source->input);
	TreatmentPlan plan = treatment_plan(layout, options);

	return treatment_fit(source_collect(source, layout), &plan, keeps_model);
}

static const FitKind treatment_fit_kind = {"fit_treatment", "treatment_model", "effects", fit};
DEFINE_FIT(treatment_fit_kind, attrib_fit_treatment, attrib_treatment_model)

DEFINE_MODEL_READER(sensitivity)
