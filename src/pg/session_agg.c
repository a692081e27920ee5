/*
 * session_agg.c
 *		attrib.session_agg(at [, gap [, campaign] [, options]])
 */
#include "pg/aggregate.h"
#include "pg/events.h"
#include "pg/rows.h"

#include "journey/session_log.h"

enum
{
	ARG_AT,
	ARG_GAP,
	ARG_CAMPAIGN
};

typedef struct SessionSetup
{
	SessionFormat format;
	NameReader *campaign;
} SessionSetup;

typedef struct SessionState
{
	AggregateState base;
	SessionLog log;
} SessionState;

static void *
create_setup(const AggregateCall *call)
{
	SessionSetup *setup = NEW(SessionSetup);
	SessionRules rules = default_session_rules;
	bool has_campaign = call->argument_count == 4;
	NameOrder order;

	require_time_type(&call->arguments[ARG_AT]);
	rules.times_as_written = call->arguments[ARG_AT].type != TIMESTAMPTZOID;
	if (!call->constants[ARG_GAP].isnull)
		rules.gap = duration_from_interval("argument \"gap\"", call->constants[ARG_GAP].value);
	OPTIONS_READ(call->constants[(has_campaign ? ARG_CAMPAIGN : ARG_GAP) + 1],
				 {session_options, &rules});
	if (has_campaign)
	{
		setup->campaign = name_reader_create(&call->arguments[ARG_CAMPAIGN]);
		order = name_order_of(setup->campaign);
	}
	setup->format = session_format_create(rules, has_campaign ? &order : NULL, call->identity);
	setup->format.store->is_exported = call->is_partial;
	return setup;
}

static const SessionFormat *
format_of(const SessionState *state)
{
	return &((const SessionSetup *) state->base.call->setup)->format;
}

static void
start(void *state, void *setup)
{
	session_log_start(&((SessionState *) state)->log);
}

static void
export_state(void *state, Writer *out)
{
	session_log_export(&((SessionState *) state)->log, format_of(state), out);
}

static void
import_state(void *state, Reader *in)
{
	session_log_import(&((SessionState *) state)->log, format_of(state), in);
}

/* The options come last in each overload, so that with a campaign is a kind of its own. */
#define SESSION_KIND(options, ...)                                                                 \
	{                                                                                              \
		"session_agg", {"at", "gap", __VA_ARGS__}, 1 << ARG_GAP | 1 << (options),                  \
			sizeof(SessionState), create_setup, start, export_state, import_state,                 \
			.is_per_user = true                                                                    \
	}

static const AggregateKind plain_kind = SESSION_KIND(ARG_GAP + 1, "options");
static const AggregateKind campaign_kind = SESSION_KIND(ARG_CAMPAIGN + 1, "campaign", "options");

PG_FUNCTION_INFO_V1(attrib_session_add);
Datum
attrib_session_add(PG_FUNCTION_ARGS)
{
	SessionState *state = aggregate_state(fcinfo, PG_NARGS() == 5 ? &campaign_kind : &plain_kind);
	const AggregateCall *call = aggregate_call(fcinfo);
	const SessionSetup *setup = call->setup;
	const NullableDatum *row = fcinfo->args + 1;

	if (!row[ARG_AT].isnull)
	{
		Instant at = read_instant(&call->arguments[ARG_AT], row[ARG_AT].value);
		uint32_t campaign = setup->campaign ? read_channel(setup->format.campaigns, setup->campaign,
														   row[ARG_CAMPAIGN])
											: NO_CHANNEL;

		session_log_add(&state->log, &setup->format, at, campaign);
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
	const SessionState *state = (SessionState *) PG_GETARG_POINTER(0);
	const Table *sessions = session_table(&state->log, format_of(state));

	if (sessions->row_count == 0)
		PG_RETURN_NULL();
	return return_row_array(fcinfo, sessions);
}
