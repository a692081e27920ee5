/*
 * charts.h
 *		The four shapes of chart from which every picture is made.
 *
 * Each adds itself to the bottom of a canvas.  NAN means a missing number.
 */
#ifndef ATTRIB_PLOT_CHARTS_H
#define ATTRIB_PLOT_CHARTS_H

#include "base/table.h"
#include "plot/scale.h"
#include "store/dictionary.h"

/* Estimates and their intervals: a row for each label, and in it a line for each series. */
typedef struct Dot
{
	uint32_t row;
	uint32_t series;
	double estimate;
	double low;
	double high;
} Dot;

typedef struct DotChart
{
	const char *axis;
	ScaleKind kind;
	double baseline;
	bool has_stems; /* from the baseline, for amounts */
	size_t most_rows;
	Dictionary *rows;
	Dictionary *series;
	Dot *dots;
	size_t count;
	size_t capacity;
} DotChart;

extern DotChart dot_chart(const char *axis, ScaleKind kind, double baseline, size_t most_rows);
extern void dot_add(DotChart *chart, Text row, Text series, double estimate, double low,
					double high);
extern void draw_dots(Canvas *canvas, const DotChart *chart);

/* Series of y against x. */
typedef struct Sample
{
	double x;
	double y;
	double low;
	double high;
} Sample;

typedef enum Mark
{
	MARK_LINE,   /* with a band from low to high */
	MARK_THIN,   /* for a trace */
	MARK_POINTS, /* each with a bar from low to high */
	MARK_AREA,   /* down to zero */
	MARK_GUIDE   /* a grey line, and a grey band, for comparison */
} Mark;

typedef struct Series
{
	Text name; /* NO_TEXT keeps it out of the legend */
	Mark mark;
	Sample *samples;
	size_t count;
	size_t capacity;
} Series;

#define MOST_SERIES 64

typedef struct Panel
{
	Text heading; /* says what y is */
	const char *x_axis;
	Scale x;
	Scale y;
	double height;
	Series series[MOST_SERIES];
	size_t count;
} Panel;

extern Panel *panel_new(Text heading, const char *x_axis, double height);

/* Past MOST_SERIES, returns one that is not drawn. */
extern Series *panel_series(Panel *panel, Text name, Mark mark);
extern void series_add(Series *series, double x, double y, double low, double high);
extern void panel_guide(Panel *panel, Point from, Point to);
extern void draw_panel(Canvas *canvas, Panel *panel);

/* What goes from each of some names to each of others. */
typedef struct Flows
{
	TextList from;
	TextList to;
	double *amounts; /* a row for each of `from` */
} Flows;

/* Shades each cell by its part of its row. */
extern void draw_heatmap(Canvas *canvas, const Flows *flows);
extern void draw_flow_graph(Canvas *canvas, const Flows *flows);

#endif
