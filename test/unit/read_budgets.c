/*
 * read_budgets.c
 *		Gives a model to the readers of expected sales.
 */
#include "readers.h"
#include "sample_rows.h"
#include "tvc/budget.h"
#include "tvc/contribution.h"

#define CONTRIBUTING_ROWS 12

static void
allocate(void *model)
{
	AdBounds bounds = {TEXT("1"), 10, NAN};

	insist_on_table(allocate_budget(model, &(BudgetRequest){600, 0.5, 2}));
	insist_on_table(allocate_budget(model, &(BudgetRequest){50, 0, 100, &bounds, 1}));
}

static void
take_rows(const Table *table, void *context)
{
	insist_on_table(table);
}

static void
contribute(void *model)
{
	const Contribution *plan = contribution_plan(model, sample_input, 0.5, NO_TEXT);

	contribution_scan(plan, sample_units(plan->table.layout, CONTRIBUTING_ROWS), take_rows, NULL);
}

void
read_budgets(Model *model)
{
	attempt(allocate, model);
	attempt(contribute, model);
}
