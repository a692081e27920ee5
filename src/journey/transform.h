/*
 * transform.h
 *		Rewrites the paths of a summary.
 */
#ifndef ATTRIB_JOURNEY_TRANSFORM_H
#define ATTRIB_JOURNEY_TRANSFORM_H

#include "base/options.h"
#include "journey/paths.h"

typedef enum Collapse
{
	COLLAPSE_NONE,
	COLLAPSE_RUNS,        /* a a b a becomes a b a */
	COLLAPSE_FIRST_VISITS /* a a b a becomes a b */
} Collapse;

/* The steps apply in this order.  A zeroed struct changes nothing. */
typedef struct Transform
{
	TextPairs rename; /* old name, new name */
	TextPairs group;  /* new name, old name */
	TextList drop;
	bool keep_if_emptied;
	double pool_below;  /* journeys that a channel must be in, or it becomes (other) */
	int64_t pool_after; /* this many of the most common channels */
	Collapse collapse;
	int64_t keep_last;
} Transform;

extern const OptionSpec transform_options[];

/* Returns an attrib.paths value. */
extern Text paths_transform(const Paths *paths, const Transform *transform);

#endif
