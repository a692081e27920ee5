/*
 * session.c
 *		Collects one user's events, in any order, as spans that merge.
 */
#include "journey/session.h"

#include "base/sort.h"

#define FIRST_SPANS 2
#define FEWEST_SPANS_TO_JOIN 256

/* The array of that many sessions would be close to PostgreSQL's 1 GB. */
#define MOST_SPANS 16000000

const SessionRules default_session_rules = {.gap = DEFAULT_SESSION_GAP, .max_length = FOREVER};

const OptionSpec session_options[] = {
	OPTION(SessionRules, max_length, OPTION_DURATION),
	OPTION(SessionRules, midnight_in, OPTION_ZONE),
	{NULL},
};

static inline bool
span_precedes(const Span *a, const Span *b, const Channels *campaigns)
{
	if (LIKELY(a->first != b->first) || a->campaign == b->campaign)
		return a->first < b->first;
	if (a->campaign == NO_CHANNEL || b->campaign == NO_CHANNEL)
		return b->campaign == NO_CHANNEL;

	const Text *names = campaigns->names->entries;

	return text_order(names[a->campaign], names[b->campaign]) < 0;
}

DEFINE_SORT(order_spans, Span, span_precedes)

void
spans_sort(Span *spans, size_t count, Channels *campaigns)
{
	const uint32_t *same_as = campaigns ? channels_unify(campaigns) : NULL;

	for (size_t i = 0; same_as && i < count; i++)
		spans[i].campaign = same_as[spans[i].campaign];
	order_spans(spans, count, campaigns);
}

/* Joins `span` to `known` if no other event, earlier or later, could ever part them. */
static inline bool
absorb(Span *known, Span span, const SessionSetup *setup)
{
	const SessionRules *rules = &setup->rules;
	bool by_gap_alone = rules->max_length == FOREVER && !rules->midnight_in && !setup->campaigns;
	Duration reach = by_gap_alone ? rules->gap : 0;

	if (span.campaign != known->campaign ||
		(span.first > known->last && longer_than(known->last, span.first, reach)) ||
		(span.last < known->first && longer_than(span.last, known->first, reach)))
		return false;
	known->first = LESSER(known->first, span.first);
	known->last = GREATER(known->last, span.last);
	known->events += span.events;
	return true;
}

static void
join_spans(SessionLog *log)
{
	uint32_t kept = 0;

	spans_sort(log->spans, log->count, log->setup->campaigns);
	for (uint32_t i = 0; i < log->count; i++)
		if (kept == 0 || !absorb(&log->spans[kept - 1], log->spans[i], log->setup))
			log->spans[kept++] = log->spans[i];
	log->count = kept;
	if (kept > MOST_SPANS)
		FAIL(PROBLEM_PAST_LIMIT, "too many events in one group of session_agg",
			 formatted("The limit is %d sessions, or as many distinct times where more than the "
					   "gap splits them.",
					   MOST_SPANS),
			 "Group by user, or use session_number.");
}

void
session_log_start(SessionLog *log, const SessionSetup *setup)
{
	*log = (SessionLog){setup, NEW_ARRAY(Span, FIRST_SPANS), 0, FIRST_SPANS};
}

void
session_log_add(SessionLog *log, Span span)
{
	if (log->count > 0 && absorb(&log->spans[log->count - 1], span, log->setup))
		return;
	if (log->count == log->capacity)
	{
		if (log->count >= FEWEST_SPANS_TO_JOIN)
			join_spans(log);
		RESERVE(log->spans, log->capacity, 2 * log->count + 1);
	}
	log->spans[log->count++] = span;
}

void
session_log_export(SessionLog *log, Writer *out)
{
	const Channels *campaigns = log->setup->campaigns;

	join_spans(log);
	write_varint(out, log->count);
	for (const Span *span = log->spans; span < log->spans + log->count; span++)
	{
		write_bytes(out, span, sizeof *span);
		if (campaigns)
			write_text(out, campaigns->names->entries[span->campaign]);
	}
}

void
session_log_import(SessionLog *log, Reader *in)
{
	for (size_t count = read_count(in, sizeof(Span)); count > 0; count--)
	{
		Span span;

		memcpy(&span, read_bytes(in, sizeof span), sizeof span);
		if (log->setup->campaigns)
			span.campaign = channels_code(log->setup->campaigns, read_text(in));
		session_log_add(log, span);
	}
}

Table *
session_table(SessionLog *log)
{
	static const Column columns[] = {{"number", COLUMN_INTEGER},
									 {"started_at", COLUMN_INTEGER},
									 {"ended_at", COLUMN_INTEGER},
									 {"events", COLUMN_INTEGER}};
	Table *table = TABLE_NEW(columns);
	SessionTracker tracker = {0};
	int64_t events = 0;

	join_spans(log);
	for (uint32_t i = 0; i <= log->count; i++)
	{
		SessionTracker before = tracker;
		const Span *span = i < log->count ? &log->spans[i] : NULL;

		if ((!span || session_advance(&tracker, &log->setup->rules, span->first, span->campaign)) &&
			events > 0)
		{
			TABLE_ADD(table, {.integer = before.number}, {.integer = before.started},
					  {.integer = before.previous}, {.integer = events});
			events = 0;
			host_check_interrupts();
		}
		if (span)
		{
			tracker.previous = span->last;
			events += (int64_t) span->events;
		}
	}
	return table;
}
