/*
 * panel.c
 *		The chart of series against x.
 */
#include "plot/charts.h"

#define GUIDE "#8c959f"

/* Panels that stand above each other then share a left edge. */
#define LEAST_LABEL_WIDTH 40.0

Panel *
panel_new(Text heading, const char *x_axis, double height)
{
	Panel *panel = NEW(Panel);

	panel->heading = heading;
	panel->x_axis = x_axis;
	panel->height = height;
	return panel;
}

Series *
panel_series(Panel *panel, Text name, Mark mark)
{
	Series *series = panel->count < MOST_SERIES ? &panel->series[panel->count++] : NEW(Series);

	*series = (Series){name, mark, NEW_ARRAY(Sample, 0)};
	return series;
}

void
series_add(Series *series, double x, double y, double low, double high)
{
	RESERVE(series->samples, series->capacity, series->count + 1);
	series->samples[series->count++] = (Sample){x, y, low, high};
}

void
panel_guide(Panel *panel, Point from, Point to)
{
	Series *guide = panel_series(panel, NO_TEXT, MARK_GUIDE);

	series_add(guide, from.x, from.y, NAN, NAN);
	series_add(guide, to.x, to.y, NAN, NAN);
}

static Point
point_at(const Panel *panel, double x, double y)
{
	return (Point){scale_pixel(&panel->x, x), scale_pixel(&panel->y, y)};
}

/* One shape for each stretch of samples that have both limits. */
static void
draw_band(Canvas *canvas, const Panel *panel, const Series *series, const char *color)
{
	Point *outline = NEW_ARRAY(Point, 2 * series->count);
	bool is_area = series->mark == MARK_AREA;

	for (size_t first = 0, end = 0; first < series->count; first = ++end)
	{
		const Sample *samples = series->samples;

		while (end < series->count &&
			   !isnan(is_area ? samples[end].y : samples[end].low + samples[end].high))
			end++;
		for (size_t i = first; i < end; i++)
		{
			outline[i - first] =
				point_at(panel, samples[i].x, is_area ? samples[i].y : samples[i].high);
			outline[2 * end - first - i - 1] =
				point_at(panel, samples[i].x, is_area ? 0 : samples[i].low);
		}
		if (end > first + 1)
			draw_path(canvas, outline, 2 * (end - first),
					  formatted("fill=\"%s\" fill-opacity=\"0.2\"", color));
	}
}

static void
draw_series(Canvas *canvas, const Panel *panel, const Series *series, size_t style)
{
	const char *color = series->mark == MARK_GUIDE ? GUIDE : series_color(style);
	Point *points = NEW_ARRAY(Point, series->count);

	for (size_t i = 0; i < series->count; i++)
		points[i] = point_at(panel, series->samples[i].x, series->samples[i].y);
	if (series->mark != MARK_POINTS)
	{
		bool is_thin = series->mark == MARK_THIN || series->mark == MARK_GUIDE;

		draw_band(canvas, panel, series, color);
		if (series->mark == MARK_GUIDE && series->count > 0 && isnan(series->samples[0].y))
			return;
		draw_path(
			canvas, points, series->count,
			formatted("fill=\"none\" stroke=\"%s\" stroke-width=\"%d\" stroke-dasharray=\"%s\" "
					  "stroke-linejoin=\"round\"",
					  color, is_thin ? 1 : 2, series_dashes(is_thin ? 0 : style)));
		return;
	}
	for (size_t i = 0; i < series->count; i++)
	{
		Sample sample = series->samples[i];

		if (isnan(points[i].x + points[i].y))
			continue;
		if (!isnan(sample.low + sample.high))
			draw_line(canvas, point_at(panel, sample.x, sample.low),
					  point_at(panel, sample.x, sample.high), color, 1.2);
		draw_marker(canvas, points[i], style, 3.4);
	}
}

/* Series with a name take the first styles, in the order of the legend. */
static TextList
fit_scales_and_name(Panel *panel, bool *has_points)
{
	Text *names = NEW_ARRAY(Text, panel->count);
	size_t count = 0;

	for (const Series *series = panel->series; series < panel->series + panel->count; series++)
	{
		for (const Sample *sample = series->samples; sample < series->samples + series->count;
			 sample++)
		{
			scale_include(&panel->x, sample->x);
			scale_include(&panel->y, sample->y);
			scale_include(&panel->y, series->mark == MARK_AREA ? 0 : sample->low);
			scale_include(&panel->y, sample->high);
		}
		if (series->name.bytes)
		{
			names[count++] = series->name;
			*has_points |= series->mark == MARK_POINTS;
		}
	}
	return (TextList){names, count};
}

void
draw_panel(Canvas *canvas, Panel *panel)
{
	bool has_points = false;
	TextList names = fit_scales_and_name(panel, &has_points);

	canvas->bottom += 4;
	draw_label(canvas, (Point){MARGIN, canvas->bottom + LINE_HEIGHT / 2}, ANCHOR_START, INK,
			   panel->heading, canvas->width - 2 * MARGIN);
	canvas->bottom += LINE_HEIGHT;
	if (names.count > 1)
		draw_legend(canvas, names, !has_points);

	double top = canvas->bottom + 8;
	double bottom = top + panel->height;

	scale_place(&panel->y, bottom, top);

	Ticks ticks = scale_ticks(&panel->y, false);
	double left = MARGIN + fmax(ticks.widest, LEAST_LABEL_WIDTH) + 6;

	scale_place(&panel->x, left, canvas->width - 2 * MARGIN);
	for (const Tick *tick = ticks.items; tick < ticks.items + ticks.count; tick++)
	{
		draw_line(canvas, (Point){left, tick->pixel}, (Point){panel->x.to, tick->pixel}, GRID, 1);
		draw_label(canvas, (Point){left - 6, tick->pixel}, ANCHOR_END, FAINT_INK, tick->label,
				   ticks.widest);
	}
	draw_grid(canvas, &panel->x, top, bottom, bottom + LINE_HEIGHT / 2 + 7);
	for (size_t i = 0, named = 0, unnamed = 0; i < panel->count; i++)
	{
		const Series *series = &panel->series[i];

		draw_series(canvas, panel, series, series->name.bytes ? named++ : names.count + unnamed);
		unnamed += !series->name.bytes && series->mark != MARK_GUIDE;
	}
	canvas->bottom = bottom + LINE_HEIGHT + 7;
	if (!panel->x_axis)
		return;
	draw_label(canvas, (Point){(left + panel->x.to) / 2, canvas->bottom + LINE_HEIGHT / 2},
			   ANCHOR_MIDDLE, FAINT_INK, text_of(panel->x_axis), panel->x.to - left);
	canvas->bottom += LINE_HEIGHT;
}
