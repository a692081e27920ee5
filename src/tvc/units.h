/*
 * units.h
 *		Collects rows so that they come back unit by unit.
 *
 * A unit is known by its name, since a model must find it again in other rows.
 * The store's key is only a hash of that; units that share one are told apart
 * by their codes.  The layout's first number is the time, and its first label the unit.
 */
#ifndef ATTRIB_TVC_UNITS_H
#define ATTRIB_TVC_UNITS_H

#include "design/frame.h"

#define TIME_SLOT 0
#define UNIT_SLOT 0

/* Starts a layout.  `unit_column` may be NO_TEXT. */
extern Layout *units_layout(InputRow input, Text time_column, Text unit_column);

static inline bool
layout_has_units(const Layout *layout)
{
	return layout->key_size > 0;
}

static inline bool
units_ignore_case(const Layout *layout)
{
	return layout_has_units(layout) && layout->labels.items[UNIT_SLOT].variable.ignores_case;
}

/* As collection_add(), for a layout from units_layout(). */
extern void units_add(Collection *collection, const FieldValue *values);

/* As frame_create(), but an empty source has its own error. */
extern Frame *frame_of_source(Collection *collection, TextPairs references);

/* A pass holds one unit's rows in memory, so this refuses too many of a panel's width. */
extern void require_small_units(const Frame *frame, size_t width);

typedef void (*UnitVisitor)(Text unit, const char *rows, size_t count, void *context);

/* Visits each unit's rows in one call, and in time order if that is asked for. */
extern void units_scan(Collection *collection, bool in_time_order, UnitVisitor visit,
					   void *context);

#endif
