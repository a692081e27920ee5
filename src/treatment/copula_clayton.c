/*
 * copula_clayton.c
 *		Cells of two or three logistic equations under Clayton's copula.
 *
 * A cell is a sum of terms C_S with signs, which cancel when the cell is rare.
 * Its chance therefore comes from G1 and G2 below, which keep their relative
 * accuracy.
 */
#include "treatment/copula_clayton.h"

#define LARGEST_EXPONENT 50.0

const Margin absent_margin;

/* x = log(1 + x), or a large negative number where 1 + x is not positive. */
static ALWAYS_INLINE void
take_log_b(double *x, size_t count)
{
	EACH_LANE (i, count)
		x[i] = GREATER(x[i], NEARLY_MINUS_ONE);
	EACH_LANE (i, count)
		x[i] = log1p(x[i]);
}

/* x = 1 - exp(-x / theta) */
static ALWAYS_INLINE void
take_complement(double theta, double *x, size_t count)
{
	double factor = -1 / theta;

	EACH_LANE (i, count)
		x[i] = clamp_size(factor * x[i], LARGEST_EXPONENT);
	EACH_LANE (i, count)
		x[i] = -expm1(x[i]);
}

/* An equation's t, given that equations whose t add up to `given` gave 0. */
static ALWAYS_INLINE void
condition(const double *t, const double *given, size_t count, double *result)
{
	EACH_LANE (i, count)
		result[i] = t[i] / (1 + given[i]);
}

/* G1: the chance that an equation gives 1.  Overwrites its t. */
static ALWAYS_INLINE void
take_g1(double theta, double *t, size_t count)
{
	take_log_b(t, count);
	take_complement(theta, t, count);
}

/*
 * G2: the chance that two equations both give 1.
 *
 *		G2 = G1(s) G1(t) + (1 - G1(s)) (1 - G1(t)) expm1(-log(1 - r) / theta)
 *		r = s t / ((1 + s)(1 + t)),		1 - r = (1 + s + t) / ((1 + s)(1 + t))
 */
VECTORIZED static void
find_g2(double theta, const double *s, const double *t, size_t count, double *g2)
{
	Lanes gs, gt, r, is_large;

	EACH_LANE (i, count)
	{
		gs[i] = GREATER(s[i], NEARLY_MINUS_ONE);
		gt[i] = GREATER(t[i], NEARLY_MINUS_ONE);
	}
	EACH_LANE (i, count)
	{
		r[i] = gs[i] / (1 + gs[i]) * (gt[i] / (1 + gt[i]));
		is_large[i] = r[i] > 0.5;
	}
	EACH_LANE (i, count)
		g2[i] = is_large[i] * (gs[i] + gt[i]) - (1 - is_large[i]) * r[i];
	take_log_b(gs, count);
	take_log_b(gt, count);
	take_log_b(g2, count);
	EACH_LANE (i, count)
		g2[i] -= is_large[i] * (gs[i] + gt[i]);
	take_complement(theta, gs, count);
	take_complement(theta, gt, count);
	take_complement(theta, g2, count);
	EACH_LANE (i, count)
		g2[i] = gs[i] * gt[i] - (1 - gs[i]) * (1 - gt[i]) * g2[i];
}

/* The chance that j and k both give 1, given that a third gives 0. */
static ALWAYS_INLINE void
find_g2_given(double theta, const double *tj, const double *tk, const double *given, size_t count,
			  double *g2)
{
	Lanes s, t;

	if (count == 0)
		return;
	condition(tj, given, count, s);
	condition(tk, given, count, t);
	find_g2(theta, s, t, count, g2);
}

/* p111 = G2(j, k) - P(m gives 0, j and k give 1), for the m that is least likely to give 0. */
static ALWAYS_INLINE void
find_all_ones(double theta, Predictors rows, double *p)
{
	Lanes eta[MOST_EQUATIONS], without;
	Margin m[MOST_EQUATIONS];

	EACH_LANE (i, rows.count)
	{
		double first = rows.eta[0][i], second = rows.eta[1][i], third = rows.eta[2][i];
		double larger = GREATER(first, second);

		eta[0][i] = LESSER(first, second);
		eta[1][i] = LESSER(larger, third);
		eta[2][i] = GREATER(larger, third);
	}
	find_margins(theta, (Predictors){{eta[0], eta[1], eta[2]}, rows.count}, 3, m);
	find_g2(theta, m[0].t, m[1].t, rows.count, p);
	find_g2_given(theta, m[0].t, m[1].t, m[2].t, rows.count, without);
	EACH_LANE (i, rows.count)
		p[i] -= without[i] / (1 + m[2].odds[i]);
}

