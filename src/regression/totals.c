/*
 * totals.c
 *		The weight, mean and range of a regression's response.
 */
#include "regression/fit.h"

typedef struct TotalsScan
{
	Pass *pass;
	Totals totals; /* with sums in place of the means */
} TotalsScan;

static void
add_to_totals(const char *packed, size_t count, void *context)
{
	TotalsScan *scan = context;
	const RowTerms *rows = scan->pass->rows;

	pass_load_outcomes(scan->pass, packed, count);
	scan->totals.weight += sum_of(rows->w, count);
	scan->totals.mean += dot(rows->w, rows->y, count);
	for (size_t i = 0; i < count; i++)
		if (rows->w[i] > 0)
		{
			scan->totals.square += rows->w[i] * rows->y[i] * rows->y[i];
			scan->totals.low = LESSER(scan->totals.low, rows->y[i]);
			scan->totals.high = GREATER(scan->totals.high, rows->y[i]);
		}
}

Totals
regression_totals(Pass *pass)
{
	const Regression *regression = pass->regression;
	NumberSummary y = regression->frame->numbers[regression->response_slot];
	TotalsScan scan = {pass, {.low = INFINITY, .high = -INFINITY}};

	if (!regression->adjust && regression->trials_slot == NO_SLOT &&
		regression->family != &beta_family)
		return (Totals){regression->frame->weight, y.mean, y.low, y.high, NAN};
	frame_scan(regression->frame, add_to_totals, &scan);
	shards_add(shards_of(pass), &scan.totals.weight, 1);
	shards_add(shards_of(pass), &scan.totals.mean, 1);
	shards_add(shards_of(pass), &scan.totals.square, 1);
	shards_least(shards_of(pass), &scan.totals.low, 1);
	shards_greatest(shards_of(pass), &scan.totals.high, 1);
	shards_merge(shards_of(pass), "totals");
	scan.totals.mean /= scan.totals.weight;
	scan.totals.square /= scan.totals.weight;
	return scan.totals;
}

void
require_variation(const Regression *regression, Totals totals)
{
	const char *outcome = quoted(regression->outcome);

	if (!(totals.weight > 0))
		FAIL(PROBLEM_BAD_DATA, formatted("no rows are left to fit %s", outcome),
			 .hint = "Check the weights, the trials and the range of the response.");
	if (regression->family->is_binary && (totals.high == 0 || totals.low == 1))
		FAIL(PROBLEM_BAD_DATA, formatted("response %s has one class only", outcome),
			 formatted("It is %s on every row that is used. Rows dropped for a NULL: %llu.",
					   totals.high == 0 ? "false" : "true",
					   (unsigned long long) regression->frame->dropped_rows),
			 "A binary model needs both. Check the filters, and whether NULL stands for false.");
	if (regression->family == &beta_family && totals.low == totals.high)
		FAIL(PROBLEM_BAD_DATA, formatted("response %s does not vary", outcome),
			 "Its precision would be infinite.", "Fit on rows that have different values.");
}
