/*
 * reml.c
 *		Minimises the REML criterion over rho = ln lambda, by Newton's method.
 *
 * With A = G + S, nu residual degrees of freedom and r penalised entries in each curve,
 *
 *		2 V = D / sigma^2 + nu ln(2 pi sigma^2) + ln |A| - r sum_j rho_j + sum_i ln n_i
 *
 * where sigma^2 = D / nu.  A family that fixes it at 1 has no second term.
 * A step takes O(p^3) time for p coefficients.  V can have several minima, hence
 * several starts, which workers share where p is large.
 * See Wood (2011), "Fast stable restricted maximum likelihood and marginal
 * likelihood estimation of semiparametric generalized linear models".
 */
#include "tvc/reml.h"

#include <float.h>

#include "base/tasks.h"
#include "numeric/cholesky.h"
#include "numeric/dense.h"

/* These are relative to the logarithm of a curve's mean diagonal entry of G. */
#define LEAST_RHO (-25)
#define MOST_RHO 20
static const double starts[] = {2, -3, -8}; /* the slowest first */

#define MOST_STEPS 100
#define MOST_HALVINGS 30
#define LONGEST_STEP 5
#define LEAST_GRADIENT 1e-6
#define LONGEST_POLISH 1e-2
#define LEAST_CURVATURE 1e-9
#define LEAST_MISFIT 1e-13

/* V of a flat curve falls as exp(-rho), where Newton's step is 1 however far there is to go. */
#define TAIL_GRADIENT 0.02
#define TAIL_TOLERANCE 0.1

/* A later start must be better by this, so that rounding does not choose among equal minima. */
#define LEAST_GAIN 1e-5

#define FEWEST_SHARED_COEFFICIENTS 500

/* For the time left: p^3 over the first is a step's work in rows of a pass. */
#define CUBES_PER_ROW 2500
#define USUAL_STEPS 16

typedef struct Ridge
{
	size_t regressor;
	size_t first;
	double usual_rho;
} Ridge;

typedef struct Search
{
	Smoothing at; /* its inverse is the Cholesky factor until invert() */
	Ridge *ridges;
	size_t count;
	size_t width; /* r */
	double freedom;
	double log_weights;
	double least_scale;
	double most_scale; /* the same where the family fixes it */
	size_t regressors;
} Search;

static void
find_ridges(Search *search, const Equation *equation, const Coordinates *coordinates,
			CurveSums sums)
{
	for (size_t j = 0; j < coordinates->count; j++)
	{
		const CurvePart *part = &coordinates->parts[j];
		size_t width = penalised_width(coordinates, part);
		size_t first = part->first + part->width - width;
		double sum = 0;

		if (width == 0)
			continue;
		for (size_t k = first; k < first + width; k++)
			sum += matrix_row(search->at.gram, k)[k];

		/* Unit effects can leave nothing of these columns but rounding error. */
		double least = 1e-6 * sum_of_squares(sums, &equation->regressors[j]);

		search->width = width;
		search->ridges[search->count++] = (Ridge){j, first, log(fmax(sum / (double) width, least))};
	}
}

static void
make_workspace(Search *search)
{
	size_t size = search->at.gram.rows;

	search->at.rho = NEW_ZEROS(double, search->regressors);
	search->at.penalty = NEW_ZEROS(double, size);
	search->at.inverse = dense_zeros(size, size);
	search->at.solution = NEW_ARRAY(double, size);
}

/*
 * The usual scale is the plain mean of (y - mu)^2 / mu, but the curves follow the rows with a
 * large mu.  Where those scatter more, as amounts do, their noise would pass for change.
 */
static double
least_scale_of(const Equation *equation, const RowTotals *totals)
{
	if (scale_is_known(equation->family))
		return 1;
	return fmax(equation->least_scale,
				equation->weighs_scale ? totals->squared_errors / totals->weight : 0);
}

