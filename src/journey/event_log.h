/*
 * event_log.h
 *		Keeps the events of many users, and turns them into attrib.paths.
 *
 * A row is the user's key, the time and the channel's code: 20 bytes with an
 * integer key.  Few events have a value, so one that does takes a second row.
 */
#ifndef ATTRIB_JOURNEY_EVENT_LOG_H
#define ATTRIB_JOURNEY_EVENT_LOG_H

#include "journey/journey.h"
#include "store/store.h"

#define EVENT_CONVERTED (UINT32_C(1) << 28)
#define EVENT_ALONE (UINT32_C(1) << 29)
#define EVENT_VALUE_FOLLOWS (UINT32_C(1) << 30)

/* What the groups of one aggregate call share. */
typedef struct EventFormat
{
	JourneyRules rules;
	StoreFormat *store;
	Channels *channels;
} EventFormat;

typedef struct EventLog
{
	Store store;
	const EventFormat *format;
	uint64_t skipped_rows;
} EventLog;

extern EventFormat event_format_create(JourneyRules rules, size_t key_size, NameOrder order,
									   uint64_t identity);
extern void event_log_start(EventLog *log, const EventFormat *format);

static inline void
put_event_row(char *row, size_t key_size, const uint64_t key[2], const void *time, uint32_t code)
{
	memcpy(row, &key[0], sizeof *key);
	if (key_size > sizeof *key)
		memcpy(row + sizeof *key, &key[1], sizeof *key);
	memcpy(row + key_size, time, sizeof(Instant));
	memcpy(row + key_size + sizeof(Instant), &code, sizeof code);
}

extern void event_log_add_conversion(EventLog *log, StoreFormat *format, const uint64_t key[2],
									 Instant at, uint32_t code, double value);

/* `format` is the log's, passed so that adding a row need not touch the log itself. */
static inline void
event_log_add(EventLog *log, const EventFormat *format, const uint64_t key[2], Instant at,
			  uint32_t channel, bool converted, double value)
{
	StoreFormat *rows = format->store;

	if (UNLIKELY(converted))
		event_log_add_conversion(log, rows, key, at, channel, value);
	else
		put_event_row(store_post(rows, &log->store, rows->row_size), rows->key_size, key, &at,
					  channel);
}

/* For an event without a user, or with NO_INSTANT as its time.  Only a conversion is kept. */
extern void event_log_add_alone(EventLog *log, Instant at, uint32_t channel, bool converted,
								double value);

extern void event_log_export(EventLog *log, Writer *out);
extern void event_log_import(EventLog *log, Reader *in);

/* An attrib.paths value.  More events may be added afterwards. */
extern Text event_log_paths(EventLog *log);

#endif
