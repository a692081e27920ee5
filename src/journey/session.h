/*
 * session.h
 *		Splits one user's events into sessions.
 */
#ifndef ATTRIB_JOURNEY_SESSION_H
#define ATTRIB_JOURNEY_SESSION_H

#include "base/options.h"
#include "journey/channels.h"

#define DEFAULT_SESSION_GAP (30 * ONE_MINUTE)

typedef struct SessionRules
{
	Duration gap;
	Duration max_length;
	const Zone *midnight_in; /* NULL: midnight splits nothing */
	bool times_as_written;   /* they are already clock times, in whichever zone */
} SessionRules;

extern const SessionRules default_session_rules;
extern const OptionSpec session_options[];

/* Follows events in time order.  Starts zeroed. */
typedef struct SessionTracker
{
	int64_t number; /* of the current session, from 1 */
	Instant started;
	Instant previous;
	int64_t day;
	uint32_t campaign;
} SessionTracker;

/* Takes the next event, and returns whether it starts a session. */
static inline bool
session_advance(SessionTracker *tracker, const SessionRules *rules, Instant at, uint32_t campaign)
{
	int64_t day = rules->midnight_in
					  ? host_day_number(at, rules->times_as_written ? NULL : rules->midnight_in)
					  : 0;
	bool starts = tracker->number == 0 || longer_than(tracker->previous, at, rules->gap) ||
				  longer_than(tracker->started, at, rules->max_length) || day != tracker->day ||
				  (campaign != NO_CHANNEL && campaign != tracker->campaign);

	if (starts)
		*tracker = (SessionTracker){tracker->number + 1, at, at, day, campaign};
	tracker->previous = at;
	return starts;
}

/* Events that must share a session: those at one time or, under the gap rule alone, a stretch. */
typedef struct Span
{
	Instant first;
	Instant last;
	uint64_t events : 44;
	uint64_t campaign : 20;
} Span;

/* By time; at equal times by campaign, bytewise, and those without one last. */
extern void spans_sort(Span *spans, size_t count, Channels *campaigns);

#endif
