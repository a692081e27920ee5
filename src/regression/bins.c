/*
 * bins.c
 *		A histogram of scores.
 *
 * A score at distance t from the centre goes to the place t / (1 + |t|), so no
 * pass is needed to find the range.  Bins are 0.002 wide there, and 0.03 at t = 3.
 */
#include "regression/bins.h"

#include "numeric/distributions.h"
#include "regression/ranking.h"

#define BINS 1024

/* Beyond this, either link gives a probability that rounds to 0 or 1. */
#define LARGEST_SCORE 40

struct ScoreBins
{
	double centre;
	double weights[BINS];
	double successes[BINS];
	double scores[BINS]; /* weighted */
};

ScoreBins *
score_bins_create(const Family *family, double mean)
{
	ScoreBins *bins = NEW(ScoreBins);

	bins->centre = family == &probit_family ? normal_quantile(mean) : log(mean) - log1p(-mean);
	return bins;
}

void
score_bins_add(ScoreBins *bins, const RowTerms *rows)
{
	for (size_t i = 0; i < rows->count; i++)
	{
		double score = LESSER(GREATER(rows->eta[0][i], -LARGEST_SCORE), LARGEST_SCORE);
		double t = score - bins->centre;
		double place = (1 + t / (1 + fabs(t))) * BINS / 2;
		size_t bin = place > 0 && place < BINS ? (size_t) place : 0;

		bins->weights[bin] += rows->w[i];
		bins->successes[bin] += rows->w[i] * rows->y[i];
		bins->scores[bin] += rows->w[i] * score;
	}
}

void
score_bins_list_sums(ScoreBins *bins, Shards *shards)
{
	shards_add(shards, bins->weights, BINS);
	shards_add(shards, bins->successes, BINS);
	shards_add(shards, bins->scores, BINS);
}

void
score_bins_store(const ScoreBins *bins, Store *store)
{
	for (size_t bin = 0; bin < BINS; bin++)
	{
		double weight = bins->weights[bin];
		double score = bins->scores[bin] / weight, share = bins->successes[bin] / weight;

		if (weight > 0 && weight < CERTAIN && fabs(score) < CERTAIN && share >= 0 && share <= 1)
			scored_add(store, &score, &share, &weight, 1);
	}
}
