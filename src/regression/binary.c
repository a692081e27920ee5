/*
 * binary.c
 *		The diagnostics of logit and probit models.
 */
#include "numeric/distributions.h"
#include "regression/bins.h"
#include "regression/profile.h"
#include "regression/report.h"

/* Below this share, le Cessie's variance is rounding noise, as in a saturated model. */
#define LEAST_VARIANCE_SHARE 1e-10

/* Below this share, it shows that the fit's information is from before Newton's last step. */
#define SMALL_VARIANCE_SHARE 1e-5

typedef struct BinaryScan
{
	const Fit *fit;
	Store *scores;
	ScoreBins *bins; /* take the scores instead, where there are shards */
	double log_binomials;

	/* With v = p (1 - p) and d = 1 - 2 p: the sums of w (y - p)^2, w v, w v d^2 and w v d x. */
	double squares;
	double expected;
	double variance;
	double *projection; /* NULL if the test does not apply */
} BinaryScan;

VECTORIZED static void
add_le_cessie(BinaryScan *scan, const Pass *pass)
{
	const RowTerms *rows = pass->rows;
	double p[BLOCK_ROWS], v[BLOCK_ROWS];
	double squares = 0, expected = 0, variance = 0;

	logit_family.mean(rows->eta[0], rows->count, p, v);
#pragma omp simd reduction(+ : squares, expected, variance)
	for (size_t i = 0; i < rows->count; i++)
	{
		double d = 1 - 2 * p[i];

		squares += rows->w[i] * (rows->y[i] * d + p[i] * p[i]);
		expected += rows->w[i] * v[i];
		v[i] *= rows->w[i] * d;
		variance += v[i] * d;
	}
	scan->squares += squares;
	scan->expected += expected;
	scan->variance += variance;
	block_add_transposed(pass->blocks[0], v, scan->projection);
}

static double
log_binomials(const Regression *regression, const Block *block)
{
	const Layout *layout = regression->frame->layout;
	const char *row = block->rows;
	double sum = 0;

	for (size_t i = 0; i < block->count; i++, row += layout->format->row_size)
	{
		double trials = row_number(layout, row, regression->trials_slot);
		double successes = row_number(layout, row, regression->response_slot);

		if (successes > 0 && successes < trials)
			sum += row_weight(layout, row) *
				   (lgamma(trials + 1) - lgamma(successes + 1) - lgamma(trials - successes + 1));
	}
	return sum;
}

static void
diagnose_block(Pass *pass, void *context)
{
	BinaryScan *scan = context;
	RowTerms *rows = pass->rows;

	if (scan->bins)
		score_bins_add(scan->bins, rows);
	else
		scored_add(scan->scores, rows->eta[0], rows->y, rows->w, rows->count);
	if (scan->projection)
		add_le_cessie(scan, pass);
	if (pass->regression->trials_slot != NO_SLOT)
		scan->log_binomials += log_binomials(pass->regression, pass->blocks[0]);
}

static void
list_sums(void *context, Shards *shards)
{
	BinaryScan *scan = context;

	shards_add(shards, &scan->log_binomials, 1);
	shards_add(shards, &scan->squares, 1);
	shards_add(shards, &scan->expected, 1);
	shards_add(shards, &scan->variance, 1);
	if (scan->projection)
		shards_add(shards, scan->projection, scan->fit->pass->shape.size);
	if (scan->bins)
		score_bins_list_sums(scan->bins, shards);
}

static double
unexplained_variance(const BinaryScan *scan, const Cholesky *factor)
{
	size_t size = scan->fit->pass->shape.size;
	double explained;

	cholesky_variances(factor, matrix_of(COPY_OF(scan->projection, size), 1, size), &explained);
	return scan->variance - explained;
}

