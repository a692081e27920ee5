/*
 * budget.c
 *		Marginal returns, and the split of a budget that earns the most.
 *
 * Ad i earns A_i c^b_i from a daily cost c.  With 0 < b_i < 1 the best split gives
 * every ad that is not on a bound the same marginal return mu:
 *
 *		c_i = clip((A_i b_i / mu)^(1 / (1 - b_i)), low_i, high_i)
 *
 * The total falls as mu rises, so bisection finds it.  An ad that earns nothing
 * stays on its lower bound, even if that leaves some of the budget unspent.
 */
#include "tvc/budget.h"

/* Wide enough for ln mu, since the logarithm of any double is below 750. */
#define LARGEST_LOG_RETURN 3000.0
#define BISECTIONS 70

/* A budget that was added up in another order may miss the sum of the bounds by this part. */
#define ROUNDING 1e-9

typedef struct Allocation
{
	const Responses *responses;
	double *lows;
	double *highs;
} Allocation;

static double
level_at(const Responses *responses, size_t ad, double cost)
{
	return exp(responses->log_scales[ad] + responses->exponents[ad] * log(cost));
}

static double
sales_at(const Responses *responses, size_t ad, double cost)
{
	if (responses->log_scales[ad] == -INFINITY)
		return 0;
	return cost > 0 ? expected_sales(level_at(responses, ad, cost), responses->shift)
					: responses->idle_sales[ad];
}

static double
return_at(const Responses *responses, size_t ad, double cost, double elasticity)
{
	return cost > 0 ? elasticity * level_at(responses, ad, cost) / cost + 0.0 : NAN;
}

Table *
read_marginal_returns(const Model *model, const ReaderArguments *arguments)
{
	static const Column columns[] = {{"ad", COLUMN_TEXT},
									 {"recent_cost", COLUMN_NUMBER},
									 {"expected_sales", COLUMN_NUMBER},
									 {"same_day_return", COLUMN_NUMBER},
									 {"marginal_return", COLUMN_NUMBER},
									 {"long_run_elasticity", COLUMN_NUMBER}};
	const Responses *responses = model_responses(model, "marginal_returns");
	const uint32_t *order = units_in_order(responses->ads);
	Table *table = TABLE_NEW(columns);

	for (const uint32_t *ad = order; ad < order + responses->ads.count; ad++)
	{
		double cost = responses->recent_costs[*ad];
		double exponent = responses->exponents[*ad];

		TABLE_ADD(table, {.text = responses->ads.items[*ad]}, {.number = cost},
				  {.number = sales_at(responses, *ad, cost)},
				  {.number = return_at(responses, *ad, cost, responses->elasticity)},
				  {.number = return_at(responses, *ad, cost, exponent)},
				  {.number = isfinite(responses->log_scales[*ad]) ? exponent : NAN});
	}
	return table;
}

static void
check_request(const BudgetRequest *request)
{
	if (!(request->budget >= 0 && isfinite(request->budget)))
		FAIL(PROBLEM_BAD_ARGUMENT, "budget must be a number, 0 or more",
			 .hint = "Give the total to spend in one day, in the currency of the cost column.");
	if (!(request->min_ratio >= 0 && request->min_ratio <= request->max_ratio &&
		  isfinite(request->min_ratio)))
		FAIL(PROBLEM_BAD_ARGUMENT, "min_ratio must lie between 0 and max_ratio",
			 formatted("They are %g and %g.", request->min_ratio, request->max_ratio),
			 "With 0.5 and 2, each ad gets from half to twice its recent cost.");
}

/* A bound that is given moves the default on the other side, if that would cross it. */
static void
apply_bounds(Allocation *allocation, UnitIndex ads, AdBounds bounds)
{
	uint32_t ad = unit_find(ads, text_trim(bounds.ad));

	if (ad == NO_CODE)
	{
		Text nearest = text_nearest(bounds.ad, allocation->responses->ads);

		FAIL(PROBLEM_BAD_ARGUMENT, formatted("bounds name the unknown ad %s", quoted(bounds.ad)),
			 .hint = nearest.bytes ? formatted("Did you mean %s?", quoted(nearest))
								   : "marginal_returns() lists the model's ads.");
	}
	if (bounds.low < 0 || bounds.high < 0 || bounds.low > bounds.high)
		FAIL(PROBLEM_BAD_ARGUMENT, formatted("bounds of ad %s are out of order", quoted(bounds.ad)),
			 .hint = "Give the least and then the most daily cost, both 0 or more.");
	allocation->lows[ad] = isnan(bounds.low) ? fmin(allocation->lows[ad], bounds.high) : bounds.low;
	allocation->highs[ad] =
		isnan(bounds.high) ? fmax(allocation->highs[ad], bounds.low) : bounds.high;
}

static Allocation
allocation_create(const Model *model, const Responses *responses, const BudgetRequest *request)
{
	size_t count = responses->ads.count;
	Allocation allocation = {responses, NEW_ARRAY(double, count), NEW_ARRAY(double, count)};
	UnitIndex ads = request->bound_count > 0 ? model_unit_index(model) : (UnitIndex){0};

	for (size_t ad = 0; ad < count; ad++)
	{
		double recent = responses->recent_costs[ad];

		allocation.lows[ad] = request->min_ratio * recent;
		allocation.highs[ad] = recent > 0 ? request->max_ratio * recent : 0;
	}
	for (size_t i = 0; i < request->bound_count; i++)
		apply_bounds(&allocation, ads, request->bounds[i]);
	return allocation;
}

