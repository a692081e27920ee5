/*
 * propensity_terms.c
 *		The estimators' formulas.
 *
 * With the propensity e, its odds o, and the arms' predictions m1 and m0, most are
 * one or two ratios of sums.  The control function is least squares of y on
 * R = (1, d, u, d u, u^2, u^3), for u = e - a constant; its effect is the
 * coefficient of d, plus that of d u times the mean of u.  See Wooldridge (2002).
 */
#include "regression/propensity_terms.h"

#include "regression/identify.h"

#define LINEAR_CONTROLS 4
#define CONTROLS 6
#define CONTROL_D 1
#define CONTROL_U 2
#define CONTROL_DU 3

/* With less spread of e than this, its powers are too alike. */
#define LEAST_CUBIC_SD 0.05

#define ON_ARMS (1 << NUISANCE_UNTREATED | 1 << NUISANCE_TREATED)
#define ON_UNTREATED (1 << NUISANCE_UNTREATED)
#define ON_PROPENSITY (1 << NUISANCE_PROPENSITY)

typedef struct Description
{
	const char *effect;
	const char *method;
	unsigned nuisances;
	int ratios; /* the second is subtracted */
} Description;

static const Description descriptions[ESTIMATOR_COUNT] = {
	[AIPW_ATE] = {"ate", "aipw", ON_PROPENSITY | ON_ARMS, 1},
	[AIPW_ATT] = {"att", "aipw", ON_PROPENSITY | ON_UNTREATED, 1},
	[IPW_ATE] = {"ate", "ipw", ON_PROPENSITY, 2},
	[IPW_ATT] = {"att", "ipw", ON_PROPENSITY, 2},
	[UNNORMALISED_ATE] = {"ate", "ipw_unnormalised", ON_PROPENSITY, 1},
	[REGRESSION_ATE] = {"ate", "regression", ON_ARMS, 1},
	[REGRESSION_ATT] = {"att", "regression", ON_ARMS, 1},
	[CONTROL_ATE] = {"ate", "control_function", ON_PROPENSITY, 0},
	[CUBIC_ATE] = {"ate", "control_function_cubic", ON_PROPENSITY, 0},
	[NAIVE_ATE] = {"ate", "naive", 1 << NUISANCE_NAIVE, 1},
	[DIFFERENCE_ATE] = {"ate", "difference", 0, 2}};

/* A row's part in a weighted mean. */
typedef struct Share
{
	double value;
	double weight;
	double by_mean[NUISANCE_COUNT]; /* of the value */
	double weight_by_e;
} Share;

typedef struct Ratio
{
	double top;
	double weight;
} Ratio;

typedef struct Control
{
	double beta[CONTROLS];
	double lambda[CONTROLS]; /* the effect is lambda' R'y */
} Control;

struct Tally
{
	double u_centre;
	double y_centre;
	Ratio ratios[ESTIMATOR_COUNT][2];
	Symmetric gram;           /* R'R */
	double moments[CONTROLS]; /* R'y */
	Control controls[2];
};

const char *
estimator_effect(Estimator estimator)
{
	return descriptions[estimator].effect;
}

const char *
estimator_method(Estimator estimator)
{
	return descriptions[estimator].method;
}

bool
estimator_depends(Estimator estimator, Nuisance nuisance)
{
	return descriptions[estimator].nuisances >> nuisance & 1;
}

/*
 * The ratio is the sum of `value` over that of `weight`.  v is 1 over the chance
 * of the row's own arm, so that the other arm's chance may be 0.
 */
