/*
 * relabel.h
 *		Matches the components of all draws with one set of segments.
 */
#ifndef ATTRIB_MIXTURE_RELABEL_H
#define ATTRIB_MIXTURE_RELABEL_H

#include "mixture/mixture.h"

/* The component that stands for each segment.  Segments are numbered by falling size. */
typedef struct Labels
{
	uint8_t components[MOST_COMPONENTS];
} Labels;

/*
 * `features` holds for each draw, and in it for each component, pi and then mu.
 * The search starts from the draw `start`, which should be a likely one.
 */
extern Labels *relabel(MixtureShape shape, const double *features, size_t count, size_t start);

#endif
