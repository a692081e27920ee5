/*
 * covariance.c
 *		Standard errors, from the information I or from a sandwich I^-1 M I^-1.
 *
 * M adds up the squares of the scores: of rows (White, 1980), or of clusters
 * (Liang and Zeger, 1986).  The corrections for small samples are Stata's.
 */
#include "regression/covariance.h"

#include "numeric/dense.h"

/* About the bytes of an entry in a dictionary. */
#define KEY_COST 80

#define STRETCH 64

/* A product outside OpenBLAS costs as much as this many within. */
#define SPARSE_COST 16

typedef struct RowScan
{
	const Fit *fit;
	Symmetric meat;
} RowScan;

typedef struct ClusterScan
{
	const Fit *fit;
	Matrix meat; /* its lower triangle */
	Dictionary *keys;
	Writer scores; /* of each key, or of the one at hand */
	size_t *used;  /* the places where a score is not zero */
	double weight; /* of the key at hand */
	double clusters;
} ClusterScan;

/* Residuals are taken in units of their spread, so that squared scores stay within range. */
static double
score_unit(const Fit *fit)
{
	double spread = sqrt(fabs(2 * fit->value) / fit->totals.weight);

	return fit->regression->family == &linear_family && spread > 0 ? spread : 1;
}

static void
evaluate_scores(const Fit *fit)
{
	RowTerms *rows = fit->pass->rows;
	double factor = 1 / score_unit(fit);

	fit->regression->family->evaluate(rows, INFORMATION_OBSERVED);
	for (size_t i = 0; i < rows->count; i++)
		rows->u[0][i] *= factor;
}

static void
add_squared_scores(const RowScan *scan)
{
	Pass *pass = scan->fit->pass;
	RowTerms *rows = pass->rows;

	evaluate_scores(scan->fit);
	for (size_t p = 0; p < pass->regression->family->predictor_count; p++)
		for (size_t q = 0; q <= p; q++)
			for (size_t i = 0; i < rows->count; i++)
				rows->h[p + q][i] = rows->w[i] > 0 ? rows->u[p][i] / rows->w[i] * rows->u[q][i] : 0;
	pass_add_information(pass, scan->meat);
}

/* A row of counts stands for its successes and its failures, which have different scores. */
static void
add_row_scores(Pass *pass, void *scan)
{
	RowTerms *rows = pass->rows;
	double failures[BLOCK_ROWS];
	size_t count = rows->count;

	if (pass->regression->trials_slot != NO_SLOT)
	{
		for (size_t i = 0; i < count; i++)
		{
			failures[i] = rows->w[i] * (1 - rows->y[i]);
			rows->w[i] *= rows->y[i];
			rows->y[i] = 1;
		}
		add_squared_scores(scan);
		memcpy(rows->w, failures, count * sizeof(double));
		set_zero(rows->y, count);
	}
	add_squared_scores(scan);
}

static void
fill_from_rows(const Fit *fit, Matrix meat)
{
	Symmetric sums = symmetric_zeros(fit->pass->shape);

	pass_scan(fit->pass, fit->coefficients, add_row_scores, &(RowScan){fit, sums});
	pass_finish_information(fit->pass, sums);
	shards_add(shards_of(fit->pass), sums.rows, shape_length(sums.shape));
	shards_merge(shards_of(fit->pass), "scores");
	for (size_t i = 0; i < meat.rows; i++)
		for (size_t j = 0; j <= i; j++)
			matrix_row(meat, i)[j] = symmetric_get(sums, i, j);
	host_free(sums.rows);
}

/* A small cluster has few of a large factor's levels, so most stretches are all zeros. */
static ALWAYS_INLINE size_t
list_used(const double *score, size_t size, size_t *places)
{
	size_t used = 0;

	for (size_t first = 0; first < size; first += STRETCH)
	{
		size_t end = LESSER(first + STRETCH, size);
		int64_t is_used = 0;

#pragma omp simd reduction(| : is_used)
		for (size_t j = first; j < end; j++)
			is_used |= score[j] != 0;
		for (size_t j = first; is_used && j < end; j++)
		{
			places[used] = j;
			used += score[j] != 0;
		}
	}
	return used;
}

