/*
 * copula_clayton.h
 *		The margins of Clayton's copula, from which its cells and their slopes are made.
 *
 * Let A_j = log(1 + exp(eta_j)) and t_j = expm1(theta A_j).  The equations in a
 * set S all give 0 with the chance
 *
 *		C_S = exp(-L),		L = log(B) / theta,		B = max(0, 1 + sum of t_j over S)
 *
 * See Chiong, Chen and Yang (2017).
 */
#ifndef ATTRIB_TREATMENT_COPULA_CLAYTON_H
#define ATTRIB_TREATMENT_COPULA_CLAYTON_H

#include "treatment/copula_families.h"

/* Stands for -1 where log1p's result is only going to vanish in an exp, and is much faster. */
#define NEARLY_MINUS_ONE (-1 + 0x1p-53)

typedef struct Margin
{
	Lanes odds; /* exp(eta) */
	Lanes a;
	Lanes t;
} Margin;

/* Adds nothing to any sum over S. */
extern const Margin absent_margin;

/* There are two equations or three. */
static ALWAYS_INLINE void
find_margins(double theta, Predictors rows, int equations, Margin *margins)
{
	for (int j = 0; j < (equations == 3 ? 3 : 2); j++)
	{
		Margin *m = &margins[j];
		const double *eta = rows.eta[j];

		EACH_LANE (i, rows.count)
			m->odds[i] = clamp_size(eta[i], LARGEST_ETA);
		EACH_LANE (i, rows.count)
			m->odds[i] = exp(m->odds[i]);
		EACH_LANE (i, rows.count)
			m->a[i] = log1p(m->odds[i]);
		EACH_LANE (i, rows.count)
			m->t[i] = expm1(theta * m->a[i]);
	}
}

/* The chance that the equation gives 1. */
static ALWAYS_INLINE void
find_chance(const Margin *margin, size_t count, double *q)
{
	EACH_LANE (i, count)
		q[i] = margin->odds[i] / (1 + margin->odds[i]);
}

#endif