static Search
search_create(const Equation *equation, const Coordinates *coordinates, CurveSums sums)
{
	size_t size = coordinates->size;
	const double *last_row = matrix_row(sums.products, sums.products.rows - 1);
	Search search = {.at = {.gram = reduce_matrix(coordinates, coordinates, sums.products),
							.moments = NEW_ARRAY(double, size),
							.squares = last_row[sums.products.columns - 1]},
					 .ridges = NEW_ARRAY(Ridge, coordinates->count),
					 .log_weights = sums.totals->log_weights,
					 .least_scale = least_scale_of(equation, sums.totals),
					 .most_scale = scale_is_known(equation->family) ? 1 : INFINITY,
					 .regressors = coordinates->count};

	make_workspace(&search);
	reduce_vector(coordinates, last_row, search.at.moments);
	find_ridges(&search, equation, coordinates, sums);
	search.freedom = sums.totals->rows - (double) (size - search.count * search.width) -
					 (equation->has_unit_effects ? sums.totals->units : 0);
	return search;
}

/* Moves to `rho`, and returns V; infinity where rounding leaves A singular. */
static double
evaluate(Search *search, const double *rho)
{
	Smoothing *at = &search->at;
	size_t size = at->gram.rows;
	double twice = search->log_weights;

	progress_add(size * size * size / CUBES_PER_ROW);
	memcpy(at->rho, rho, search->regressors * sizeof *rho);
	for (const Ridge *ridge = search->ridges; ridge < search->ridges + search->count; ridge++)
	{
		for (size_t k = 0; k < search->width; k++)
			at->penalty[ridge->first + k] = exp(rho[ridge->regressor]);
		twice -= (double) search->width * rho[ridge->regressor];
	}
	for (size_t k = 0; k < size; k++)
	{
		memcpy(matrix_row(at->inverse, k), matrix_row(at->gram, k), size * sizeof(double));
		matrix_row(at->inverse, k)[k] += at->penalty[k];
		at->solution[k] = at->moments[k];
	}
	if (!cholesky_in_place(at->inverse))
		return at->criterion = INFINITY;
	for (size_t k = 0; k < size; k++)
		twice += 2 * log(matrix_row(at->inverse, k)[k]);

	/* D from the triangular solve; from the inverse it is too rough to search on. */
	solve_lower(at->inverse, at->solution);
	at->misfit =
		fmax(at->squares - dot(at->solution, at->solution, size), LEAST_MISFIT * at->squares);
	solve_lower_transposed(at->inverse, at->solution);
	at->variance =
		fmin(fmax(at->misfit / search->freedom, search->least_scale), search->most_scale);
	twice += at->misfit / at->variance;
	if (search->least_scale < search->most_scale)
		twice += search->freedom * log(2 * M_PI * at->variance);
	return at->criterion = twice / 2;
}

/*
 * With a_j and P_jk the penalised parts of a and A^-1, m_j = lambda_j a_j'a_j / sigma^2
 * and t_j = lambda_j tr P_jj:
 *
 *		2 g_j  = m_j + t_j - r
 *		2 H_jk = [j = k] (m_j + t_j) - m_j m_k / nu
 *				 - lambda_j lambda_k (2 a_j'P_jk a_k / sigma^2 + |P_jk|^2)
 */
VECTORIZED static void
differentiate(const Search *search, double *gradient, Matrix hessian, double *m)
{
	const Smoothing *at = &search->at;
	size_t width = search->width;

	for (size_t j = 0; j < search->count; j++)
	{
		size_t row = search->ridges[j].first;
		double trace = 0;

		m[j] = at->penalty[row] * dot(at->solution + row, at->solution + row, width) / at->variance;
		for (size_t a = row; a < row + width; a++)
			trace += at->penalty[row] * matrix_row(at->inverse, a)[a];
		gradient[j] = (m[j] + trace - (double) width) / 2;
		for (size_t k = 0; k <= j; k++)
		{
			size_t column = search->ridges[k].first;
			double sum = 0;

			for (size_t a = row; a < row + width; a++)
			{
				const double *p = matrix_row(at->inverse, a) + column;

				sum += 2 * at->solution[a] * dot(p, at->solution + column, width) / at->variance +
					   dot(p, p, width);
			}
			matrix_row(hessian, j)[k] = matrix_row(hessian, k)[j] =
				((j == k ? m[j] + trace : 0) - at->penalty[row] * at->penalty[column] * sum -
				 (at->variance == search->least_scale ? 0 : m[j] * m[k] / search->freedom)) /
				2;
		}
	}
}

