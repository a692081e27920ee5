/*
 * module.c
 *		What happens when the library loads.
 */
#include "pg/pg.h"

#include <limits.h>

#include "utils/guc.h"

PG_MODULE_MAGIC;

#define DEFAULT_WORK_MEM (256 * 1024)

int attrib_work_mem = DEFAULT_WORK_MEM;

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
	MarkGUCPrefixReserved("attrib");
	temp_files_register_cleanup();
}
