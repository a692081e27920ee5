/*
 * timeline.h
 *		The distinct times of a fit's rows, which place its knots and the points of its curves.
 */
#ifndef ATTRIB_TVC_TIMELINE_H
#define ATTRIB_TVC_TIMELINE_H

#include "base/options.h"
#include "model/field.h"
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

/* Returns the time's code, or NO_CODE once there are too many. */
static ALWAYS_INLINE uint32_t
timeline_add(Timeline *timeline, double time)
{
	time += 0.0; /* -0 is 0 */
	timeline->low = LESSER(timeline->low, time);
	timeline->high = GREATER(timeline->high, time);
	if (timeline->coverage != COVERS_ALL)
		return NO_CODE;

	uint32_t code = dictionary_code(timeline->seen, time_key(&time));

	if (code == MOST_TIMES)
		timeline->coverage = COVERS_SOME;
	return code;
}

/* As numbers, 20260131 and 20260201 are 70 days apart, and 202612 and 202701 are 89 months. */
extern void reject_dates_as_digits(const Timeline *timeline, InputColumn column);

/* A copy that keeps all times if they are at most `most`, and else the last. */
extern Timeline timeline_shortened(const Timeline *timeline, size_t most, size_t held_out);

/* All the times in order, or if they are too many an even grid. */
extern NumberList timeline_points(const Timeline *timeline);

/* The spline over all but the last `held_out` times.  Fewer than two is an error. */
extern Spline timeline_spline(const Timeline *timeline, size_t held_out, int64_t knots,
							  size_t degree);

#endif
