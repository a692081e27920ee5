/*
 * path_set.h
 *		Adds up paths, and makes an attrib.paths value of them.
 *
 * A set grows in the arena where it was made.
 */
#ifndef ATTRIB_JOURNEY_PATH_SET_H
#define ATTRIB_JOURNEY_PATH_SET_H

#include "journey/channels.h"
#include "journey/path_merge.h"

typedef struct WaitingPath WaitingPath;

typedef struct PathSet
{
	PathFacts facts; /* no flags until something is added */
	Channels *channels;
	Dictionary *paths; /* each is its channels' codes, as varints */
	Tally *tallies;    /* by a path's code */
	size_t tally_capacity;
	Credit *decay; /* by a channel's code */
	size_t decay_capacity;
	Writer keys;          /* of the waiting paths, and then of the one being added */
	WaitingPath *waiting; /* a large set looks paths up in batches */
	size_t waiting_count;
	SortedPaths *aside; /* a few large summaries, with their channels' codes, merged at the end */
	size_t aside_count;
} PathSet;

/* `channels` may hold more names than the set uses. */
extern void path_set_start(PathSet *set, Channels *channels);

/* The steps are codes of the set's channels.  The tally has been checked. */
extern void path_set_add(PathSet *set, const uint32_t *steps, size_t length, Tally tally);
extern void path_set_add_decay(PathSet *set, uint32_t channel, Credit credit);

/* A counted path as users give it: the names may be untrimmed, blank or missing. */
extern void path_set_add_names(PathSet *set, TextList names, Tally tally);
extern void path_set_add_text(PathSet *set, Text path, Text separator, Tally tally);

/* Adds a whole summary.  Raises an error if its options conflict with the set's. */
extern void path_set_merge(PathSet *set, const Paths *paths);

/* The same paths give the same bytes, in whatever order they came.  The set can grow on. */
extern Text path_set_finish(PathSet *set);

/* The same for a user, who is warned of channels that differ only in letter case. */
extern Text path_set_present(PathSet *set);

/* Puts the waiting paths into `paths` and `tallies`. */
extern void path_set_flush(PathSet *set);

#endif
