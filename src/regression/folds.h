/*
 * folds.h
 *		A binary regression's rows, dealt into folds.  Private to regression/.
 */
#ifndef ATTRIB_REGRESSION_FOLDS_H
#define ATTRIB_REGRESSION_FOLDS_H

#include "regression/study.h"

/* A fold's row is a frame's, and then its weight, which is negative for failures. */
typedef struct Fold
{
	Store store;
	double weights[2]; /* of failures and of successes */
} Fold;

typedef struct Folds
{
	Fold *items;
	size_t count;
	const Design *design; /* for those rows */
	size_t capacity;      /* the most rows that fold_scan() passes at once */
} Folds;

/* One fold with all rows, if the study does not cross-validate. */
extern Folds folds_create(const Study *study, Pass *pass);

/* Loads each stretch of a fold's rows into `block`, and passes on their signed weights. */
typedef void (*FoldVisitor)(const Block *block, const double *weights, void *context);
extern void fold_scan(Fold *fold, Block *block, FoldVisitor visit, void *context);

#endif
