/*
 * uncertainty.c
 *		The covariance of an estimate, and the test of whether each curve varies.
 *
 * With K = (G + S)^-1, an estimate moves by sum_k T_k s_k when a unit's scores are s_k:
 *
 *		the plain fit       T = K, or under the jackknife 2 K
 *		the halved fit      T = -K_h
 *		the first stage     T = B K_1, with B = K C, or 2 K C - K_h C_h
 *
 * where C is phi times the products of the two stages' columns.  Clustered bands
 * add up these moves over the units, and add sigma^2 K S K for the smoothing bias.
 */
#include "tvc/uncertainty.h"

#include "numeric/cholesky.h"
#include "numeric/dense.h"
#include "numeric/distributions.h"

const char *const band_kind_names[] = {"model", "cluster", NULL};

typedef struct Influence
{
	const Coordinates *coordinates;
	Matrix map; /* T */
	size_t raw_first;
	size_t raw_size;
} Influence;

static Matrix
scaled_copy(double factor, Matrix a)
{
	Matrix copy = dense_zeros(a.rows, a.columns);

	dense_add(copy, factor, a);
	return copy;
}

/* sum += factor * left middle right' */
static void
add_sandwich(Matrix sum, double factor, Matrix left, Matrix middle, Matrix right)
{
	Matrix half = dense_product(left, middle);

	matrix_multiply_transposed(factor, half, right, 1, sum);
	host_free(half.values);
}

/* sum += sigma^2 map S map' */
static void
add_smoothing_bias(Matrix sum, Matrix map, const Smoothing *smoothing)
{
	Matrix half = scaled_copy(smoothing->variance, map);

	for (size_t i = 0; i < half.rows; i++)
		for (size_t k = 0; k < half.columns; k++)
			matrix_row(half, i)[k] *= smoothing->penalty[k];
	matrix_multiply_transposed(1, half, map, 1, sum);
	host_free(half.values);
}

/* K C, for the plain fit or the halved one.  The residual is the last regressor. */
static Matrix
first_stage_effect(const Panel *panel, const Estimate *estimate, bool is_split)
{
	const Equation *first = estimate->first_stage->equation;
	const double *curves = is_split ? estimate->halved_curves : estimate->plain_curves;
	Equation *joint = equation_copy(estimate->equation);

	for (size_t j = 0; j < first->count; j++)
		equation_add(joint, first->regressors[j].column, first->regressors[j].varies);

	Sums sums = pass_sums(panel, (Candidate){joint, NULL, is_split}, first_stage_of(estimate));
	Coordinates rows = coordinates_within(&estimate->coordinates, joint, 0);
	Coordinates columns =
		coordinates_within(&estimate->first_stage->coordinates, joint, estimate->equation->count);
	Matrix effect = dense_zeros(rows.size, columns.size);

	matrix_multiply(curves[curves_length(estimate->equation) - 1],
					is_split ? estimate->halves->inverse : estimate->smoothing.inverse,
					reduce_matrix(&rows, &columns, sums.products), 0, effect);
	return effect;
}

/* B */
static Matrix
first_stage_map(const Panel *panel, const Estimate *estimate)
{
	Matrix map = first_stage_effect(panel, estimate, false);

	if (!estimate->halves)
		return map;
	map = scaled_copy(2, map);
	dense_add(map, -1, first_stage_effect(panel, estimate, true));
	return map;
}

static Uncertainty
model_uncertainty(const Panel *panel, const Estimate *estimate)
{
	const Smoothing *smoothing = &estimate->smoothing;

	/* The plain fit is efficient, so 2 a - a_h has the variance of a_h. */
	Matrix covariance = scaled_copy(
		smoothing->variance, estimate->halves ? estimate->halves->inverse : smoothing->inverse);

	if (estimate->first_stage)
	{
		const Smoothing *first = &estimate->first_stage->smoothing;
		Matrix map = first_stage_map(panel, estimate);

		add_sandwich(covariance, first->variance, map, first->inverse, map);
	}
	return (Uncertainty){BANDS_MODEL, covariance,
						 scaled_copy(smoothing->variance, estimate->sums.products)};
}

static size_t
list_influences(const Panel *panel, const Estimate *estimate, Candidate *candidates,
				Influence *influences)
{
	const Estimate *first = estimate->first_stage;
	size_t count = 0;

	candidates[count] = (Candidate){estimate->equation, estimate->plain_curves};
	influences[count++] = (Influence){
		&estimate->coordinates, scaled_copy(estimate->halves ? 2 : 1, estimate->smoothing.inverse)};
	if (estimate->halves)
	{
		candidates[count] = (Candidate){estimate->equation, estimate->halved_curves, true};
		influences[count++] =
			(Influence){&estimate->coordinates, scaled_copy(-1, estimate->halves->inverse)};
	}
	if (first)
	{
		candidates[count] = *first_stage_of(estimate);
		influences[count++] =
			(Influence){&first->coordinates,
						dense_product(first_stage_map(panel, estimate), first->smoothing.inverse)};
	}
	for (size_t i = 0, at = 0; i < count; at += influences[i++].raw_size)
	{
		influences[i].raw_first = at;
		influences[i].raw_size = raw_size(candidates[i].equation);
	}
	return count;
}

