/*
 * pooled.h
 *		The state of a Gaussian fit without units, which keeps sums instead of rows.
 *
 * A cell holds the rows of one time and one level of each factor.  Its z is each
 * term's product of numbers, and then y.  Knots and the coding of factors can
 * thus be chosen after the scan.
 */
#ifndef ATTRIB_TVC_POOLED_H
#define ATTRIB_TVC_POOLED_H

#include "design/design.h"
#include "tvc/sums.h"
#include "tvc/timeline.h"

typedef struct Pooled Pooled;

/* What pooled_start() must know of the formula, as flat bytes. */
extern Text pooled_recipe(const Formula *formula);

/* `layout` is sealed, and has the time as its first number. */
extern Pooled *pooled_start(const Layout *layout, Text recipe);
extern void pooled_add(Pooled *pooled, const FieldValue *values); /* NULL if the row lacks one */
extern void pooled_export(Pooled *pooled, Writer *out);
extern void pooled_import(Pooled *pooled, Reader *in);

/* Call this after the last row.  False if there were too many cells, so that rows must be kept. */
extern bool pooled_finish(Pooled *pooled);

/* One row for each cell, from which a Frame learns the factors' levels. */
extern Collection *pooled_collection(const Pooled *pooled);
extern Timeline pooled_timeline(const Pooled *pooled);

/* The equation has the design's columns as its regressors.  This sets its shift. */
extern CurveSums pooled_sums(const Pooled *pooled, const Design *design, Equation *equation);

#endif