static ALWAYS_INLINE Share
share_of(Estimator estimator, bool is_second, const Fitted *rows, size_t i)
{
	double d = rows->d[i], y = rows->y[i], e = rows->means[NUISANCE_PROPENSITY][i];
	double m0 = rows->means[NUISANCE_UNTREATED][i], m1 = rows->means[NUISANCE_TREATED][i];
	double v = 1 / (d * e + (1 - d) * (1 - e)), v1 = d * v, v0 = (1 - d) * v;
	double o = v0 * e, o_by_e = v0 * v0;

	switch (estimator)
	{
		case AIPW_ATE:
			return (Share){m1 - m0 + v1 * (y - m1) - v0 * (y - m0),
						   1,
						   {v0 - 1, 1 - v1, 0, -v1 * v1 * (y - m1) - v0 * v0 * (y - m0)}};
		case AIPW_ATT:
			return (Share){(d - o) * (y - m0), d, {o - d, 0, 0, -o_by_e * (y - m0)}};
		case IPW_ATE:
			return is_second ? (Share){v0 * y, v0, {0, 0, 0, v0 * v0 * y}, v0 * v0}
							 : (Share){v1 * y, v1, {0, 0, 0, -v1 * v1 * y}, -v1 * v1};
		case IPW_ATT:
			return is_second ? (Share){o * y, o, {0, 0, 0, o_by_e * y}, o_by_e} : (Share){d * y, d};
		case UNNORMALISED_ATE:
			return (Share){(v1 - v0) * y, 1, {0, 0, 0, -v * v * y}};
		case REGRESSION_ATE:
			return (Share){m1 - m0, 1, {-1, 1}};
		case REGRESSION_ATT:
			return (Share){d * (m1 - m0), d, {-d, d}};
		case NAIVE_ATE:
			return (Share){rows->means[NUISANCE_NAIVE][i], 1, {0, 0, 1}};
		default:
			return is_second ? (Share){(1 - d) * y, 1 - d} : (Share){d * y, d};
	}
}

Tally *
tally_create(const Comparison *comparison)
{
	Tally *tally = NEW(Tally);

	tally->u_centre = comparison->arm_weights[1] / comparison->frame->weight;
	tally->y_centre = comparison->frame->numbers[comparison->outcome.slot].mean;
	tally->gram = symmetric_zeros((Shape){CONTROLS});
	return tally;
}

static ALWAYS_INLINE void
add_controls(Tally *tally, const Fitted *rows)
{
	RowValues r[CONTROLS], y, weighted;

#pragma omp simd
	for (size_t i = 0; i < rows->count; i++)
	{
		double u = rows->means[NUISANCE_PROPENSITY][i] - tally->u_centre;

		r[0][i] = 1;
		r[CONTROL_D][i] = rows->d[i];
		r[CONTROL_U][i] = u;
		r[CONTROL_DU][i] = rows->d[i] * u;
		r[4][i] = u * u;
		r[5][i] = u * u * u;
		y[i] = rows->y[i] - tally->y_centre;
	}
	for (size_t j = 0; j < CONTROLS; j++)
	{
#pragma omp simd
		for (size_t i = 0; i < rows->count; i++)
			weighted[i] = rows->w[i] * r[j][i];
		for (size_t k = 0; k <= j; k++)
			symmetric_add(tally->gram, j, k, dot(weighted, r[k], rows->count));
		tally->moments[j] += dot(weighted, y, rows->count);
	}
}

static ALWAYS_INLINE void
add_ratio(Ratio *ratio, Estimator estimator, bool is_second, const Fitted *rows)
{
	double top = 0, weight = 0;

	if (descriptions[estimator].ratios <= is_second)
		return;
#pragma omp simd reduction(+ : top, weight)
	for (size_t i = 0; i < rows->count; i++)
	{
		top += rows->w[i] * share_of(estimator, is_second, rows, i).value;
		weight += rows->w[i] * share_of(estimator, is_second, rows, i).weight;
	}
	ratio->top += top;
	ratio->weight += weight;
}

/* Unrolled, so that each formula gets a vector loop of its own. */
VECTORIZED void
tally_add(Tally *tally, const Fitted *rows)
{
#pragma GCC unroll 16
	for (int k = 0; k < ESTIMATOR_COUNT; k++)
	{
		add_ratio(&tally->ratios[k][0], k, false, rows);
		add_ratio(&tally->ratios[k][1], k, true, rows);
	}
	add_controls(tally, rows);
}

static double
total_weight(const Tally *tally)
{
	return symmetric_get(tally->gram, 0, 0);
}

static double
mean_u(const Tally *tally)
{
	return symmetric_get(tally->gram, 0, CONTROL_U) / total_weight(tally);
}

/* With few distinct propensities, some of the first `count` columns repeat the others. */
static double
solve_control(const Tally *tally, size_t count, Control *control)
{
	Cholesky *factor = cholesky_create(tally->gram.shape);
	double least_pivots[CONTROLS];
	bool left_out[CONTROLS];

	for (size_t j = 0; j < CONTROLS; j++)
	{
		left_out[j] = j >= count;
		least_pivots[j] =
			ALIASED_SHARE * symmetric_get(tally->gram, j, j) + 1e-18 * total_weight(tally);
	}
	mark_dependent_columns(tally->gram, least_pivots, left_out);
	if (!cholesky_factor(factor, tally->gram, left_out))
		return NAN;
	memcpy(control->beta, tally->moments, sizeof control->beta);
	control->lambda[CONTROL_D] = 1;
	control->lambda[CONTROL_DU] = mean_u(tally);
	cholesky_solve(factor, control->beta);
	cholesky_solve(factor, control->lambda);
	return control->beta[CONTROL_D] + control->beta[CONTROL_DU] * mean_u(tally);
}

