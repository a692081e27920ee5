/*
 * session_log.h
 *		Collects one user's events, in any order, and lists their sessions.
 */
#ifndef ATTRIB_JOURNEY_SESSION_LOG_H
#define ATTRIB_JOURNEY_SESSION_LOG_H

#include "base/table.h"
#include "journey/session.h"
#include "store/store.h"

/* With so many, the state of a group just fills an allocation of 256 bytes. */
#define RECENT_SPANS 7

/* What the groups of one aggregate call share. */
typedef struct SessionFormat
{
	SessionRules rules;
	StoreFormat *store;
	Channels *campaigns; /* NULL if there are none */
} SessionFormat;

/* Most users have few sessions, and never need the store. */
typedef struct SessionLog
{
	size_t recent_count;
	Span recent[RECENT_SPANS];
	Store *earlier;
	Arena *arena;
} SessionLog;

/* `campaigns` is NULL if events have none. */
extern SessionFormat session_format_create(SessionRules rules, const NameOrder *campaigns,
										   uint64_t identity);
extern void session_log_start(SessionLog *log);
extern void session_log_add(SessionLog *log, const SessionFormat *format, Instant at,
							uint32_t campaign);
extern void session_log_export(SessionLog *log, const SessionFormat *format, Writer *out);
extern void session_log_import(SessionLog *log, const SessionFormat *format, Reader *in);

/* number, started_at, ended_at, events.  More events may be added afterwards. */
extern Table *session_table(const SessionLog *log, const SessionFormat *format);

#endif
