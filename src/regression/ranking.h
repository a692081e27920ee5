/*
 * ranking.h
 *		Statistics of binary outcomes in the order of their scores: AUC and calibration.
 *
 * Rows with equal scores are never told apart, so the order of arrival does not matter.
 */
#ifndef ATTRIB_REGRESSION_RANKING_H
#define ATTRIB_REGRESSION_RANKING_H

#include "regression/family.h"

#define MOST_CALIBRATION_GROUPS 100

/* The row of a ranking's store. */
typedef struct Scored
{
	double score;  /* at most CERTAIN in size */
	double weight; /* positive for successes, and negative for failures */
} Scored;

typedef struct CalibrationGroup
{
	size_t number; /* from 1; ties can leave gaps */
	double weight;
	double observed;
	double expected;
} CalibrationGroup;

/* The weight of the rows below some score. */
typedef struct Below
{
	double successes;
	double failures;
} Below;

typedef struct Ranking
{
	double auc;         /* NAN without both classes */
	size_t group_count; /* of those that are not empty */
	CalibrationGroup *groups;
	Below *below; /* at up to about a hundred scores, from none of the rows to all */
	size_t below_count;
	double hosmer_lemeshow; /* the statistic */
} Ranking;

/* A store of Scored rows in the current arena. */
extern Store *scored_store_create(void);
extern StoreFormat *scored_format_create(uint64_t identity);

/* Adds rows whose y and w are as in RowTerms. */
extern void scored_add(Store *store, const double *scores, const double *y, const double *w,
					   size_t count);

/*
 * `family` turns scores into probabilities, and `weight` is that of all rows.
 * With `groups` 0, only the AUC is found.
 */
extern Ranking rank_scores(Store *store, const Family *family, double weight, size_t groups);

#endif
