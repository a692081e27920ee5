/*
 * path_merge.h
 *		Merges lists of paths that are already in order, without sorting them again.
 */
#ifndef ATTRIB_JOURNEY_PATH_MERGE_H
#define ATTRIB_JOURNEY_PATH_MERGE_H

#include "journey/paths.h"

typedef struct SortedPaths
{
	const Paths *paths;
	const uint32_t *channels; /* the result's number for each of its own; they must ascend */
} SortedPaths;

/* Equal paths become one.  The empty paths are left to the caller. */
extern void merge_sorted_paths(const SortedPaths *lists, size_t count, PathWriter *out);

#endif
