/*
 * centring.h
 *		Moves a design's columns toward zero, and their coefficients back.
 *
 * A term may subtract a constant from its product of numbers, or from single
 * numbers within it, where earlier terms (its anchors) make up for that:
 *
 *		x - c = x - c * (Intercept)				(x - c) u = x:u - c * u
 *
 * The design spans the same space, and keeps its accuracy when x is near 1.7e12.
 */
#ifndef ATTRIB_DESIGN_CENTRING_H
#define ATTRIB_DESIGN_CENTRING_H

#include "design/design.h"

extern void design_centre(Design *design, const Frame *frame, Centring centring);

/* Lists the anchors that a term's centre and shifts need.  False if the design lacks one. */
extern bool term_find_anchors(const Design *design, DesignTerm *term);

/* Turns coefficients of the centred columns into those of the columns as written. */
extern void design_uncentre(const Design *design, double *coefficients);

/* Fills `weights` so that weights . (centred coefficients) is the written `column`'s. */
extern void design_uncentring_row(const Design *design, size_t column, double *weights);

/* Whether a term leans on another than the intercept, or such a term on it. */
extern bool term_is_entangled(const Design *design, const DesignTerm *term);

/* Turns X'WX of the centred columns into that of the written ones, each less a constant. */
extern void design_disentangle(const Design *design, Symmetric products);

#endif
