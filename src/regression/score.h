/*
 * score.h
 *		How well probabilities from anywhere match what happened.
 */
#ifndef ATTRIB_REGRESSION_SCORE_H
#define ATTRIB_REGRESSION_SCORE_H

#include "base/table.h"
#include "regression/ranking.h"

typedef struct Score
{
	Table *totals;      /* one row */
	Table *calibration; /* a row for each decile that is not empty */
} Score;

/* The store holds at least one Scored row, whose score is a probability and weight 1 or -1. */
extern Score score_rows(Store *store, uint64_t dropped_rows);

#endif
