/*
 * paths.h
 *		attrib.paths: each distinct path of channels, with its outcomes.
 *
 * docs/values.md describes the format.  Channels and paths are sorted, and a
 * path is stored as what it adds to a prefix of the one before.  Readers walk
 * these bytes with a cursor, and can reuse their work on the shared prefix.
 */
#ifndef ATTRIB_JOURNEY_PATHS_H
#define ATTRIB_JOURNEY_PATHS_H

#include "base/envelope.h"

/* Past these, sums would lose whole journeys or overflow. */
#define MOST_JOURNEYS 1e15
#define MOST_VALUE 1e150

#define UNATTRIBUTED TEXT("(unattributed)")
#define POOLED TEXT("(other)")

typedef struct Tally
{
	double conversions;
	double value;
	double non_conversions;
} Tally;

typedef struct Credit
{
	double conversions;
	double value;
} Credit;

/* The options that summaries must share to be merged. */
typedef enum PathSetting
{
	SETTING_COLLAPSE,
	SETTING_KEEP_LAST,
	SETTING_LOOKBACK, /* this and the rest apply only to summaries of events */
	SETTING_HALF_LIFE,
	SETTING_SESSION_GAP,
	SETTING_INACTIVITY,
	SETTING_REPEAT,
	SETTING_COUNT
} PathSetting;

typedef enum PathCounter
{
	COUNTER_EVENTS,
	COUNTER_SKIPPED_ROWS,
	COUNTER_OPEN_JOURNEYS,
	COUNTER_UNDATED_CONVERSIONS,
	COUNTER_COUNT
} PathCounter;

typedef enum PathFlag
{
	PATHS_FROM_EVENTS = 1,     /* at least in part */
	PATHS_FROM_COUNTS = 2,     /* likewise; these have no times */
	PATHS_TOUCHES_REMOVED = 4, /* by transform(), after time decay was added up */
	PATHS_ALL_FLAGS = 7
} PathFlag;

/* How a summary was made. */
typedef struct PathFacts
{
	unsigned flags;
	int64_t settings[SETTING_COUNT];
	uint64_t counters[COUNTER_COUNT];
} PathFacts;

static inline bool
facts_have_decay(const PathFacts *facts)
{
	return facts->flags == PATHS_FROM_EVENTS;
}

/* An opened value.  It borrows the value's bytes. */
typedef struct Paths
{
	PathFacts facts;
	TextList channels; /* in bytewise order; a step is an index into them */
	Credit *decay;     /* by channel, or NULL */
	Tally empty;       /* the path without touches, which cursors leave out */
	size_t path_count;
	size_t longest;
	Reader encoded;
} Paths;

extern const ValueType paths_type;

extern Paths *paths_open(Text value);

/* Takes the paths of a value in order. */
typedef struct PathWriter
{
	Writer bytes;
	size_t count;
	size_t longest;
	Tally size; /* the sums that the limits apply to */
} PathWriter;

extern void path_write(PathWriter *out, const uint32_t *steps, size_t length, size_t shared,
					   Tally tally);

/* A value of those paths, and of the header's facts, channels, decay and empty path. */
extern Text paths_seal(const Paths *header, const PathWriter *paths);

static inline void
tally_add(Tally *sum, Tally more)
{
	sum->conversions += more.conversions;
	sum->value += more.value;
	sum->non_conversions += more.non_conversions;
}

static inline double
tally_journeys(Tally tally)
{
	return tally.conversions + tally.non_conversions;
}

typedef struct PathCursor
{
	uint32_t *steps;
	size_t length;
	size_t shared; /* this many steps are those of the path before */
	Tally tally;

	const Paths *paths;
	Reader in;
	size_t remaining;
	size_t work; /* since the last check for interrupts */
} PathCursor;

#define CURSOR_WORK_UNINTERRUPTED 4096

static ALWAYS_INLINE PathCursor
paths_cursor(const Paths *paths)
{
	return (PathCursor){.steps = NEW_ARRAY(uint32_t, paths->longest),
						.paths = paths,
						.in = paths->encoded,
						.remaining = paths->path_count};
}

static ALWAYS_INLINE Tally
read_tally(Reader *in)
{
	Tally tally = {.conversions = read_number(in)};

	if (tally.conversions != 0)
		tally.value = read_number(in);
	tally.non_conversions = read_number(in);
	return tally;
}

static ALWAYS_INLINE bool
path_next(PathCursor *cursor)
{
	if (cursor->remaining == 0)
		return false;
	cursor->remaining--;

	uint64_t shared = read_varint(&cursor->in);
	uint64_t added = read_varint(&cursor->in);

	if (UNLIKELY(shared > cursor->length || added - 1 >= cursor->paths->longest - shared))
		reader_reject(&cursor->paths->encoded, "A path has an impossible length.");
	cursor->shared = shared;
	cursor->length = shared + added;
	for (size_t i = shared; i < shared + added; i++)
	{
		uint64_t step = read_varint(&cursor->in);

		if (UNLIKELY(step >= cursor->paths->channels.count))
			reader_reject(&cursor->paths->encoded, "A path has an unknown channel.");
		cursor->steps[i] = (uint32_t) step;
	}
	cursor->tally = read_tally(&cursor->in);
	if (UNLIKELY((cursor->work += cursor->length) > CURSOR_WORK_UNINTERRUPTED))
	{
		cursor->work = 0;
		host_check_interrupts();
	}
	return true;
}

/*
 * The empty path's tally if it needs a row of its own, or else zero.  With a
 * channel of that very name, its credit is added to the channel's instead.
 */
extern Tally paths_unattributed(const Paths *paths, Credit *credit);

/* For each channel, the tally of the paths that touch it. */
extern Tally *paths_reach(const Paths *paths);

#endif
