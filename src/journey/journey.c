/*
 * journey.c
 *		Splits one user's events into journeys, and says which touches count.
 */
#include "journey/journey.h"

#include <math.h>

#include "base/sort.h"
#include "journey/session.h"

const JourneyRules default_journey_rules = {.since = NO_INSTANT,
											.until = END_OF_TIME,
											.as_of = END_OF_TIME,
											.lookback = FOREVER,
											.half_life = 7 * ONE_DAY,
											.session_gap = -1,
											.inactivity = FOREVER,
											.repeat = REPEAT_RESET};

static const char *const repeat_names[] = {"reset", "inherit", NULL};

const OptionSpec journey_options[] = {
	OPTION(JourneyRules, since, OPTION_INSTANT),
	OPTION(JourneyRules, until, OPTION_INSTANT),
	OPTION(JourneyRules, lookback, OPTION_DURATION),
	OPTION(JourneyRules, half_life, OPTION_DURATION, .low = 1),
	OPTION(JourneyRules, session_gap, OPTION_DURATION),
	OPTION(JourneyRules, inactivity, OPTION_DURATION),
	OPTION(JourneyRules, as_of, OPTION_INSTANT),
	OPTION(JourneyRules, repeat, OPTION_CHOICE, .choices = repeat_names),
	{NULL},
};

void
journey_rules_check(const JourneyRules *rules)
{
	if (rules->since >= rules->until)
		FAIL(PROBLEM_BAD_ARGUMENT, "option \"since\" must be before option \"until\"",
			 .hint = "The period includes \"since\" and stops short of \"until\". For one day, "
					 "give the next day as \"until\".");
	if (rules->as_of != END_OF_TIME && rules->inactivity == FOREVER)
		FAIL(PROBLEM_BAD_ARGUMENT, "option \"as_of\" needs option \"inactivity\"",
			 "Without it, every journey that has not converted is still open.",
			 "Add the pause that ends a journey, such as \"inactivity\": \"30 days\".");
}

void
reject_user_size(void)
{
	FAIL(PROBLEM_PAST_LIMIT, "one user has too many events",
		 formatted("The limit is %u.", MOST_USER_EVENTS),
		 "Turn placeholder users such as 0 or 'unknown' into NULL.");
}

static inline bool
event_precedes(const Event *a, const Event *b, const Text *names)
{
	if (UNLIKELY(a->alone != b->alone))
		return b->alone;
	if (LIKELY(a->at != b->at))
		return a->at < b->at;
	if (a->converted != b->converted)
		return b->converted;
	if (a->channel != b->channel)
		return text_order(names[a->channel], names[b->channel]) < 0;
	return a->value < b->value;
}

DEFINE_SORT(sort_events, Event, event_precedes)

JourneyWalk *
walk_create(const JourneyRules *rules, Channels *channels)
{
	JourneyWalk *walk = NEW(JourneyWalk);

	walk->rules = rules;
	walk->channels = channels;
	walk->touches = NEW_ARRAY(const Event *, 0);
	walk->path = NEW_ARRAY(uint32_t, 0);
	walk->touched_in = NEW_ARRAY(uint64_t, 0);
	return walk;
}

static void
make_room(JourneyWalk *walk, size_t event_count)
{
	size_t channel_count = walk->rules->session_gap < 0 ? 0 : walk->channels->names->count;

	if (event_count > walk->touch_capacity)
	{
		RESERVE(walk->touches, walk->touch_capacity, event_count);
		walk->path = host_resize(walk->path, walk->touch_capacity, sizeof *walk->path);
	}
	if (channel_count > walk->channel_capacity)
	{
		RESERVE(walk->touched_in, walk->channel_capacity, channel_count);
		memset(walk->touched_in, 0, walk->channel_capacity * sizeof *walk->touched_in);
	}
}

void
walk_start(JourneyWalk *walk, Event *events, size_t count)
{
	if (walk->channels->order.compare)
	{
		const uint32_t *same_as = channels_unify(walk->channels);

		for (size_t i = 0; i < count; i++)
			events[i].channel = same_as[events[i].channel];
	}
	sort_events(events, count, walk->channels->names->entries);
	make_room(walk, count);
	walk->next = events;
	walk->end = events + count;
	walk->follows_order = false;
}

static inline bool
ends_journey(const JourneyWalk *walk, const Event *event)
{
	return event + 1 == walk->end || event->converted || event[1].alone ||
		   longer_than(event->at, event[1].at, walk->rules->inactivity);
}

