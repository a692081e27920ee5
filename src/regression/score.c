/*
 * score.c
 *		AUC, log loss, the Brier score and calibration of held-out predictions.
 */
#include "regression/score.h"

#include "numeric/distributions.h"

#define DECILES 10

typedef struct Losses
{
	double events;
	double predicted;
	double log_loss;
	double squares;
} Losses;

/* Nothing is clipped: a certain prediction that is wrong has an infinite log loss. */
VECTORIZED static void
add_losses(const char *rows, size_t count, void *context)
{
	const Scored *items = (const Scored *) rows;
	Losses *losses = context;
	double events = 0, predicted = 0, log_loss = 0, squares = 0;

#pragma omp simd reduction(+ : events, predicted, log_loss, squares)
	for (size_t i = 0; i < count; i++)
	{
		double actual = (items[i].weight + 1) / 2;
		double p = items[i].score;

		events += actual;
		predicted += p;
		log_loss -= log(1 - actual + items[i].weight * p);
		squares += (actual - p) * (actual - p);
	}
	*losses = (Losses){losses->events + events, losses->predicted + predicted,
					   losses->log_loss + log_loss, losses->squares + squares};
}

static Table *
calibration_of(const Ranking *ranking, double rate)
{
	static const Column columns[] = {{"decile", COLUMN_INTEGER},  {"n", COLUMN_INTEGER},
									 {"events", COLUMN_INTEGER},  {"predicted", COLUMN_NUMBER},
									 {"observed", COLUMN_NUMBER}, {"lift", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);

	for (size_t i = 0; i < ranking->group_count; i++)
	{
		CalibrationGroup group = ranking->groups[i];

		TABLE_ADD(table, {.integer = (int64_t) group.number}, {.integer = (int64_t) group.weight},
				  {.integer = (int64_t) group.observed}, {.number = group.expected / group.weight},
				  {.number = group.observed / group.weight},
				  {.number = group.observed / group.weight / rate});
	}
	return table;
}

Score
score_rows(Store *store, uint64_t dropped_rows)
{
	static const Column columns[] = {
		{"n", COLUMN_INTEGER},        {"events", COLUMN_INTEGER},  {"dropped_rows", COLUMN_INTEGER},
		{"auc", COLUMN_NUMBER},       {"log_loss", COLUMN_NUMBER}, {"brier", COLUMN_NUMBER},
		{"predicted", COLUMN_NUMBER}, {"observed", COLUMN_NUMBER}, {"hl_statistic", COLUMN_NUMBER},
		{"hl_p", COLUMN_NUMBER}};
	double n = (double) store_row_count(store);
	Ranking ranking = rank_scores(store, &linear_family, n, DECILES);
	Losses losses = {0};

	store_scan(store, add_losses, &losses);

	Score score = {TABLE_NEW(columns), calibration_of(&ranking, losses.events / n)};

	/* Nothing was estimated from these rows, so each group has a degree of freedom. */
	TABLE_ADD(score.totals, {.integer = (int64_t) n}, {.integer = (int64_t) losses.events},
			  {.integer = (int64_t) dropped_rows}, {.number = ranking.auc},
			  {.number = losses.log_loss / n}, {.number = losses.squares / n},
			  {.number = losses.predicted / n}, {.number = losses.events / n},
			  {.number = ranking.hosmer_lemeshow},
			  {.number = chi_square_tail(ranking.hosmer_lemeshow, (double) ranking.group_count)});
	return score;
}
