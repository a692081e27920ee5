/*
 * events.h
 *		Reads the time, channel, conversion and value of a row.
 *
 * journey_agg, session_agg and the window functions share these, so they accept
 * the same types and refuse the same input.
 */
#ifndef ATTRIB_PG_EVENTS_H
#define ATTRIB_PG_EVENTS_H

#include "pg/argument.h"
#include "pg/options.h"

#include "journey/journey.h"

static inline NameOrder
name_order_of(NameReader *reader)
{
	return reader->is_loose ? (NameOrder){name_order, reader} : (NameOrder){0};
}

static ALWAYS_INLINE uint32_t
read_channel(Channels *channels, NameReader *reader, NullableDatum datum)
{
	return datum.isnull ? NO_CHANNEL : channels_code(channels, read_name(reader, datum.value));
}

static inline Instant
read_optional_instant(const Argument *argument, NullableDatum datum)
{
	return datum.isnull ? NO_INSTANT : read_instant(argument, datum.value);
}

static inline bool
read_optional_flag(const Argument *argument, NullableDatum datum)
{
	return !datum.isnull && read_flag(argument, datum.value);
}

/* Reads the journey options, and with them those of `more` unless its specs are NULL. */
static inline JourneyRules
read_journey_rules(NullableDatum options, const Argument *at, OptionGroup more)
{
	JourneyRules rules = default_journey_rules;
	OptionGroup groups[] = {{journey_options, &rules, at->type != TIMESTAMPTZOID}, more};

	options_read(options, groups, more.specs ? 2 : 1);
	journey_rules_check(&rules);
	return rules;
}

#endif
