/*
 * sales.c
 *		Expected sales: on one day, and once spend has settled.
 */
#include "tvc/sales.h"

#include "tvc/ad_response.h"

#define SETTLING_STEPS 50

/* A missing lag counts as no sales. */
static void
code_ad_day(const SalesModel *sales, const AdDay *day, double *x)
{
	set_zero(x, sales->surface.count);
	for (size_t term = 0; term < sales->terms.count; term++)
		x[term] = scaled(sales->scalings[term], ad_term_value(&sales->terms, term, day));
}

bool
knows_no_spend(const SalesModel *sales)
{
	return has_level((CurveShape) sales->surface.shapes[TERM_NO_SPEND]);
}

/* d ln(1 + sales) / d ln level */
static double
lag_slope(const SalesModel *sales, double level)
{
	return sales->shift > 0 ? 1 : 1 / (1 + 1 / level);
}

/*
 * The l = ln level at which l = rest + gamma (ln(1 + e^l) + offset), by Newton's
 * method.  Sales scatter from day to day, and the offset allows for that.
 *
 * Where sales are well below 1, a day passes on far less than gamma, so they may
 * settle whatever gamma is.  The result is NAN if they do not.
 */
static double
settle(double rest, double gamma, double offset)
{
	double l = rest, step = 1;

	for (int i = 0; i < SETTLING_STEPS && isfinite(l) && fabs(step) > 1e-13; i++)
	{
		double lag = fmax(l, 0) + log1p(exp(-fabs(l)));
		double slope = gamma / (1 + exp(-l));

		if (slope >= 1)
			return NAN;
		step = (rest + gamma * (lag + offset) - l) / (1 - slope);
		l += step;
	}
	return fabs(gamma / (1 + exp(-l))) < 1 ? l : NAN;
}

Outlook
sales_outlook(const SalesModel *sales, uint32_t ad, const AdDay *day, double *x)
{
	const Surface *surface = &sales->surface;
	Basis basis = spline_at(surface->spline, day->inputs[AD_DAY]);
	double gamma = curve_value(surface, &basis, TERM_LAG);

	code_ad_day(sales, day, x);

	double eta = unit_effect(surface, ad) + surface_value(surface, day->inputs[AD_DAY], x);

	if (isnan(day->previous_sales) && sales->shift > 0)
		eta = fabs(gamma) < 1 ? eta / (1 - gamma) : NAN;
	else if (isnan(day->previous_sales))
		eta = settle(eta, gamma, ad == NO_CODE ? 0 : sales->lag_offsets[ad]);

	double level = exp(eta + sales->log_smear);

	return (Outlook){level, gamma * lag_slope(sales, level)};
}

static double
last_value(const Surface *surface, size_t term)
{
	Basis basis = spline_at(surface->spline, surface->spline.high);

	return curve_value(surface, &basis, term);
}

/* A power law through each ad's settled sales at its usual cost, with their elasticity there. */
static void
put_responses(Model *section, const SalesModel *sales, const AdProfile *profiles)
{
	const char *names[] = {"recent_costs", "log_scales", "exponents", "idle_sales"};
	size_t count = sales->ads.count;
	Matrix values = matrix_of(NEW_ARRAY(double, COUNT_OF(names) * count), COUNT_OF(names), count);
	double *x = NEW_ARRAY(double, sales->surface.count);

	for (uint32_t ad = 0; ad < count; ad++)
	{
		AdDay day = profiles[ad].typical;
		double *in = day.inputs;
		bool is_known = unit_is_known(&sales->surface, ad);

		in[AD_DAY] = sales->surface.spline.high;
		in[AD_COST] = in[AD_COST] > 0 ? in[AD_COST] : exp(sales->scalings[TERM_COST].centre);

		Outlook usual = sales_outlook(sales, ad, &day, x);
		double exponent = last_value(&sales->surface, TERM_COST) / (1 - usual.carryover);

		matrix_row(values, 0)[ad] = profiles[ad].recent_cost;
		matrix_row(values, 1)[ad] = is_known ? log(usual.level) - exponent * log(in[AD_COST]) : NAN;
		matrix_row(values, 2)[ad] = !is_known ? 0 : isnan(usual.level) ? NAN : exponent;
		in[AD_COST] = in[AD_CLICKS] = 0;
		matrix_row(values, 3)[ad] =
			is_known && knows_no_spend(sales)
				? expected_sales(sales_outlook(sales, ad, &day, x).level, sales->shift)
				: NAN;
		host_check_interrupts();
	}
	for (size_t i = 0; i < COUNT_OF(names); i++)
		model_put_numbers(section, names[i], matrix_row(values, i), count);
}

