/*
 * next_click.c
 *		attrib.next_click(model, times, channels, converted, at, ...), for which a
 *		user's events come as arrays of one length.
 */
#include "pg/events.h"
#include "pg/rows.h"
#include "pg/value.h"

#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "mixture/next_click.h"

enum
{
	ARG_MODEL,
	ARG_TIMES,
	ARG_CHANNELS,
	ARG_CONVERTED,
	ARG_AT,
	ARG_CLICKS,
	ARG_SECONDS,
	ARG_BRAND,
	ARG_NEXT_BRAND
};

static const char *const labels[] = {
	[ARG_TIMES] = "argument \"times\"",         [ARG_CHANNELS] = "argument \"channels\"",
	[ARG_CONVERTED] = "argument \"converted\"", [ARG_AT] = "argument \"at\"",
	[ARG_CLICKS] = "argument \"clicks\"",       [ARG_SECONDS] = "argument \"seconds\"",
	[ARG_BRAND] = "argument \"brand\""};

/* An array's elements.  If it is NULL, so are they. */
typedef struct Elements
{
	Argument argument;
	Datum *values;
	bool *nulls;
	int count;
} Elements;

/* A bare literal arrives as it was written, and is read as an array of `literal_type`. */
static Elements
elements_of(FunctionCallInfo fcinfo, int n, Oid literal_type)
{
	Elements elements = {{labels[n], UNKNOWNOID}};
	int16 length;
	bool by_value;
	char alignment;

	if (PG_ARGISNULL(n))
		return elements;

	Oid type = get_fn_expr_argtype(fcinfo->flinfo, n);

	if (type != UNKNOWNOID && !OidIsValid(get_base_element_type(type)))
		FAIL(PROBLEM_WRONG_TYPE, formatted("%s must be an array", labels[n]),
			 .hint = "Collect a user's events with array_agg(), or write ARRAY[...].");

	ArrayType *array = DatumGetArrayTypeP(
		type == UNKNOWNOID
			? OidInputFunctionCall(F_ARRAY_IN, PG_GETARG_CSTRING(n), literal_type, -1)
			: PG_GETARG_DATUM(n));

	elements.argument.type = getBaseType(ARR_ELEMTYPE(array));
	elements.argument.collation = PG_GET_COLLATION();
	get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &by_value, &alignment);
	deconstruct_array(array, ARR_ELEMTYPE(array), length, by_value, alignment, &elements.values,
					  &elements.nulls, &elements.count);
	return elements;
}

static NullableDatum
element(const Elements *elements, int i)
{
	return i < elements->count ? (NullableDatum){elements->values[i], elements->nulls[i]}
							   : (NullableDatum){0, true};
}

/* Counting an omitted array as zeros would lower every bid without a word. */
static Elements
elements_like(FunctionCallInfo fcinfo, int n, const Elements *times, bool is_needed)
{
	Elements elements = elements_of(fcinfo, n, TEXTOID);

	if (elements.count != times->count && (is_needed || !PG_ARGISNULL(n)))
		FAIL(PROBLEM_BAD_ARGUMENT, formatted("%s must have an element for each event", labels[n]),
			 formatted("It has %d, and \"times\" has %d.", elements.count, times->count),
			 "Pass an array for each column that the model was fitted with, all in one order.");
	return elements;
}

static double
activity(const Elements *elements, int i)
{
	return require_activity(read_finite(&elements->argument, element(elements, i)),
							elements->argument.label);
}

/* An `at` without a type of its own arrives as text, and takes that of the times. */
static Instant
read_at(FunctionCallInfo fcinfo, Argument at, const Elements *times)
{
	Datum datum = PG_GETARG_DATUM(ARG_AT);
	Oid wanted = times->argument.type, input, parameter;

	if (at.type == TEXTOID)
	{
		at.type = wanted == UNKNOWNOID ? TIMESTAMPTZOID : wanted;
		getTypeInputInfo(at.type, &input, &parameter);
		datum = OidInputFunctionCall(input, TextDatumGetCString(datum), parameter, -1);
	}
	if (wanted != UNKNOWNOID && wanted != at.type)
		FAIL(PROBLEM_WRONG_TYPE, "arguments \"times\" and \"at\" must have one type of time",
			 formatted("They have %s and %s, which do not measure pauses alike.",
					   format_type_be(wanted), format_type_be(at.type)),
			 formatted("Cast \"at\", as in now()::%s.", format_type_be(wanted)));
	return read_instant(&at, datum);
}

