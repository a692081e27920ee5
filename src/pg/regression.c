/*
 * regression.c
 *		The regression aggregates, and the readers that only they have.
 */
#include "pg/regression.h"

#include "utils/array.h"

#include "pg/group_fit.h"
#include "pg/model.h"
#include "pg/options.h"
#include "pg/rows.h"
#include "regression/stored.h"

enum
{
	FORMULA,
	INPUT,
	OPTIONS
};

typedef struct RegressionSetup
{
	Collector collector;
	Study study;
	Arena *scratch; /* of one group's fit */
} RegressionSetup;

static void *create_setup(const AggregateCall *call);

#define KIND(name)                                                                                 \
	{                                                                                              \
		name, {"formula", "input", "options"}, 1 << FORMULA | 1 << OPTIONS,                        \
			.create_setup = create_setup, COLLECTING_AGGREGATE                                     \
	}

static const AggregateKind kinds[METHODS] = {
	KIND("logit_agg"), KIND("probit_agg"), KIND("linear_agg"), KIND("beta_agg"), KIND("lasso_agg")};

static void
plan(Collector *collector, Layout *layout)
{
	study_plan(&((RegressionSetup *) collector)->study, layout);
}

Study
study_from_arguments(Method method, Text formula, NullableDatum options)
{
	Study study = study_create(method, formula);
	const OptionSpec *tables[MOST_OPTION_TABLES];
	OptionGroup groups[MOST_OPTION_TABLES];
	size_t count = study_option_tables(method, tables);

	for (size_t i = 0; i < count; i++)
		groups[i] = (OptionGroup){tables[i], &study.options};
	options_read(options, groups, count);
	return study;
}

static void *
create_setup(const AggregateCall *call)
{
	RegressionSetup *setup = NEW(RegressionSetup);
	Method method = (Method) (call->kind - kinds);

	if (call->constants[FORMULA].isnull)
		FAIL(PROBLEM_BAD_ARGUMENT, formatted("the formula of %s is NULL", call->kind->name),
			 .hint = "Give one such as 'bought ~ visits + device'.");
	*setup = (RegressionSetup){collector_create(plan),
							   study_from_arguments(method,
													text_from_datum(call->constants[FORMULA].value),
													call->constants[OPTIONS]),
							   arena_create()};
	return setup;
}

#define DEFINE_AGGREGATE(name, method)                                                             \
	PG_FUNCTION_INFO_V1(attrib_##name##_add);                                                      \
	Datum attrib_##name##_add(PG_FUNCTION_ARGS)                                                    \
	{                                                                                              \
		return collect_row(fcinfo, &kinds[method], INPUT);                                         \
	}                                                                                              \
	PG_FUNCTION_INFO_V1(attrib_##name##_combine);                                                  \
	Datum attrib_##name##_combine(PG_FUNCTION_ARGS)                                                \
	{                                                                                              \
		return aggregate_combine(fcinfo, &kinds[method]);                                          \
	}

DEFINE_AGGREGATE(logit, METHOD_LOGIT)
DEFINE_AGGREGATE(probit, METHOD_PROBIT)
DEFINE_AGGREGATE(linear, METHOD_LINEAR)
DEFINE_AGGREGATE(beta, METHOD_BETA)
DEFINE_AGGREGATE(lasso, METHOD_LASSO)

static Model *
fit(const void *setup, Collection *collection)
{
	return study_fit(&((const RegressionSetup *) setup)->study, collection);
}

PG_FUNCTION_INFO_V1(attrib_regression_final);
Datum
attrib_regression_final(PG_FUNCTION_ARGS)
{
	const RegressionSetup *setup = ((AggregateState *) PG_GETARG_POINTER(0))->call->setup;

	return return_group_model(fcinfo, fit, setup->scratch,
							  setup->study.options.on_failure == ON_FAILURE_NULL);
}

DEFINE_MODEL_READER(lasso_path)
DEFINE_MODEL_READER(coefficient_path)

PG_FUNCTION_INFO_V1(attrib_compare);
Datum
attrib_compare(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0))
		return return_rows(fcinfo, NULL);

	ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
	Datum *items;
	bool *nulls;
	int count;

	deconstruct_array(array, ARR_ELEMTYPE(array), -1, false, TYPALIGN_DOUBLE, &items, &nulls,
					  &count);

	const Model **models = NEW_ARRAY(const Model *, count);

	for (int i = 0; i < count; i++)
		models[i] = nulls[i] ? NULL : model_from_datum(items[i]);
	return return_rows(fcinfo, compare_models(models, (size_t) count));
}
