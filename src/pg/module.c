/*
 * module.c
 *		What happens when the library loads.
 */
#include "pg/pg.h"

#include <limits.h>

#include "postmaster/bgworker_internals.h"
#include "utils/guc.h"

#include "pg/progress.h"
#include "pg/tasks.h"

PG_MODULE_MAGIC;

#define DEFAULT_WORK_MEM (256 * 1024)
#define DEFAULT_WORKERS (-1)
#define DEFAULT_PROGRESS_INTERVAL 5000

int attrib_work_mem = DEFAULT_WORK_MEM;
int attrib_workers = DEFAULT_WORKERS;
int attrib_progress_interval = DEFAULT_PROGRESS_INTERVAL;

extern PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	DefineCustomIntVariable("attrib.work_mem",
							"Sets the memory in which each process may keep aggregated rows.",
							"All groups and aggregates share it. Further rows go to a "
							"temporary file.",
							&attrib_work_mem, DEFAULT_WORK_MEM, 64, MAX_KILOBYTES, PGC_USERSET,
							GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomIntVariable("attrib.workers", "Sets the number of workers that help a fit.",
							"-1 follows max_parallel_workers_per_gather.", &attrib_workers,
							DEFAULT_WORKERS, -1, MAX_PARALLEL_WORKER_LIMIT, PGC_USERSET, 0, NULL,
							NULL, NULL);
	DefineCustomIntVariable(
		"attrib.progress_interval", "Sets the time between a fit's notices of its progress.",
		"0 turns them off.", &attrib_progress_interval, DEFAULT_PROGRESS_INTERVAL, 0, INT_MAX,
		PGC_USERSET, GUC_UNIT_MS, NULL, NULL, NULL);
	MarkGUCPrefixReserved("attrib");
	temp_files_register_cleanup();
}
