/*
 * coordinates.h
 *		The coefficients that a fit solves for: a curve's level and its differences.
 *
 * theta = L a, where a_0 is the level and the other a_m are first differences,
 * or with a penalty of order 2 the slope and second differences.  The penalty is
 * then a plain ridge on the last entries, and a huge lambda does no harm.
 */
#ifndef ATTRIB_TVC_COORDINATES_H
#define ATTRIB_TVC_COORDINATES_H

#include "tvc/sums.h"

/* Models store these numbers. */
typedef enum CurveShape
{
	SHAPE_VARYING,
	SHAPE_CONSTANT,
	SHAPE_CENTRED, /* varying, but the unit effects absorb its level */
	SHAPE_DROPPED
} CurveShape;

static inline bool
has_level(CurveShape shape)
{
	return shape == SHAPE_VARYING || shape == SHAPE_CONSTANT;
}

/* One regressor's coefficients. */
typedef struct CurvePart
{
	CurveShape shape;
	size_t order;
	size_t first;
	size_t width;
	size_t raw_first; /* its raw columns are evenly spaced */
	size_t raw_step;
} CurvePart;

typedef struct Coordinates
{
	CurvePart *parts; /* by regressor */
	size_t count;
	size_t size;
	size_t splines;
} Coordinates;

/* The number of a part's entries, at its end, that are penalised. */
static inline size_t
penalised_width(const Coordinates *coordinates, const CurvePart *part)
{
	return part->shape == SHAPE_VARYING || part->shape == SHAPE_CENTRED
			   ? coordinates->splines - part->order
			   : 0;
}

/* Leaves out whatever the sums cannot identify. */
extern Coordinates coordinates_choose(const Equation *equation, CurveSums sums);

/* Whether the sums identify all these coordinates. */
extern bool coordinates_are_identified(const Coordinates *coordinates, const Equation *equation,
									   CurveSums sums);

/* The same coordinates, over regressors that stand from `first` on in another equation. */
extern Coordinates coordinates_within(const Coordinates *coordinates, const Equation *equation,
									  size_t first);

/* L' raw, and L' raw L for a matrix. */
extern void reduce_vector(const Coordinates *coordinates, const double *raw, double *reduced);
extern Matrix reduce_matrix(const Coordinates *rows, const Coordinates *columns, Matrix raw);

/* theta = L a for one part, given its own entries.  A centred curve gets mean 0 over the rows. */
extern void expand_part(const Coordinates *coordinates, const CurvePart *part, CurveSums sums,
						const double *entries, double *theta);
extern void subtract_mean(const Coordinates *coordinates, CurveSums sums, double *theta);

#endif
