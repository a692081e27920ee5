/*
 * group.h
 *		One group of a panel's rows, as one equation sees them.
 *
 * A *span* is some of these rows that share a unit effect: all of them, or in
 * the jackknife a half.  Its effect is found anew from the curves in every pass,
 * so passes carry nothing from one to the next.
 */
#ifndef ATTRIB_TVC_GROUP_H
#define ATTRIB_TVC_GROUP_H

#include "tvc/equation.h"
#include "tvc/panel.h"

typedef struct Span
{
	size_t first;
	size_t end;
} Span;

typedef struct Group
{
	const Equation *equation;
	size_t width; /* of the panel */
	const Scaling *scalings;
	size_t stride;  /* of z, `table` and `spread` */
	double *table;  /* the curves, a B-spline to a row; NULL if there are none yet */
	double *spread; /* scratch of the same shape */

	size_t count;
	size_t capacity;
	const double **sources; /* from here on, one for each row */
	Basis *bases;
	double *z; /* the regressors by place, and a spare place for the working response */
	double *y;
	double *offsets;
	double *trials;
	double *eta; /* the linear predictor, without the unit effect */
	double *mu;
	double *weights;
} Group;

/* `curves` may be NULL. */
extern Group *group_create(const Equation *equation, const double *curves, size_t width,
						   const Scaling *scalings);

/* Takes the fitted or else the held-out rows.  `first_stage` may be NULL; it needs residuals. */
extern void group_load(Group *group, const double *rows, size_t count, bool held_out,
					   const Group *first_stage);

/* The effect that fits best.  It is infinite where all outcomes lie on a bound of the family. */
extern double span_effect(const Group *group, Span span);

/* Fills `mu`. */
extern void span_predict(Group *group, Span span, double effect);

/* Fills `weights` with m (y - mu), whose product with the raw columns is the score. */
extern void span_residuals(Group *group, Span span, double effect);

/* Fills `weights` and the working response for a round of least squares.  Returns the deviance. */
extern double span_linearize(Group *group, Span span, double effect);

/* raw += the sum of weight * raw columns */
extern void span_add_weighted(const Group *group, Span span, double *raw);

#endif
