/*
 * scale.c
 *		Maps values to pixels, and chooses ticks whose labels have room.
 */
#include "plot/scale.h"

#include <math.h>
#include <time.h>

#define PADDING 0.04
#define LARGEST_VALUE 1e300
#define LABEL_GAP 16.0
#define VERTICAL_GAP 30.0
#define UNIX_TIME_OF_DAY_0 946684800
#define LAST_DAY 2900000 /* in the year 9939 */

static double
position_of(const Scale *scale, double value)
{
	return scale->kind == SCALE_LOG ? log10(value) : value;
}

void
scale_include(Scale *scale, double value)
{
	double position = position_of(scale, value);

	if (!(fabs(position) <= LARGEST_VALUE))
		return;
	scale->low = scale->has_values ? fmin(scale->low, position) : position;
	scale->high = scale->has_values ? fmax(scale->high, position) : position;
	scale->has_values = true;
}

void
scale_place(Scale *scale, double from, double to)
{
	double size = fmax(fabs(scale->low), fabs(scale->high));
	double range = scale->high - scale->low;
	double padding = PADDING * range;

	if (scale->kind == SCALE_DAYS && size > LAST_DAY)
		scale->kind = SCALE_NUMBER;

	/* A time axis spans at least two minutes, so that it has ticks to show. */
	if (scale->kind == SCALE_DAYS)
		padding = fmax(padding, 1 / 1440.0);
	else if (range <= 1e-9 * size + 1e-300)
		padding = size > 1e-300 ? size / 10 : 1;
	scale->low -= padding;
	scale->high += padding;
	scale->from = from;
	scale->to = to;
}

static double
pixel_at(const Scale *scale, double position)
{
	double part = (position - scale->low) / (scale->high - scale->low);

	return isnan(part) ? NAN : scale->from + fmin(fmax(part, 0), 1) * (scale->to - scale->from);
}

double
scale_pixel(const Scale *scale, double value)
{
	return pixel_at(scale, position_of(scale, value));
}

static const char *
number_label(double value, double step, double largest)
{
	int decimals = (int) fmax(0, -floor(log10(step) + 1e-9));

	if (fabs(value) < step / 2)
		return "0";
	if (largest >= 1e15 || decimals > 6)
		return formatted("%.*g", (int) fmin(2 + log10(largest / step), 15), value);
	if (step >= 1e5 && largest >= 1e6)
		return formatted("%.12gM", value / 1e6);
	if (step >= 1e3)
		return formatted("%.12gk", value / 1e3);
	return formatted("%.*f", decimals, value);
}

static const char *
day_label(double day, const char *format)
{
	time_t seconds = UNIX_TIME_OF_DAY_0 + (time_t) llrint(day * 86400);
	struct tm parts;
	char label[32];

	return formatted(
		"%.*s", (int) strftime(label, sizeof label, format, gmtime_r(&seconds, &parts)), label);
}

/* The first day of the month so many months after January 2000. */
static double
month_start(double months)
{
	struct tm parts = {.tm_year = 100, .tm_mon = (int) months, .tm_mday = 1};

	return (double) (timegm(&parts) - UNIX_TIME_OF_DAY_0) / 86400;
}

/* Returns false if there are too many. */
static bool
add_tick(Ticks *ticks, const Scale *scale, double position, const char *label)
{
	if (position < scale->low || position > scale->high)
		return true;
	if (ticks->count == MOST_TICKS)
		return false;
	ticks->items[ticks->count++] = (Tick){pixel_at(scale, position), text_of(label)};
	ticks->widest = fmax(ticks->widest, label_width(text_of(label)));
	return true;
}

/* The rung-th of 1, 2, 5, 10, 20, ... and below 0 of 0.5, 0.2, ... */
static double
round_number(int rung)
{
	static const double digits[] = {1, 2, 5};
	int power = (int) floor(rung / 3.0);

	return digits[rung - 3 * power] * pow(10, power);
}

