/*
 * quadrature.h
 *		Gauss-Legendre rules on the interval from 0 to 1.
 */
#ifndef ATTRIB_NUMERIC_QUADRATURE_H
#define ATTRIB_NUMERIC_QUADRATURE_H

#define MOST_QUADRATURE_NODES 32

typedef struct Quadrature
{
	int count;
	double nodes[MOST_QUADRATURE_NODES];
	double weights[MOST_QUADRATURE_NODES]; /* they add up to 1 */
} Quadrature;

/* Exact for polynomials of degree 2 count - 1.  A process computes each rule once. */
extern const Quadrature *gauss_legendre(int count);

#endif