VECTORIZED static void
add_square(ClusterScan *scan, const double *score)
{
	size_t used = list_used(score, scan->meat.rows, scan->used);

	scan->clusters++;
	for (size_t a = 0; a < used; a++)
	{
		double *row = matrix_row(scan->meat, scan->used[a]);
		double factor = score[scan->used[a]];

		for (size_t b = 0; b <= a; b++)
			row[scan->used[b]] += factor * score[scan->used[b]];
	}
	host_check_interrupts();
}

static Pass *
evaluate_rows(const Fit *fit, const char *rows, size_t count)
{
	pass_load(fit->pass, rows, count);
	pass_predict(fit->pass, fit->coefficients);
	evaluate_scores(fit);
	return fit->pass;
}

/* Gives up, by forgetting the keys, when their scores take too much memory. */
static void
add_to_own_clusters(const char *row, size_t count, void *context)
{
	ClusterScan *scan = context;
	const StoreFormat *format = scan->fit->regression->frame->layout->format;
	size_t size = scan->meat.rows * sizeof(double);

	if (!scan->keys)
		return;

	const Pass *pass = evaluate_rows(scan->fit, row, count);

	for (size_t i = 0; i < count; i++, row += format->row_size)
	{
		if (pass->rows->w[i] == 0)
			continue;

		size_t place = dictionary_code(scan->keys, (Text){row, format->key_size}) * size;

		if (place == scan->scores.length)
			memset(write_space(&scan->scores, size), 0, size);
		for (size_t p = 0; p < pass->regression->family->predictor_count; p++)
			block_add_row(pass->blocks[p], i, pass->rows->u[p][i],
						  (double *) (scan->scores.bytes + place) + pass->firsts[p]);
	}
	if (scan->scores.length + scan->keys->count * KEY_COST > host_row_budget() / 8)
		scan->keys = NULL;
}

static void
add_to_cluster(const char *rows, size_t count, void *context)
{
	ClusterScan *scan = context;
	const Pass *pass = evaluate_rows(scan->fit, rows, count);

	pass_add_gradient(pass, (double *) scan->scores.bytes);
	scan->weight += sum_of(pass->rows->w, count);
}

static void
add_cluster(const char *rows, size_t count, void *context)
{
	ClusterScan *scan = context;
	double *score = (double *) scan->scores.bytes;

	scan->weight = 0;
	set_zero(score, scan->meat.rows);
	visit_in_blocks(scan->fit->regression->frame->layout, rows, count, add_to_cluster, scan);
	if (scan->weight > 0)
		add_square(scan, score);
}

/* Few clusters may be too large to gather, and many have too many scores to keep. */
static double
fill_from_clusters(const Fit *fit, Matrix meat)
{
	const Frame *frame = fit->regression->frame;
	ClusterScan scan = {fit, meat, dictionary_create(), writer_create(),
						NEW_ARRAY(size_t, meat.rows)};

	frame_scan(frame, add_to_own_clusters, &scan);
	for (size_t c = 0; scan.keys && c < scan.keys->count; c++)
		add_square(&scan, (double *) scan.scores.bytes + c * meat.rows);
	if (!scan.keys)
		store_scan_keys(frame->store, add_cluster, &scan);
	host_free(scan.scores.bytes);
	shards_add(frame->shards, meat.values, meat.rows * meat.stride);
	shards_add(frame->shards, &scan.clusters, 1);
	shards_merge(frame->shards, "clusters");
	if (scan.clusters < 2)
		FAIL(PROBLEM_BAD_DATA, "clustered errors need at least two clusters",
			 "Every row that is used is in the same one.",
			 "Cluster by a column with many values, such as the user.");
	return scan.clusters;
}

