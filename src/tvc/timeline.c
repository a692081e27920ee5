/*
 * timeline.c
 *		The distinct times of a fit's rows.
 */
#include "tvc/timeline.h"

#include "base/sort.h"

#define GRID_STEPS 1000
#define MOST_DEFAULT_KNOTS 30
#define TIMES_PER_KNOT 4
#define FIRST_YEAR 1900
#define LAST_YEAR 2100

Timeline
timeline_create(void)
{
	return (Timeline){INFINITY, -INFINITY, dictionary_create()};
}

static NumberList
seen_in_order(const Timeline *timeline)
{
	size_t count = timeline->seen->count;
	double *times = NEW_ARRAY(double, count);

	for (size_t i = 0; i < count; i++)
		times[i] = key_time(timeline->seen->entries[i]);
	sort_doubles(times, count);
	return (NumberList){times, count};
}

Timeline
timeline_shortened(const Timeline *timeline, size_t most, size_t held_out)
{
	NumberList times = seen_in_order(timeline);
	size_t needed = held_out + (size_t) MOST_DEFAULT_KNOTS * TIMES_PER_KNOT;
	size_t first = times.count > GREATER(most, needed) ? times.count - needed : 0;
	Timeline copy = {timeline->low, timeline->high, dictionary_create(),
					 first > 0 ? GREATER(timeline->coverage, COVERS_LAST) : timeline->coverage};

	for (size_t i = first; i < times.count; i++)
		dictionary_code(copy.seen, time_key(&times.items[i]));
	return copy;
}

NumberList
timeline_points(const Timeline *timeline)
{
	if (timeline->coverage == COVERS_ALL)
		return seen_in_order(timeline);

	double *points = NEW_ARRAY(double, GRID_STEPS + 1);

	for (size_t i = 0; i <= GRID_STEPS; i++)
	{
		double part = (double) i / GRID_STEPS;

		points[i] = (1 - part) * timeline->low + part * timeline->high;
	}
	return (NumberList){points, GRID_STEPS + 1};
}

/* Whether every time is a year and then pairs of digits, each from 1 to its entry of `most`. */
static bool
all_have_form(const Timeline *timeline, const int *most, size_t pairs)
{
	for (size_t i = 0; i < timeline->seen->count; i++)
	{
		double rest = key_time(timeline->seen->entries[i]);

		for (size_t pair = pairs; pair-- > 0; rest = floor(rest / 100))
			if (rest != floor(rest) || fmod(rest, 100) < 1 || fmod(rest, 100) > most[pair])
				return false;
		if (rest < FIRST_YEAR || rest > LAST_YEAR)
			return false;
	}
	return true;
}

void
reject_dates_as_digits(const Timeline *timeline, InputColumn column)
{
	bool spans_years = floor(timeline->low / 100) != floor(timeline->high / 100);
	const char *form = all_have_form(timeline, (int[]){12, 31}, 2)              ? "YYYYMMDD"
					   : spans_years && all_have_form(timeline, (int[]){12}, 1) ? "YYYYMM"
					   : spans_years && all_have_form(timeline, (int[]){53}, 1) ? "IYYYIW"
																				: NULL;

	if (form && (column.type == INPUT_INTEGER || column.type == INPUT_NUMBER))
		FAIL(PROBLEM_BAD_DATA,
			 formatted("column %s holds dates written as numbers", quoted(column.name)),
			 formatted("Its values run from %.0f to %.0f, and as numbers they have gaps.",
					   timeline->low, timeline->high),
			 formatted("Convert it in the query, as with to_date(x::text, '%s'). If these are no "
					   "dates, subtract %.0f.",
					   form, timeline->low));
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
	if (held_out > 0 && timeline->coverage == COVERS_SOME)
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
					held_out > 0 ? seen_in_order(timeline).items[count - 1] : timeline->high,
					knots == DEFAULT_KNOTS ? LESSER(MOST_DEFAULT_KNOTS, count / TIMES_PER_KNOT)
										   : (size_t) knots,
					degree};
}
