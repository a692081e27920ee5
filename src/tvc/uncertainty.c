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

static const VaryingTest no_test = {NAN, NAN, NAN};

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
	const Equation *joint = equation_joined(estimate->equation, first);
	CurveSums sums = pass_sums(panel, (Candidate){joint, NULL, is_split}, first_stage_of(estimate));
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

/*
 * Each row is a first difference of the curve, less its penalised fit on all other columns.
 * With z the curve's columns but its level, K_zz^-1 K_z. holds those fits, whatever z's penalty.
 * Under second differences each column is the sum of the first differences from its own on.
 */
static Matrix
contrasts_of(const Estimate *estimate, size_t first, size_t count)
{
	Matrix inverse = estimate->smoothing.inverse;
	Matrix own = scaled_copy(1, matrix_block(inverse, first, first, count, count));

	if (!cholesky_in_place(own))
		return dense_zeros(count, inverse.columns);
	dense_invert_factor(own);

	Matrix contrasts = dense_product(own, matrix_block(inverse, first, 0, count, inverse.columns));

	for (size_t z = 0; z < count; z++)
	{
		set_zero(matrix_row(contrasts, z) + first, count);
		matrix_row(contrasts, z)[first + z] = 1;
	}
	for (size_t z = 0; estimate->equation->penalty_order == 2 && z + 1 < count; z++)
		add_scaled(matrix_row(contrasts, z), -1, matrix_row(contrasts, z + 1), inverse.columns);
	return contrasts;
}

/*
 * A score test in the manner of Nyblom (1989).  U holds the scores of the curve's
 * first differences with the curve held constant, and W is their covariance.  U'U
 * is matched to a scaled chi-square by its first two moments.
 */
static VaryingTest
run_test(const Estimate *estimate, Matrix scores, const CurvePart *part)
{
	const Smoothing *smoothing = &estimate->smoothing;
	size_t count = estimate->coordinates.splines - 1;
	size_t first = part->first + part->width - count;
	Matrix contrasts = contrasts_of(estimate, first, count);
	Matrix half = dense_product(contrasts, scores);
	Matrix w = dense_zeros(count, count);
	double score = 0, trace = 0;

	for (size_t z = 0; z < count; z++)
		for (size_t k = 0; k < half.columns; k++)
			if (k - first >= count)
				matrix_row(half, z)[k] +=
					smoothing->variance * smoothing->penalty[k] * matrix_row(contrasts, z)[k];
	matrix_multiply_transposed(1, half, contrasts, 0, w);
	for (size_t z = 0; z < count; z++)
	{
		score += pow(dot(matrix_row(contrasts, z), smoothing->moments, half.columns), 2);
		trace += matrix_row(w, z)[z];
	}
	host_free(contrasts.values);
	host_free(half.values);
	if (!(trace > 0))
		return no_test;
	w = scaled_copy(1 / trace, w);

	double df = 1 / dot(w.values, w.values, count * count);

	return (VaryingTest){df * score / trace, df, chi_square_tail(df * score / trace, df)};
}

VaryingTest *
test_varying(const Estimate *estimate, const Uncertainty *uncertainty)
{
	const Coordinates *coordinates = &estimate->coordinates;
	Matrix scores = reduce_matrix(coordinates, coordinates, uncertainty->scores);
	VaryingTest *tests = NEW_ARRAY(VaryingTest, coordinates->count);

	for (size_t j = 0; j < coordinates->count; j++)
	{
		const CurvePart *part = &coordinates->parts[j];
		bool has_curve = part->shape == SHAPE_VARYING || part->shape == SHAPE_CENTRED;

		tests[j] = has_curve ? run_test(estimate, scores, part) : no_test;
	}
	host_free(scores.values);
	return tests;
}