void
put_sales_model(Model *model, Table *metrics, const AdTerms *terms, const AdPanel *rows,
				const Estimate *estimate, UnitEffects effects)
{
	Model *section = model_section(model, "sales");
	const Panel *panel = rows->panel;
	size_t count = panel->group_count;
	bool is_log = estimate->equation->family == CURVE_GAUSSIAN;
	double smear = is_log ? effects.accuracy.exp_outcomes / effects.accuracy.exp_predictions : 1;
	double *centres = NEW_ZEROS(double, terms->count);
	double *offsets = NEW_ARRAY(double, count);

	effects.effects = memcpy(NEW_ARRAY(double, count), effects.effects, count * sizeof(double));
	for (size_t ad = 0; ad < count; ad++)
		if (rows->profiles[ad].never_sells)
			effects.effects[ad] = -INFINITY;
	for (size_t term = TERM_LAG; term < terms->count; term++)
		centres[term] = panel->scalings[term_column(term)].centre;
	put_surface(section, estimate, &effects, count);
	model_put_numbers(section, "centres", centres, terms->count);
	model_put_number(section, "shift", is_log);
	model_put_number(section, "log_smear", log(smear));
	model_put_numbers(section, "lag_offsets", offsets, count);

	SalesModel sales = model_sales(model, "fit_ad_response");
	double gamma = last_value(&sales.surface, TERM_LAG);

	/* E (1 + sales)^gamma, to second order, is (1 + E sales)^gamma e^(gamma offset). */
	for (size_t ad = 0; ad < count; ad++)
		offsets[ad] = rows->profiles[ad].lag_gap + gamma * rows->profiles[ad].lag_variance / 2;
	put_responses(section, &sales, rows->profiles);
	metrics_add(metrics, "sales_as_counts", !is_log);
	metrics_add(metrics, "sales_elasticity", last_value(&sales.surface, TERM_COST));
	metrics_add(metrics, "sales_carryover", gamma);
	metrics_add(metrics, "smearing", is_log ? smear : NAN);
}

SalesModel
model_sales(const Model *model, const char *reader)
{
	if (model_kind(model) != &ad_response_kind)
		model_reject_reader(model, reader);

	const Model *section = model_section(model, "sales");
	SalesModel sales = {model_ad_columns(model), .ads = model_names(model, "units", ANY_COUNT)};

	if (sales.columns->paper)
		FAIL(PROBLEM_UNSUPPORTED, formatted("%s cannot read the paper's literal model", reader),
			 "That model has no days without sales, and explains sales by their own conversion "
			 "rate.",
			 "Fit again without the option \"paper\".");
	sales.terms = ad_terms(sales.columns);
	sales.surface = model_surface(section, sales.ads.count);
	model_require(sales.surface.count >= sales.terms.count, "shapes");

	const double *centres = model_numbers(section, "centres", sales.terms.count).items;
	Scaling *scalings = NEW_ARRAY(Scaling, sales.terms.count);

	for (size_t term = 0; term < sales.terms.count; term++)
		scalings[term] = (Scaling){centres[term], 1};
	sales.scalings = scalings;
	sales.shift = model_number(section, "shift");
	sales.log_smear = model_number(section, "log_smear");
	sales.lag_offsets = model_numbers(section, "lag_offsets", sales.ads.count).items;
	return sales;
}

const Responses *
model_responses(const Model *model, const char *reader)
{
	SalesModel sales = model_sales(model, reader);
	const Model *section = model_section(model, "sales");
	size_t count = sales.ads.count;
	Responses *responses = NEW(Responses);

	*responses = (Responses){sales.ads,
							 sales.shift,
							 last_value(&sales.surface, TERM_COST),
							 last_value(&sales.surface, TERM_LAG),
							 model_numbers(section, "recent_costs", count).items,
							 model_numbers(section, "log_scales", count).items,
							 model_numbers(section, "exponents", count).items,
							 model_numbers(section, "idle_sales", count).items};
	return responses;
}
