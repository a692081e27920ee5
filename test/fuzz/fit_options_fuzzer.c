/*
 * fit_options_fuzzer.c
 *		The options of fits, which then run on the sample rows.
 *
 * The input is a digit that chooses the fit, and then its call.
 */
#include "sample_calls.h"

#include "../unit/sample_rows.h"
#include "regression/propensity.h"
#include "tvc/ad_response.h"
#include "tvc/budget.h"

#define ROWS 64

static Model *
fit_sums(const TvcSetup *setup)
{
	Layout *layout = setup->layout;

	layout_seal(layout, 0);

	Pooled *pooled = pooled_start(layout, pooled_recipe(setup->formula));

	for (size_t row = 0; row < ROWS; row++)
		pooled_add(pooled, sample_row(row, layout->fields.items, layout->fields.count));
	return pooled_finish(pooled) ? tvc_fit_sums(setup, pooled) : NULL;
}

static Model *
fuzz_curves(Text call)
{
	TvcSetup setup = tvc_setup(parse_tvc_call(call), sample_input);
	Model *model = tvc_needs_only_sums(&setup) ? fit_sums(&setup) : NULL;

	return model ? model : tvc_fit_rows(&setup, sample_units(setup.layout, ROWS));
}

static Model *
fuzz_ads(Text call)
{
	AdRequest *request = NEW(AdRequest);

	for (int reading = 0; reading < 2; reading++)
	{
		*request = ad_default_request(request->columns.paper);
		APPLY_OPTIONS(call, {curve_options, &request->curves}, {ad_options, request});
	}
	request->curves.knots = 1;
	request->columns.ad = TEXT("ad");
	request->columns.inputs[AD_DAY] = TEXT("day");
	request->columns.inputs[AD_SALES] = TEXT("sales");
	request->columns.inputs[AD_COST] = TEXT("cost");

	AdTable table = ad_table_to_fit(sample_input, &request->columns);

	return ad_response_fit(request, &table, sample_units(table.layout, ROWS));
}

static double
take_number(Text *call)
{
	double number;

	return text_as_number(take_part(call), &number) ? number : NAN;
}

/* The budget and two ratios; then an ad and two bounds, for any number of ads. */
static Model *
fuzz_budget(Text call)
{
	AdBounds *bounds = NEW_ARRAY(AdBounds, call.length);
	BudgetRequest request = {take_number(&call), .bounds = bounds};

	request.min_ratio = take_number(&call);
	request.max_ratio = take_number(&call);
	for (AdBounds *next = bounds; call.length > 0; next++, request.bound_count++)
	{
		next->ad = take_part(&call);
		next->low = take_number(&call);
		next->high = take_number(&call);
	}

	const Model *model = fuzz_ads(TEXT("constant=elasticity,carryover;compare=false"));

	insist_on_table(allocate_budget(model_decode(model_encode(model)), &request));
	return NULL;
}

static Model *
fuzz_propensity(Text call)
{
	Text treatment = take_part(&call);
	Text outcome = take_part(&call);
	PropensityOptions *options =
		memcpy(NEW(PropensityOptions), &propensity_defaults, sizeof *options);
	Layout *layout = layout_create(sample_input);

	APPLY_OPTIONS(call, {propensity_specs, options});

	CausalFormulas formulas = propensity_plan(layout, treatment, outcome, options);

	return propensity_model(sample_collection(layout, ROWS), &formulas, options);
}

void
fuzz(Text input)
{
	static Model *(*const fits[])(Text) = {fuzz_curves, fuzz_ads, fuzz_budget, fuzz_propensity};
	size_t fit = take_choice(&input, COUNT_OF(fits));
	const Model *model = fits[fit](input);

	if (model)
		read_model_every_way(model_encode(model));
}
