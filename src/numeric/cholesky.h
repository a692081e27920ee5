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

/* So many right-hand sides are solved for at once. */
#define CHOLESKY_BATCH 192

/*
 * Plain matrices.  Overwrites the lower triangle of a with L, where a = L L'.
 * Returns false if a is not positive definite.
 */
extern bool cholesky_in_place(Matrix a);
extern void solve_lower(Matrix lower, double *x);            /* x = L^-1 x */
extern void solve_lower_transposed(Matrix lower, double *x); /* x = L'^-1 x */

/* The factor of a Symmetric, some of whose rows and columns may be left out; see cholesky.c. */
typedef struct Cholesky
{
	Shape shape;
	Matrix lower;    /* L */
	Matrix scaled;   /* B D^-1/2 */
	double *roots;   /* D^-1/2 */
	double *scratch; /* of the matrix's size */
} Cholesky;

extern Cholesky *cholesky_create(Shape shape);
extern void cholesky_free(Cholesky *factor);

/* Leaves `a` unchanged.  `left_out` may be NULL.  Returns false unless a is positive definite. */
extern bool cholesky_factor(Cholesky *factor, Symmetric a, const bool *left_out);

/* In a^-1, the rows and columns that were left out are zero. */
extern void cholesky_solve(const Cholesky *factor, double *x); /* x = a^-1 x */
extern void cholesky_solve_rows(const Cholesky *factor, Matrix x);
extern double cholesky_log_determinant(const Cholesky *factor);

/* x' a^-1 x for each of up to a batch of rows, which are overwritten. */
extern void cholesky_variances(const Cholesky *factor, Matrix x, double *variances);

/*
 * Finds the columns of a Gram matrix that depend on earlier ones: in order, marks
 * each whose pivot is at most its `least_pivot`.  Those already marked stay so.
 */
extern void mark_dependent_columns(Symmetric gram, const double *least_pivot, bool *dependent);

#endif
