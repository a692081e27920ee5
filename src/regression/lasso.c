/*
 * lasso.c
 *		The LASSO logit: its grid of lambdas, cross-validation, and the refit.
 *
 * The grid, the scores and the one-standard-error rule are those of glmnet
 * (Friedman et al., 2010).
 */
#include "design/centring.h"
#include "design/coder.h"
#include "regression/descent.h"
#include "regression/ranking.h"
#include "regression/report.h"

#define GRID_POINTS 100

/* On the way to a given lambda, only every such point of the grid is visited. */
#define WARM_START_STRIDE 5

/* Held-out probabilities are clipped to this, so that one row cannot decide. */
#define LEAST_PROBABILITY 1e-5

enum
{
	PATH_LAMBDA,
	PATH_NONZERO,
	PATH_SCORES, /* a mean and its error for each Measure */
	PATH_CHOSEN = PATH_SCORES + 4
};

static const Column path_columns[] = {{"lambda", COLUMN_NUMBER},   {"nonzero", COLUMN_INTEGER},
									  {"deviance", COLUMN_NUMBER}, {"deviance_se", COLUMN_NUMBER},
									  {"auc", COLUMN_NUMBER},      {"auc_se", COLUMN_NUMBER},
									  {"chosen", COLUMN_BOOLEAN},  {"index", COLUMN_INTEGER}};

typedef struct Lasso
{
	Report *report;
	Folds folds;
	Descent *descent;
	size_t size;
	Table *path;
	Writer solutions; /* of all rows, for each row of the path */
	Block *block;
} Lasso;

typedef struct HeldOut
{
	const double *coefficients;
	Store *scores;
	double deviance;
} HeldOut;

VECTORIZED static void
score_block(const Block *block, const double *weights, void *context)
{
	HeldOut *held = context;
	double eta[BLOCK_ROWS];
	double deviance = 0, limit = log((1 - LEAST_PROBABILITY) / LEAST_PROBABILITY);
	Scored scored[BLOCK_ROWS];

	block_predict(block, held->coefficients, eta);
#pragma omp simd reduction(+ : deviance)
	for (size_t i = 0; i < block->count; i++)
	{
		double margin = weights[i] > 0 ? eta[i] : -eta[i];

		deviance += 2 * fabs(weights[i]) * log(1 + exp(-LESSER(GREATER(margin, -limit), limit)));
	}
	for (size_t i = 0; i < block->count; i++)
		scored[i] = (Scored){LESSER(GREATER(eta[i], -CERTAIN), CERTAIN), weights[i]};
	memcpy(store_add(held->scores, block->count * sizeof(Scored)), scored,
		   block->count * sizeof(Scored));
	held->deviance += deviance;
}

/* Fills the mean over the folds, and its standard error, for each Measure. */
static void
cross_validate(Lasso *lasso, Cell *cells)
{
	size_t count = lasso->folds.count;
	double scores[2][MOST_FOLDS], weights[MOST_FOLDS];

	for (size_t f = 0; f < count; f++)
	{
		Fold *fold = &lasso->folds.items[f];
		Arena *arena = arena_create();
		Arena *outer = arena_enter(arena);
		HeldOut held = {descent_solution(lasso->descent, f + 1), scored_store_create()};

		fold_scan(fold, lasso->block, score_block, &held);
		weights[f] = fold->weights[0] + fold->weights[1];
		scores[MEASURE_DEVIANCE][f] = held.deviance / weights[f];
		scores[MEASURE_AUC][f] = rank_scores(held.scores, &logit_family, weights[f], 0).auc;
		arena_enter(outer);
		arena_destroy(arena);
	}
	for (size_t measure = 0; measure < 2; measure++)
	{
		double total = sum_of(weights, count);
		double mean = dot(weights, scores[measure], count) / total;
		double squares = 0;

		for (size_t f = 0; f < count; f++)
			squares += weights[f] * (scores[measure][f] - mean) * (scores[measure][f] - mean);
		cells[2 * measure].number = mean;
		cells[2 * measure + 1].number = sqrt(squares / total / (double) (count - 1));
	}
}

