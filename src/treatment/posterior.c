/*
 * posterior.c
 *		From parameters to coefficients and back, and the priors.
 *
 * The coefficients are linear in each single parameter but phi.  So a step of 1
 * in that parameter gives their derivative exactly, and find_coefficients() is
 * the only place that knows the model's form.
 */
#include "treatment/likelihood.h"

#define PHI_STEP 1e-4

typedef struct Prior
{
	double mean;
	double sd;
} Prior;

typedef struct Curve
{
	double value;
	double slope;
	double curvature;
} Curve;

bool
parameter_is_free(Posterior posterior, size_t k)
{
	Role role = posterior.rows->parameters[k].role;

	return role == ROLE_DIRECT       ? posterior.assumptions.delta > 0
		   : role == ROLE_CARRYOVER  ? posterior.rows->has_covariates
		   : role == ROLE_DEPENDENCE ? isnan(posterior.assumptions.theta)
									 : true;
}

static double
lowest_tau(Posterior posterior)
{
	return copula_lowest_tau(posterior.assumptions.family, posterior.rows->equations);
}

static double
tau_of_phi(Posterior posterior, double phi)
{
	return lowest_tau(posterior) + (HIGHEST_TAU - lowest_tau(posterior)) / (1 + exp(-phi));
}

double
phi_of_tau(Posterior posterior, double tau)
{
	return log((tau - lowest_tau(posterior)) / (HIGHEST_TAU - tau));
}

static double
theta_of_phi(Posterior posterior, double phi)
{
	return isnan(posterior.assumptions.theta)
			   ? copula_theta(posterior.assumptions.family, tau_of_phi(posterior, phi))
			   : posterior.assumptions.theta;
}

/* Makes tau normal with sd 0.5, within its range. */
static double
log_prior_of_phi(Posterior posterior, double phi)
{
	double tau = tau_of_phi(posterior, phi);

	return -fabs(phi) - 2 * log1p(exp(-fabs(phi))) - 2 * tau * tau;
}

static Curve
curve_at(double (*function)(Posterior, double), Posterior posterior, double phi)
{
	double value = function(posterior, phi);
	double above = function(posterior, phi + PHI_STEP), below = function(posterior, phi - PHI_STEP);

	return (Curve){value, (above - below) / (2 * PHI_STEP),
				   (above - 2 * value + below) / (PHI_STEP * PHI_STEP)};
}

Copula
copula_at(Posterior posterior, const double *point)
{
	return (Copula){posterior.assumptions.family, posterior.rows->equations,
					theta_of_phi(posterior, point[phi_index(posterior.rows)])};
}

static void
add_term(double *coefficients, const Parameter *parameter, double value)
{
	coefficients[parameter->column] += value / parameter->scale;
	coefficients[parameter->anchor] -= value / parameter->scale * parameter->mean;
}

void
find_coefficients(Posterior posterior, const double *point, double *coefficients)
{
	const TreatmentRows *rows = posterior.rows;
	double *outcome = coefficients + rows->column_count, *next = outcome + rows->column_count;
	double direct = posterior.assumptions.delta * point[rows->effect_parameter];

	set_zero(coefficients, slope_count(rows) - 1);
	for (size_t k = 0; k < rows->parameter_count; k++)
	{
		const Parameter *parameter = &rows->parameters[k];
		Role role = parameter->role;
		double value = role == ROLE_DIRECT ? direct * point[k] : point[k];
		bool is_in_s = role == ROLE_COVARIATE || role == ROLE_DIRECT;

		if (role == ROLE_SELECTION)
			add_term(coefficients, parameter, value);
		else if (role == ROLE_NEXT)
			add_term(next, parameter, value);
		else if (is_in_s || role == ROLE_INTERCEPT || role == ROLE_EFFECT)
			add_term(outcome, parameter, value);
		if (is_in_s && rows->equations == 3)
			add_term(next, parameter, value * point[rows->carryover_parameter]);
	}
}

static Prior
prior_of(const Parameter *parameter)
{
	return parameter->role == ROLE_CARRYOVER ? (Prior){0.5, 0.5}
		   : parameter->role == ROLE_DIRECT  ? (Prior){0, 1}
		   : parameter->column == 0          ? (Prior){0, 10}
											 : (Prior){0, 2.5};
}

/* Adds derivatives up to `order`. */
static void
add_log_prior(Posterior posterior, const double *point, int order, Sums *sums)
{
	for (size_t k = 0; posterior.assumptions.has_priors && k <= phi_index(posterior.rows); k++)
	{
		if (!parameter_is_free(posterior, k))
			continue;

		Prior prior = prior_of(&posterior.rows->parameters[k]);
		double z = (point[k] - prior.mean) / prior.sd;
		Curve curve = k == phi_index(posterior.rows)
						  ? curve_at(log_prior_of_phi, posterior, point[k])
						  : (Curve){-z * z / 2, -z / prior.sd, -1 / (prior.sd * prior.sd)};

		sums->value += curve.value;
		if (order >= 1)
			sums->gradient[k] += curve.slope;
		if (order == 2)
			symmetric_add(sums->information, k, k, -curve.curvature);
	}
}

