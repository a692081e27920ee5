/*
 * progress.h
 *		The side of progress reports that only pg/ sees.  See base/tasks.h for the other.
 */
#ifndef ATTRIB_PG_PROGRESS_H
#define ATTRIB_PG_PROGRESS_H

#include "pg/pg.h"

#include "port/atomics.h"

#include "base/tasks.h"

extern int attrib_progress_interval; /* in ms; 0 sends no notices */

/* Reports on the fit of this name.  The end must come after an error too. */
extern void progress_begin(const char *fit);
extern void progress_end(void);

/*
 * Counts this process's steps, or in the leader those of its workers too, in
 * shared memory.  NULL ends that, and must come before the memory goes.
 */
extern void progress_share(pg_atomic_uint64 *counter);

#endif
