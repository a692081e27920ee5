/*
 * inflation.c
 *		Generalised variance inflation factors.
 *
 * With the intercept swept out of the information I, the factor of term T is
 * det(I_TT) det((I^-1)_TT).  For a wide term, the latter is det(I without T) / det(I).
 *
 * I is that of the columns as written, which is nearly singular if a number in a product
 * lies far from zero.  So a narrow term's inverse comes from the fit's centred factor.
 */
#include "design/centring.h"
#include "regression/covariance.h"

#define WIDEST_SOLVED_TERM 96

/* For a wide term, undoing the centring costs about an adjusted factor squared in precision. */
#define GREATEST_ENTANGLED_FACTOR 1e6

typedef struct Inflation
{
	const Fit *fit;
	bool has_intercept;
	Symmetric written; /* the information, uncentred; without rows until a term needs it */
	Cholesky *spare;
} Inflation;

/* Over the intercept, and the kept columns within or without `width` from `first`. */
static double
log_determinant(Inflation *inflation, Symmetric information, size_t first, size_t width,
				bool within)
{
	Shape shape = information.shape;
	bool *left_out = NEW_ARRAY(bool, shape.size);

	if (!inflation->spare)
		inflation->spare = cholesky_create(shape);
	for (size_t j = 0; j < shape.size; j++)
		left_out[j] = inflation->fit->left_out[j] ||
					  ((j - first < width) != within && !(j == 0 && inflation->has_intercept));
	return cholesky_factor(inflation->spare, information, left_out)
			   ? cholesky_log_determinant(inflation->spare)
			   : NAN;
}

static double
wide_log_factor(Inflation *inflation, Symmetric information, const DesignTerm *term)
{
	double corner = inflation->has_intercept ? symmetric_get(information, 0, 0) : 1;
	double whole = information.rows == inflation->fit->information.rows
					   ? cholesky_log_determinant(inflation->fit->factor)
					   : log_determinant(inflation, information, 0, 0, false);

	return log_determinant(inflation, information, term->first, term->width, true) - log(corner) +
		   log_determinant(inflation, information, term->first, term->width, false) - whole;
}

/* Fills the lower triangle of (I^-1)_TT. */
static void
invert_for_term(const Fit *fit, const DesignTerm *term, Matrix inverse)
{
	size_t width = term->width, size = fit->information.shape.size;
	double *values = NEW_ZEROS(double, 2 * width * size);
	Matrix written = matrix_of(values, width, size);
	Matrix solved = matrix_of(values + width * size, width, size);

	for (size_t i = 0; i < width; i++)
		design_uncentring_row(fit->regression->designs[0], term->first + i, matrix_row(written, i));
	memcpy(solved.values, written.values, width * size * sizeof(double));
	cholesky_solve_rows(fit->factor, solved);
	for (size_t i = 0; i < width; i++)
		for (size_t j = 0; j <= i; j++)
			matrix_row(inverse, i)[j] = dot(matrix_row(solved, i), matrix_row(written, j), size);
	host_free(values);
}

static double
narrow_log_factor(const Inflation *inflation, Symmetric information, const DesignTerm *term)
{
	size_t width = term->width, first = term->first;
	double *values = NEW_ZEROS(double, 2 * width * width);
	Matrix own = matrix_of(values, width, width);
	Matrix inverse = matrix_of(values + width * width, width, width);
	double sum = 0;

	invert_for_term(inflation->fit, term, inverse);
	for (size_t i = 0; i < width; i++)
	{
		double mean = inflation->has_intercept ? symmetric_get(information, 0, first + i) /
													 symmetric_get(information, 0, 0)
											   : 0;

		for (size_t j = 0; j <= i; j++)
			matrix_row(own, i)[j] = symmetric_get(information, first + i, first + j) -
									mean * symmetric_get(information, 0, first + j);
		if (inflation->fit->left_out[first + i])
			matrix_row(own, i)[i] = matrix_row(inverse, i)[i] = INFINITY;
	}
	if (!cholesky_in_place(own) || !cholesky_in_place(inverse))
		sum = NAN;
	for (size_t i = 0; i < width; i++)
		if (!inflation->fit->left_out[first + i])
			sum += log(matrix_row(own, i)[i] * matrix_row(inverse, i)[i]);
	host_free(values);
	return 2 * sum;
}

/* Centring on another term than the intercept changes the factors of both. */
static Symmetric
written_information(Inflation *inflation)
{
	Symmetric centred = inflation->fit->information;

	if (!inflation->written.rows)
	{
		inflation->written = symmetric_zeros(centred.shape);
		memcpy(inflation->written.rows, centred.rows, shape_length(centred.shape) * sizeof(double));
		design_disentangle(inflation->fit->regression->designs[0], inflation->written);
	}
	return inflation->written;
}

void
variance_inflation(const Fit *fit, double *factors, double *adjusted)
{
	const Design *design = fit->regression->designs[0];
	Inflation inflation = {fit, design->has_intercept && !fit->left_out[0]};

	for (size_t t = design->has_intercept; t < design->term_count; t++)
	{
		const DesignTerm *term = &design->terms[t];
		bool is_entangled = term_is_entangled(design, term);
		bool is_wide = term->width > WIDEST_SOLVED_TERM;
		double width = 0;

		for (size_t j = term->first; j < term->first + term->width; j++)
			width += !fit->left_out[j];
		if (width == 0 ||
			(is_entangled && !has_room(fit->information.shape, MATRICES_OF_A_FIT + 2)))
			continue;

		Symmetric information = is_entangled ? written_information(&inflation) : fit->information;

		/* The factor of many columns can pass the largest number, while its root is small. */
		double log_factor = is_wide ? wide_log_factor(&inflation, information, term)
									: narrow_log_factor(&inflation, information, term);

		factors[t] = exp(log_factor);
		adjusted[t] = exp(log_factor / (2 * width));
		if (is_entangled && is_wide && adjusted[t] > GREATEST_ENTANGLED_FACTOR)
			factors[t] = adjusted[t] = NAN;
		host_check_interrupts();
	}
}
