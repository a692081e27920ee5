/*
 * axes.h
 *		Proposals along the axes of a node's normal, for posteriors that are not normal.
 *
 * A rare level that never clicks has a posterior that is as wide as its prior on
 * one side and ends in a wall on the other.  Such a coefficient hardly depends on
 * the rest, so it has an axis to itself, along which a histogram can follow it.
 */
#ifndef ATTRIB_TREATMENT_AXES_H
#define ATTRIB_TREATMENT_AXES_H

#include "numeric/random.h"
#include "treatment/jobs.h"
#include "treatment/node.h"

typedef struct Axis Axis;

/* Sets the axis of each parameter along which the node's normal fits badly.  Returns how many. */
extern size_t trace_skewed_axes(Crew crew, Assumptions assumptions, const Node *node,
								const Axis **axes);

/* A NULL axis is standard normal. */
extern double axis_draw(const Axis *axis, Random *random);
extern double axis_log_density(const Axis *axis, double score);

#endif
