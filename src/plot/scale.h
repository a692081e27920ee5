/*
 * scale.h
 *		Maps values to pixels, and chooses ticks whose labels have room.
 */
#ifndef ATTRIB_PLOT_SCALE_H
#define ATTRIB_PLOT_SCALE_H

#include "plot/canvas.h"

#define MOST_TICKS 16

typedef enum ScaleKind
{
	SCALE_NUMBER,
	SCALE_PERCENT,
	SCALE_LOG,
	SCALE_DAYS /* from 2000-01-01 */
} ScaleKind;

typedef struct Scale
{
	ScaleKind kind;
	bool has_values;
	double low; /* the logarithms, in SCALE_LOG */
	double high;
	double from; /* the pixels of low and of high */
	double to;
} Scale;

typedef struct Tick
{
	double pixel;
	Text label;
} Tick;

typedef struct Ticks
{
	Tick items[MOST_TICKS];
	size_t count;
	double widest;
} Ticks;

/* Widens the scale to hold a value, unless the value cannot be drawn. */
extern void scale_include(Scale *scale, double value);

/* Call this once all values are included.  It leaves a little room at both ends. */
extern void scale_place(Scale *scale, double from, double to);

/* NAN for NAN.  A value outside the scale, infinity too, is drawn at its edge. */
extern double scale_pixel(const Scale *scale, double value);

extern Ticks scale_ticks(const Scale *scale, bool is_horizontal);

/* Draws a horizontal scale's grid from `top` to `bottom`, and its labels around `label_y`. */
extern void draw_grid(Canvas *canvas, const Scale *scale, double top, double bottom,
					  double label_y);

#endif
