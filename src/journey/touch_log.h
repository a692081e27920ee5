/*
 * touch_log.h
 *		Keeps the events of many users, and yields each user's touches in order.
 */
#ifndef ATTRIB_JOURNEY_TOUCH_LOG_H
#define ATTRIB_JOURNEY_TOUCH_LOG_H

#include "journey/covariates.h"
#include "store/store.h"

#define POOLED_CHANNEL TEXT("(other)")

typedef struct TouchLog
{
	Store store;
	Channels *channels;
	uint64_t skipped_rows;
	uint64_t skipped_conversions;
} TouchLog;

/* `log` must lie in the current arena. */
extern void touch_log_start(TouchLog *log, NameOrder order, uint64_t identity);

/* The event's channel is a code of log->channels, perhaps NO_CHANNEL. */
extern void touch_log_add(TouchLog *log, const uint64_t key[2], Touch event);

/* For an event without a user or a time. */
extern void touch_log_skip(TouchLog *log, bool converted);

extern void touch_log_export(TouchLog *log, Writer *out);
extern void touch_log_import(TouchLog *log, Reader *in);

/* The channels that get covariates, in bytewise order, and then perhaps the pool of the rest. */
typedef struct TouchChannels
{
	TextList names;
	bool is_pooled;
	const uint32_t *by_code;
} TouchChannels;

extern TouchChannels touch_log_channels(TouchLog *log, const CovariateRules *rules);

typedef void (*TouchVisitor)(const uint64_t key[2], const Touch *touches, size_t count,
							 void *context);

typedef struct TouchCounts
{
	uint64_t lost_conversions; /* see touches_arrange() */
	uint64_t short_users;      /* who have touches, but fewer than min_touches */
} TouchCounts;

/* Visits users by their keys. */
extern TouchCounts touch_log_scan(TouchLog *log, const TouchChannels *channels,
								  const CovariateRules *rules, TouchVisitor visit, void *context);

#endif
