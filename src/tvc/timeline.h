/*
 * timeline.h
 *		The distinct times of a fit's rows, which place its knots and the points of its curves.
 */
#ifndef ATTRIB_TVC_TIMELINE_H
#define ATTRIB_TVC_TIMELINE_H

#include "base/options.h"
#include "numeric/spline.h"
#include "tvc/cells.h"

/* Beyond this many, only the first and the last are remembered. */
#define MOST_TIMES 100000

#define DEFAULT_KNOTS (-1)

typedef struct Timeline
{
	double low;
	double high;
	Dictionary *seen;
} Timeline;

extern Timeline timeline_create(void);

static inline bool
timeline_is_complete(const Timeline *timeline)
{
	return timeline->seen->count <= MOST_TIMES;
}

static ALWAYS_INLINE void
timeline_add(Timeline *timeline, double time)
{
	time += 0.0; /* -0 is 0 */
	timeline->low = LESSER(timeline->low, time);
	timeline->high = GREATER(timeline->high, time);
	if (timeline_is_complete(timeline))
		dictionary_code(timeline->seen, time_key(&time));
}

/* All the times in order, or if they are too many an even grid. */
extern NumberList timeline_points(const Timeline *timeline);

/* The spline over all but the last `held_out` times.  Fewer than two is an error. */
extern Spline timeline_spline(const Timeline *timeline, size_t held_out, int64_t knots,
							  size_t degree);

#endif
