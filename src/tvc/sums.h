/*
 * sums.h
 *		All that a least-squares fit needs from its rows.
 *
 * With w a row's raw columns and y its response, this is the sum of
 * (w, y)(w, y)', less what the unit effects explain.  Sums of disjoint sets of
 * units add up number by number, whether they come from workers or from shards.
 */
#ifndef ATTRIB_TVC_SUMS_H
#define ATTRIB_TVC_SUMS_H

#include "numeric/blas.h"
#include "tvc/equation.h"

typedef struct RowTotals
{
	double rows;
	double units;       /* that have rows */
	double log_weights; /* the sum of ln(weight) over the unit effects */
	double weight;
	double deviance;
	double squared_errors; /* (y - mu)^2, in a quasi-Poisson fit */
	double idle_rows;      /* of units whose effect is infinite, as when they never sell */
} RowTotals;

typedef struct CurveSums
{
	RowTotals *totals;
	double *basis;   /* the sum of each B-spline */
	Matrix moments;  /* the regressors' products, by place, before unit effects */
	Matrix products; /* y is last; only the lower triangle, until it is mirrored */
} CurveSums;

/* A view of sums_length() doubles. */
extern size_t sums_length(const Equation *equation);
extern CurveSums sums_at(const Equation *equation, double *values);

static inline double
sum_of_squares(CurveSums sums, const Regressor *x)
{
	return matrix_row(sums.moments, x->place)[x->place];
}

/* Adds rows of one time, given the products of their regressors, by place, and response. */
extern void sums_add_time(CurveSums sums, const Equation *equation, double time, double rows,
						  Matrix products);

#endif