static size_t
count_nonzero(const Design *design, const double *values)
{
	size_t count = 0;

	for (size_t j = design->has_intercept; j < design->column_count; j++)
		count += values[j] != 0;
	return count;
}

static void
add_to_path(Lasso *lasso, double lambda)
{
	const double *solution = descent_solution(lasso->descent, 0);
	Cell s[4] = {{.number = NAN}, {.number = NAN}, {.number = NAN}, {.number = NAN}};

	if (lasso->folds.count > 1)
		cross_validate(lasso, s);
	write_bytes(&lasso->solutions, solution, lasso->size * sizeof(double));
	TABLE_ADD(lasso->path, {.number = lambda},
			  {.integer = (int64_t) count_nonzero(lasso->folds.design, solution)}, s[0], s[1], s[2],
			  s[3], {.integer = false}, {.integer = (int64_t) lasso->path->row_count + 1});
}

static void
walk_grid(Lasso *lasso, double largest, double n)
{
	double least = lasso->report->study->lambda;
	double ratio = n < (double) lasso->size - 1 ? 1e-2 : 1e-4;
	int stride = least > 0 ? WARM_START_STRIDE : 1;

	for (int i = 0; i < GRID_POINTS; i += stride)
	{
		double lambda = largest * pow(ratio, (double) i / (GRID_POINTS - 1));

		if (least > 0 && lambda <= least)
			return;
		descent_step(lasso->descent, lambda);
		add_to_path(lasso, lambda);
	}
}

/* Reports the best point by one measure, and the first within an error of it.  Returns one. */
static size_t
choose_point(const Lasso *lasso, Measure measure)
{
	const Table *path = lasso->path;
	size_t column = PATH_SCORES + 2 * measure;
	double sign = measure == MEASURE_AUC ? -1 : 1;
	size_t points[2] = {0, 0};

	for (size_t row = 0; row < path->row_count; row++)
		if (sign * table_cell(path, row, column).number <
			sign * table_cell(path, points[0], column).number - 1e-14)
			points[0] = row;

	double best = table_cell(path, points[0], column).number;
	double limit = sign * best + table_cell(path, points[0], column + 1).number;

	while (sign * table_cell(path, points[1], column).number > limit)
		points[1]++;
	for (int i = 0; i < 2 && !isnan(best); i++)
	{
		const char *name = path_columns[column].name, *rule = i ? "1se" : "min";
		Table *metrics = lasso->report->late_metrics;

		metrics_add(metrics, formatted("%s_index_%s", name, rule), (double) points[i] + 1);
		metrics_add(metrics, formatted("%s_lambda_%s", name, rule),
					table_cell(path, points[i], PATH_LAMBDA).number);
		metrics_add(metrics, formatted("%s_at_%s", name, rule),
					table_cell(path, points[i], column).number);
	}
	return points[lasso->report->study->is_within_one];
}

/* Returns the row of the path whose solution the descent then holds, and sets its likelihood. */
static size_t
settle(Lasso *lasso, double *value)
{
	const Study *study = lasso->report->study;

	if (study->lambda > 0)
	{
		*value = descent_polish(lasso->descent, study->lambda, descent_solution(lasso->descent, 0));
		add_to_path(lasso, study->lambda);
		return lasso->path->row_count - 1;
	}

	size_t by_deviance = choose_point(lasso, MEASURE_DEVIANCE);
	size_t by_auc = choose_point(lasso, MEASURE_AUC);
	size_t row = study->options.measure == MEASURE_AUC ? by_auc : by_deviance;
	double *solution = (double *) lasso->solutions.bytes + row * lasso->size;

	*value =
		descent_polish(lasso->descent, table_cell(lasso->path, row, PATH_LAMBDA).number, solution);
	memcpy(solution, descent_solution(lasso->descent, 0), lasso->size * sizeof(double));
	metrics_add(lasso->report->late_metrics, "folds", (double) lasso->folds.count);
	return row;
}

