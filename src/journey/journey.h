/*
 * journey.h
 *		Splits one user's events into journeys, and says which touches count.
 *
 * journey_agg and the window functions all walk events with this code, so they
 * cannot disagree on where a journey ends.
 */
#ifndef ATTRIB_JOURNEY_JOURNEY_H
#define ATTRIB_JOURNEY_JOURNEY_H

#include "base/options.h"
#include "journey/channels.h"
#include "journey/paths.h"

/* The time of an event that has none, and the bounds of an unlimited period. */
#define NO_INSTANT INT64_MIN
#define END_OF_TIME INT64_MAX

#define MOST_USER_EVENTS (UINT32_C(1) << 24)

typedef enum RepeatRule
{
	REPEAT_RESET,
	REPEAT_INHERIT /* an order with no new touch takes the previous order's path */
} RepeatRule;

typedef struct JourneyRules
{
	Instant since; /* keep the journeys that end in [since, until) */
	Instant until;
	Instant as_of;
	Duration lookback;
	Duration half_life;
	Duration session_gap; /* -1: every touch counts */
	Duration inactivity;
	RepeatRule repeat;
} JourneyRules;

extern const JourneyRules default_journey_rules;
extern const OptionSpec journey_options[];

/* Raises an error if the rules contradict each other. */
extern void journey_rules_check(const JourneyRules *rules);

static inline bool
period_holds(const JourneyRules *rules, Instant at)
{
	if (at == NO_INSTANT)
		return rules->since == NO_INSTANT && rules->until == END_OF_TIME;
	return at >= rules->since && at < rules->until;
}

typedef struct Event
{
	Instant at;
	double value;
	uint32_t channel;
	uint32_t row : 30; /* for the caller */
	uint32_t converted : 1;
	uint32_t alone : 1; /* it has no user or no time, so it is a journey by itself */
} Event;

typedef enum JourneyStatus
{
	JOURNEY_KEPT,
	JOURNEY_OPEN, /* at as_of */
	JOURNEY_OUTSIDE_PERIOD
} JourneyStatus;

/* One serves many users in turn.  The first members describe the current journey. */
typedef struct JourneyWalk
{
	const Event *first;
	const Event *last; /* the conversion, if it has one */
	JourneyStatus status;
	size_t touch_count;
	const Event **touches; /* with REPEAT_INHERIT, they may be an earlier journey's */
	uint32_t *path;        /* their channels */

	const JourneyRules *rules;
	Channels *channels;
	const Event *next;
	const Event *end;
	bool follows_order;
	size_t touch_capacity;
	uint64_t *touched_in; /* by channel: the last session that it was in */
	size_t channel_capacity;
	uint64_t session;
} JourneyWalk;

extern JourneyWalk *walk_create(const JourneyRules *rules, Channels *channels);

/* Sorts a user's events, which must outlive the walk over them. */
extern void walk_start(JourneyWalk *walk, Event *events, size_t count);
extern bool walk_next(JourneyWalk *walk);

/*
 * The orders of a kept journey that converts.  Later orders that inherit the
 * very same touches become part of it, so that their path is handled only once.
 */
extern Credit walk_take_orders(JourneyWalk *walk);

/* Rows that neither touch a channel nor convert make no journey. */
static inline bool
walk_is_journey(const JourneyWalk *walk)
{
	return walk->last->converted || (walk->touch_count > 0 && !walk->follows_order);
}

/* The time-decay weight of each touch.  They sum to 1. */
extern void walk_decay_weights(const JourneyWalk *walk, double *weights);

extern _Noreturn void reject_user_size(void);

#endif
