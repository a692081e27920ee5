/*
 * flows.c
 *		The two charts of what goes from where to where.
 */
#include "plot/charts.h"

#define WIDEST_LABEL 130.0
#define LARGEST_CELL 44.0
#define FLOW_HEIGHT 320.0
#define NODE_WIDTH 8.0
#define NODE_GAP 6.0

static double
widest_of(TextList names)
{
	double widest = 0;

	for (size_t i = 0; i < names.count; i++)
		widest = fmax(widest, label_width(names.items[i]));
	return fmin(widest, WIDEST_LABEL);
}

static double
amount_of(const Flows *flows, size_t from, size_t to)
{
	return flows->amounts[from * flows->to.count + to];
}

static double *
totals_of(const Flows *flows, bool by_row)
{
	double *totals = NEW_ZEROS(double, by_row ? flows->from.count : flows->to.count);

	for (size_t from = 0; from < flows->from.count; from++)
		for (size_t to = 0; to < flows->to.count; to++)
			totals[by_row ? from : to] += amount_of(flows, from, to);
	return totals;
}

static Text
tip_of(const Flows *flows, size_t from, size_t to, double row_total)
{
	double amount = amount_of(flows, from, to);

	return text_of(formatted("%s to %s: %s (%.1f%%)", quoted(flows->from.items[from]),
							 quoted(flows->to.items[to]), number_for_people(amount, 3),
							 100 * amount / row_total));
}

/* From white to one dark blue, so that it reads in grey too. */
static const char *
shade(double strength)
{
	return formatted("#%02x%02x%02x", (int) (247 - 239 * strength), (int) (251 - 182 * strength),
					 (int) (255 - 120 * strength));
}

void
draw_heatmap(Canvas *canvas, const Flows *flows)
{
	const double *totals = totals_of(flows, true);
	double labels = widest_of(flows->from);
	double left = MARGIN + labels + 6;
	double top = canvas->bottom + widest_of(flows->to) + 8;
	double width =
		fmin(fmax((canvas->width - left - MARGIN) / (double) flows->to.count, LINE_HEIGHT),
			 LARGEST_CELL);
	double height = fmin(width, 1.6 * LINE_HEIGHT);

	canvas->width =
		fmax(canvas->width, ceil(left + width * (double) flows->to.count + MARGIN - 0.01));
	for (size_t to = 0; to < flows->to.count; to++)
		draw_label(canvas, (Point){left + (to + 0.5) * width, top - 4}, ANCHOR_UPWARD, INK,
				   flows->to.items[to], WIDEST_LABEL);
	for (size_t from = 0; from < flows->from.count; from++)
	{
		double y = top + from * height;

		draw_label(canvas, (Point){left - 6, y + height / 2}, ANCHOR_END, INK,
				   flows->from.items[from], labels);
		for (size_t to = 0; to < flows->to.count; to++)
		{
			double part = amount_of(flows, from, to) / totals[from];

			if (!(part > 0))
				continue;

			/* The root lets small parts show. */
			double strength = sqrt(part);
			Text label = part < 0.005 ? TEXT("<1") : text_of(formatted("%.0f", 100 * part));

			draw_box(canvas, (Point){left + to * width, y}, (Point){width - 1, height - 1},
					 shade(strength), tip_of(flows, from, to, totals[from]));
			if (label_width(label) <= width - 2)
				draw_label(canvas, (Point){left + (to + 0.5) * width, y + height / 2},
						   ANCHOR_MIDDLE, strength > 0.62 ? "#fff" : INK, label, width);
		}
	}
	canvas->bottom = top + flows->from.count * height + 4;
}

/* Draws one side's bars and names, each with room for its label.  Returns the top of each bar. */
static double *
draw_nodes(Canvas *canvas, TextList names, const double *totals, double pixels, Point corner,
		   Anchor anchor, double *bottom)
{
	double *tops = NEW_ARRAY(double, names.count);
	double y = corner.y;

	for (size_t i = 0; i < names.count; i++)
	{
		double height = totals[i] * pixels;
		double room = fmax(height + NODE_GAP, LINE_HEIGHT);

		tops[i] = y + (room - height) / 2;
		draw_box(canvas, (Point){corner.x, tops[i]}, (Point){NODE_WIDTH, fmax(height, 1)}, INK,
				 NO_TEXT);
		draw_label(canvas,
				   (Point){corner.x + (anchor == ANCHOR_END ? -4 : NODE_WIDTH + 4), y + room / 2},
				   anchor, INK, names.items[i], widest_of(names));
		y += room;
	}
	*bottom = fmax(*bottom, y);
	return tops;
}

void
draw_flow_graph(Canvas *canvas, const Flows *flows)
{
	const double *leaving = totals_of(flows, true);
	double top = canvas->bottom + 4;
	double left = MARGIN + widest_of(flows->from) + 4;
	double right = canvas->width - MARGIN - widest_of(flows->to) - 4 - NODE_WIDTH;
	double all = 0;

	for (size_t from = 0; from < flows->from.count; from++)
		all += leaving[from];

	double pixels = all > 1e-300 ? FLOW_HEIGHT / all : 0;
	double *starts = draw_nodes(canvas, flows->from, leaving, pixels, (Point){left, top},
								ANCHOR_END, &canvas->bottom);
	double *ends = draw_nodes(canvas, flows->to, totals_of(flows, false), pixels,
							  (Point){right, top}, ANCHOR_START, &canvas->bottom);

	for (size_t from = 0; from < flows->from.count; from++)
		for (size_t to = 0; to < flows->to.count; to++)
		{
			double thickness = amount_of(flows, from, to) * pixels;

			if (thickness > 0.02)
				draw_ribbon(canvas, (Point){left + NODE_WIDTH, starts[from]},
							(Point){right, ends[to]}, thickness, series_color(from),
							tip_of(flows, from, to, leaving[from]));
			starts[from] += thickness;
			ends[to] += thickness;
		}
	canvas->bottom += 4;
}