static bool
uses_either(const JourneyModel *journeys, Covariate one, Covariate other)
{
	return journey_model_uses(journeys, one) || journey_model_uses(journeys, other);
}

/* Leaves out the events after `until`, and those that are neither touches nor conversions. */
static Touch *
read_events(FunctionCallInfo fcinfo, const JourneyModel *journeys, Elements times, Instant until,
			size_t *count)
{
	Elements channels = elements_like(fcinfo, ARG_CHANNELS, &times, true);
	Elements converted = elements_like(fcinfo, ARG_CONVERTED, &times, true);
	Elements clicks =
		elements_like(fcinfo, ARG_CLICKS, &times, uses_either(journeys, X_CLICKS, Y_CLICKS));
	Elements seconds =
		elements_like(fcinfo, ARG_SECONDS, &times, uses_either(journeys, X_TIME, Y_TIME));
	Elements brand =
		elements_like(fcinfo, ARG_BRAND, &times, uses_either(journeys, X_BRAND, Y_BRAND));
	NameReader *names = name_reader_create(&channels.argument);
	Touch *events = NEW_ARRAY(Touch, (size_t) times.count);

	require_flag_type(&converted.argument);
	require_flag_type(&brand.argument);
	for (int i = 0; i < times.count; i++)
	{
		Text name = channels.nulls[i] ? NO_TEXT : read_name(names, channels.values[i]);
		Touch event = {read_optional_instant(&times.argument, element(&times, i)),
					   NOT_A_TOUCH,
					   read_optional_flag(&converted.argument, element(&converted, i)),
					   read_optional_flag(&brand.argument, element(&brand, i)),
					   activity(&clicks, i),
					   activity(&seconds, i)};

		host_check_interrupts();
		if (event.at == NO_INSTANT || event.at > until || (name.length == 0 && !event.converted))
			continue;
		if (name.length > 0)
			event.channel = journey_channel(journeys, name, false);
		events[(*count)++] = event;
	}
	return events;
}

static void *
create_scorer(Text bytes, void *argument)
{
	return click_scorer_create(model_decode(bytes));
}

PG_FUNCTION_INFO_V1(attrib_next_click);
Datum
attrib_next_click(PG_FUNCTION_ARGS)
{
	FmgrInfo *function = fcinfo->flinfo;
	Argument at = {labels[ARG_AT], getBaseType(get_fn_expr_argtype(function, ARG_AT))};
	size_t count = 0;

	if (at.type != TEXTOID)
		require_time_type(&at);
	if (PG_ARGISNULL(ARG_MODEL) || PG_ARGISNULL(ARG_AT))
		return return_rows(fcinfo, NULL);
	if (!function->fn_extra)
		function->fn_extra = MemoryContextAllocZero(function->fn_mcxt, sizeof(ValueCache));

	const ClickScorer *scorer = value_cached(function->fn_extra, function->fn_mcxt,
											 PG_GETARG_DATUM(ARG_MODEL), create_scorer, NULL);
	Elements times = elements_of(fcinfo, ARG_TIMES, at.type == TEXTOID ? TIMESTAMPTZOID : at.type);

	require_time_type(&times.argument);

	Touch next = {read_at(fcinfo, at, &times),
				  .brand = !PG_ARGISNULL(ARG_NEXT_BRAND) && PG_GETARG_BOOL(ARG_NEXT_BRAND)};
	Touch *events = read_events(fcinfo, &scorer->journeys, times, next.at, &count);

	return return_rows(fcinfo, next_click_table(scorer, events, count, next));
}
