/*
 * dots.c
 *		The chart of estimates and their intervals.
 */
#include "plot/charts.h"

#define MOST_LABEL_PART 0.42
#define SERIES_HEIGHT 8.0
#define FEWEST_ROWS_FOR_TWO_AXES 12
#define STRIPE "#f6f8fa"

DotChart
dot_chart(const char *axis, ScaleKind kind, double baseline, size_t most_rows)
{
	return (DotChart){axis,
					  kind,
					  baseline,
					  false,
					  most_rows,
					  dictionary_create(),
					  dictionary_create(),
					  NEW_ARRAY(Dot, 0)};
}

void
dot_add(DotChart *chart, Text row, Text series, double estimate, double low, double high)
{
	Dot dot = {dictionary_code(chart->rows, row), dictionary_code(chart->series, series), estimate,
			   low, high};

	if (dot.row >= chart->most_rows)
		return;
	RESERVE(chart->dots, chart->capacity, chart->count + 1);
	chart->dots[chart->count++] = dot;
}

static void
draw_dot(Canvas *canvas, const DotChart *chart, const Scale *scale, const Dot *dot, double y)
{
	const char *color = series_color(dot->series);
	Point at = {scale_pixel(scale, dot->estimate), y};
	Point low = {scale_pixel(scale, dot->low), y};
	Point high = {scale_pixel(scale, dot->high), y};

	if (isnan(at.x))
		return;
	if (isinf(dot->estimate))
	{
		/* An arrow off the edge. */
		double back = dot->estimate > 0 ? -6 : 6;

		draw_path(canvas, (Point[]){{at.x + back, y - 4}, at, {at.x + back, y + 4}}, 3,
				  formatted("fill=\"none\" stroke=\"%s\" stroke-width=\"2\"", color));
		return;
	}
	if (chart->has_stems)
		draw_path(canvas, (Point[]){{scale_pixel(scale, chart->baseline), y}, at}, 2,
				  formatted("stroke=\"%s\" stroke-opacity=\"0.3\" stroke-width=\"3\"", color));
	if (!isnan(low.x + high.x))
	{
		draw_line(canvas, low, high, color, 1.6);
		draw_line(canvas, (Point){low.x, y - 3.5}, (Point){low.x, y + 3.5}, color, 1.2);
		draw_line(canvas, (Point){high.x, y - 3.5}, (Point){high.x, y + 3.5}, color, 1.2);
	}
	draw_marker(canvas, at, dot->series, 3.6);
}

static Scale
scale_of(const DotChart *chart, double from, double to)
{
	Scale scale = {chart->kind};

	scale_include(&scale, chart->baseline);
	for (const Dot *dot = chart->dots; dot < chart->dots + chart->count; dot++)
	{
		scale_include(&scale, dot->estimate);
		scale_include(&scale, dot->low);
		scale_include(&scale, dot->high);
	}
	scale_place(&scale, from, to);
	return scale;
}

void
draw_dots(Canvas *canvas, const DotChart *chart)
{
	size_t rows = LESSER(chart->rows->count, chart->most_rows);
	double row_height = fmax(LINE_HEIGHT + 3, chart->series->count * SERIES_HEIGHT + 8);
	double labels = 0;

	for (size_t row = 0; row < rows; row++)
		labels = fmax(labels, label_width(chart->rows->entries[row]));
	labels = fmin(labels, MOST_LABEL_PART * canvas->width);
	if (chart->series->count > 1)
		draw_legend(canvas, (TextList){chart->series->entries, chart->series->count}, false);

	bool is_tall = rows * row_height > FEWEST_ROWS_FOR_TWO_AXES * 3 * LINE_HEIGHT;
	double top = canvas->bottom + 4 + (is_tall ? LINE_HEIGHT : 0);
	double bottom = top + rows * row_height;
	Scale scale = scale_of(chart, 2 * MARGIN + labels, canvas->width - 2 * MARGIN);
	double baseline = scale_pixel(&scale, chart->baseline);

	for (size_t row = 0; row < rows; row++)
	{
		double y = top + row * row_height;

		if (row % 2 == 0)
			draw_box(canvas, (Point){MARGIN / 2, y}, (Point){canvas->width - MARGIN, row_height},
					 STRIPE, NO_TEXT);
		draw_label(canvas, (Point){MARGIN + labels, y + row_height / 2}, ANCHOR_END, INK,
				   chart->rows->entries[row], labels);
	}
	if (is_tall)
		draw_grid(canvas, &scale, top, top, top - LINE_HEIGHT / 2);
	draw_grid(canvas, &scale, top, bottom, bottom + LINE_HEIGHT / 2 + 2);
	if (!isnan(baseline))
		draw_line(canvas, (Point){baseline, top}, (Point){baseline, bottom}, FAINT_INK, 1);
	for (const Dot *dot = chart->dots; dot < chart->dots + chart->count; dot++)
		draw_dot(canvas, chart, &scale, dot,
				 top + (dot->row + 0.5) * row_height +
					 (dot->series - (chart->series->count - 1) / 2.0) * SERIES_HEIGHT);

	double room = fmin(label_width(text_of(chart->axis)), canvas->width - 2 * MARGIN);
	double middle = fmin((scale.from + scale.to) / 2, canvas->width - MARGIN - room / 2);

	canvas->bottom = bottom + 2 * LINE_HEIGHT + 4;
	draw_label(canvas, (Point){middle, canvas->bottom - LINE_HEIGHT / 2}, ANCHOR_MIDDLE, FAINT_INK,
			   text_of(chart->axis), room);
	if (rows < chart->rows->count)
		draw_paragraph(
			canvas, text_of(formatted("The first %zu of %u are shown.", rows, chart->rows->count)),
			FAINT_INK, false);
}
