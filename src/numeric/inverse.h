/*
 * inverse.h
 *		Inverts a matrix that needs no pivoting.
 */
#ifndef ATTRIB_NUMERIC_INVERSE_H
#define ATTRIB_NUMERIC_INVERSE_H

#include "numeric/blas.h"

/*
 * In place, in 2n^3 operations.  Every leading block must be well conditioned,
 * as in I - Q for an absorbing chain, and in any principal block of its inverse.
 * Entries that are zero by the pattern of the matrix come out exactly zero.
 */
extern void invert_without_pivoting(Matrix whole);

#endif