static bool
number_ticks(Ticks *ticks, const Scale *scale, int coarseness)
{
	double range = scale->high - scale->low;
	double step = round_number(3 * (int) floor(log10(range / MOST_TICKS)) + coarseness);
	double largest = fmax(fabs(scale->low), fabs(scale->high));

	for (int i = 0; i <= (int) (range / step) + 1; i++)
	{
		double at = (floor(scale->low / step) + i) * step;
		const char *label =
			scale->kind == SCALE_PERCENT
				? formatted("%s%%", number_label(100 * at, 100 * step, 100 * largest))
				: number_label(at, step, largest);

		if (!add_tick(ticks, scale, at, label))
			return false;
	}
	return true;
}

/* 1, 2, 5 in each decade; then the decades; then every other one, and so on. */
static bool
log_ticks(Ticks *ticks, const Scale *scale, int coarseness)
{
	int stride = coarseness == 0 ? 1 : 3 << (coarseness - 1);

	for (int rung = stride * (int) floor(3 * scale->low / stride) - stride;
		 rung <= 3 * scale->high + 1; rung += stride)
		if (!add_tick(ticks, scale, log10(round_number(rung)), formatted("%g", round_number(rung))))
			return false;
	return true;
}

static bool
day_ticks(Ticks *ticks, const Scale *scale, int coarseness)
{
	static const double days[] = {1 / 1440.0, 5 / 1440.0, 1 / 96.0, 1 / 24.0, 1 / 8.0, 1 / 4.0,
								  1 / 2.0,    1,          2,        7,        14};
	static const double months[] = {1, 2, 3, 6};
	int by_month = coarseness - (int) COUNT_OF(days);
	int by_year = by_month - (int) COUNT_OF(months);
	double step = by_month < 0  ? days[coarseness]
				  : by_year < 0 ? months[by_month]
								: 12 * round_number(by_year);
	const char *format = by_year >= 0    ? "%Y"
						 : by_month >= 0 ? "%Y-%m"
						 : step < 1      ? "%m-%d %H:%M"
										 : "%Y-%m-%d";
	double first = floor(scale->low / (by_month < 0 ? 1 : 30.436875) / step) - 1;

	for (int i = 0; i < MOST_TICKS + 4; i++)
	{
		double day = by_month < 0 ? (first + i) * step : month_start((first + i) * step);

		if (!add_tick(ticks, scale, day, day_label(day, format)))
			return false;
	}
	return true;
}

Ticks
scale_ticks(const Scale *scale, bool is_horizontal)
{
	for (int coarseness = 0;; coarseness++)
	{
		Ticks ticks = {0};
		bool fits = scale->kind == SCALE_LOG    ? log_ticks(&ticks, scale, coarseness)
					: scale->kind == SCALE_DAYS ? day_ticks(&ticks, scale, coarseness)
												: number_ticks(&ticks, scale, coarseness);
		double needed = is_horizontal ? ticks.widest + LABEL_GAP : VERTICAL_GAP;

		for (size_t i = 1; i < ticks.count; i++)
			fits &= fabs(ticks.items[i].pixel - ticks.items[i - 1].pixel) >= needed;
		if (fits)
			return ticks;
	}
}

void
draw_grid(Canvas *canvas, const Scale *scale, double top, double bottom, double label_y)
{
	Ticks ticks = scale_ticks(scale, true);

	for (const Tick *tick = ticks.items; tick < ticks.items + ticks.count; tick++)
	{
		double half = label_width(tick->label) / 2;

		draw_line(canvas, (Point){tick->pixel, top}, (Point){tick->pixel, bottom}, GRID, 1);
		if (tick->pixel >= half && tick->pixel + half <= canvas->width)
			draw_label(canvas, (Point){tick->pixel, label_y}, ANCHOR_MIDDLE, FAINT_INK, tick->label,
					   2 * half);
	}
}
