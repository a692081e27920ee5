/*
 * session_number.c
 *		attrib.session_number(at, gap, max_length, campaign, midnight_in) OVER (...)
 */
#include "pg/events.h"
#include "pg/window.h"

#include "journey/session.h"

enum
{
	ARG_AT,
	ARG_GAP,
	ARG_MAX_LENGTH,
	ARG_CAMPAIGN,
	ARG_MIDNIGHT_IN,
	ARG_COUNT
};

/* The function's fn_extra. */
typedef struct Numbering
{
	Argument arguments[ARG_COUNT];
	SessionRules rules;
	bool rules_vary;      /* from row to row */
	NameReader *campaign; /* NULL if it is the same on every row */
	Channels *campaigns;
	Span *ties;     /* the rows at the current time; `last` holds each one's place */
	int64 *numbers; /* theirs, by place */
	size_t capacity;
} Numbering;

typedef struct Partition
{
	SessionTracker tracker;
	int64 ties_start;
	int64 ties_end;
} Partition;

static void
read_rules(Numbering *numbering, WindowObject window)
{
	NullableDatum gap = current_argument(window, ARG_GAP);
	NullableDatum max_length = current_argument(window, ARG_MAX_LENGTH);
	NullableDatum zone = current_argument(window, ARG_MIDNIGHT_IN);
	SessionRules *rules = &numbering->rules;

	*rules = default_session_rules;
	rules->times_as_written = numbering->arguments[ARG_AT].type != TIMESTAMPTZOID;
	if (!gap.isnull)
		rules->gap = duration_from_interval("argument \"gap\"", gap.value);
	if (!max_length.isnull)
		rules->max_length = duration_from_interval("argument \"max_length\"", max_length.value);
	if (!zone.isnull)
		rules->midnight_in = zone_named("argument \"midnight_in\"", text_from_datum(zone.value));
}

static Numbering *
start_numbering(FunctionCallInfo fcinfo)
{
	static const char *const roles[] = {"at", "gap", "max_length", "campaign", "midnight_in", NULL};
	MemoryContext outer = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	Numbering *numbering = NEW(Numbering);
	const Argument *arguments = numbering->arguments;

	window_arguments(fcinfo, roles, numbering->arguments);
	require_time_type(&arguments[ARG_AT]);
	read_rules(numbering, PG_WINDOW_OBJECT());
	numbering->rules_vary = !arguments[ARG_GAP].is_literal ||
							!arguments[ARG_MAX_LENGTH].is_literal ||
							!arguments[ARG_MIDNIGHT_IN].is_literal;
	if (!arguments[ARG_CAMPAIGN].is_literal)
	{
		numbering->campaign = name_reader_create(&arguments[ARG_CAMPAIGN]);
		numbering->campaigns =
			channels_create(dictionary_create(), name_order_of(numbering->campaign));
		numbering->ties = NEW_ARRAY(Span, 0);
		numbering->numbers = NEW_ARRAY(int64, 0);
	}
	MemoryContextSwitchTo(outer);
	return fcinfo->flinfo->fn_extra = numbering;
}

/* Rows with equal times come in any order, so they are numbered together, in an order of ours. */
static void
number_ties(Numbering *numbering, Partition *partition, WindowObject window, int64 position,
			Instant at)
{
	WindowRow row = window_current_row(window, ARG_AT);
	size_t count = 0;

	do
	{
		uint32_t campaign = read_channel(numbering->campaigns, numbering->campaign,
										 row_argument(&row, ARG_CAMPAIGN));

		if (count == numbering->capacity)
		{
			RESERVE(numbering->ties, numbering->capacity, count + 1);
			numbering->numbers =
				host_resize(numbering->numbers, numbering->capacity, sizeof(int64));
		}
		numbering->ties[count] = (Span){at, (Instant) count, 1, campaign};
		count++;
	} while (window_next_row(&row) &&
			 read_optional_instant(&numbering->arguments[ARG_AT], row.lead_value) == at);
	spans_sort(numbering->ties, count, numbering->campaigns);
	if (numbering->campaign->is_loose) /* a name just met may now stand for the session's */
		partition->tracker.campaign =
			channels_unify(numbering->campaigns)[partition->tracker.campaign];
	for (const Span *tie = numbering->ties; tie < numbering->ties + count; tie++)
	{
		session_advance(&partition->tracker, &numbering->rules, at, tie->campaign);
		numbering->numbers[tie->last] = partition->tracker.number;
	}
	partition->ties_start = position;
	partition->ties_end = position + (int64) count;
}

PG_FUNCTION_INFO_V1(attrib_session_number);
Datum
attrib_session_number(PG_FUNCTION_ARGS)
{
	WindowObject window = PG_WINDOW_OBJECT();
	Numbering *numbering =
		fcinfo->flinfo->fn_extra ? fcinfo->flinfo->fn_extra : start_numbering(fcinfo);
	Partition *partition = WinGetPartitionLocalMemory(window, sizeof(Partition));
	int64 position = WinGetCurrentPosition(window);
	const Argument *time = &numbering->arguments[ARG_AT];
	Instant at = read_optional_instant(time, current_argument(window, ARG_AT));

	WinSetMarkPosition(window, position);
	if (at == NO_INSTANT)
		PG_RETURN_NULL();
	if (partition->tracker.number > 0 && at < partition->tracker.previous)
		reject_time_order("session_number", time);
	if (numbering->rules_vary)
		read_rules(numbering, window);
	if (!numbering->campaign)
	{
		session_advance(&partition->tracker, &numbering->rules, at, NO_CHANNEL);
		PG_RETURN_INT64(partition->tracker.number);
	}
	if (position >= partition->ties_end)
		number_ties(numbering, partition, window, position, at);
	PG_RETURN_INT64(numbering->numbers[position - partition->ties_start]);
}
