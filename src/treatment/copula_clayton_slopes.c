/*
 * copula_clayton_slopes.c
 *		First and second derivatives of the cells of Clayton's copula.
 *
 * We differentiate each term C_S of a cell, and divide by the accurate chance of
 * the cell.  With f = log C_S, q_j the chance of a 1, and r_j = (1 + t_j) / B:
 *
 *		f_j = -q_j r_j						M = sum of A_j r_j
 *		f_theta = (L - M) / theta
 *		f_jk = theta f_j f_k, plus f_j (1 + (theta - 1) q_j) if j = k
 *		f_j,theta = f_j (A_j - M)
 *		f_theta,theta = (M^2 - sum of A_j^2 r_j - 2 f_theta) / theta
 */
#include "treatment/copula_clayton.h"

/* Below this, derivatives by theta come from a series. */
#define SMALL_THETA 5e-4

typedef struct Term
{
	Lanes l;
	Lanes share; /* the term over the cell, with its sign */
	Lanes inverse_b;
	Lanes mean;                /* M */
	Lanes first[BY_THETA + 1]; /* of f */
	Lanes by_theta_twice;
	const Margin *margins[MOST_EQUATIONS];
} Term;

/* Bit j of `set` says whether equation j is in S. */
static ALWAYS_INLINE void
start_term(double theta, const Margin *margins, unsigned set, double sign, const double *log_p,
		   size_t count, Term *term)
{
	const Margin **m = term->margins;

	for (int j = 0; j < MOST_EQUATIONS; j++)
		m[j] = set >> j & 1 ? &margins[j] : &absent_margin;

	const double *t0 = m[0]->t, *t1 = m[1]->t, *t2 = m[2]->t;
	double factor = 1 / theta;
	Lanes log_share;

	EACH_LANE (i, count)
		term->l[i] = GREATER(t0[i] + t1[i] + t2[i], NEARLY_MINUS_ONE);
	EACH_LANE (i, count)
	{
		term->inverse_b[i] = 1 / (1 + term->l[i]);
		term->share[i] = term->l[i] > NEARLY_MINUS_ONE ? sign : 0;
	}
	EACH_LANE (i, count)
		term->l[i] = factor * log1p(term->l[i]);
	EACH_LANE (i, count)
		log_share[i] = clamp_size(-term->l[i] - log_p[i], 700);
	EACH_LANE (i, count)
		term->share[i] *= exp(log_share[i]);
}

/*
 * theta L is the cumulant generating function of a signed measure whose k-th
 * moment is the sum of A_j^k.  So its series in theta has the cumulants in it.
 */
static ALWAYS_INLINE void
differentiate_near_independence(double theta, size_t count, Term *term)
{
	const double *a0 = term->margins[0]->a, *a1 = term->margins[1]->a, *a2 = term->margins[2]->a;

	EACH_LANE (i, count)
	{
		double x = a0[i], y = a1[i], z = a2[i];
		double sum = x + y + z, pairs = x * y + (x + y) * z, triple = x * y * z;
		double k2 = -2 * pairs;
		double k3 = 3 * (sum * pairs + triple);
		double k4 = -4 * sum * sum * pairs - 10 * pairs * pairs - 8 * sum * triple;
		double k5 =
			5 * sum * sum * (sum * pairs + 3 * triple) + 55 * pairs * (sum * pairs + triple);

		term->first[BY_THETA][i] =
			-(k2 / 2 + theta * (k3 / 3 + theta * (k4 / 8 + theta * k5 / 30)));
		term->by_theta_twice[i] = -(k3 / 3 + theta * (k4 / 4 + theta * k5 / 10));
	}
}

static ALWAYS_INLINE void
differentiate_term(double theta, const Lanes *q, size_t count, Term *term)
{
	double factor = 1 / theta;
	Lanes square;

	EACH_LANE (i, count)
		term->mean[i] = square[i] = 0;
	for (int j = 0; j < MOST_EQUATIONS; j++)
	{
		const Margin *m = term->margins[j];

		if (m == &absent_margin)
			continue;
		EACH_LANE (i, count)
		{
			double r = (1 + m->t[i]) * term->inverse_b[i];

			term->first[j][i] = -q[j][i] * r;
			term->mean[i] += m->a[i] * r;
			square[i] += m->a[i] * m->a[i] * r;
		}
	}
	if (fabs(theta) < SMALL_THETA)
	{
		differentiate_near_independence(theta, count, term);
		return;
	}
	EACH_LANE (i, count)
	{
		double mean = term->mean[i], slope = (term->l[i] - mean) * factor;

		term->first[BY_THETA][i] = slope;
		term->by_theta_twice[i] = (mean * mean - square[i] - 2 * slope) * factor;
	}
}

/* The second derivatives of C are C (f'' + f' f'). */
static ALWAYS_INLINE void
add_second_slopes(double theta, const Term *term, const Lanes *q, size_t count, CellSlopes *slopes)
{
	const double *share = term->share, *by_theta = term->first[BY_THETA];

	for (int j = 0; j < MOST_EQUATIONS; j++)
	{
		const double *a = term->margins[j]->a, *by_j = term->first[j];

		if (term->margins[j] == &absent_margin)
			continue;
		EACH_LANE (i, count)
		{
			double slope = share[i] * by_j[i];

			slopes->second[j][j][i] += slope * (1 + (theta - 1) * q[j][i]);
			slopes->second[j][BY_THETA][i] += slope * (a[i] - term->mean[i] + by_theta[i]);
		}
		for (int k = j; k < MOST_EQUATIONS; k++)
		{
			if (term->margins[k] == &absent_margin)
				continue;
			EACH_LANE (i, count)
				slopes->second[j][k][i] += (1 + theta) * share[i] * by_j[i] * term->first[k][i];
		}
	}
	EACH_LANE (i, count)
		slopes->second[BY_THETA][BY_THETA][i] +=
			share[i] * (term->by_theta_twice[i] + by_theta[i] * by_theta[i]);
}

/*
 * Adds to slopes that start at zero.  By inclusion and exclusion, a cell has a
 * term for its zeros together with each subset of its ones.
 */
VECTORIZED void
clayton_cell_slopes(double theta, CopulaCell cell, Predictors rows, const double *log_p, int order,
					CellSlopes *slopes)
{
	int equations = cell_equations(cell);
	size_t count = rows.count;
	Margin margins[MOST_EQUATIONS];
	Lanes q[MOST_EQUATIONS];
	unsigned zeros = 0;
	Term term;

	find_margins(theta, rows, equations, margins);
	for (int j = 0; j < equations; j++)
	{
		zeros |= (unsigned) !cell_shows(cell, j) << j;
		find_chance(&margins[j], count, q[j]);
	}
	for (unsigned set = 1; set < 1U << equations; set++)
	{
		if ((set & zeros) != zeros)
			continue;
		start_term(theta, margins, set, __builtin_parity(set ^ zeros) ? -1 : 1, log_p, count,
				   &term);
		differentiate_term(theta, q, count, &term);
		for (int j = 0; j <= BY_THETA; j++)
		{
			if (j != BY_THETA && term.margins[j] == &absent_margin)
				continue;
			EACH_LANE (i, count)
				slopes->first[j][i] += term.share[i] * term.first[j][i];
		}
		if (order == 2)
			add_second_slopes(theta, &term, q, count, slopes);
	}
	for (int j = 0; order == 2 && j <= BY_THETA; j++)
		for (int k = j; k <= BY_THETA; k++)
		{
			EACH_LANE (i, count)
				slopes->second[j][k][i] -= slopes->first[j][i] * slopes->first[k][i];
		}
}