void
tally_finish(Tally *tally, double *estimates)
{
	double variance = symmetric_get(tally->gram, CONTROL_U, CONTROL_U) / total_weight(tally) -
					  mean_u(tally) * mean_u(tally);

	for (int k = 0; k < ESTIMATOR_COUNT; k++)
	{
		estimates[k] = 0;
		for (int r = 0; r < descriptions[k].ratios; r++)
			estimates[k] += (r ? -1 : 1) * tally->ratios[k][r].top / tally->ratios[k][r].weight;
	}
	estimates[CONTROL_ATE] = solve_control(tally, LINEAR_CONTROLS, &tally->controls[0]);
	estimates[CUBIC_ATE] = variance > LEAST_CUBIC_SD * LEAST_CUBIC_SD
							   ? solve_control(tally, CONTROLS, &tally->controls[1])
							   : NAN;
}

static ALWAYS_INLINE void
add_ratio_terms(Ratio ratio, Estimator estimator, bool is_second, const Fitted *rows, Terms *terms)
{
	double mean = ratio.top / ratio.weight, factor = (is_second ? -1 : 1) / ratio.weight;
	double *psi = terms->psi[estimator];

	if (descriptions[estimator].ratios <= is_second)
		return;

	/* With a fixed length, the compiler vectorises this by itself. */
	for (size_t i = 0; i < BLOCK_ROWS; i++)
	{
		Share share = share_of(estimator, is_second, rows, i);

		share.by_mean[NUISANCE_PROPENSITY] -= mean * share.weight_by_e;
		psi[i] = (is_second ? psi[i] : 0) + factor * (share.value - mean * share.weight);
#pragma GCC unroll 4
		for (int n = 0; n < NUISANCE_COUNT; n++)
			if (estimator_depends(estimator, n))
				terms->by_mean[estimator][n][i] =
					(is_second ? terms->by_mean[estimator][n][i] : 0) + factor * share.by_mean[n];
	}
}

/* R c, and its derivative by u. */
static ALWAYS_INLINE double
control_value(const double *c, double d, double u)
{
	return c[0] + d * (c[CONTROL_D] + c[CONTROL_DU] * u) +
		   u * (c[CONTROL_U] + u * (c[4] + u * c[5]));
}

static ALWAYS_INLINE double
control_slope(const double *c, double d, double u)
{
	return d * c[CONTROL_DU] + c[CONTROL_U] + u * (2 * c[4] + 3 * u * c[5]);
}

static ALWAYS_INLINE void
find_control_terms(const Tally *tally, Estimator estimator, const Fitted *rows, Terms *terms)
{
	const Control *control = &tally->controls[estimator == CUBIC_ATE];
	double by_mean_u = control->beta[CONTROL_DU] / total_weight(tally), centre = mean_u(tally);

#pragma omp simd
	for (size_t i = 0; i < rows->count; i++)
	{
		double d = rows->d[i], u = rows->means[NUISANCE_PROPENSITY][i] - tally->u_centre;
		double residual = rows->y[i] - tally->y_centre - control_value(control->beta, d, u);
		double leverage = control_value(control->lambda, d, u);

		terms->psi[estimator][i] = leverage * residual + by_mean_u * (u - centre);
		terms->by_mean[estimator][NUISANCE_PROPENSITY][i] =
			control_slope(control->lambda, d, u) * residual -
			leverage * control_slope(control->beta, d, u) + by_mean_u;
	}
}

VECTORIZED void
tally_terms(const Tally *tally, const Fitted *restrict rows, Terms *restrict terms)
{
#pragma GCC unroll 16
	for (int k = 0; k < ESTIMATOR_COUNT; k++)
	{
		add_ratio_terms(tally->ratios[k][0], k, false, rows, terms);
		add_ratio_terms(tally->ratios[k][1], k, true, rows, terms);
	}
	find_control_terms(tally, CONTROL_ATE, rows, terms);
	find_control_terms(tally, CUBIC_ATE, rows, terms);
}
