/*
 * cross.h
 *		Weighted cross-products of blocks: X'WX, and X'WZ for two designs.
 *
 * A row with d dense columns and s sparse terms costs (d + s)^2 / 2 products,
 * however many levels its factors have.
 */
#ifndef ATTRIB_DESIGN_CROSS_H
#define ATTRIB_DESIGN_CROSS_H

#include "design/block.h"

typedef struct Cross Cross;

/*
 * Will add to the part of `out` that starts at (x_first, z_first), and to its
 * mirror image.  For X'WX pass the same block and start twice.  The diagonal block
 * of `out`, if it has one, must be the columns of a sparse term.
 */
extern Cross *cross_create(const Block *x, size_t x_first, const Block *z, size_t z_first);

/* Takes the rows that the blocks now hold.  `out` is whole only after cross_finish(). */
extern void cross_add(Cross *cross, const double *weights, Symmetric out);

/* Afterwards it can be used again.  `out` must have been symmetric before the first addition. */
extern void cross_finish(Cross *cross, Symmetric out);

#endif