static JourneyStatus
status_of(const JourneyRules *rules, const Event *last)
{
	if (!period_holds(rules, last->at))
		return JOURNEY_OUTSIDE_PERIOD;
	if (LIKELY(rules->as_of == END_OF_TIME))
		return JOURNEY_KEPT;

	bool has_ended = last->at <= rules->as_of &&
					 (last->converted || longer_than(last->at, rules->as_of, rules->inactivity));

	return has_ended ? JOURNEY_KEPT : JOURNEY_OPEN;
}

static void
apply_lookback(JourneyWalk *walk)
{
	Instant end = walk->last->converted ? walk->last->at : walk->touches[walk->touch_count - 1]->at;
	size_t dropped = 0;

	while (dropped < walk->touch_count &&
		   longer_than(walk->touches[dropped]->at, end, walk->rules->lookback))
		dropped++;
	if (dropped == 0)
		return;
	walk->touch_count -= dropped;
	memmove(walk->touches, walk->touches + dropped, walk->touch_count * sizeof *walk->touches);
	memmove(walk->path, walk->path + dropped, walk->touch_count * sizeof *walk->path);
}

/* Rows without a channel keep a session going too. */
static void
keep_one_touch_per_session(JourneyWalk *walk)
{
	SessionRules rules = {.gap = walk->rules->session_gap, .max_length = FOREVER};
	SessionTracker tracker = {0};
	const Event *event = walk->first;
	size_t kept = 0;

	for (size_t i = 0; i < walk->touch_count; i++)
	{
		const Event *touch = walk->touches[i];

		for (; event <= touch; event++)
			walk->session += session_advance(&tracker, &rules, event->at, NO_CHANNEL);
		if (walk->touched_in[touch->channel] == walk->session)
			continue;
		walk->touched_in[touch->channel] = walk->session;
		walk->touches[kept] = touch;
		walk->path[kept++] = touch->channel;
	}
	walk->touch_count = kept;
}

bool
walk_next(JourneyWalk *walk)
{
	const JourneyRules *rules = walk->rules;
	const Event *event = walk->next;
	size_t count = 0;

	if (event == walk->end)
		return false;
	for (walk->first = event;; event++)
	{
		if (event->channel != NO_CHANNEL && (event->converted || !event->alone))
		{
			walk->touches[count] = event;
			walk->path[count++] = event->channel;
		}
		if (ends_journey(walk, event))
			break;
	}
	walk->last = event;
	walk->next = event + 1;
	walk->status = status_of(rules, event);

	bool inherits = count == 0 && walk->follows_order && !event->alone;

	if (!inherits)
	{
		walk->touch_count = count;
		walk->follows_order = rules->repeat == REPEAT_INHERIT && event->converted;
	}
	if (walk->touch_count > 0 && rules->lookback != FOREVER)
		apply_lookback(walk);
	if (!inherits && rules->session_gap >= 0)
		keep_one_touch_per_session(walk);
	return true;
}

/* The last row of the next journey, if that is kept and inherits the touches unchanged. */
static const Event *
end_of_repeat(const JourneyWalk *walk)
{
	const Event *event = walk->next;

	if (event == walk->end || event->alone)
		return NULL;
	while (event->channel == NO_CHANNEL && !ends_journey(walk, event))
		event++;
	if (event->channel != NO_CHANNEL || status_of(walk->rules, event) != JOURNEY_KEPT ||
		(event->converted && longer_than(walk->touches[0]->at, event->at, walk->rules->lookback)))
		return NULL;
	return event;
}

Credit
walk_take_orders(JourneyWalk *walk)
{
	Credit orders = {1, walk->last->value};

	if (LIKELY(!walk->follows_order) || walk->touch_count == 0)
		return orders;
	for (const Event *last; (last = end_of_repeat(walk)); walk->next = last + 1)
		if (last->converted)
			orders = (Credit){orders.conversions + 1, orders.value + last->value};
	return orders;
}

/* Ages run from the newest touch, so the weights cannot all underflow. */
void
walk_decay_weights(const JourneyWalk *walk, double *weights)
{
	uint64_t newest = (uint64_t) walk->touches[walk->touch_count - 1]->at;
	double sum = 0;

	for (size_t i = 0; i < walk->touch_count; i++)
	{
		double age = (double) (newest - (uint64_t) walk->touches[i]->at);

		sum += weights[i] = exp2(-age / (double) walk->rules->half_life);
	}
	for (size_t i = 0; i < walk->touch_count; i++)
		weights[i] /= sum;
}
