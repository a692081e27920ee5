/*
 * multiply.h
 *		Products of a block with several vectors at once.
 *
 * The vectors lie side by side: item l of row or column i is at i * lanes + l.
 * `lanes` is a multiple of QUAD.
 */
#ifndef ATTRIB_DESIGN_MULTIPLY_H
#define ATTRIB_DESIGN_MULTIPLY_H

#include "design/block.h"

/* out = X b + offsets */
extern void block_predict_many(const Block *block, const double *b, size_t lanes, double *out);

/* sums += X' u */
extern void block_add_transposed_many(const Block *block, const double *u, size_t lanes,
									  double *sums);

#endif
