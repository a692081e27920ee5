/*
 * copula.c
 *		Chooses a family's kernel, and builds the rest for the symmetric families.
 */
#include "treatment/copula_families.h"

/* Of central differences.  It leaves errors near 1e-9 in first slopes and 1e-7 in second ones. */
#define STEP 1e-4

const char *const copula_names[] = {"clayton", "frank", "gaussian", NULL};

/* The formulas divide by theta.  At this size, they give independence to the last bit. */
static double
away_from_zero(double theta)
{
	return fabs(theta) < 1e-30 ? 1e-30 : theta;
}

static void
symmetric_both(Copula copula, Predictors rows, double *p)
{
	if (copula.family == COPULA_FRANK)
		frank_both(away_from_zero(copula.theta), rows, p);
	else
		gaussian_both(copula.theta, rows, p);
}

/* With `shift` added to each eta and to theta. */
VECTORIZED static void
symmetric_log_cell(Copula copula, CopulaCell cell, Predictors rows, const double *shift,
				   double *log_p)
{
	Lanes eta[2];

	copula.theta += shift[BY_THETA];
	for (int j = 0; j < 2; j++)
	{
		double sign = cell_shows(cell, j) ? 1 : -1, offset = shift[j];
		const double *given = rows.eta[j];

		copula.theta *= sign;
		EACH_LANE (i, rows.count)
			eta[j][i] = sign * (given[i] + offset);
	}
	symmetric_both(copula, (Predictors){{eta[0], eta[1]}, rows.count}, log_p);
	EACH_LANE (i, rows.count)
		log_p[i] = log(log_p[i]);
}

/* The first and second central differences along a step in both j and k. */
static void
differences(Copula copula, CopulaCell cell, Predictors rows, const double *log_p, int j, int k,
			double *first, double *second)
{
	double shift[BY_THETA + 1] = {0};
	Lanes above, below;

	shift[j] = shift[k] = STEP;
	symmetric_log_cell(copula, cell, rows, shift, above);
	shift[j] = shift[k] = -STEP;
	symmetric_log_cell(copula, cell, rows, shift, below);
	EACH_LANE (i, rows.count)
	{
		first[i] = (above[i] - below[i]) * (1 / (2 * STEP));
		second[i] = (above[i] - 2 * log_p[i] + below[i]) * (1 / (STEP * STEP));
	}
}

static void
symmetric_cell_slopes(Copula copula, CopulaCell cell, Predictors rows, const double *log_p,
					  int order, CellSlopes *slopes)
{
	static const int inputs[] = {0, 1, BY_THETA};
	static const int pairs[][2] = {{0, 1}, {0, BY_THETA}, {1, BY_THETA}};

	for (size_t n = 0; n < COUNT_OF(inputs); n++)
	{
		int j = inputs[n];

		differences(copula, cell, rows, log_p, j, j, slopes->first[j], slopes->second[j][j]);
	}
	for (size_t n = 0; order == 2 && n < COUNT_OF(pairs); n++)
	{
		int j = pairs[n][0], k = pairs[n][1];
		Lanes unused, both;

		differences(copula, cell, rows, log_p, j, k, unused, both);
		EACH_LANE (i, rows.count)
			slopes->second[j][k][i] =
				(both[i] - slopes->second[j][j][i] - slopes->second[k][k][i]) / 2;
	}
}

void
copula_log_cell(Copula copula, CopulaCell cell, Predictors rows, double *log_p)
{
	if (copula.family == COPULA_CLAYTON)
		clayton_log_cell(away_from_zero(copula.theta), cell, rows, log_p);
	else
		symmetric_log_cell(copula, cell, rows, (double[BY_THETA + 1]){0}, log_p);
}

void
copula_cell_slopes(Copula copula, CopulaCell cell, Predictors rows, const double *log_p, int order,
				   CellSlopes *slopes)
{
	memset(slopes->first, 0, sizeof slopes->first);
	for (int j = 0; order == 2 && j <= BY_THETA; j++)
		memset(&slopes->second[j][j], 0, (size_t) (BY_THETA + 1 - j) * sizeof(Lanes));
	if (copula.family == COPULA_CLAYTON)
		clayton_cell_slopes(away_from_zero(copula.theta), cell, rows, log_p, order, slopes);
	else
		symmetric_cell_slopes(copula, cell, rows, log_p, order, slopes);
}

void
copula_chances(Copula copula, Predictors rows, Chances *chances)
{
	if (copula.family == COPULA_CLAYTON)
	{
		clayton_chances(away_from_zero(copula.theta), copula.equations, rows, chances);
		return;
	}
	logistic_chances(rows.eta[0], rows.count, chances->treated);
	logistic_chances(rows.eta[1], rows.count, chances->outcome[0]);
	symmetric_both(copula, rows, chances->treated_and_outcome[0]);
}

double
copula_tau(CopulaFamily family, double theta)
{
	return family == COPULA_CLAYTON ? theta / (theta + 2)
		   : family == COPULA_FRANK ? frank_tau(theta)
									: asin(theta) * M_2_PI;
}

/* Frank's tau is concave above 0, so secants from below rise to the root. */
static double
frank_theta(double tau)
{
	double before = 0, tau_before = 0, theta = 9 * fabs(tau);

	for (int step = 0; step < 100 && theta - before > 1e-14 * theta; step++)
	{
		double reached = frank_tau(theta);
		double slope = (reached - tau_before) / (theta - before);

		if (reached >= fabs(tau) || slope <= 0)
			break;
		before = theta;
		tau_before = reached;
		theta += (fabs(tau) - reached) / slope;
	}
	return copysign(theta, tau);
}

double
copula_theta(CopulaFamily family, double tau)
{
	return family == COPULA_CLAYTON ? 2 * tau / (1 - tau)
		   : family == COPULA_FRANK ? frank_theta(tau)
									: sin(tau * M_PI_2);
}

/* Clayton's formula is a distribution only for theta >= -1 / (equations - 1). */
double
copula_lowest_tau(CopulaFamily family, int equations)
{
	return family != COPULA_CLAYTON ? -HIGHEST_TAU : equations == 2 ? -1 : -1. / 3;
}
