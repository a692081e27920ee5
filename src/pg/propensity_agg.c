/*
 * propensity_agg.c
 *		propensity_agg, and the readers that only it has.
 */
#include "pg/group_fit.h"

#include "pg/model.h"
#include "pg/options.h"
#include "regression/propensity.h"

enum
{
	TREATMENT,
	OUTCOME,
	INPUT,
	OPTIONS
};

typedef struct PropensitySetup
{
	Collector collector;
	Text texts[2]; /* of the two formulas */
	PropensityOptions options;
	CausalFormulas formulas;
	Arena *scratch; /* of one group's fit */
} PropensitySetup;

static void
plan(Collector *collector, Layout *layout)
{
	PropensitySetup *setup = (PropensitySetup *) collector;

	setup->formulas =
		propensity_plan(layout, setup->texts[TREATMENT], setup->texts[OUTCOME], &setup->options);
}

static void *
create_setup(const AggregateCall *call)
{
	PropensitySetup *setup = NEW(PropensitySetup);

	*setup = (PropensitySetup){collector_create(plan), .options = propensity_defaults,
							   .scratch = arena_create()};
	for (int n = TREATMENT; n <= OUTCOME; n++)
	{
		if (call->constants[n].isnull)
			FAIL(PROBLEM_BAD_ARGUMENT,
				 formatted("the %s formula of propensity_agg is NULL", call->kind->roles[n]),
				 .hint = "Give two, such as 'offered ~ device' and 'bought ~ device'.");
		setup->texts[n] = text_copy(text_from_datum(call->constants[n].value));
	}
	OPTIONS_READ(call->constants[OPTIONS], {propensity_specs, &setup->options});
	return setup;
}

static const AggregateKind kind = {"propensity_agg",
								   {"treatment", "outcome", "input", "options"},
								   1 << TREATMENT | 1 << OUTCOME | 1 << OPTIONS,
								   .create_setup = create_setup,
								   COLLECTING_AGGREGATE};

PG_FUNCTION_INFO_V1(attrib_propensity_add);
Datum
attrib_propensity_add(PG_FUNCTION_ARGS)
{
	return collect_row(fcinfo, &kind, INPUT);
}

PG_FUNCTION_INFO_V1(attrib_propensity_combine);
Datum
attrib_propensity_combine(PG_FUNCTION_ARGS)
{
	return aggregate_combine(fcinfo, &kind);
}

static Model *
fit(const void *context, Collection *collection)
{
	const PropensitySetup *setup = context;

	return propensity_model(collection, &setup->formulas, &setup->options);
}

PG_FUNCTION_INFO_V1(attrib_propensity_final);
Datum
attrib_propensity_final(PG_FUNCTION_ARGS)
{
	const PropensitySetup *setup = ((AggregateState *) PG_GETARG_POINTER(0))->call->setup;

	return return_group_model(fcinfo, fit, setup->scratch,
							  setup->options.on_failure == ON_FAILURE_NULL);
}

DEFINE_MODEL_READER(overlap)
DEFINE_MODEL_READER(balance)
