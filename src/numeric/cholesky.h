/*
 * cholesky.h
 *		Cholesky factors, and what they give: solves, variances and determinants.
 *
 * Large matrices go to OpenBLAS in pieces, between which a factorisation can be
 * cancelled.  Small ones never leave this file, so that many tiny fits are fast.
 */
#ifndef ATTRIB_NUMERIC_CHOLESKY_H
#define ATTRIB_NUMERIC_CHOLESKY_H

#include "numeric/symmetric.h"

/*
 * Plain matrices.  Overwrites the lower triangle of a with L, where a = L L'.
 * Returns false if a is not positive definite.
 */
extern bool cholesky_in_place(Matrix a);
extern void solve_lower(Matrix lower, double *x);            /* x = L^-1 x */
extern void solve_lower_transposed(Matrix lower, double *x); /* x = L'^-1 x */

/* The factor of a Symmetric, some of whose rows and columns may be left out. */
typedef struct Cholesky Cholesky;

extern Cholesky *cholesky_create(Shape shape);
extern void cholesky_free(Cholesky *factor);

/* Leaves `a` unchanged.  `left_out` may be NULL.  Returns false unless a is positive definite. */
extern bool cholesky_factor(Cholesky *factor, Symmetric a, const bool *left_out);

/* In a^-1, the rows and columns that were left out are zero. */
extern void cholesky_solve(const Cholesky *factor, double *x);            /* x = a^-1 x */
extern double cholesky_variance(const Cholesky *factor, const double *x); /* x' a^-1 x */
extern Matrix cholesky_inverse(const Cholesky *factor);
extern double cholesky_log_determinant(const Cholesky *factor);

/*
 * Finds the columns of a Gram matrix that depend on earlier ones: in order, marks
 * each whose pivot is at most its `least_pivot`.  Those already marked stay so.
 */
extern void mark_dependent_columns(Symmetric gram, const double *least_pivot, bool *dependent);

#endif
