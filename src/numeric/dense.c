/*
 * dense.c
 *		Whole-matrix steps, from BLAS and LAPACK.
 *
 * Fortran sees our matrices transposed, so our lower triangle is its upper.
 */
#include "numeric/dense.h"

#include "numeric/vector.h"

#define TILE 32

extern void dsyrk_(const char *triangle, const char *transpose, const int *n, const int *k,
				   const double *alpha, const double *a, const int *a_stride, const double *beta,
				   double *c, const int *c_stride);
extern void dpotri_(const char *triangle, const int *n, double *a, const int *stride, int *status);
extern void dsyev_(const char *job, const char *triangle, const int *n, double *a,
				   const int *stride, double *values, double *work, const int *work_size,
				   int *status, size_t job_length, size_t triangle_length);

Matrix
dense_zeros(size_t rows, size_t columns)
{
	return matrix_of(NEW_ZEROS(double, (rows * columns)), rows, columns);
}

Matrix
dense_transposed(Matrix a)
{
	Matrix transposed = dense_zeros(a.columns, a.rows);

	for (size_t tile = 0; tile < a.columns; tile += TILE)
		for (size_t i = 0; i < a.rows; i++)
			for (size_t j = tile; j < LESSER(tile + TILE, a.columns); j++)
				matrix_row(transposed, j)[i] = matrix_row(a, i)[j];
	return transposed;
}

Matrix
dense_product(Matrix a, Matrix b)
{
	Matrix product = dense_zeros(a.rows, b.columns);

	matrix_multiply(1, a, b, 0, product);
	return product;
}

void
dense_add(Matrix to, double factor, Matrix from)
{
	for (size_t i = 0; i < to.rows; i++)
		add_scaled(matrix_row(to, i), factor, matrix_row(from, i), to.columns);
}

void
dense_add_gram(Matrix c, double factor, Matrix a)
{
	int sizes[] = {(int) c.rows, (int) a.rows, (int) a.stride, (int) c.stride};
	double one = 1;

	if (a.rows == 0 || c.rows == 0)
		return;
	blas_prepare();
	dsyrk_("U", "N", &sizes[0], &sizes[1], &factor, a.values, &sizes[2], &one, c.values, &sizes[3]);
	host_check_interrupts();
}

void
dense_mirror(Matrix a)
{
	for (size_t tile = 0; tile < a.rows; tile += TILE)
		for (size_t i = tile; i < a.rows; i++)
			for (size_t j = tile; j < LESSER(tile + TILE, i); j++)
				matrix_row(a, j)[i] = matrix_row(a, i)[j];
}

void
dense_invert_factor(Matrix lower)
{
	int size = (int) lower.rows;
	int stride = (int) lower.stride;
	int status;

	blas_prepare();
	dpotri_("U", &size, lower.values, &stride, &status);
	if (status != 0)
		FAIL(PROBLEM_INTERNAL, "a Cholesky factor has a zero on its diagonal");
	dense_mirror(lower);
	host_check_interrupts();
}

void
dense_eigenvectors(Matrix a, double *eigenvalues)
{
	int size = (int) a.rows;
	int stride = (int) a.stride;
	int work_size = 3 * size;
	double *work = NEW_ARRAY(double, work_size);
	int status;

	blas_prepare();
	dsyev_("V", "U", &size, a.values, &stride, eigenvalues, work, &work_size, &status, 1, 1);
	if (status != 0)
		FAIL(PROBLEM_INTERNAL, "eigenvalues did not converge");
	host_free(work);
}
