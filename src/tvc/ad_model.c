/*
 * ad_model.c
 *		The kind of model that fit_ad_response makes.
 */
#include "tvc/ad_curves.h"
#include "tvc/ad_response.h"
#include "tvc/budget.h"
#include "tvc/tvc.h"
#include "tvc/units.h"

#define PREVIOUS_SALES TEXT("previous_sales")

typedef struct AdPredictor
{
	Predictor base;
	SalesModel sales; /* for the kind "link", with the curves of ln(1 + sales) */
	CurvePrediction kind;
	bool unseen_is_null;
	AdTable table;
	size_t previous_slot; /* or NO_SLOT */
	UnitIndex ads;
	const KeywordMatcher *matcher;
	double *inputs;
	double *x;
} AdPredictor;

/* No error, so that one query can read a table of models of which some lack the part. */
static Table *
lacking(const char *part, const char *hint)
{
	NOTE(formatted("this model has no %s", part), .hint = hint);
	return NULL;
}

static Table *
read_comparison(const Model *model, const ReaderArguments *arguments)
{
	return model_has(model, "comparison.model")
			   ? model_table(model, "comparison", comparison_columns, COUNT_OF(comparison_columns))
			   : lacking("comparison of degrees",
						 "Fit it with the option \"compare\" set to true.");
}

static Table *
read_first_stage(const Model *model, const ReaderArguments *arguments)
{
	return model_has(model, "first_stage.term")
			   ? coefficients_table(model, "first_stage", arguments->confidence)
			   : lacking("first stage",
						 "Name columns that shift cost in the option \"instruments\".");
}

static void
check(const Model *model)
{
	ReaderArguments no_times = {0.5, &(NumberList){&no_times.confidence, 0}};

	check_curve_tables(model);
	read_ad_curves(model, &no_times);
	if (model_has(model, "comparison.model"))
		read_comparison(model, &no_times);
	if (model_has(model, "first_stage.term"))
		read_first_stage(model, &no_times);
	if (!model_ad_columns(model)->paper)
		model_responses(model, "input");
}

static void
summarize(const Model *model, Writer *out)
{
	const AdColumns *columns = model_ad_columns(model);
	const Table *metrics = model_metrics(model, "metrics");

	write_string(out, formatted("Response of %s to %s%s\n", quoted(columns->inputs[AD_SALES]),
								quoted(columns->inputs[AD_COST]),
								columns->paper ? ", as in the paper: terms are standardised" : ""));
	summarize_curves(model, out);
	if (metrics_get(metrics, "control_function") == 1)
		write_string(
			out, formatted("\nThe elasticity rests on the instruments, whose F statistic is %s.\n",
						   number_for_people(metrics_get(metrics, "first_stage_f"), 3)));
	else
		write_string(out, "\nWithout an instrument, the elasticity is only an association.\n");
	if (metrics_get(metrics, "sales_as_counts") == 1)
		write_string(
			out,
			formatted("The curves are those of 1 + sales. Budgets use a fit of sales themselves,\n"
					  "whose elasticity on the last day is %s.\n",
					  number_for_people(metrics_get(metrics, "sales_elasticity"), 3)));
}

static double
number_in(const AdPredictor *self, const FieldValue *values, size_t slot, double otherwise)
{
	return slot == NO_SLOT ? otherwise
						   : values[self->table.layout->numbers.items[slot].field].number;
}

static Text
label_in(const AdPredictor *self, const FieldValue *values, size_t slot)
{
	return values[self->table.layout->labels.items[slot].field].label;
}

/* False for a level that was not seen, if that gives NULL. */
static bool
read_inputs(const AdPredictor *self, const FieldValue *values)
{
	const AdColumns *columns = self->sales.columns;

	for (size_t input = 0; input < ad_input_count(columns); input++)
	{
		size_t slot = self->table.slots[input];

		if (!ad_input_level(columns, input).bytes)
			self->inputs[input] = number_in(self, values, slot, 0);
		else if (ad_input_is_reference(columns, input) &&
				 !ad_code_level(columns, input, label_in(self, values, slot), self->inputs))
		{
			if (self->unseen_is_null)
				return false;
			reject_unseen_level(&self->table, input, label_in(self, values, slot));
		}
	}
	return true;
}

