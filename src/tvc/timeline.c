/*
 * timeline.c
 *		The distinct times of a fit's rows.
 */
#include "tvc/timeline.h"

#include "base/sort.h"

#define GRID_STEPS 1000
#define MOST_DEFAULT_KNOTS 30
#define TIMES_PER_KNOT 4

Timeline
timeline_create(void)
{
	return (Timeline){INFINITY, -INFINITY, dictionary_create()};
}

NumberList
timeline_points(const Timeline *timeline)
{
	size_t count = timeline_is_complete(timeline) ? timeline->seen->count : GRID_STEPS + 1;
	double *points = NEW_ARRAY(double, count);

	for (size_t i = 0; i < count; i++)
	{
		double part = (double) i / GRID_STEPS;

		points[i] = timeline_is_complete(timeline)
						? key_time(timeline->seen->entries[i])
						: (1 - part) * timeline->low + part * timeline->high;
	}
	sort_doubles(points, count);
	return (NumberList){points, count};
}

static void
require_times(const Timeline *timeline, size_t held_out)
{
	size_t count = timeline->seen->count;

	if (count < 2)
		FAIL(PROBLEM_BAD_DATA, "all rows have the same time",
			 .hint = "A curve needs two times or more. For one, use linear_agg.");
	if (!isnormal(timeline->high - timeline->low) || timeline->high - timeline->low < 1e-100)
		FAIL(PROBLEM_OUT_OF_RANGE, "the times are too far apart or too close",
			 formatted("They run from %g to %g.", timeline->low, timeline->high),
			 "Rescale them in the query.");
	if (held_out > 0 && !timeline_is_complete(timeline))
		FAIL(PROBLEM_PAST_LIMIT, "option \"holdout\" cannot count so many distinct times",
			 formatted("The rows have more than %d.", MOST_TIMES),
			 "Round the times in the query, as with date_trunc().");
	if (held_out > count - 2)
		FAIL(PROBLEM_BAD_ARGUMENT, "option \"holdout\" leaves too few times to fit",
			 formatted("The rows have %zu distinct times.", count),
			 formatted("Hold out at most %zu.", count - 2));
}

Spline
timeline_spline(const Timeline *timeline, size_t held_out, int64_t knots, size_t degree)
{
	require_times(timeline, held_out);

	size_t count = timeline->seen->count - held_out;

	return (Spline){timeline->low,
					held_out > 0 ? timeline_points(timeline).items[count - 1] : timeline->high,
					knots == DEFAULT_KNOTS ? LESSER(MOST_DEFAULT_KNOTS, count / TIMES_PER_KNOT)
										   : (size_t) knots,
					degree};
}