static bool
earns(const Responses *responses, size_t ad)
{
	return isfinite(responses->log_scales[ad]) && responses->exponents[ad] > 0;
}

static void
require_diminishing_returns(const Allocation *allocation)
{
	const Responses *responses = allocation->responses;
	const char *hint = "Spend probably follows demand in these rows. Fit with instruments or "
					   "controls, or hold the curves constant if only their ends are high.";

	for (size_t ad = 0; ad < responses->ads.count; ad++)
		if (isnan(responses->exponents[ad]))
			FAIL(PROBLEM_BAD_DATA, "the model's sales never settle, so no budget is best",
				 formatted("The carryover on the last day is %.3g.", responses->carryover), hint);
	for (size_t ad = 0; ad < responses->ads.count; ad++)
		if (earns(responses, ad) && responses->exponents[ad] >= 1 &&
			allocation->lows[ad] < allocation->highs[ad])
			FAIL(PROBLEM_BAD_DATA, "the model has no diminishing returns, so no budget is best",
				 formatted("The long-run elasticity of ad %s on the last day is %.3g.",
						   quoted(responses->ads.items[ad]), responses->exponents[ad]),
				 hint);
}

/* Fills the costs at which the marginal return is exp(log_return), and returns their sum. */
static double
costs_at(const Allocation *allocation, double budget, double log_return, double *costs)
{
	const Responses *responses = allocation->responses;
	double total = 0;

	for (size_t ad = 0; ad < responses->ads.count; ad++)
	{
		double b = responses->exponents[ad];
		double wanted = earns(responses, ad)
							? exp((responses->log_scales[ad] + log(b) - log_return) / (1 - b))
							: 0;

		costs[ad] = fmax(fmin(wanted, fmin(allocation->highs[ad], budget)), allocation->lows[ad]);
		total += costs[ad];
	}
	host_check_interrupts();
	return total;
}

/* Fills `costs`, and returns what is left of the budget. */
static double
split_budget(const Allocation *allocation, double budget, double *costs)
{
	size_t count = allocation->responses->ads.count;
	double *fewer = NEW_ARRAY(double, count);
	double low = -LARGEST_LOG_RETURN, high = LARGEST_LOG_RETURN;
	double least = costs_at(allocation, budget, high, fewer);
	double most = costs_at(allocation, budget, low, costs);

	if (budget < least * (1 - ROUNDING))
		FAIL(PROBLEM_OUT_OF_RANGE, formatted("budget must be at least %.10g", least),
			 "That is the sum of the ads' lower bounds.",
			 "Raise the budget, or lower min_ratio or the bounds.");
	if (budget >= most || least == most)
		return budget - most > ROUNDING * budget ? budget - most : 0;
	for (int i = 0; i < BISECTIONS; i++)
	{
		double middle = (low + high) / 2;

		*(costs_at(allocation, budget, middle, costs) > budget ? &low : &high) = middle;
	}
	least = costs_at(allocation, budget, high, fewer);
	most = costs_at(allocation, budget, low, costs);

	/* Where b is near 1, even neighbouring values of mu give different totals. */
	double part = most > least ? fmax((budget - least) / (most - least), 0) : 0;

	for (size_t ad = 0; ad < count; ad++)
		costs[ad] = fewer[ad] + part * (costs[ad] - fewer[ad]);
	return 0;
}

Table *
allocate_budget(const Model *model, const BudgetRequest *request)
{
	static const Column columns[] = {{"ad", COLUMN_TEXT},
									 {"recent_cost", COLUMN_NUMBER},
									 {"cost", COLUMN_NUMBER},
									 {"expected_sales", COLUMN_NUMBER},
									 {"marginal_return", COLUMN_NUMBER},
									 {"sales_change", COLUMN_NUMBER},
									 {"min_cost", COLUMN_NUMBER},
									 {"max_cost", COLUMN_NUMBER},
									 {"unspent", COLUMN_NUMBER}};

	const Responses *responses = model_responses(model, "allocate");

	check_request(request);

	Allocation allocation = allocation_create(model, responses, request);
	double *costs = NEW_ARRAY(double, responses->ads.count);
	const uint32_t *order = units_in_order(responses->ads);
	Table *table = TABLE_NEW(columns);

	require_diminishing_returns(&allocation);

	double unspent = split_budget(&allocation, request->budget, costs);

	if (unspent > 0)
		NOTE(formatted("%.10g of the budget is unspent", unspent),
			 responses->elasticity > 0 ? "Every ad that sells is at its upper bound."
									   : "Sales do not rise with spend on the last day, so every "
										 "ad is at its lower bound.");
	for (const uint32_t *ad = order; ad < order + responses->ads.count; ad++)
	{
		double recent = responses->recent_costs[*ad];
		double sales = sales_at(responses, *ad, costs[*ad]);

		TABLE_ADD(table, {.text = responses->ads.items[*ad]}, {.number = recent},
				  {.number = costs[*ad]}, {.number = sales},
				  {.number = return_at(responses, *ad, costs[*ad], responses->exponents[*ad])},
				  {.number = costs[*ad] == recent ? 0 : sales - sales_at(responses, *ad, recent)},
				  {.number = allocation.lows[*ad]}, {.number = allocation.highs[*ad]},
				  {.number = unspent});
	}
	return table;
}
