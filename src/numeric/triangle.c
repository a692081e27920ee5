/*
 * triangle.c
 *		Algebra of packed lower triangular matrices.
 *
 * Samplers call these at every step, on orders at which BLAS gains nothing.
 */
#include "numeric/triangle.h"

#include "numeric/vector.h"

VECTORIZED void
triangle_invert(const double *a, size_t order, double *inverse)
{
	for (size_t i = 0; i < order; i++)
	{
		const double *row = a + triangle_size(i);
		double *out = inverse + triangle_size(i);

		set_zero(out, i);
		out[i] = 1 / row[i];
		for (size_t j = 0; j < i; j++)
			add_scaled(out, -row[j] * out[i], inverse + triangle_size(j), j + 1);
	}
}

VECTORIZED void
triangle_multiply(const double *a, const double *b, size_t order, double *product)
{
	for (size_t i = 0; i < order; i++)
		triangle_transposed_times(b, a + triangle_size(i), i + 1, product + triangle_size(i));
}

VECTORIZED void
triangle_times(const double *a, const double *x, size_t order, double *ax)
{
	for (size_t i = 0; i < order; i++)
		ax[i] = dot(a + triangle_size(i), x, i + 1);
}

VECTORIZED void
triangle_transposed_times(const double *a, const double *x, size_t order, double *ax)
{
	set_zero(ax, order);
	for (size_t i = 0; i < order; i++)
		add_scaled(ax, x[i], a + triangle_size(i), i + 1);
}

VECTORIZED void
triangle_outer(const double *a, const double *b, size_t order, double *product)
{
	for (size_t i = 0; i < order; i++)
		triangle_times(b, a + triangle_size(i), i + 1, product + triangle_size(i));
}

VECTORIZED void
triangle_inner(const double *a, const double *b, size_t order, double *product)
{
	set_zero(product, triangle_size(order));
	for (size_t k = 0; k < order; k++)
		for (size_t i = 0; i <= k; i++)
			add_scaled(product + triangle_size(i), a[triangle_size(k) + i], b + triangle_size(k),
					   i + 1);
}

VECTORIZED bool
triangle_cholesky(double *a, size_t order)
{
	for (size_t i = 0; i < order; i++)
	{
		double *row = a + triangle_size(i);

		for (size_t j = 0; j < i; j++)
			row[j] = (row[j] - dot(row, a + triangle_size(j), j)) / a[triangle_diagonal(j)];
		row[i] = sqrt(row[i] - dot(row, row, i));
		if (!(row[i] > 0 && isfinite(row[i])))
			return false;
	}
	return true;
}
