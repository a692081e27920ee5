/*
 * propensity_estimates.c
 *		The estimates of a comparison, with errors that allow for its fitted regressions.
 *
 * Stacking all estimating equations gives a row the influence
 *
 *		psi + the sum over the regressions of (x' a) score,		a = H^-1 sum of dpsi/dbeta
 *
 * where H is a regression's observed information (Stefanski and Boos, 2002).  The
 * variance is the sum of its squares.  So there are three passes: for the
 * estimates, for each a, and for the influences.
 */
#include "regression/propensity_terms.h"

typedef struct Stack
{
	const Comparison *comparison;
	const Fit *fits[NUISANCE_COUNT]; /* NULL where there is none to allow for */
	Block *blocks[NUISANCE_COUNT];   /* the first three are one */
	size_t treatment_column;         /* of their design */
	Tally *tally;
	Fitted fitted;
	RowValues eta[NUISANCE_COUNT];
	RowValues slopes[NUISANCE_COUNT]; /* of the means, by eta */
	RowValues by_treatment;           /* of the naive mean, by the treatment's coefficient */
	Terms terms;
	RowTerms scores;
	double *adjustments[ESTIMATOR_COUNT][NUISANCE_COUNT]; /* a, or NULL */
	double variances[ESTIMATOR_COUNT];

	/* Clusters are often tiny, so their rows are gathered into whole blocks. */
	char *waiting;
	size_t waiting_count;
	bool ends_cluster[BLOCK_ROWS];
	double cluster_sums[ESTIMATOR_COUNT];
	double clusters;
	double arm_clusters[2]; /* those with a row of each arm */
} Stack;

static void
predict_naive(Stack *stack, const Fit *fit)
{
	const Design *design = stack->blocks[NUISANCE_NAIVE]->design;
	double alpha = fit->coefficients.values[stack->treatment_column];
	double centre = design->terms[design->term_count - 1].centre;
	size_t count = stack->fitted.count;
	RowValues eta, means[2], slopes[2];

	for (int d = 0; d < 2; d++)
	{
		memcpy(eta, stack->eta[NUISANCE_NAIVE], count * sizeof(double));
#pragma omp simd
		for (size_t i = 0; i < count; i++)
			eta[i] += alpha * (d - stack->fitted.d[i]);
		fit->regression->family->mean(eta, count, means[d], slopes[d]);
	}
#pragma omp simd
	for (size_t i = 0; i < count; i++)
	{
		stack->fitted.means[NUISANCE_NAIVE][i] = means[1][i] - means[0][i];
		stack->slopes[NUISANCE_NAIVE][i] = slopes[1][i] - slopes[0][i];
		stack->by_treatment[i] = slopes[1][i] * (1 - centre) + slopes[0][i] * centre;
	}
}

static void
load_rows(Stack *stack, const char *rows, size_t count)
{
	const Comparison *comparison = stack->comparison;
	const Layout layout = *comparison->frame->layout;
	Fitted *fitted = &stack->fitted;

	fitted->count = count;
	block_load(stack->blocks[NUISANCE_NAIVE], rows, count);
	block_load(stack->blocks[NUISANCE_PROPENSITY], rows, count);
	for (size_t i = 0; i < count; i++, rows += layout.format->row_size)
	{
		fitted->w[i] = row_weight(&layout, rows);
		fitted->d[i] = row_number(&layout, rows, comparison->treatment.slot);
		fitted->y[i] = row_number(&layout, rows, comparison->outcome.slot);
	}
	for (int n = 0; n < NUISANCE_COUNT; n++)
	{
		const Fit *fit = stack->fits[n];

		if (!fit)
			continue;
		coefficients_predict(fit->coefficients, stack->blocks[n], stack->eta[n]);
		if (n == NUISANCE_NAIVE)
			predict_naive(stack, fit);
		else
			fit->regression->family->mean(stack->eta[n], count, fitted->means[n], stack->slopes[n]);
	}
}

static void
add_to_tally(const char *rows, size_t count, void *context)
{
	Stack *stack = context;

	load_rows(stack, rows, count);
	tally_add(stack->tally, &stack->fitted);
}

