/*
 * budget.h
 *		What one more unit of spend earns on each ad, and the best split of a daily budget.
 */
#ifndef ATTRIB_TVC_BUDGET_H
#define ATTRIB_TVC_BUDGET_H

#include "tvc/sales.h"

/* NAN leaves a side at its default. */
typedef struct AdBounds
{
	Text ad;
	double low;
	double high;
} AdBounds;

typedef struct BudgetRequest
{
	double budget;
	double min_ratio; /* to an ad's recent cost */
	double max_ratio;
	const AdBounds *bounds;
	size_t bound_count;
} BudgetRequest;

extern Table *allocate_budget(const Model *model, const BudgetRequest *request);
extern Table *read_marginal_returns(const Model *model, const ReaderArguments *arguments);

#endif
