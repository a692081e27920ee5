/*
 * session.c
 *		The rules of sessions, and the order in which they take events.
 */
#include "journey/session.h"

#include "base/sort.h"

const SessionRules default_session_rules = {.gap = DEFAULT_SESSION_GAP, .max_length = FOREVER};

const OptionSpec session_options[] = {
	OPTION(SessionRules, max_length, OPTION_DURATION),
	OPTION(SessionRules, midnight_in, OPTION_ZONE),
	{NULL},
};

static inline bool
span_precedes(const Span *a, const Span *b, const Channels *campaigns)
{
	if (LIKELY(a->first != b->first) || !campaigns || a->campaign == b->campaign)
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