VECTORIZED static void
add_derivatives(const char *rows, size_t count, void *context)
{
	Stack *stack = context;
	RowValues u;

	load_rows(stack, rows, count);
	tally_terms(stack->tally, &stack->fitted, &stack->terms);
	for (int k = 0; k < ESTIMATOR_COUNT; k++)
		for (int n = 0; n < NUISANCE_COUNT; n++)
		{
			double *sums = stack->adjustments[k][n], *by_mean = stack->terms.by_mean[k][n];

			if (!sums)
				continue;

			double by_treatment = n == NUISANCE_NAIVE ? sums[stack->treatment_column] : 0;

#pragma omp simd
			for (size_t i = 0; i < count; i++)
			{
				by_mean[i] *= stack->fitted.w[i];
				u[i] = by_mean[i] * stack->slopes[n][i];
			}
			block_add_transposed(stack->blocks[n], u, sums);

			/* The naive effect sets the treatment, so the rows' own treatment does not count. */
			if (n == NUISANCE_NAIVE)
				sums[stack->treatment_column] =
					by_treatment + dot(by_mean, stack->by_treatment, count);
		}
}

/* Returns NULL if it is not positive definite. */
static const Cholesky *
observed_information(const Fit *fit)
{
	if (fit->regression->family->is_canonical)
		return fit->factor;

	Sums sums = sums_create(fit->pass->shape);
	Cholesky *factor = cholesky_create(fit->pass->shape);

	pass_sum(fit->pass, fit->coefficients, INFORMATION_OBSERVED, &sums);
	return cholesky_factor(factor, sums.information, fit->left_out) ? factor : NULL;
}

static void
find_adjustments(Stack *stack)
{
	for (int k = 0; k < ESTIMATOR_COUNT; k++)
		for (int n = 0; n < NUISANCE_COUNT; n++)
			if (stack->fits[n] && estimator_depends(k, n))
				stack->adjustments[k][n] =
					NEW_ZEROS(double, stack->blocks[n]->design->column_count);
	frame_scan(stack->comparison->frame, add_derivatives, stack);
	for (int n = 0; n < NUISANCE_COUNT; n++)
	{
		const Cholesky *factor = stack->fits[n] ? observed_information(stack->fits[n]) : NULL;

		for (int k = 0; k < ESTIMATOR_COUNT; k++)
			if (stack->adjustments[k][n] && factor)
				cholesky_solve(factor, stack->adjustments[k][n]);
			else if (stack->adjustments[k][n])
				stack->variances[k] = NAN;
	}
}

/* Of one row each, whatever its weight, and 0 outside the regression's arm. */
static ALWAYS_INLINE const double *
find_scores(Stack *stack, Nuisance n)
{
	const Fitted *fitted = &stack->fitted;
	const double *y = n == NUISANCE_PROPENSITY ? fitted->d : fitted->y;
	double treated = n != NUISANCE_UNTREATED, untreated = n != NUISANCE_TREATED;
	RowTerms *scores = &stack->scores;

	scores->count = fitted->count;
#pragma omp simd
	for (size_t i = 0; i < fitted->count; i++)
	{
		scores->y[i] = y[i];
		scores->w[i] = untreated + (treated - untreated) * fitted->d[i];
		scores->eta[0][i] = stack->eta[n][i];
	}
	stack->fits[n]->regression->family->evaluate(scores, INFORMATION_EXPECTED);
	return scores->u[0];
}

/* Leaves the influences in the terms' psi. */
VECTORIZED static void
find_influences(Stack *stack, const char *rows, size_t count)
{
	RowValues along;

	load_rows(stack, rows, count);
	tally_terms(stack->tally, &stack->fitted, &stack->terms);
	for (int n = 0; n < NUISANCE_COUNT; n++)
	{
		const double *scores = stack->fits[n] ? find_scores(stack, n) : NULL;

		for (int k = 0; scores && k < ESTIMATOR_COUNT; k++)
		{
			if (!stack->adjustments[k][n])
				continue;
			block_times(stack->blocks[n], stack->adjustments[k][n], along);
#pragma omp simd
			for (size_t i = 0; i < count; i++)
				stack->terms.psi[k][i] += along[i] * scores[i];
		}
	}
}

VECTORIZED static void
add_row_variances(const char *rows, size_t count, void *context)
{
	Stack *stack = context;

	find_influences(stack, rows, count);
	for (int k = 0; k < ESTIMATOR_COUNT; k++)
	{
		const double *influences = stack->terms.psi[k];
		double sum = 0;

#pragma omp simd reduction(+ : sum)
		for (size_t i = 0; i < count; i++)
			sum += stack->fitted.w[i] * influences[i] * influences[i];
		stack->variances[k] += sum;
	}
}

