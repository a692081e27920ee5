/*
 * inflation.c
 *		Generalised variance inflation factors.
 *
 * With the intercept swept out of the information I, the factor of term T is
 * det(I_TT) det((I^-1)_TT).  For a wide term, the latter is det(I without T) / det(I).
 */
#include "design/centring.h"
#include "regression/covariance.h"

#define WIDEST_SOLVED_TERM 96

/* Undoing the centring loses about the square of an adjusted factor in precision. */
#define GREATEST_ENTANGLED_FACTOR 1e6

typedef struct Inflation
{
	const Fit *fit;
	bool has_intercept;
	Symmetric information;
	Cholesky *factor; /* of that, or NULL if it is not positive definite */
	Cholesky *spare;
} Inflation;

/* Of the information, over the kept columns within or without a term. */
static double
part_log_determinant(Inflation *inflation, const DesignTerm *term, bool within)
{
	Shape shape = inflation->information.shape;
	bool *left_out = NEW_ARRAY(bool, shape.size);

	if (!inflation->spare)
		inflation->spare = cholesky_create(shape);
	for (size_t j = 0; j < shape.size; j++)
		left_out[j] = inflation->fit->left_out[j] || ((j - term->first < term->width) != within &&
													  !(j == 0 && inflation->has_intercept));
	return cholesky_factor(inflation->spare, inflation->information, left_out)
			   ? cholesky_log_determinant(inflation->spare)
			   : NAN;
}

static double
wide_inflation(Inflation *inflation, const DesignTerm *term)
{
	double corner = inflation->has_intercept ? symmetric_get(inflation->information, 0, 0) : 1;

	return exp(part_log_determinant(inflation, term, true) - log(corner) +
			   part_log_determinant(inflation, term, false) -
			   cholesky_log_determinant(inflation->factor));
}

static double
narrow_inflation(const Inflation *inflation, const DesignTerm *term)
{
	Symmetric information = inflation->information;
	size_t width = term->width, size = information.shape.size, first = term->first;
	double *values = NEW_ZEROS(double, (size + width) * width);
	Matrix rows = matrix_of(values, width, size),
		   own = matrix_of(values + width * size, width, width);
	Matrix inverse = matrix_block(rows, 0, first, width, width);
	double product = 1;

	for (size_t i = 0; i < width; i++)
		matrix_row(inverse, i)[i] = 1;
	cholesky_solve_rows(inflation->factor, rows);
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
		product = NAN;
	for (size_t i = 0; i < width; i++)
		if (!inflation->fit->left_out[first + i])
			product *= matrix_row(own, i)[i] * matrix_row(inverse, i)[i];
	host_free(values);
	return product * product;
}

/* Centring on another term than the intercept changes the factors of both. */
static void
disentangle(Inflation *inflation)
{
	const Fit *fit = inflation->fit;
	Shape shape = fit->information.shape;

	inflation->factor = NULL;
	if (!has_room(shape, MATRICES_OF_A_FIT + 2))
		return;
	inflation->information = symmetric_zeros(shape);
	memcpy(inflation->information.rows, fit->information.rows,
		   shape_length(shape) * sizeof(double));
	design_disentangle(fit->regression->designs[0], inflation->information);
	inflation->factor = cholesky_create(shape);
	if (!cholesky_factor(inflation->factor, inflation->information, fit->left_out))
		inflation->factor = NULL;
}

void
variance_inflation(const Fit *fit, double *factors, double *adjusted)
{
	const Design *design = fit->regression->designs[0];
	Inflation inflation = {fit, design->has_intercept && !fit->left_out[0], fit->information,
						   fit->factor};

	for (int is_entangled = 0; is_entangled < 2; is_entangled++)
		for (size_t t = design->has_intercept; t < design->term_count; t++)
		{
			const DesignTerm *term = &design->terms[t];
			double width = 0;

			for (size_t j = term->first; j < term->first + term->width; j++)
				width += !fit->left_out[j];
			if (width == 0 || term_is_entangled(design, term) != is_entangled)
				continue;
			if (is_entangled && inflation.factor == fit->factor)
				disentangle(&inflation);
			if (!inflation.factor)
				return;
			factors[t] = term->width > WIDEST_SOLVED_TERM ? wide_inflation(&inflation, term)
														  : narrow_inflation(&inflation, term);
			adjusted[t] = width > 1 ? pow(factors[t], 0.5 / width) : sqrt(factors[t]);
			if (is_entangled && adjusted[t] > GREATEST_ENTANGLED_FACTOR)
				factors[t] = adjusted[t] = NAN;
			host_check_interrupts();
		}
}