static double
le_cessie_variance(const BinaryScan *scan)
{
	const Fit *fit = scan->fit;
	double variance = unexplained_variance(scan, fit->factor);

	if (variance >= SMALL_VARIANCE_SHARE * scan->variance)
		return variance;

	Sums sums = sums_create(fit->pass->shape);
	Cholesky *factor = cholesky_create(fit->pass->shape);

	pass_sum(fit->pass, fit->coefficients, INFORMATION_EXPECTED, &sums);
	return cholesky_factor(factor, sums.information, fit->left_out)
			   ? unexplained_variance(scan, factor)
			   : 0;
}

/* Le Cessie and van Houwelingen (1991), in the unweighted form of Hosmer et al. (1997). */
static void
report_le_cessie(Table *metrics, const BinaryScan *scan)
{
	double variance = le_cessie_variance(scan);
	bool is_defined = variance > LEAST_VARIANCE_SHARE * scan->variance &&
					  variance > LEAST_VARIANCE_SHARE * LEAST_VARIANCE_SHARE * scan->expected;
	double sd = is_defined ? sqrt(variance) : NAN;
	double z = (scan->squares - scan->expected) / sd;

	metrics_add(metrics, "lecessie_sse", scan->squares);
	metrics_add(metrics, "lecessie_expected", scan->expected);
	metrics_add(metrics, "lecessie_sd", sd);
	metrics_add(metrics, "lecessie_z", z);
	metrics_add(metrics, "lecessie_p", 2 * normal_tail(fabs(z)));
}

static void
report_ranking(Report *report, const BinaryScan *scan)
{
	const Fit *fit = scan->fit;
	Ranking ranking = rank_scores(scan->scores, fit->regression->family, fit->totals.weight,
								  (size_t) report->study->options.hl_groups);
	double df = ranking.group_count > 2 ? (double) ranking.group_count - 2 : NAN;

	model_put_ranking(report->model, &ranking);
	metrics_add(report->metrics, scan->bins ? "auc_binned" : "auc", ranking.auc);
	metrics_add(report->metrics, scan->bins ? "hl_statistic_binned" : "hl_statistic",
				isnan(df) ? NAN : ranking.hosmer_lemeshow);
	metrics_add(report->metrics, scan->bins ? "hl_df_binned" : "hl_df", df);
	metrics_add(report->metrics, scan->bins ? "hl_p_binned" : "hl_p",
				chi_square_tail(ranking.hosmer_lemeshow, df));
}

void
report_binary_fit(Report *report, const Fit *fit)
{
	BinaryScan scan = {fit, scored_store_create()};
	Likelihood likelihood = {0};

	if (fit->factor && fit->regression->family == &logit_family)
		scan.projection = NEW_ZEROS(double, fit->pass->shape.size);
	if (report->frame->shards)
		scan.bins = score_bins_create(fit->regression->family, fit->totals.mean);
	report_fit(report, fit, PART_MEAN, &(Diagnosis){diagnose_block, list_sums, &scan});
	if (scan.bins)
		score_bins_store(scan.bins, scan.scores);
	add_likelihood(&likelihood, fit);
	likelihood.is_penalised = !fit->factor;
	report_likelihood(report, fit->totals.weight, likelihood);
	metrics_add(report->metrics, "deviance", -2 * fit->value);
	metrics_add(report->metrics, "mcfadden_r2", 1 - fit->value / likelihood.null_value);
	metrics_add(report->metrics, "mcfadden_adj_r2",
				1 - (fit->value - (double) fit->rank) / likelihood.null_value);
	report_ranking(report, &scan);
	if (scan.projection)
		report_le_cessie(report->metrics, &scan);
	if (fit->regression->trials_slot != NO_SLOT)
		metrics_add(report->metrics, "log_binomial_coefficients", scan.log_binomials);
}

void
report_binary(Report *report, const FormulaPart *part)
{
	const Family *family = report->study->method == METHOD_PROBIT ? &probit_family : &logit_family;

	report_binary_fit(report, regression_fit(report_regression(report, family, part, CENTRED)));
}
