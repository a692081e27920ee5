/*
 * bins.h
 *		A histogram of scores, which stands in for their order where rows lie on shards.
 */
#ifndef ATTRIB_REGRESSION_BINS_H
#define ATTRIB_REGRESSION_BINS_H

#include "regression/family.h"

typedef struct ScoreBins ScoreBins;

/* The bins are narrowest around the score of this mean response. */
extern ScoreBins *score_bins_create(const Family *family, double mean);
extern void score_bins_add(ScoreBins *bins, const RowTerms *rows);
extern void score_bins_list_sums(ScoreBins *bins, Shards *shards);

/* Adds each bin to a store of Scored rows, as a tie at its mean score. */
extern void score_bins_store(const ScoreBins *bins, Store *store);

#endif