static Matrix
scores_between(Matrix scores, const Influence *a, const Influence *b)
{
	return matrix_block(scores, a->raw_first, b->raw_first, a->raw_size, b->raw_size);
}

static Uncertainty
clustered_uncertainty(const Panel *panel, const Estimate *estimate)
{
	Candidate candidates[MOST_CANDIDATES];
	Influence influences[MOST_CANDIDATES];
	size_t count = list_influences(panel, estimate, candidates, influences);
	Matrix scores = pass_scores(panel, candidates, count, first_stage_of(estimate));
	double units = estimate->sums.totals->units;
	double factor = units / (units - 1);
	Matrix covariance = dense_zeros(estimate->coordinates.size, estimate->coordinates.size);

	for (const Influence *a = influences; a < influences + count; a++)
		for (const Influence *b = influences; b < influences + count; b++)
		{
			Matrix middle =
				reduce_matrix(a->coordinates, b->coordinates, scores_between(scores, a, b));

			add_sandwich(covariance, factor, a->map, middle, b->map);
			host_free(middle.values);
		}
	add_smoothing_bias(covariance, estimate->smoothing.inverse, &estimate->smoothing);
	if (estimate->first_stage)
		add_smoothing_bias(covariance, influences[count - 1].map,
						   &estimate->first_stage->smoothing);
	return (Uncertainty){BANDS_CLUSTER, covariance,
						 scaled_copy(factor, scores_between(scores, influences, influences))};
}

Uncertainty
estimate_uncertainty(const Panel *panel, const Estimate *estimate, BandKind kind)
{
	return kind == BANDS_MODEL ? model_uncertainty(panel, estimate)
							   : clustered_uncertainty(panel, estimate);
}

/* Each row is one of the tested columns, less its penalised fit on all the others. */
static Matrix
contrasts_of(const Estimate *estimate, const Coordinates *coordinates, size_t first, size_t count)
{
	size_t size = coordinates->size;
	Matrix gram = reduce_matrix(coordinates, coordinates, estimate->sums.products);
	Matrix contrasts = scaled_copy(-1, matrix_block(gram, first, 0, count, size));
	Cholesky *factor = cholesky_create((Shape){size});
	bool *is_tested = NEW_ZEROS(bool, size);

	for (size_t k = 0; k < size; k++)
	{
		matrix_row(gram, k)[k] += estimate->smoothing.penalty[k];
		is_tested[k] = k - first < count;
	}
	if (!cholesky_factor(factor, (Symmetric){{size}, gram.values}, is_tested))
		return dense_zeros(count, size);
	for (size_t z = 0; z < count; z++)
	{
		cholesky_solve(factor, matrix_row(contrasts, z));
		matrix_row(contrasts, z)[first + z] = 1;
		host_check_interrupts();
	}
	return contrasts;
}

/*
 * A score test in the manner of Nyblom (1989).  U holds the scores of the curve's
 * first differences with the curve held constant, and W is their covariance.  U'U
 * is matched to a scaled chi-square by its first two moments.
 */
static VaryingTest
run_test(const Estimate *estimate, const Uncertainty *uncertainty, size_t regressor)
{
	Coordinates coordinates = coordinates_within(&estimate->coordinates, estimate->equation, 0);
	CurvePart *part = &coordinates.parts[regressor];
	size_t size = coordinates.size;
	size_t count = coordinates.splines - 1;
	size_t first = part->first + part->width - count;
	double *moments = NEW_ARRAY(double, size);
	Matrix w = dense_zeros(count, count);
	double score = 0, trace = 0;

	part->order = 1;
	reduce_vector(&coordinates, matrix_row(estimate->sums.products, raw_size(estimate->equation)),
				  moments);

	Matrix contrasts = contrasts_of(estimate, &coordinates, first, count);
	Matrix scores = reduce_matrix(&coordinates, &coordinates, uncertainty->scores);

	for (size_t k = 0; k < size; k++)
		if (k - first >= count)
			matrix_row(scores, k)[k] +=
				estimate->smoothing.variance * estimate->smoothing.penalty[k];
	add_sandwich(w, 1, contrasts, scores, contrasts);
	for (size_t z = 0; z < count; z++)
	{
		score += pow(dot(matrix_row(contrasts, z), moments, size), 2);
		trace += matrix_row(w, z)[z];
	}
	if (!(trace > 0))
		return (VaryingTest){NAN, NAN, NAN};
	w = scaled_copy(1 / trace, w);

	double df = 1 / dot(w.values, w.values, count * count);

	return (VaryingTest){df * score / trace, df, chi_square_tail(df * score / trace, df)};
}

VaryingTest
test_varying(const Estimate *estimate, const Uncertainty *uncertainty, size_t regressor)
{
	CurveShape shape = estimate->coordinates.parts[regressor].shape;

	if (shape == SHAPE_CONSTANT || shape == SHAPE_DROPPED)
		return (VaryingTest){NAN, NAN, NAN};

	Arena *scratch = arena_create();
	Arena *outer = arena_enter(scratch);
	VaryingTest test = run_test(estimate, uncertainty, regressor);

	arena_enter(outer);
	arena_destroy(scratch);
	return test;
}
