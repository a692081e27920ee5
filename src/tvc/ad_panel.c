/*
 * ad_panel.c
 *		Turns ad-days into the panel of an ad-response fit.
 */
#include "tvc/ad_panel.h"

#include "tvc/ad_calendar.h"
#include "tvc/units.h"

/* Of the values of one term that are not NAN, less the first of them. */
typedef struct Moments
{
	double first;
	double count;
	double sum;
	double squares;
} Moments;

typedef struct AdWriter
{
	const AdTerms *terms;
	size_t term_count; /* with the instruments */
	AdPanel result;
	Moments *moments;
	Writer profiles;
	uint64_t visited_rows;
	AdCalendar calendar;
	size_t recent_days;
} AdWriter;

static inline void
moments_add(Moments *moments, double value)
{
	if (isnan(value))
		return;
	if (UNLIKELY(moments->count == 0))
		moments->first = value;
	moments->count++;
	moments->sum += value - moments->first;
	moments->squares += (value - moments->first) * (value - moments->first);
}

static double
moments_mean(Moments moments)
{
	return moments.count > 0 ? moments.first + moments.sum / moments.count : 0;
}

static double
moments_variance(Moments moments)
{
	return moments.count > 1
			   ? fmax(moments.squares - moments.sum * moments.sum / moments.count, 0) /
					 (moments.count - 1)
			   : 0;
}

static AdDay
typical_day(const AdColumns *columns, const AdDay *days, size_t count)
{
	size_t width = ad_input_count(columns);
	AdDay typical = {NEW_ZEROS(double, width), NAN, days[count - 1].keyword};
	size_t spending = 0;

	for (size_t i = 0; i < count; i++)
		spending += days[i].inputs[AD_COST] > 0;
	for (size_t i = 0; i < count; i++)
		if (spending == 0 || days[i].inputs[AD_COST] > 0)
			add_scaled(typical.inputs, 1 / (double) (spending ? spending : count), days[i].inputs,
					   width);
	return typical;
}

static AdProfile
profile_of(const AdWriter *writer, const AdDay *days, size_t count)
{
	size_t last_rows = LESSER(count, writer->recent_days);
	const AdDay *last = days + count - last_rows;
	AdProfile profile = {.typical = typical_day(writer->terms->columns, last, last_rows)};
	Moments sales = {0}, logarithms = {0};

	for (const AdDay *day = last; day < last + last_rows; day++)
	{
		if (writer->calendar.end - day->inputs[AD_DAY] < (double) writer->recent_days)
			profile.recent_cost += day->inputs[AD_COST];
		if (day->inputs[AD_DAY] > writer->calendar.sales_end)
			continue;
		moments_add(&sales, day->inputs[AD_SALES]);
		moments_add(&logarithms, log1p(day->inputs[AD_SALES]));
	}
	profile.recent_cost /= (double) writer->recent_days;
	profile.lag_gap = moments_mean(logarithms) - log1p(moments_mean(sales));
	profile.lag_variance = moments_variance(logarithms);
	return profile;
}

static inline void
count_sales(AdPanel *result, const AdDay *day)
{
	double sales = day->inputs[AD_SALES];

	result->least_sales = LESSER(result->least_sales, sales);
	result->least_positive_sales =
		LESSER(result->least_positive_sales, sales > 0 ? sales : INFINITY);
	result->selling_rows += sales > 0;
	result->unpaid_sales += day->inputs[AD_COST] > 0 ? 0 : sales;
}

/* Counts a row that is left out under its reason. */
static inline bool
is_fitted(AdWriter *writer, const AdDay *day)
{
	if (isnan(day->inputs[AD_SALES]))
		writer->result.null_rows++;
	else if (day->inputs[AD_DAY] > writer->calendar.sales_end)
		writer->result.late_rows++;
	else if (isnan(day->previous_sales))
		writer->result.unlagged_rows++;
	else
		return true;
	return false;
}