static double
within_bounds(const Ridge *ridge, double rho)
{
	return fmin(fmax(rho, ridge->usual_rho + LEAST_RHO), ridge->usual_rho + MOST_RHO);
}

/* Takes out of the problem each entry that lies on a bound and is pushed outward. */
static void
freeze_at_bounds(const Search *search, double *gradient, Matrix hessian)
{
	for (size_t j = 0; j < search->count; j++)
	{
		const Ridge *ridge = &search->ridges[j];
		double rho = search->at.rho[ridge->regressor];

		if (within_bounds(ridge, rho - copysign(1, gradient[j])) != rho)
			continue;
		gradient[j] = 0;
		for (size_t k = 0; k < search->count; k++)
			matrix_row(hessian, j)[k] = matrix_row(hessian, k)[j] = j == k;
	}
}

static double
largest_size(const double *values, size_t count)
{
	double largest = 0;

	for (size_t i = 0; i < count; i++)
		largest = fmax(largest, fabs(values[i]));
	return largest;
}

/* Fills `step`, and returns the fall in V that it promises; 0 at a minimum. */
static double
newton_step(Search *search, double least_gradient, double *step)
{
	size_t count = search->count;
	Matrix work = dense_zeros(count + 2, count);
	Matrix hessian = matrix_block(work, 0, 0, count, count);
	double *gradient = matrix_row(work, count);
	double *scratch = matrix_row(work, count + 1);
	double fall = 0;

	dense_invert_factor(search->at.inverse);
	differentiate(search, gradient, hessian, scratch);
	freeze_at_bounds(search, gradient, hessian);
	set_zero(step, count);
	if (largest_size(gradient, count) >= least_gradient)
	{
		matrix_eigenvectors(hessian, scratch);
		for (size_t k = 0; k < count; k++)
			add_scaled(step,
					   -dot(matrix_row(hessian, k), gradient, count) /
						   fmax(fabs(scratch[k]), LEAST_CURVATURE),
					   matrix_row(hessian, k), count);

		double factor = fmin(1, LONGEST_STEP / largest_size(step, count));

		fall = -factor * dot(step, gradient, count);
		for (size_t j = 0; j < count; j++)
			step[j] = fabs(gradient[j]) < TAIL_GRADIENT && fabs(step[j] - 1) < TAIL_TOLERANCE
						  ? LONGEST_STEP
						  : factor * step[j];
	}
	host_free(work.values);
	return fall;
}

/* Moves `rho` to a minimum and returns V there; infinity if it does not converge. */
static double
descend(Search *search, double *rho)
{
	double *step = NEW_ARRAY(double, search->count);
	double *trial = NEW_ZEROS(double, search->regressors);
	double least = evaluate(search, rho);

	for (int steps = 0; steps < MOST_STEPS && isfinite(least); steps++)
	{
		double fall = search->count > 0 ? newton_step(search, LEAST_GRADIENT, step) : 0;
		double rounding = 4 * DBL_EPSILON * fabs(least);
		bool fell = false;

		for (int halvings = 0; !fell; halvings++)
		{
			if (halvings > MOST_HALVINGS || ldexp(fall, -halvings) <= rounding)
				return least;
			for (size_t j = 0; j < search->count; j++)
			{
				const Ridge *ridge = &search->ridges[j];

				trial[ridge->regressor] =
					within_bounds(ridge, rho[ridge->regressor] + ldexp(step[j], -halvings));
			}
			fell = evaluate(search, trial) < least;
		}
		memcpy(rho, trial, search->regressors * sizeof *rho);
		least = search->at.criterion;
	}
	return INFINITY;
}

static void *
open_search(Text input)
{
	Reader in = reader_of(input, "search");
	Search *search = memcpy(NEW(Search), read_bytes(&in, sizeof(Search)), sizeof(Search));
	size_t size = search->at.gram.rows;

	search->ridges = (Ridge *) read_bytes(&in, search->count * sizeof(Ridge));
	search->at.moments = (double *) read_bytes(&in, size * sizeof(double));
	search->at.gram.values = (double *) read_bytes(&in, size * size * sizeof(double));
	make_workspace(search);
	return search;
}