/* Turns the lower triangle of M into I^-1 M I^-1, by way of M I^-1 and its transpose. */
static void
make_sandwich(const Cholesky *factor, Matrix m)
{
	dense_mirror(m);
	cholesky_solve_rows(factor, m);
	for (size_t i = 0; i < m.rows; i++)
	{
		for (size_t j = 0; j < i; j++)
		{
			double lower = matrix_row(m, i)[j];

			matrix_row(m, i)[j] = matrix_row(m, j)[i];
			matrix_row(m, j)[i] = lower;
		}
		host_check_interrupts();
	}
	cholesky_solve_rows(factor, m);
}

Covariance
covariance_of(const Fit *fit, ErrorKind kind)
{
	bool is_linear = fit->regression->family == &linear_family;
	size_t size = fit->pass->shape.size;
	double n = fit->totals.weight;
	double residual_df = n > (double) fit->rank ? n - (double) fit->rank : NAN;
	Covariance covariance = {fit, 1, .clusters = NAN};

	if (kind == ERRORS_MODEL)
	{
		covariance.scale = is_linear ? fabs(2 * fit->value) / residual_df : 1;
		return covariance;
	}
	require_room((Shape){size}, 1);
	covariance.sandwich = dense_zeros(size, size);
	if (kind == ERRORS_CLUSTERED)
	{
		double clusters = covariance.clusters = fill_from_clusters(fit, covariance.sandwich);

		covariance.scale = clusters / (clusters - 1) * (is_linear ? (n - 1) / residual_df : 1);
	}
	else
	{
		fill_from_rows(fit, covariance.sandwich);
		covariance.scale = kind == ERRORS_HC1 ? n / residual_df : 1;
	}
	covariance.scale *= score_unit(fit) * score_unit(fit);
	make_sandwich(fit->factor, covariance.sandwich);
	return covariance;
}

/* g' V g for each row g. */
VECTORIZED static void
sandwich_variances(Matrix v, Matrix gradients, double *variances)
{
	size_t length = gradients.rows * gradients.columns, used = 0;
	Matrix products = dense_zeros(gradients.rows, gradients.columns);

	for (size_t i = 0; i < length; i++)
		used += gradients.values[i] != 0;

	bool is_dense = gradients.rows == CHOLESKY_BATCH && used > length / SPARSE_COST;

	if (is_dense)
		matrix_multiply(1, gradients, v, 0, products);
	for (size_t i = 0; i < gradients.rows; i++)
	{
		const double *gradient = matrix_row(gradients, i);

		for (size_t j = 0; !is_dense && j < v.rows; j++)
			if (gradient[j] != 0)
				add_scaled(matrix_row(products, i), gradient[j], matrix_row(v, j), v.rows);
		variances[i] = dot(matrix_row(products, i), gradient, v.rows);
		host_check_interrupts();
	}
	host_free(products.values);
}

double *
standard_errors(const Covariance *covariance, size_t count, GradientFinder find, void *context)
{
	const Cholesky *factor = covariance->fit->factor;
	size_t size = covariance->fit->pass->shape.size;
	double *errors = NEW_ARRAY(double, count);
	double *values = NEW_ARRAY(double, LESSER(count, CHOLESKY_BATCH) * size);

	for (size_t first = 0; first < count; first += CHOLESKY_BATCH)
	{
		Matrix gradients = matrix_of(values, LESSER(count - first, CHOLESKY_BATCH), size);
		double *batch = errors + first;
		bool is_known[CHOLESKY_BATCH];

		set_zero(values, gradients.rows * size);
		for (size_t i = 0; i < gradients.rows; i++)
			is_known[i] = find(context, first + i, matrix_row(gradients, i)) && factor;
		if (covariance->sandwich.values)
			sandwich_variances(covariance->sandwich, gradients, batch);
		else if (factor)
			cholesky_variances(factor, gradients, batch);
		for (size_t i = 0; i < gradients.rows; i++)
			batch[i] =
				is_known[i] ? sqrt(covariance->scale) * sqrt(batch[i] < 0 ? 0 : batch[i]) : NAN;
		host_check_interrupts();
	}
	host_free(values);
	return errors;
}