static void
write_ad(Text ad, const AdDay *days, size_t count, void *context)
{
	AdWriter *writer = context;
	Panel *panel = writer->result.panel;

	writer->visited_rows += count;
	while (count > 0 && days[count - 1].inputs[AD_DAY] > writer->calendar.end)
		is_fitted(writer, &days[--count]);
	if (count == 0)
		return;

	AdProfile profile = profile_of(writer, days, count);
	double *start = panel_begin_group(panel, count);
	double *row = start;
	uint64_t selling_rows = writer->result.selling_rows;

	for (const AdDay *day = days; day < days + count; day++)
	{
		if (!is_fitted(writer, day))
			continue;
		row[TIME_COLUMN] = day->inputs[AD_DAY];
		row[SALES_COLUMN] = day->inputs[AD_SALES];
		row[RESPONSE_COLUMN] = ad_response(writer->terms->columns, row[SALES_COLUMN]);
		for (size_t term = TERM_LAG; term < writer->term_count; term++)
			moments_add(&writer->moments[term],
						row[term_column(term)] = ad_term_value(writer->terms, term, day));
		count_sales(&writer->result, day);
		row += panel->width;
	}
	profile.never_sells = row > start && writer->result.selling_rows == selling_rows;
	panel_end_group(panel, start, (size_t) (row - start) / panel->width, ad);
	write_bytes(&writer->profiles, &profile, sizeof profile);
}

/* Centring ln cost makes the fit the same in any currency. */
static Scaling
scaling_of(const AdTerms *terms, size_t term, Moments moments)
{
	AdTermKind kind = terms->items[term].kind;
	double variance = moments_variance(moments);

	if (terms->columns->paper)
		return (Scaling){moments_mean(moments), variance > 0 ? 1 / sqrt(variance) : 1};
	return (Scaling){kind == TERM_COST || kind == TERM_CTR ? moments_mean(moments) : 0, 1};
}

static void
require_lagged_rows(const AdWriter *writer)
{
	const AdColumns *columns = writer->terms->columns;
	const AdPanel *result = &writer->result;

	if (result->panel->timeline.seen->count == 1)
		FAIL(PROBLEM_BAD_DATA, "the ads have too few days",
			 "An ad's first day only supplies the previous sales, which leaves one day to fit.",
			 "A curve needs three days in a row, and a budget some weeks.");
	if (result->panel->row_count > 0)
		return;
	if (columns->paper)
		FAIL(PROBLEM_BAD_DATA, "no ad has two rows without a zero",
			 .hint = "The paper's model takes plain logarithms. Leave out the option \"paper\".");
	if (result->unlagged_rows == 0)
		FAIL(PROBLEM_BAD_DATA,
			 formatted("column %s is always NULL", quoted(columns->inputs[AD_SALES])),
			 .hint = "Check the join that supplies it.");
	FAIL(PROBLEM_BAD_DATA, "no ad has rows on two days in a row",
		 "Carryover is the effect of the previous day's sales.",
		 "Add rows of zeros for the days without activity. For weekly rows, pass the number of "
		 "the week as the day.");
}

AdPanel
ad_panel_create(const AdTable *table, const AdTerms *terms, Collection *collection,
				const Frame *frame, size_t recent_days)
{
	AdCalendar calendar = ad_calendar_find(table, frame, recent_days);
	double days = rint(calendar.end + 0.5 - frame->numbers[TIME_SLOT].low);
	size_t term_count = terms->count + terms->instrument_count;
	Panel *panel = panel_create(SALES_COLUMN + term_count, frame->row_count);
	bool *is_zero = NEW_ZEROS(bool, term_count);
	AdWriter writer = {.terms = terms,
					   .term_count = term_count,
					   .result = {panel, .is_zero = is_zero, .least_sales = INFINITY,
								  .least_positive_sales = INFINITY},
					   .moments = NEW_ZEROS(Moments, term_count),
					   .profiles = writer_create(),
					   .calendar = calendar,
					   .recent_days = (size_t) fmax(fmin((double) recent_days, days), 1)};

	require_small_units(frame, panel->width);
	ad_table_scan(table, collection, write_ad, &writer);
	require_lagged_rows(&writer);
	panel_finish(panel);
	for (size_t term = TERM_LAG; term < term_count; term++)
	{
		panel->scalings[term_column(term)] = scaling_of(terms, term, writer.moments[term]);
		is_zero[term] = writer.moments[term].first == 0 && writer.moments[term].squares == 0;
	}
	writer.result.profiles = (const AdProfile *) writer.profiles.bytes;
	writer.result.null_rows += frame->dropped_rows;
	writer.result.zero_rows = frame->row_count - writer.visited_rows;
	return writer.result;
}
