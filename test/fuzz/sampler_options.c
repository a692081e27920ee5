/*
 * sampler_options.c
 *		The options of the samplers, which are only checked: a fit would take too long.
 */
#include "fuzz.h"

#include "../unit/sample_rows.h"
#include "journey/covariates.h"
#include "mixture/mixture_fit.h"
#include "treatment/treatment.h"

void
fuzz_mixture(Text text)
{
	MixtureOptions options = default_mixture_options;
	CovariateRules rules = default_covariate_rules;

	APPLY_OPTIONS(text, {mixture_options, &options}, {covariate_options, &rules});
}

void
fuzz_treatment(Text call)
{
	TreatmentOptions options = treatment_defaults;
	Text next_outcome = take_part(&call);

	options.next_outcome = next_outcome.length > 0 ? next_outcome : NO_TEXT;
	options.treatment = take_part(&call);
	options.outcome = take_part(&call);
	APPLY_OPTIONS(call, {treatment_specs, &options});
	treatment_plan(layout_create(sample_input), &options);
}
