/*
 * session_log.c
 *		Collects one user's events, in any order, as spans that merge.
 */
#include "journey/session_log.h"

#define FEWEST_SPANS_TO_JOIN 256

/* The array of that many sessions would be close to PostgreSQL's 1 GB. */
#define MOST_SPANS 16000000

typedef struct __attribute__((packed, aligned(4), may_alias)) SpanRow
{
	Instant first;
	Instant last;
	uint64_t events;
	uint32_t campaign;
} SpanRow;

/* All of a log's spans.  It grows with the sessions, if only the gap splits them. */
typedef struct SpanList
{
	const SessionFormat *format;
	Span *spans;
	size_t count;
	size_t capacity;
} SpanList;

SessionFormat
session_format_create(SessionRules rules, const NameOrder *campaigns, uint64_t identity)
{
	StoreFormat *store = store_format_create(sizeof(SpanRow), 0, offsetof(SpanRow, campaign),
											 campaigns != NULL, identity);

	return (SessionFormat){rules, store,
						   campaigns ? channels_create(store->dictionaries[0], *campaigns) : NULL};
}

void
session_log_start(SessionLog *log)
{
	*log = (SessionLog){.arena = arena_current()};
}

/* Joins `span` to `known` if no other event, earlier or later, could ever part them. */
static ALWAYS_INLINE bool
absorb(Span *known, Span span, const SessionFormat *format)
{
	const SessionRules *rules = &format->rules;
	bool by_gap_alone = rules->max_length == FOREVER && !rules->midnight_in && !format->campaigns;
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

static Store *
store_of(SessionLog *log, const SessionFormat *format)
{
	if (log->earlier)
		return log->earlier;

	Arena *outer = arena_enter(log->arena);
	Store *store = NEW(Store);

	store_start(store, format->store);
	arena_enter(outer);
	return log->earlier = store;
}

static void
store_recent_spans(SessionLog *log, const SessionFormat *format)
{
	SpanRow *row = (SpanRow *) store_add(store_of(log, format), RECENT_SPANS * sizeof *row);

	for (const Span *span = log->recent; span < log->recent + RECENT_SPANS; span++)
		*row++ = (SpanRow){span->first, span->last, span->events, span->campaign};
	log->recent_count = 0;
}

static ALWAYS_INLINE void
add_span(SessionLog *log, const SessionFormat *format, Span span)
{
	if (log->recent_count > 0 && absorb(&log->recent[log->recent_count - 1], span, format))
		return;
	if (log->recent_count == RECENT_SPANS)
		store_recent_spans(log, format);
	log->recent[log->recent_count++] = span;
}

void
session_log_add(SessionLog *log, const SessionFormat *format, Instant at, uint32_t campaign)
{
	add_span(log, format, (Span){at, at, 1, campaign});
}

void
session_log_export(SessionLog *log, const SessionFormat *format, Writer *out)
{
	write_varint(out, log->recent_count);
	for (const Span *span = log->recent; span < log->recent + log->recent_count; span++)
	{
		write_bytes(out, span, sizeof *span);
		if (format->campaigns)
			write_text(out, format->campaigns->names->entries[span->campaign]);
	}
	write_varint(out, log->earlier != NULL);
	if (log->earlier)
		store_export(log->earlier, out);
}

void
session_log_import(SessionLog *log, const SessionFormat *format, Reader *in)
{
	for (size_t count = read_count(in, sizeof(Span)); count > 0; count--)
	{
		Span span;

		memcpy(&span, read_bytes(in, sizeof span), sizeof span);
		if (format->campaigns)
			span.campaign = channels_code(format->campaigns, read_text(in));
		add_span(log, format, span);
	}
	if (read_varint(in))
		store_import(store_of(log, format), in);
	if (format->campaigns && format->campaigns->names->count > MOST_CHANNELS + 1)
		channels_reject_count();
}

static void
join_spans(SpanList *list)
{
	size_t kept = 0;

	spans_sort(list->spans, list->count, list->format->campaigns);
	for (size_t i = 0; i < list->count; i++)
		if (kept == 0 || !absorb(&list->spans[kept - 1], list->spans[i], list->format))
			list->spans[kept++] = list->spans[i];
	list->count = kept;
	if (kept > MOST_SPANS)
		FAIL(PROBLEM_PAST_LIMIT, "too many events in one group of session_agg",
			 formatted("The limit is %d sessions, or as many distinct times where more than the "
					   "gap splits them.",
					   MOST_SPANS),
			 "Group by user, or use session_number.");
}

static void
list_rows(const char *rows, size_t count, void *context)
{
	SpanList *list = context;

	if (list->count + count > list->capacity && list->count >= FEWEST_SPANS_TO_JOIN)
	{
		join_spans(list);
		RESERVE(list->spans, list->capacity, 2 * list->count);
	}
	RESERVE(list->spans, list->capacity, list->count + count);
	for (const SpanRow *row = (const SpanRow *) rows; count-- > 0; row++)
		list->spans[list->count++] = (Span){row->first, row->last, row->events, row->campaign};
}

static SpanList
list_spans(const SessionLog *log, const SessionFormat *format)
{
	SpanList list = {format, NEW_ARRAY(Span, 4 * RECENT_SPANS), 0, 4 * RECENT_SPANS};

	if (log->earlier)
		store_scan(log->earlier, list_rows, &list);
	RESERVE(list.spans, list.capacity, list.count + RECENT_SPANS);
	memcpy(list.spans + list.count, log->recent, sizeof log->recent);
	list.count += log->recent_count;
	join_spans(&list);
	return list;
}

Table *
session_table(const SessionLog *log, const SessionFormat *format)
{
	static const Column columns[] = {{"number", COLUMN_INTEGER},
									 {"started_at", COLUMN_INTEGER},
									 {"ended_at", COLUMN_INTEGER},
									 {"events", COLUMN_INTEGER}};
	Table *table = TABLE_NEW(columns);
	SpanList list = list_spans(log, format);
	SessionTracker tracker = {0};
	int64_t events = 0;

	for (size_t i = 0; i <= list.count; i++)
	{
		SessionTracker before = tracker;
		const Span *span = i < list.count ? &list.spans[i] : NULL;

		if ((!span || session_advance(&tracker, &format->rules, span->first, span->campaign)) &&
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
