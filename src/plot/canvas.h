/*
 * canvas.h
 *		Draws SVG, top to bottom.  Users' text reaches it only through write_escaped().
 *
 * Everything is styled by attributes, so a picture looks the same alone and in
 * any page.  Coordinates are pixels from the top left.
 */
#ifndef ATTRIB_PLOT_CANVAS_H
#define ATTRIB_PLOT_CANVAS_H

#include "base/bytes.h"

#define FONT_SIZE 13.0
#define LINE_HEIGHT 18.0
#define MARGIN 8.0

#define INK "#1f2328"
#define FAINT_INK "#59636e"
#define GRID "#e2e6ea"

typedef struct Canvas
{
	Writer body;
	double width;
	double bottom; /* of what has been drawn */
} Canvas;

typedef struct Point
{
	double x;
	double y;
} Point;

typedef enum Anchor
{
	ANCHOR_START,
	ANCHOR_MIDDLE,
	ANCHOR_END,
	ANCHOR_UPWARD /* turned, and starting at the point */
} Anchor;

/* Series differ in marker and dashes too, so that none is known by its colour alone. */
#define SERIES_STYLES 8
extern const char *series_color(size_t series);
extern const char *series_dashes(size_t series);

/* Safe in XML and HTML. */
extern void write_escaped(Writer *out, Text text);

/* The same markup with character references, which reads right in any encoding. */
extern Text markup_as_ascii(Text markup);

/* Errs on the wide side, since the reader's font is unknown. */
extern double label_width(Text text);

extern Canvas canvas_create(double width, Text title);
extern Text canvas_finish(const Canvas *canvas, Text title);

/* Centred on at.y.  Text wider than `room` loses its middle, and shows whole under the pointer. */
extern void draw_label(Canvas *canvas, Point at, Anchor anchor, const char *color, Text text,
					   double room);

/* Adds wrapped lines at the bottom. */
extern void draw_paragraph(Canvas *canvas, Text text, const char *color, bool is_bold);
extern void draw_legend(Canvas *canvas, TextList names, bool as_lines);

extern void draw_line(Canvas *canvas, Point from, Point to, const char *color, double width);
extern void draw_marker(Canvas *canvas, Point at, size_t series, double radius);

/* `tip` shows under the pointer, unless it is NO_TEXT. */
extern void draw_box(Canvas *canvas, Point corner, Point size, const char *color, Text tip);

/* A point that is not finite breaks the line.  `style` holds the path's attributes. */
extern void draw_path(Canvas *canvas, const Point *points, size_t count, const char *style);

/* A band of one thickness that curves from the top edge `from` to the top edge `to`. */
extern void draw_ribbon(Canvas *canvas, Point from, Point to, double thickness, const char *color,
						Text tip);

#endif
