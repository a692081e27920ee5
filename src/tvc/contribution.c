/*
 * contribution.c
 *		The sales that each ad-day owes to its spend.
 *
 * On the other path a day's level, sales + shift, is e^delta times the actual one:
 *
 *		delta = gamma (the change in yesterday's ln(1 + sales)) + beta dx + kappa d no_spend
 *
 * Starting from actual sales, a day that sold nothing contributes nothing.
 */
#include "tvc/contribution.h"

#define ROWS_PER_TABLE 4096

static const Column columns[] = {{"ad", COLUMN_TEXT},
								 {"t", COLUMN_NUMBER},
								 {"day", COLUMN_INTEGER},
								 {"at", COLUMN_INTEGER},
								 {"cost", COLUMN_NUMBER},
								 {"sales", COLUMN_NUMBER},
								 {"expected_sales", COLUMN_NUMBER},
								 {"alternative_cost", COLUMN_NUMBER},
								 {"contribution", COLUMN_NUMBER},
								 {"same_day_return", COLUMN_NUMBER},
								 {"marginal_return", COLUMN_NUMBER}};

typedef struct ContributionScan
{
	const Contribution *plan;
	double *x;
	double *inputs; /* of a day on the other path */
	Table *table;
	TableSink sink;
	void *context;
} ContributionScan;

Contribution *
contribution_plan(const Model *model, InputRow input, double factor, Text column)
{
	Contribution *plan = NEW(Contribution);

	if (!(factor >= 0 && isfinite(factor)))
		FAIL(PROBLEM_BAD_ARGUMENT, "alternative must be a number, 0 or more",
			 .hint = "Give 0 to compare with no spend, or 0.5 to compare with half of it.");
	*plan = (Contribution){model_sales(model, "contribution"), model_unit_index(model),
						   .factor = factor, .basis = AD_COST};

	/* This model needs no demand, whose place is thus free, and checked like a cost. */
	if (column.bytes)
		plan->sales.columns->inputs[plan->basis = AD_DEMAND] = column;
	plan->table = ad_table_to_score(input, plan->sales.columns, plan->ads.ignores_case);
	require_time_like(model_curves(model).time_type,
					  layout_column(plan->table.layout, plan->sales.columns->inputs[AD_DAY]));
	return plan;
}

/* What the day's own spend adds to delta. */
static double
spend_effect(const SalesModel *sales, const Basis *basis, double actual, double other)
{
	double centre = sales->scalings[TERM_COST].centre;
	double change = (other > 0 ? log(other) : centre) - (actual > 0 ? log(actual) : centre);
	double stopped = (other == 0) - (actual == 0);

	if (stopped != 0 && !knows_no_spend(sales))
		FAIL(PROBLEM_BAD_ARGUMENT, "the model cannot tell what spending nothing would do",
			 "No ad had both days with spend and days without.",
			 "Compare with a smaller spend instead, as with alternative => 0.5.");
	return curve_value(&sales->surface, basis, TERM_COST) * change +
		   curve_value(&sales->surface, basis, TERM_NO_SPEND) * stopped;
}

static void
add_row(ContributionScan *scan, Text name, uint32_t ad, const AdDay *day, double other,
		double contribution)
{
	const SalesModel *sales = &scan->plan->sales;
	const double *in = day->inputs;
	Basis basis = spline_at(sales->surface.spline, in[AD_DAY]);
	Outlook outlook = in[AD_COST] > 0 || knows_no_spend(sales)
						  ? sales_outlook(sales, ad, day, scan->x)
						  : (Outlook){NAN, NAN};
	double same_day = in[AD_COST] > 0 ? curve_value(&sales->surface, &basis, TERM_COST) *
											outlook.level / in[AD_COST]
									  : NAN;
	Cell when[3];

	time_cells(scan->plan->table.time_type, in[AD_DAY], when);
	TABLE_ADD(scan->table, {.text = name}, when[0], when[1], when[2], {.number = in[AD_COST]},
			  {.number = in[AD_SALES]}, {.number = expected_sales(outlook.level, sales->shift)},
			  {.number = other}, {.number = contribution}, {.number = same_day},
			  {.number = fabs(outlook.carryover) < 1 ? same_day / (1 - outlook.carryover) : NAN});
	if (scan->table->row_count == ROWS_PER_TABLE)
	{
		scan->sink(scan->table, scan->context);
		scan->table->row_count = 0;
	}
}

/* Scaling the sales of a day without spend, which are often 0 for sure, would say nothing. */
static double
expected_with_spend(const ContributionScan *scan, uint32_t ad, AdDay day, double cost,
					double lag_change)
{
	const SalesModel *sales = &scan->plan->sales;

	day.inputs = memcpy(scan->inputs, day.inputs, ad_input_count(sales->columns) * sizeof(double));
	day.inputs[AD_COST] = cost;
	day.previous_sales = expm1(log1p(day.previous_sales) + lag_change);
	return sales_outlook(sales, ad, &day, scan->x).level;
}

static void
add_ad(Text name, const AdDay *days, size_t count, void *context)
{
	ContributionScan *scan = context;
	const SalesModel *sales = &scan->plan->sales;
	uint32_t ad = unit_find(scan->plan->ads, name);
	bool never_sells = unit_effect(&sales->surface, ad) == -INFINITY;
	double lag_change = 0;

	for (const AdDay *day = days; day < days + count; day++)
	{
		const double *in = day->inputs;
		Basis basis = spline_at(sales->surface.spline, in[AD_DAY]);
		double other = scan->plan->factor * in[scan->plan->basis];
		double delta = spend_effect(sales, &basis, in[AD_COST], other);

		if (!isnan(day->previous_sales))
			delta += curve_value(&sales->surface, &basis, TERM_LAG) * lag_change;

		double level = in[AD_SALES] + (never_sells ? 0 : sales->shift);
		double gain = level > 0 ? level * expm1(delta) : 0;

		if (sales->shift == 0 && in[AD_COST] == 0 && other > 0)
			gain = expected_with_spend(scan, ad, *day, other, lag_change) - in[AD_SALES];
		lag_change = sales->shift > 0 ? delta : log1p(gain / (1 + in[AD_SALES]));
		add_row(scan, name, ad, day, other, fmin(-gain, in[AD_SALES]) + 0.0);
	}
}

void
contribution_scan(const Contribution *plan, Collection *collection, TableSink sink, void *context)
{
	ContributionScan scan = {plan,
							 NEW_ARRAY(double, plan->sales.surface.count),
							 NEW_ARRAY(double, ad_input_count(plan->sales.columns)),
							 TABLE_NEW(columns),
							 sink,
							 context};

	ad_table_scan(&plan->table, collection, add_ad, &scan);
	sink(scan.table, context);
}