/* A term is chosen, with all its levels, if any of them is. */
static void
refit(Report *report, const Design *design, const double *solution)
{
	FormulaPart part = report->study->formula->parts[0];
	TermList chosen = {NEW_ARRAY(Term, design->term_count)};

	for (size_t t = 0; t < design->term_count; t++)
	{
		const DesignTerm *term = &design->terms[t];
		bool is_chosen = term->term.count == 0;

		for (size_t j = term->first; j < term->first + term->width; j++)
			is_chosen |= solution[j] != 0;
		if (is_chosen)
			chosen.items[chosen.count++] = part.terms.items[t];
	}
	if (chosen.count == 0)
		FAIL(PROBLEM_BAD_DATA, "the LASSO chose no term to refit",
			 .hint = "Keep the intercept, or give a smaller lambda.");
	part.terms = chosen;
	report_binary(report, &part);
}

void
report_lasso(Report *report)
{
	Regression *regression = report_regression(
		report, &logit_family, &report->study->formula->parts[0], CENTRED_ON_INTERCEPT);
	const Design *design = regression->designs[0];
	size_t size = design->column_count;
	Fit fit = {regression, pass_create(regression), .standings = NEW_ZEROS(Standing, size)};

	fit.totals = regression_totals(fit.pass);
	require_variation(regression, fit.totals);

	Lasso lasso = {report, folds_create(report->study, fit.pass), .size = size,
				   .path = TABLE_NEW(path_columns), writer_create()};

	lasso.block = block_create(lasso.folds.design, lasso.folds.capacity);
	lasso.descent = descent_create(&lasso.folds);

	double largest = descent_largest_lambda(lasso.descent);

	walk_grid(&lasso, largest, fmax(fit.totals.weight, (double) report->frame->row_count));

	size_t row = settle(&lasso, &fit.value);
	Cell *chosen = lasso.path->cells + row * lasso.path->column_count;
	double lambda = chosen[PATH_LAMBDA].number;

	fit.coefficients.values = descent_solution(lasso.descent, 0);
	chosen[PATH_CHOSEN].integer = true;
	chosen[PATH_NONZERO].integer = (int64_t) count_nonzero(design, fit.coefficients.values);
	fit.rank = (size_t) chosen[PATH_NONZERO].integer + design->has_intercept;
	if (report->study->options.refit)
		refit(report, design, fit.coefficients.values);
	else
		report_binary_fit(report, &fit);
	metrics_add(report->metrics, "lambda", lambda);
	metrics_add(report->metrics, "lambda_max", largest);
	metrics_add(report->metrics, "nonzero", (double) chosen[PATH_NONZERO].integer);
	metrics_add(report->metrics, "objective",
				lambda * descent_penalty(lasso.descent) - fit.value / fit.totals.weight);
	metrics_add(report->metrics, "refitted", report->study->options.refit);
	model_put_table(report->model, "path", lasso.path);
	model_put_design(report->model, "candidates", design);
	model_put_numbers(report->model, "path.solutions", (const double *) lasso.solutions.bytes,
					  lasso.path->row_count * size);
}

Table *
read_lasso_path(const Model *model, const ReaderArguments *arguments)
{
	return model_table(model, "path", path_columns, COUNT_OF(path_columns));
}

Table *
read_coefficient_path(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {{"index", COLUMN_INTEGER},
									 {"lambda", COLUMN_NUMBER},
									 {"term", COLUMN_TEXT},
									 {"level", COLUMN_TEXT},
									 {"estimate", COLUMN_NUMBER}};
	const Design *design = model_design(model, "candidates");
	size_t size = design->column_count;
	NumberList lambdas = model_numbers(model, "path.lambda", ANY_COUNT);
	const double *solutions = model_numbers(model, "path.solutions", lambdas.count * size).items;
	double *estimates = NEW_ARRAY(double, size);
	Table *table = TABLE_NEW(columns);

	for (size_t row = 0; row < lambdas.count; row++)
	{
		memcpy(estimates, solutions + row * size, size * sizeof(double));
		design_uncentre(design, estimates);
		for (const DesignTerm *term = design->terms; term < design->terms + design->term_count;
			 term++)
			for (size_t j = term->first; j < term->first + term->width; j++)
				TABLE_ADD(table, {.integer = (int64_t) row + 1}, {.number = lambdas.items[row]},
						  {.text = term->name}, {.text = design_level_name(design, term, j)},
						  {.number = estimates[j]});
		host_check_interrupts();
	}
	return table;
}