const PointSweep *
point_sweeps_create(Posterior posterior, Matrix points)
{
	const TreatmentRows *rows = posterior.rows;
	double *coefficients = NEW_ARRAY(double, slope_count(rows));
	PointSweep *sweeps = NEW_ZEROS(PointSweep, sweep_count(points.rows));

	for (size_t i = 0; i < points.rows; i++)
	{
		PointSweep *sweep = &sweeps[i / SWEEP];
		size_t k = sweep->count++;

		sweep->copulas[k] = copula_at(posterior, matrix_row(points, i));
		find_coefficients(posterior, matrix_row(points, i), coefficients);
		for (int j = 0; j < rows->equations; j++)
		{
			if (k == 0)
				sweep->coefficients[j] = sweeps_create(rows->column_count);
			for (size_t c = 0; c < rows->column_count; c++)
				sweep->coefficients[j][c][k] = coefficients[j * rows->column_count + c];
		}
	}
	return sweeps;
}

void
log_posteriors(Posterior posterior, Matrix points, double *values)
{
	for (size_t i = 0; i < points.rows; i++)
	{
		Sums prior = {0};

		add_log_prior(posterior, matrix_row(points, i), 0, &prior);
		values[i] = prior.value;
	}
	add_log_likelihoods(posterior.rows, point_sweeps_create(posterior, points),
						sweep_count(points.rows), values);
}

/* Row k is the derivative of the coefficients, and lastly of theta, by parameter k. */
static Matrix
find_jacobian(Posterior posterior, const double *point)
{
	size_t count = posterior.rows->parameter_count, slopes = slope_count(posterior.rows);
	Matrix jacobian = matrix_of(NEW_ZEROS(double, count *slopes), count, slopes);
	double *moved = NEW_ARRAY(double, count), *base = NEW_ARRAY(double, slopes);

	memcpy(moved, point, count * sizeof(double));
	find_coefficients(posterior, point, base);
	for (size_t k = 0; k < count - 1; k++)
	{
		moved[k] += 1;
		find_coefficients(posterior, moved, matrix_row(jacobian, k));
		add_scaled(matrix_row(jacobian, k), -1, base, slopes - 1);
		moved[k] = point[k];
	}
	matrix_row(jacobian, count - 1)[slopes - 1] =
		curve_at(theta_of_phi, posterior, point[count - 1]).slope;
	return jacobian;
}

static void
add_gradient(Matrix jacobian, const double *slopes, double *gradient)
{
	for (size_t k = 0; k < jacobian.rows; k++)
		gradient[k] += dot(matrix_row(jacobian, k), slopes, jacobian.columns);
}

/* The curvature from products of `factor` with other parameters, but for `except`. */
static void
add_products(Posterior posterior, const double *point, size_t factor, size_t except,
			 const double *slopes, Sums *sums)
{
	size_t count = posterior.rows->parameter_count;
	double *moved = NEW_ARRAY(double, count), *gradient = NEW_ZEROS(double, count);

	memcpy(moved, point, count * sizeof(double));
	moved[factor] += 1;
	add_gradient(find_jacobian(posterior, moved), slopes, gradient);
	for (size_t k = 0; k < count - 1; k++)
		if (k != factor && k != except)
			symmetric_add(sums->information, k, factor, sums->gradient[k] - gradient[k]);
}

/* `sums` holds the likelihood's gradient, and nothing of the priors yet. */
static void
add_information(Posterior posterior, const double *point, Matrix jacobian, const Sums *likelihood,
				Sums *sums)
{
	const TreatmentRows *rows = posterior.rows;
	size_t count = jacobian.rows, slopes = jacobian.columns, phi = phi_index(rows);
	Matrix half = matrix_of(NEW_ZEROS(double, count *slopes), count, slopes);

	matrix_multiply(1, jacobian, matrix_of(likelihood->information.rows, slopes, slopes), 0, half);
	matrix_multiply_transposed(1, half, jacobian, 1,
							   matrix_of(sums->information.rows, count, count));
	if (posterior.assumptions.delta > 0)
		add_products(posterior, point, rows->effect_parameter, phi, likelihood->gradient, sums);
	if (rows->equations == 3)
		add_products(posterior, point, rows->carryover_parameter, rows->effect_parameter,
					 likelihood->gradient, sums);
	symmetric_add(sums->information, phi, phi,
				  -likelihood->gradient[slopes - 1] *
					  curve_at(theta_of_phi, posterior, point[phi]).curvature);
}

void
posterior_pass(Posterior posterior, const double *point, int order, Sums *sums)
{
	Arena *arena = arena_create(), *outer = arena_enter(arena);
	double *coefficients = NEW_ARRAY(double, slope_count(posterior.rows));

	find_coefficients(posterior, point, coefficients);

	Sums likelihood =
		likelihood_pass(posterior.rows, copula_at(posterior, point), coefficients, order);

	sums->value += likelihood.value;
	if (isfinite(likelihood.value))
	{
		Matrix jacobian = find_jacobian(posterior, point);

		add_gradient(jacobian, likelihood.gradient, sums->gradient);
		if (order == 2)
			add_information(posterior, point, jacobian, &likelihood, sums);
		add_log_prior(posterior, point, order, sums);
	}
	arena_enter(outer);
	arena_destroy(arena);
}
