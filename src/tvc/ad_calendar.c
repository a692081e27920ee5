/*
 * ad_calendar.c
 *		Adds up an ad-day table by day, and reads its end from those totals.
 */
#include "tvc/ad_calendar.h"

#include "base/sort.h"
#include "tvc/curves.h"
#include "tvc/units.h"

/* Rows after a gap are strays if the day before had this many times as many. */
#define STRAY_RATIO 10

/* So are those of a day or two after a long gap, in a table of this many times as many days. */
#define MOST_STRAY_DAYS 2

/* Days without any sale are held against these before them, and must have a chance below e^-10. */
#define USUAL_DAYS 28
#define FEWEST_USUAL_DAYS 7
#define LEAST_SURPRISE 10

typedef struct DayTotals
{
	double day;
	double rows;
	double known; /* rows whose sales are not NULL */
	double selling;
	double spending;
} DayTotals;

typedef struct DayScan
{
	const AdTable *table;
	double first_day;
	Timeline timeline;
	DayTotals *days;
	size_t capacity;
} DayScan;

static inline bool
day_precedes(const DayTotals *a, const DayTotals *b, const void *unused)
{
	return a->day < b->day;
}

DEFINE_SORT(sort_days, DayTotals, day_precedes)

static void
add_rows(const char *row, size_t count, void *context)
{
	DayScan *scan = context;
	const Layout *layout = scan->table->layout;

	for (; count > 0; count--, row += layout->format->row_size)
	{
		double day = scan->first_day + rint(row_number(layout, row, TIME_SLOT) - scan->first_day);
		double sales = row_number(layout, row, scan->table->slots[AD_SALES]);
		uint32_t known = scan->timeline.seen->count;
		uint32_t code = timeline_add(&scan->timeline, day);

		if (UNLIKELY(code == NO_CODE))
			return;
		if (UNLIKELY(code == known))
		{
			RESERVE(scan->days, scan->capacity, (size_t) known + 1);
			scan->days[code] = (DayTotals){day};
		}
		scan->days[code].rows++;
		scan->days[code].known += !isnan(sales);
		scan->days[code].selling += sales != 0 && !isnan(sales);
		scan->days[code].spending += row_number(layout, row, scan->table->slots[AD_COST]) != 0;
	}
}

/* Returns the number of days before the strays. */
static size_t
skip_strays(const AdTable *table, const DayTotals *days, size_t count, size_t recent_days)
{
	size_t kept = count;
	double later_rows = 0, strays = 0;

	for (size_t i = count - 1; i > 0; i--)
	{
		double gap = days[i].day - days[i - 1].day - 1;
		bool is_brief = count - i <= MOST_STRAY_DAYS && (count - i) * STRAY_RATIO <= i;

		later_rows += days[i].rows;
		if ((gap > 0.5 && later_rows * STRAY_RATIO <= days[i - 1].rows) ||
			(gap >= (double) recent_days && is_brief))
		{
			kept = i;
			strays = later_rows;
		}
	}
	if (kept < count)
		WARN(formatted("rows after day %s were left out",
					   time_for_people(table->time_type, days[kept - 1].day)),
			 formatted("After a gap come only %.0f more, up to day %s.", strays,
					   time_for_people(table->time_type, days[count - 1].day)),
			 "Correct their dates, or filter them in the query.");
	return kept;
}

/* Whether the days from `first` on, which have no sale, are too unlike those before them. */
static bool
sales_are_missing(const DayTotals *days, size_t first, size_t count)
{
	double rows = 0, usual_rows = 0, selling = 0;
	size_t lull = 0, longest_lull = 0, length = 0;

	for (size_t i = first - LESSER(first, USUAL_DAYS); i < first; i++)
	{
		usual_rows += days[i].known;
		selling += days[i].selling;
		lull = days[i].selling > 0 ? 0 : lull + 1;
		longest_lull = GREATER(longest_lull, lull);
	}
	for (size_t i = first; i < count; i++)
	{
		rows += days[i].known;
		length += days[i].known > 0;
	}
	return first >= FEWEST_USUAL_DAYS && length > longest_lull &&
		   -rows * log1p(-selling / (usual_rows + 1)) >= LEAST_SURPRISE;
}

/* Returns the number of days before those whose zeros stand for sales that have not arrived. */
static size_t
skip_missing_sales(const AdTable *table, const DayTotals *days, size_t count)
{
	size_t kept = count;

	while (kept > 0 && days[kept - 1].selling == 0)
		kept--;
	if (!sales_are_missing(days, kept, count))
		return count;
	WARN(formatted("sales after day %s are taken as not yet known",
				   time_for_people(table->time_type, days[kept - 1].day)),
		 formatted("Column %s is 0 for every ad from then on, unlike before.",
				   quoted(table->columns->inputs[AD_SALES])),
		 "Write NULL for sales that have not arrived.");
	return kept;
}

AdCalendar
ad_calendar_find(const AdTable *table, const Frame *frame, size_t recent_days)
{
	DayScan scan = {table, frame->numbers[TIME_SLOT].low, timeline_create(),
					NEW_ARRAY(DayTotals, 0)};

	frame_scan(frame, add_rows, &scan);
	reject_dates_as_digits(&scan.timeline,
						   layout_column(table->layout, table->columns->inputs[AD_DAY]));
	if (scan.timeline.coverage != COVERS_ALL || table->columns->paper)
		return (AdCalendar){frame->numbers[TIME_SLOT].high + 0.5, INFINITY};

	DayTotals *days = scan.days;

	sort_days(days, scan.timeline.seen->count, NULL);

	size_t count = skip_strays(table, days, scan.timeline.seen->count, recent_days);
	size_t with_sales = skip_missing_sales(table, days, count);

	while (count > 1 && days[count - 1].spending == 0 &&
		   (count > with_sales || days[count - 1].known == 0))
		count--;
	return (AdCalendar){days[count - 1].day + 0.5, days[LESSER(count, with_sales) - 1].day + 0.5};
}
