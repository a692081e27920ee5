/*
 * warnings.h
 *		Keeps the warnings that a fit or a report raises, so that they outlive the statement.
 */
#ifndef ATTRIB_BASE_WARNINGS_H
#define ATTRIB_BASE_WARNINGS_H

#include "base/table.h"

/* An empty table of message, detail and hint. */
extern Table *warnings_new(void);

/* Such a table, which gains each distinct warning until the current arena is released. */
extern const Table *warnings_keep(void);

#endif
