/*
 * blas.c
 *		The one way into OpenBLAS.
 *
 * Fortran sees our matrices transposed, so our lower triangle is its upper.
 */
#include "numeric/blas.h"

#include <sys/mman.h>

/* OpenBLAS maps a buffer of this size on first use, and retries for ever if it cannot. */
#define BLAS_BUFFER_SIZE ((size_t) 132 << 20)

/* Multiplications in one call: some tens of milliseconds. */
#define UNINTERRUPTED_WORK 1e9

extern void dgemm_(const char *transpose_a, const char *transpose_b, const int *m, const int *n,
				   const int *k, const double *alpha, const double *a, const int *a_stride,
				   const double *b, const int *b_stride, const double *beta, double *c,
				   const int *c_stride);
extern void dtrsm_(const char *side, const char *triangle, const char *transpose, const char *unit,
				   const int *m, const int *n, const double *alpha, const double *a,
				   const int *a_stride, double *b, const int *b_stride);
extern void dsyrk_(const char *triangle, const char *transpose, const int *n, const int *k,
				   const double *alpha, const double *a, const int *a_stride, const double *beta,
				   double *c, const int *c_stride);
extern void dpotri_(const char *triangle, const int *n, double *a, const int *stride, int *status);
extern void dsyev_(const char *job, const char *triangle, const int *n, double *a,
				   const int *stride, double *values, double *work, const int *work_size,
				   int *status, size_t job_length, size_t triangle_length);
extern void xerbla_(const char *routine, const int *argument, int routine_length);

/* OpenBLAS's own handler prints a line and returns, with the output untouched. */
void
xerbla_(const char *routine, const int *argument, int routine_length)
{
	FAIL(PROBLEM_INTERNAL,
		 formatted("argument %d of %.*s is invalid", *argument, routine_length, routine));
}

static void
blas_prepare(void)
{
	static bool prepared;

	if (prepared)
		return;

	void *probe =
		mmap(NULL, BLAS_BUFFER_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (probe == MAP_FAILED)
		FAIL(PROBLEM_OUT_OF_MEMORY, "out of memory",
			 formatted("Linear algebra needs %zu MB of address space.", BLAS_BUFFER_SIZE >> 20),
			 "Raise the server's limit on virtual memory.");
	munmap(probe, BLAS_BUFFER_SIZE);
	prepared = true;
}

static void
multiply(double alpha, Matrix a, bool a_transposed, Matrix b, bool b_transposed, double beta,
		 Matrix c)
{
	if (c.rows == 0 || c.columns == 0)
		return;

	int columns = (int) c.columns;
	int inner = (int) (a_transposed ? a.rows : a.columns);
	int strides[] = {(int) GREATER(a.stride, 1), (int) GREATER(b.stride, 1), (int) c.stride};
	size_t step = 64 + (size_t) (UNINTERRUPTED_WORK / ((double) columns * inner + 1));

	blas_prepare();
	for (size_t first = 0; first < c.rows; first += step)
	{
		int rows = (int) LESSER(step, c.rows - first);

		/* Fortran sees the transposes, so it computes c' = b' a'. */
		dgemm_(b_transposed ? "T" : "N", a_transposed ? "T" : "N", &columns, &rows, &inner, &alpha,
			   b.values, &strides[1], a_transposed ? a.values + first : matrix_row(a, first),
			   &strides[0], &beta, matrix_row(c, first), &strides[2]);
		host_check_interrupts();
	}
}

void
matrix_multiply(double alpha, Matrix a, Matrix b, double beta, Matrix c)
{
	multiply(alpha, a, false, b, false, beta, c);
}

void
matrix_multiply_transposed(double alpha, Matrix a, Matrix b, double beta, Matrix c)
{
	multiply(alpha, a, false, b, true, beta, c);
}

void
matrix_cross_multiply(double alpha, Matrix a, Matrix b, double beta, Matrix c)
{
	multiply(alpha, a, true, b, false, beta, c);
}

void
matrix_add_gram(Matrix c, double factor, Matrix a)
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
matrix_solve_lower(Matrix lower, bool is_transposed, Matrix x)
{
	int sizes[] = {(int) x.columns, (int) x.rows, (int) lower.stride, (int) x.stride};
	double one = 1;

	if (x.rows == 0 || x.columns == 0)
		return;
	blas_prepare();
	dtrsm_("L", "U", is_transposed ? "N" : "T", "N", &sizes[0], &sizes[1], &one, lower.values,
		   &sizes[2], x.values, &sizes[3]);
	host_check_interrupts();
}

void
matrix_invert_factor(Matrix lower)
{
	int size = (int) lower.rows;
	int stride = (int) lower.stride;
	int status;

	blas_prepare();
	dpotri_("U", &size, lower.values, &stride, &status);
	if (status != 0)
		FAIL(PROBLEM_INTERNAL, "a Cholesky factor has a zero on its diagonal");
	host_check_interrupts();
}

void
matrix_eigenvectors(Matrix a, double *eigenvalues)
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
