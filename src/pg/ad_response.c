/*
 * ad_response.c
 *		attrib.fit_ad_response and attrib.ad_response_model, and the readers for budgets.
 */
#include "pg/tvc.h"

#include "utils/builtins.h"
#include "utils/jsonb.h"

#include "pg/fit.h"
#include "pg/model.h"
#include "pg/options.h"
#include "pg/rows.h"
#include "tvc/ad_response.h"
#include "tvc/budget.h"
#include "tvc/contribution.h"

#define DEFAULT_MIN_RATIO 0.5
#define DEFAULT_MAX_RATIO 2

enum
{
	ARG_AD = 1,
	ARG_DAY,
	ARG_SALES,
	ARG_COST,
	ARG_KNOTS,
	ARG_OPTIONS = ARG_KNOTS + 3
};

static AdRequest
read_options(FunctionCallInfo fcinfo, bool paper)
{
	AdRequest request = ad_default_request(paper);

	OPTIONS_READ(fcinfo->args[ARG_OPTIONS], {curve_options, &request.curves},
				 {ad_options, &request});
	return request;
}

/* The option "paper" changes the defaults of the others, so they are read twice. */
static Model *
fit(FunctionCallInfo fcinfo, const Source *source, bool keeps_model)
{
	AdRequest *request = NEW(AdRequest);
	AdColumns *columns = &request->columns;

	*request = read_options(fcinfo, read_options(fcinfo, false).columns.paper);
	read_spline_arguments(fcinfo, ARG_KNOTS, &request->curves);
	columns->ad = required_text(fcinfo, ARG_AD, "ad_column");
	columns->inputs[AD_DAY] = required_text(fcinfo, ARG_DAY, "day_column");
	columns->inputs[AD_SALES] = required_text(fcinfo, ARG_SALES, "sales_column");
	columns->inputs[AD_COST] = required_text(fcinfo, ARG_COST, "cost_column");

	AdTable table = ad_table_to_fit(source->input, columns);

	return ad_response_fit(request, &table, source_collect_units(source, table.layout));
}

static const FitKind ad_fit = {"fit_ad_response", "ad_response_model", "curves", fit};
DEFINE_FIT(ad_fit, attrib_fit_ad_response, attrib_ad_response_model)

DEFINE_MODEL_READER(first_stage)
DEFINE_MODEL_READER(compare_degrees)
DEFINE_MODEL_READER(marginal_returns)

static _Noreturn void
reject_bounds(void)
{
	FAIL(PROBLEM_BAD_ARGUMENT, "bounds must give each ad a pair of numbers",
		 .hint = "Write them as '{\"ad\": [least, most], ...}'. A null keeps that side's default.");
}

static double
read_bound(JsonbContainer *pair, int side)
{
	const JsonbValue *bound = getIthJsonbValueFromContainer(pair, side);

	if (bound->type == jbvNull)
		return NAN;
	if (bound->type != jbvNumeric)
		reject_bounds();
	return DatumGetFloat8(DirectFunctionCall1(numeric_float8, NumericGetDatum(bound->val.numeric)));
}

static void
read_bounds(Jsonb *object, BudgetRequest *request)
{
	if (!JB_ROOT_IS_OBJECT(object))
		reject_bounds();

	AdBounds *bounds = NEW_ARRAY(AdBounds, JB_ROOT_COUNT(object));
	JsonbIterator *entries = JsonbIteratorInit(&object->root);
	JsonbValue key;
	JsonbValue pair;

	request->bounds = bounds;
	JsonbIteratorNext(&entries, &key, true);
	while (JsonbIteratorNext(&entries, &key, true) == WJB_KEY)
	{
		JsonbIteratorNext(&entries, &pair, true);
		if (pair.type != jbvBinary || !JsonContainerIsArray(pair.val.binary.data) ||
			JsonContainerSize(pair.val.binary.data) != 2)
			reject_bounds();
		bounds[request->bound_count++] =
			(AdBounds){from_server((Text){key.val.string.val, key.val.string.len}),
					   read_bound(pair.val.binary.data, 0), read_bound(pair.val.binary.data, 1)};
	}
}

static double
number_or(FunctionCallInfo fcinfo, int n, double otherwise)
{
	return PG_ARGISNULL(n) ? otherwise : PG_GETARG_FLOAT8(n);
}

/* attrib.allocate(model, budget, min_ratio, max_ratio, bounds) */
PG_FUNCTION_INFO_V1(attrib_allocate);
Datum
attrib_allocate(PG_FUNCTION_ARGS)
{
	BudgetRequest request = {number_or(fcinfo, 1, NAN), number_or(fcinfo, 2, DEFAULT_MIN_RATIO),
							 number_or(fcinfo, 3, DEFAULT_MAX_RATIO)};

	if (PG_ARGISNULL(0))
		return return_rows(fcinfo, NULL);
	if (!PG_ARGISNULL(4))
		read_bounds(PG_GETARG_JSONB_P(4), &request);
	return return_rows(fcinfo, allocate_budget(model_from_datum(PG_GETARG_DATUM(0)), &request));
}

static void
emit_rows(const Table *table, void *fcinfo)
{
	append_rows(fcinfo, table);
}

/* attrib.contribution(model, source, alternative, alternative_column) */
PG_FUNCTION_INFO_V1(attrib_contribution);
Datum
attrib_contribution(PG_FUNCTION_ARGS)
{
	return_rows(fcinfo, NULL);
	if (PG_ARGISNULL(0))
		return (Datum) 0;

	Arena *arena = arena_create();
	Arena *outer = arena_enter(arena);
	const Source *source = source_open(fcinfo->args[1]);
	Text column = optional_text(fcinfo, 3);
	const Contribution *plan =
		contribution_plan(model_from_datum(PG_GETARG_DATUM(0)), source->input,
						  number_or(fcinfo, 2, column.bytes ? 1 : 0), column);

	contribution_scan(plan, source_collect_units(source, plan->table.layout), emit_rows, fcinfo);
	arena_enter(outer);
	arena_destroy(arena);
	return (Datum) 0;
}
