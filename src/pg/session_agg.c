/*
 * session_agg.c
 *		attrib.session_agg(at [, gap [, campaign] [, options]])
 */
#include "pg/aggregate.h"
#include "pg/events.h"
#include "pg/rows.h"

#include "journey/session.h"

enum
{
	ARG_AT,
	ARG_GAP,
	ARG_CAMPAIGN
};

typedef struct SessionAggSetup
{
	SessionSetup sessions;
	NameReader *campaign;
} SessionAggSetup;

typedef struct SessionState
{
	AggregateState base;
	SessionLog log;
} SessionState;

static void *
create_setup(const AggregateCall *call)
{
	SessionAggSetup *setup = NEW(SessionAggSetup);
	SessionRules *rules = &setup->sessions.rules;
	bool has_campaign = call->argument_count == 4;

	require_time_type(&call->arguments[ARG_AT]);
	*rules = default_session_rules;
	rules->times_as_written = call->arguments[ARG_AT].type != TIMESTAMPTZOID;
	if (!call->constants[ARG_GAP].isnull)
		rules->gap = duration_from_interval("argument \"gap\"", call->constants[ARG_GAP].value);
	OPTIONS_READ(call->constants[has_campaign ? 3 : 2], {session_options, rules});
	if (has_campaign)
	{
		setup->campaign = name_reader_create(&call->arguments[ARG_CAMPAIGN]);
		setup->sessions.campaigns =
			channels_create(dictionary_create(), name_order_of(setup->campaign));
	}
	return setup;
}

static void
start(void *state, void *setup)
{
	session_log_start(&((SessionState *) state)->log, &((SessionAggSetup *) setup)->sessions);
}

static void
export_state(void *state, Writer *out)
{
	session_log_export(&((SessionState *) state)->log, out);
}

static void
import_state(void *state, Reader *in)
{
	session_log_import(&((SessionState *) state)->log, in);
}

/* The options come last in each overload, so that with a campaign is a kind of its own. */
static const AggregateKind plain_kind = {"session_agg",   {"at", "gap", "options"},
										 1 << 1 | 1 << 2, sizeof(SessionState),
										 create_setup,    start,
										 export_state,    import_state};
static const AggregateKind campaign_kind = {"session_agg",   {"at", "gap", "campaign", "options"},
											1 << 1 | 1 << 3, sizeof(SessionState),
											create_setup,    start,
											export_state,    import_state};

PG_FUNCTION_INFO_V1(attrib_session_add);
Datum
attrib_session_add(PG_FUNCTION_ARGS)
{
	SessionState *state = aggregate_state(fcinfo, PG_NARGS() == 5 ? &campaign_kind : &plain_kind);
	const AggregateCall *call = state->base.call;
	const SessionAggSetup *setup = call->setup;
	const NullableDatum *row = fcinfo->args + 1;

	if (!row[ARG_AT].isnull)
	{
		Instant at = read_instant(&call->arguments[ARG_AT], row[ARG_AT].value);
		uint32_t campaign = setup->campaign ? read_channel(setup->sessions.campaigns,
														   setup->campaign, row[ARG_CAMPAIGN])
											: NO_CHANNEL;

		session_log_add(&state->log, (Span){at, at, 1, campaign});
	}
	PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(attrib_session_combine);
Datum
attrib_session_combine(PG_FUNCTION_ARGS)
{
	return aggregate_combine(fcinfo, &plain_kind);
}

PG_FUNCTION_INFO_V1(attrib_campaign_session_combine);
Datum
attrib_campaign_session_combine(PG_FUNCTION_ARGS)
{
	return aggregate_combine(fcinfo, &campaign_kind);
}

PG_FUNCTION_INFO_V1(attrib_session_final);
Datum
attrib_session_final(PG_FUNCTION_ARGS)
{
	SessionState *state = (SessionState *) PG_GETARG_POINTER(0);

	if (state->log.count == 0)
		PG_RETURN_NULL();
	return return_row_array(fcinfo, session_table(&state->log));
}