/* A place is rho and then V. */
static void
descend_from(void *search, size_t task, void *place)
{
	((double *) place)[((Search *) search)->regressors] = descend(search, place);
}

static const TaskKind descent_tasks = {"REML descent", open_search, descend_from};
REGISTER_TASK_KIND(descent_tasks)

static void
descend_from_each(Search *search, Matrix places)
{
	size_t size = search->at.gram.rows;

	if (places.rows == 1 || size < FEWEST_SHARED_COEFFICIENTS)
	{
		for (size_t i = 0; i < places.rows; i++)
			descend_from(search, i, matrix_row(places, i));
		return;
	}

	Writer out = writer_create();

	write_bytes(&out, search, sizeof *search);
	write_bytes(&out, search->ridges, search->count * sizeof(Ridge));
	write_bytes(&out, search->at.moments, size * sizeof(double));
	write_bytes(&out, search->at.gram.values, size * size * sizeof(double));
	run_tasks(&descent_tasks, places.rows, writer_text(&out), places.values,
			  places.stride * sizeof(double));
	host_free(out.bytes);
}

/*
 * Rounding in V ends a descent some 1e-6 from the minimum, at a place that depends on the order of
 * the rows.  The gradient is exact enough for one more step.  A flat curve has no minimum to near.
 */
static const double *
polish(Search *search, const double *rho)
{
	double *step = NEW_ARRAY(double, search->count);
	double *polished = COPY_OF(rho, search->regressors);

	if (search->count == 0 || !isfinite(evaluate(search, rho)))
		return rho;
	newton_step(search, DBL_MIN, step);
	for (size_t j = 0; j < search->count; j++)
		if (fabs(step[j]) < LONGEST_POLISH)
			polished[search->ridges[j].regressor] += step[j];
	return polished;
}

static Smoothing
finish(Search *search, const double *rho)
{
	search->at.has_converged = rho && isfinite(evaluate(search, rho));
	if (search->at.has_converged && search->at.inverse.rows > 0)
		dense_invert_factor(search->at.inverse);
	return search->at;
}

Smoothing
smooth_by_reml(const Equation *equation, const Coordinates *coordinates, CurveSums sums,
			   const double *start)
{
	Search search = search_create(equation, coordinates, sums);
	size_t count = start ? 1 : COUNT_OF(starts);
	Matrix places = dense_zeros(count, search.regressors + 1);
	const double *best = NULL;
	double best_criterion = INFINITY;

	if (search.freedom <= 0)
		FAIL(PROBLEM_BAD_DATA, "there are too few rows for this model",
			 formatted("The %.0f rows must outnumber the levels and unit effects, which are %.0f.",
					   sums.totals->rows, sums.totals->rows - search.freedom),
			 "Leave out terms, or set the option \"unit_effects\" to false.");
	for (size_t i = 0; i < count; i++)
		for (const Ridge *ridge = search.ridges; ridge < search.ridges + search.count; ridge++)
			matrix_row(places, i)[ridge->regressor] = within_bounds(
				ridge, start ? start[ridge->regressor] : ridge->usual_rho + starts[i]);
	descend_from_each(&search, places);
	for (size_t i = 0; i < count; i++)
		if (matrix_row(places, i)[search.regressors] < best_criterion - LEAST_GAIN)
		{
			best = matrix_row(places, i);
			best_criterion = best[search.regressors];
		}
	return finish(&search, best ? polish(&search, best) : NULL);
}

Smoothing
smooth_at(const Equation *equation, const Coordinates *coordinates, CurveSums sums,
		  const double *rho)
{
	Search search = search_create(equation, coordinates, sums);

	search.least_scale = search.most_scale = 1;
	return finish(&search, rho);
}

uint64_t
search_work(const Equation *equation)
{
	uint64_t size = raw_size(equation);

	return size * size * size / CUBES_PER_ROW * USUAL_STEPS * COUNT_OF(starts);
}