static void
add_waiting_rows(Stack *stack)
{
	host_check_interrupts();
	find_influences(stack, stack->waiting, stack->waiting_count);
	for (size_t i = 0; i < stack->waiting_count; i++)
	{
		double ends = stack->ends_cluster[i];

		for (int k = 0; k < ESTIMATOR_COUNT; k++)
		{
			double sum = stack->cluster_sums[k] + stack->fitted.w[i] * stack->terms.psi[k][i];

			stack->variances[k] += ends * sum * sum;
			stack->cluster_sums[k] = (1 - ends) * sum;
		}
	}
	stack->waiting_count = 0;
}

static void
add_cluster(const char *rows, size_t count, void *context)
{
	Stack *stack = context;
	const Layout *layout = stack->comparison->frame->layout;
	size_t row_size = layout->format->row_size, treatment = stack->comparison->treatment.slot;
	bool has_arm[2] = {false, false};

	for (size_t i = 0; i < count; i++)
	{
		if (stack->waiting_count == BLOCK_ROWS)
			add_waiting_rows(stack);
		memcpy(stack->waiting + stack->waiting_count * row_size, rows + i * row_size, row_size);
		stack->ends_cluster[stack->waiting_count++] = i + 1 == count;
		has_arm[row_number(layout, rows + i * row_size, treatment) != 0] = true;
	}
	stack->clusters++;
	stack->arm_clusters[0] += has_arm[0];
	stack->arm_clusters[1] += has_arm[1];
}

static void
find_cluster_variances(Stack *stack)
{
	const Frame *frame = stack->comparison->frame;

	stack->waiting = host_alloc(BLOCK_ROWS, frame->layout->format->row_size);
	store_scan_keys(frame->store, add_cluster, stack);
	add_waiting_rows(stack);

	/* An arm's residuals sum to 0, so within one cluster they would show no variance. */
	for (int d = 0; d < 2; d++)
		if (stack->arm_clusters[d] < 2)
			FAIL(PROBLEM_BAD_DATA, "clustered errors need at least two clusters in each arm",
				 formatted("All %s rows are in one.", d ? "treated" : "untreated"),
				 "Cluster by a column with many values, such as the user.");
	for (int k = 0; k < ESTIMATOR_COUNT; k++)
		stack->variances[k] *= stack->clusters / (stack->clusters - 1);
}

static Stack *
stack_create(const Comparison *comparison)
{
	const Fit *naive = comparison->fits[NUISANCE_NAIVE];
	Stack *stack = NEW(Stack);

	stack->comparison = comparison;
	stack->tally = tally_create(comparison);
	stack->treatment_column = naive->pass->shape.size - 1;
	for (int n = 0; n < NUISANCE_COUNT; n++)
	{
		stack->fits[n] = comparison->fits[n];
		stack->blocks[n] =
			(n == NUISANCE_PROPENSITY ? comparison->fits[n] : naive)->pass->blocks[0];
	}
	for (int d = 0; d < 2; d++)
		for (size_t i = 0; i < BLOCK_ROWS; i++)
			stack->fitted.means[d][i] = comparison->constants[d];
	if (!naive->factor || naive->standings[stack->treatment_column] != STANDING_ESTIMATED)
		stack->fits[NUISANCE_NAIVE] = NULL;
	return stack;
}

Estimates
comparison_estimates(const Comparison *comparison)
{
	Stack *stack = stack_create(comparison);
	Estimates estimates;

	frame_scan(comparison->frame, add_to_tally, stack);
	tally_finish(stack->tally, estimates.values);
	if (!stack->fits[NUISANCE_NAIVE])
		estimates.values[NAIVE_ATE] = NAN;
	find_adjustments(stack);
	if (comparison->frame->layout->key_size > 0)
		find_cluster_variances(stack);
	else
		frame_scan(comparison->frame, add_row_variances, stack);
	for (int k = 0; k < ESTIMATOR_COUNT; k++)
		estimates.errors[k] = sqrt(stack->variances[k]);
	estimates.clusters = stack->clusters;
	return estimates;
}
