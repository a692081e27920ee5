/*
 * path_agg.c
 *		The type attrib.paths, and the aggregates whose state is a set of paths:
 *		attrib.path_agg(path, conversions [, value [, non_conversions [, options]]])
 *		and attrib.merge_agg(paths).
 */
#include "pg/aggregate.h"
#include "pg/events.h"
#include "pg/rows.h"
#include "pg/value.h"

#include "journey/path_set.h"

enum
{
	ARG_PATH,
	ARG_CONVERSIONS,
	ARG_VALUE,
	ARG_NON_CONVERSIONS,
	ARG_OPTIONS
};

typedef struct PathSetup
{
	NameOrder order;
	Text separator;
	AmountReader conversions;
	AmountReader value;
	AmountReader non_conversions;
} PathSetup;

typedef struct PathState
{
	AggregateState base;
	PathSet set;
} PathState;

PG_FUNCTION_INFO_V1(attrib_paths_in);
Datum
attrib_paths_in(PG_FUNCTION_ARGS)
{
	return value_input(fcinfo, &paths_type);
}

PG_FUNCTION_INFO_V1(attrib_paths_recv);
Datum
attrib_paths_recv(PG_FUNCTION_ARGS)
{
	return value_receive(fcinfo, &paths_type);
}

/* merge_agg has neither options nor a collation, so it gets the defaults. */
static void *
create_setup(const AggregateCall *call)
{
	static const OptionSpec path_options[] = {OPTION(PathSetup, separator, OPTION_TEXT), {NULL}};
	PathSetup *setup = NEW(PathSetup);
	Argument name = {.type = TEXTOID, .collation = call->arguments[ARG_PATH].collation};

	setup->order = name_order_of(name_reader_create(&name));
	setup->conversions = amount_reader_create(call->arguments[ARG_CONVERSIONS]);
	setup->value = amount_reader_create(call->arguments[ARG_VALUE]);
	setup->non_conversions = amount_reader_create(call->arguments[ARG_NON_CONVERSIONS]);
	setup->separator = TEXT(">");
	OPTIONS_READ(call->constants[ARG_OPTIONS], {path_options, setup});
	if (setup->separator.length == 0)
		FAIL(PROBLEM_BAD_ARGUMENT, "option \"separator\" is empty",
			 .hint = "Give the text between channels, such as \">\" or \",\".");
	return setup;
}

static void
start(void *state, void *setup)
{
	path_set_start(&((PathState *) state)->set,
				   channels_create(dictionary_create(), ((PathSetup *) setup)->order));
}

static void
export_state(void *state, Writer *out)
{
	write_text(out, path_set_finish(&((PathState *) state)->set));
}

static void
import_state(void *state, Reader *in)
{
	path_set_merge(&((PathState *) state)->set, paths_open(read_text(in)));
}

static const AggregateKind path_kind = {
	"path_agg",       {"path", "conversions", "value", "non_conversions", "options"},
	1 << ARG_OPTIONS, sizeof(PathState),
	create_setup,     start,
	export_state,     import_state};

static double
read_journeys(const AmountReader *reader, NullableDatum datum)
{
	double count = read_amount(reader, datum);

	if (count < 0)
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("%s must not be negative", reader->converter.argument.label),
			 formatted("It counts journeys, but one row has the value %g.", count),
			 "The arguments are path, conversions, value, non_conversions. Put refunds in the "
			 "value.");
	return count;
}

PG_FUNCTION_INFO_V1(attrib_path_add);
Datum
attrib_path_add(PG_FUNCTION_ARGS)
{
	PathState *state = aggregate_state(fcinfo, &path_kind);
	const Argument *arguments = state->base.call->arguments;
	const PathSetup *setup = state->base.call->setup;
	NullableDatum path = fcinfo->args[ARG_PATH + 1];
	Tally tally = {read_journeys(&setup->conversions, ARG_OR_NULL(ARG_CONVERSIONS + 1)),
				   read_amount(&setup->value, ARG_OR_NULL(ARG_VALUE + 1)),
				   read_journeys(&setup->non_conversions, ARG_OR_NULL(ARG_NON_CONVERSIONS + 1))};

	if (tally.value != 0 && tally.conversions == 0)
		FAIL(
			PROBLEM_OUT_OF_RANGE,
			formatted("%s is not zero for a path without conversions", arguments[ARG_VALUE].label),
			formatted("One such row has the value %g.", tally.value),
			"The arguments are path, conversions, value, non_conversions. Pass NULL for no value.");
	if (path.isnull)
		path_set_add_names(&state->set, (TextList){0}, tally);
	else if (arguments[ARG_PATH].type == TEXTARRAYOID)
		path_set_add_names(&state->set, text_list_from_array(path.value), tally);
	else
		path_set_add_text(&state->set, text_from_datum(path.value), setup->separator, tally);
	PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(attrib_merge_add);
Datum
attrib_merge_add(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1))
	{
		fcinfo->isnull = PG_ARGISNULL(0);
		PG_RETURN_DATUM(PG_GETARG_DATUM(0));
	}

	PathState *state = aggregate_state(fcinfo, &path_kind);

	path_set_merge(&state->set, paths_open(bytes_of(PG_GETARG_DATUM(1))));
	PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(attrib_path_combine);
Datum
attrib_path_combine(PG_FUNCTION_ARGS)
{
	return aggregate_combine(fcinfo, &path_kind);
}

PG_FUNCTION_INFO_V1(attrib_path_final);
Datum
attrib_path_final(PG_FUNCTION_ARGS)
{
	return bytes_datum(path_set_present(&((PathState *) PG_GETARG_POINTER(0))->set));
}
