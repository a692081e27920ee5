/*
 * journey_agg.c
 *		attrib.journey_agg(user_id, at, channel, converted [, value [, options]]),
 *		and attrib.markov_agg, which goes on to solve the paths.
 */
#include "pg/aggregate.h"
#include "pg/events.h"
#include "pg/key.h"
#include "pg/rows.h"

#include "attribution/markov.h"
#include "journey/event_log.h"

enum
{
	ARG_USER,
	ARG_AT,
	ARG_CHANNEL,
	ARG_CONVERTED,
	ARG_VALUE,
	ARG_OPTIONS
};

typedef struct JourneySetup
{
	KeyReader user;
	NameReader *channel;
	AmountReader value;
	EventFormat format;
	MarkovOptions markov;
} JourneySetup;

typedef struct JourneyState
{
	AggregateState base;
	EventLog log;
} JourneyState;

static const AggregateKind markov_kind;

static void *
create_setup(const AggregateCall *call)
{
	const Argument *arguments = call->arguments;
	JourneySetup *setup = NEW(JourneySetup);
	OptionGroup more = {call->kind == &markov_kind ? markov_options : NULL, &setup->markov};

	require_time_type(&arguments[ARG_AT]);
	require_flag_type(&arguments[ARG_CONVERTED]);
	setup->user = key_reader_create(&arguments[ARG_USER]);
	setup->channel = name_reader_create(&arguments[ARG_CHANNEL]);
	setup->value = amount_reader_create(arguments[ARG_VALUE]);
	setup->markov = default_markov_options;
	setup->format = event_format_create(
		read_journey_rules(call->constants[ARG_OPTIONS], &arguments[ARG_AT], more),
		setup->user.size, name_order_of(setup->channel), call->identity);
	setup->format.store->is_exported = call->is_partial;
	return setup;
}

static void
start(void *state, void *setup)
{
	event_log_start(&((JourneyState *) state)->log, &((JourneySetup *) setup)->format);
}

static void
export_state(void *state, Writer *out)
{
	event_log_export(&((JourneyState *) state)->log, out);
}

static void
import_state(void *state, Reader *in)
{
	event_log_import(&((JourneyState *) state)->log, in);
}

#define JOURNEY_KIND(name)                                                                         \
	{                                                                                              \
		name, {"user_id", "at", "channel", "converted", "value", "options"}, 1 << ARG_OPTIONS,     \
			sizeof(JourneyState), create_setup, start, export_state, import_state                  \
	}

static const AggregateKind journey_kind = JOURNEY_KIND("journey_agg");
static const AggregateKind markov_kind = JOURNEY_KIND("markov_agg");

static ALWAYS_INLINE Datum
add_event(FunctionCallInfo fcinfo, const AggregateKind *kind)
{
	JourneyState *state = aggregate_state(fcinfo, kind);
	const Argument *arguments = aggregate_call(fcinfo)->arguments;
	const JourneySetup *setup = aggregate_call(fcinfo)->setup;
	const NullableDatum *row = fcinfo->args + 1;
	Instant at = read_optional_instant(&arguments[ARG_AT], row[ARG_AT]);
	uint32_t channel = read_channel(setup->format.channels, setup->channel, row[ARG_CHANNEL]);
	bool converted = read_optional_flag(&arguments[ARG_CONVERTED], row[ARG_CONVERTED]);
	double value = read_amount(&setup->value, ARG_OR_NULL(ARG_VALUE + 1));
	uint64_t key[2];

	if (LIKELY(at != NO_INSTANT && !key_is_missing(&setup->user, row[ARG_USER])))
	{
		read_key(&setup->user, row[ARG_USER].value, key);
		event_log_add(&state->log, &setup->format, key, at, channel, converted, value);
	}
	else
		event_log_add_alone(&state->log, at, channel, converted, value);
	PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(attrib_journey_add);
Datum
attrib_journey_add(PG_FUNCTION_ARGS)
{
	return add_event(fcinfo, &journey_kind);
}

PG_FUNCTION_INFO_V1(attrib_journey_combine);
Datum
attrib_journey_combine(PG_FUNCTION_ARGS)
{
	return aggregate_combine(fcinfo, &journey_kind);
}

PG_FUNCTION_INFO_V1(attrib_journey_final);
Datum
attrib_journey_final(PG_FUNCTION_ARGS)
{
	return bytes_datum(event_log_paths(&((JourneyState *) PG_GETARG_POINTER(0))->log));
}

PG_FUNCTION_INFO_V1(attrib_markov_add);
Datum
attrib_markov_add(PG_FUNCTION_ARGS)
{
	return add_event(fcinfo, &markov_kind);
}

PG_FUNCTION_INFO_V1(attrib_markov_combine);
Datum
attrib_markov_combine(PG_FUNCTION_ARGS)
{
	return aggregate_combine(fcinfo, &markov_kind);
}

PG_FUNCTION_INFO_V1(attrib_markov_final);
Datum
attrib_markov_final(PG_FUNCTION_ARGS)
{
	JourneyState *state = (JourneyState *) PG_GETARG_POINTER(0);
	const JourneySetup *setup = state->base.call->setup;
	const Paths *paths = paths_open(event_log_paths(&state->log));

	return return_row_array(fcinfo, markov_table(paths, &setup->markov));
}
