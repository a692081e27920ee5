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

/* Which of the times have been kept. */
typedef enum Coverage
{
	COVERS_ALL,
	COVERS_LAST, /* enough to place the knots and the holdout */
	COVERS_SOME
} Coverage;

typedef struct Timeline
{
	double low;
	double high;
	Dictionary *seen;
	Coverage coverage;
} Timeline;

extern Timeline timeline_create(void);

static ALWAYS_INLINE void
timeline_add(Timeline *timeline, double time)
{
	time += 0.0; /* -0 is 0 */
	timeline->low = LESSER(timeline->low, time);
	timeline->high = GREATER(timeline->high, time);
	if (timeline->coverage == COVERS_ALL &&
		dictionary_code(timeline->seen, time_key(&time)) == MOST_TIMES)
		timeline->coverage = COVERS_SOME;
}

/* A copy that keeps all times if they are at most `most`, and else the last. */
extern Timeline timeline_shortened(const Timeline *timeline, size_t most, size_t held_out);

/* All the times in order, or if they are too many an even grid. */
extern NumberList timeline_points(const Timeline *timeline);

/* The spline over all but the last `held_out` times.  Fewer than two is an error. */
extern Spline timeline_spline(const Timeline *timeline, size_t held_out, int64_t knots,
							  size_t degree);

#endif
