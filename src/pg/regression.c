/*
 * regression.c
 *		The regression aggregates, and the readers that only they have.
 */
#include "pg/collect.h"

#include "utils/array.h"
#include "utils/memutils.h"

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

static void *
create_setup(const AggregateCall *call)
{
	RegressionSetup *setup = NEW(RegressionSetup);
	Method method = (Method) (call->kind - kinds);
	const OptionSpec *tables[MOST_OPTION_TABLES];
	OptionGroup groups[MOST_OPTION_TABLES];
	size_t count = study_option_tables(method, tables);

	if (call->constants[FORMULA].isnull)
		FAIL(PROBLEM_BAD_ARGUMENT, formatted("the formula of %s is NULL", call->kind->name),
			 .hint = "Give one such as 'bought ~ visits + device'.");
	*setup = (RegressionSetup){
		collector_create(plan),
		study_create(method, text_from_datum(call->constants[FORMULA].value)), arena_create()};
	for (size_t i = 0; i < count; i++)
		groups[i] = (OptionGroup){tables[i], &setup->study.options};
	options_read(call->constants[OPTIONS], groups, count);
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

/*
 * Turns an error in the group's data into a warning and NULL.  Such errors come
 * only from the core, between scans, so no subtransaction is needed.
 */
static const Model *
fit_or_warn(const Study *study, Collection *collection)
{
	MemoryContext context = CurrentMemoryContext;
	const Model *volatile model = NULL;

	PG_TRY();
	{
		model = study_fit(study, collection);
	}
	PG_CATCH();
	{
		if (geterrcode() != ERRCODE_DATA_EXCEPTION &&
			geterrcode() != ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);

		const ErrorData *error = CopyErrorData();

		FlushErrorState();
		WARN(formatted("a group has no model: %s",
					   text_copy(from_server(text_of(error->message))).bytes));
	}
	PG_END_TRY();
	return model;
}

PG_FUNCTION_INFO_V1(attrib_regression_final);
Datum
attrib_regression_final(PG_FUNCTION_ARGS)
{
	CollectState *state = (CollectState *) PG_GETARG_POINTER(0);
	const RegressionSetup *setup = state->base.call->setup;

	if (!state->collection.layout)
		PG_RETURN_NULL();

	Arena *outer = arena_enter(setup->scratch);
	const Model *model = setup->study.options.on_failure == ON_FAILURE_NULL
							 ? fit_or_warn(&setup->study, &state->collection)
							 : study_fit(&setup->study, &state->collection);
	Text bytes = model ? model_encode(model) : NO_TEXT;

	arena_enter(outer);
	fcinfo->isnull = !model;

	Datum result = bytes_datum(bytes);

	MemoryContextReset((MemoryContext) setup->scratch);
	return result;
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