/* L for a pair of equations.  It is infinite where they cannot both give 0. */
static ALWAYS_INLINE void
find_pair_l(double theta, const Margin *j, const Margin *k, size_t count, double *l)
{
	double factor = 1 / theta;

	EACH_LANE (i, count)
		l[i] = GREATER(j->t[i] + k->t[i], -1);
	EACH_LANE (i, count)
		l[i] = factor * log1p(l[i]);
}

/* Each cell is the chance exp(-l) of its zeros, times the chance p of its ones given those. */
VECTORIZED void
clayton_log_cell(double theta, CopulaCell cell, Predictors rows, double *log_p)
{
	size_t count = rows.count;
	Margin m[MOST_EQUATIONS];
	Lanes pair;
	const double *l = absent_margin.a;
	double *p = log_p;

	if (cell != CELL_111)
		find_margins(theta, rows, cell_equations(cell), m);
	switch (cell)
	{
		case CELL_00:
			find_pair_l(theta, &m[0], &m[1], count, pair);
			EACH_LANE (i, count)
				log_p[i] = -pair[i];
			return;
		case CELL_01:
		case CELL_10:
		{
			int zero = cell == CELL_10;

			l = m[zero].a;
			condition(m[!zero].t, m[zero].t, count, p);
			take_g1(theta, p, count);
			break;
		}
		case CELL_010:
			EACH_LANE (i, count)
				pair[i] = GREATER(m[0].t[i] + m[2].t[i], NEARLY_MINUS_ONE);
			condition(m[1].t, pair, count, p);
			take_g1(theta, p, count);
			find_pair_l(theta, &m[0], &m[2], count, pair);
			l = pair;
			break;
		case CELL_011:
		case CELL_110:
		{
			int zero = cell == CELL_011 ? 0 : 2;

			l = m[zero].a;
			find_g2_given(theta, m[1].t, m[2 - zero].t, m[zero].t, count, p);
			break;
		}
		case CELL_11:
			find_g2(theta, m[0].t, m[1].t, count, p);
			break;
		default:
			find_all_ones(theta, rows, p);
	}
	EACH_LANE (i, count)
		p[i] = GREATER(p[i], 0);
	EACH_LANE (i, count)
		log_p[i] = log(p[i]) - l[i];
}

/* The chance that at least one of these equations gives 1. */
static ALWAYS_INLINE void
find_any(double theta, const Margin *j, const Margin *k, const Margin *m, size_t count, double *any)
{
	EACH_LANE (i, count)
		any[i] = j->t[i] + k->t[i] + m->t[i];
	take_g1(theta, any, count);
}

VECTORIZED void
clayton_chances(double theta, int equations, Predictors rows, Chances *chances)
{
	size_t count = rows.count;
	Margin m[MOST_EQUATIONS];
	Lanes any01, any02, any12, any;

	find_margins(theta, rows, equations, m);
	find_chance(&m[0], count, chances->treated);
	find_chance(&m[1], count, chances->outcome[0]);
	find_any(theta, &m[0], &m[1], &absent_margin, count, any01);
	EACH_LANE (i, count)
		chances->treated_and_outcome[0][i] =
			chances->treated[i] + chances->outcome[0][i] - any01[i];
	if (equations == 2)
		return;

	find_chance(&m[2], count, chances->outcome[1]);
	find_any(theta, &m[0], &m[2], &absent_margin, count, any02);
	find_any(theta, &m[1], &m[2], &absent_margin, count, any12);
	find_any(theta, &m[0], &m[1], &m[2], count, any);
	EACH_LANE (i, count)
	{
		chances->outcome[1][i] += chances->outcome[0][i] - any12[i];
		chances->treated_and_outcome[1][i] =
			chances->outcome[1][i] + chances->treated[i] - any01[i] - any02[i] + any[i];
	}
}
