/*
 * describe.h
 *		Shows what a summary holds: its paths, its totals, and both in prose.
 */
#ifndef ATTRIB_ATTRIBUTION_DESCRIBE_H
#define ATTRIB_ATTRIBUTION_DESCRIBE_H

#include "base/table.h"
#include "journey/paths.h"

/* path, conversions, value, non_conversions */
extern Table *path_table(const Paths *paths);
extern Table *paths_metrics(const Paths *paths);
extern Text paths_summary(const Paths *paths);

#endif
