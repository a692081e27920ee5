/*
 * tasks.h
 *		The setting for the number of a fit's workers.  See base/tasks.h for their work.
 */
#ifndef ATTRIB_PG_TASKS_H
#define ATTRIB_PG_TASKS_H

extern int attrib_workers; /* -1 follows max_parallel_workers_per_gather */

#endif