static double
predict(Predictor *base, const FieldValue *values)
{
	const AdPredictor *self = (const AdPredictor *) base;
	const SalesModel *sales = &self->sales;
	Text name = label_in(self, values, UNIT_SLOT);
	uint32_t ad = unit_find(self->ads, name);
	AdDay day = {self->inputs, number_in(self, values, self->previous_slot, NAN)};

	if (!read_inputs(self, values))
		return NAN;
	if (self->kind == PREDICT_EXTRAPOLATED)
		return is_extrapolated(&sales->surface, day.inputs[AD_DAY]);
	if (self->kind == PREDICT_UNSEEN)
		return !unit_is_known(&sales->surface, ad);
	check_ad_day(&self->table, name, &day);
	if (day.previous_sales < 0)
		FAIL(PROBLEM_OUT_OF_RANGE, "column \"previous_sales\" must not be negative",
			 .hint = "Use greatest(x, 0).");
	if ((self->unseen_is_null && !unit_is_known(&sales->surface, ad)) ||
		(day.inputs[AD_COST] == 0 && !knows_no_spend(sales)))
		return NAN;
	if (self->table.keyword_slot != NO_SLOT)
		day.keyword =
			keyword_describe(self->matcher, label_in(self, values, self->table.keyword_slot));

	double level = sales_outlook(sales, ad, &day, self->x).level;

	return self->kind == PREDICT_LINK ? log(level) : expected_sales(level, sales->shift);
}

static bool
has_column(InputRow input, Text name)
{
	for (size_t i = 0; i < input.count; i++)
		if (text_equal(input.columns[i].name, name))
			return true;
	return false;
}

static Predictor *
create_predictor(const Model *model, PredictRequest request)
{
	AdPredictor *self = NEW(AdPredictor);
	SalesModel *sales = &self->sales;
	Curves curves = model_curves(model);

	*sales = model_sales(model, "predict");
	self->kind = curve_prediction(request);
	self->unseen_is_null = request.unseen_is_null;
	if (self->kind == PREDICT_LINK)
	{
		sales->surface = curves.surface;
		sales->shift = 1;
		sales->log_smear = 0;
	}
	sales->columns->inputs[AD_SALES] = NO_TEXT;
	self->ads = model_unit_index(model);
	self->table = ad_table_to_score(request.input, sales->columns, self->ads.ignores_case);

	Layout *layout = self->table.layout;

	require_time_like(curves.time_type, layout_column(layout, sales->columns->inputs[AD_DAY]));
	self->previous_slot = has_column(request.input, PREVIOUS_SALES)
							  ? layout_add_number(layout, PREVIOUS_SALES)
							  : NO_SLOT;
	self->matcher = keyword_matcher_create(sales->columns->words);
	self->inputs = NEW_ARRAY(double, ad_input_count(sales->columns));
	self->x = NEW_ARRAY(double, sales->surface.count);
	self->base = (Predictor){layout->fields.items, layout->fields.count, predict};
	return &self->base;
}

static const TableReader readers[] = {{"curves", read_ad_curves},
									  {"curve_terms", read_curve_terms},
									  {"coefficients", read_curve_coefficients},
									  {"unit_effects", read_unit_effects},
									  {"first_stage", read_first_stage},
									  {"compare_degrees", read_comparison},
									  {"marginal_returns", read_marginal_returns, "sales.shift"},
									  {"metrics", read_curve_metrics},
									  {0}};

const ModelKind ad_response_kind = {"ad_response", check, readers, summarize, create_predictor};
REGISTER_MODEL_KIND(ad_response_kind)
