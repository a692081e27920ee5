/*
 * tvc_test.c
 *		Both fits run under the sanitizers, and forged models are refused or safe to read.
 */
#include "check.h"

#include "numeric/random.h"
#include "tvc/ad_response.h"
#include "tvc/budget.h"
#include "tvc/contribution.h"
#include "tvc/order.h"
#include "tvc/tvc.h"
#include "tvc/units.h"

#define ADS 4
#define DAYS 12
#define MUTATIONS 1200

static const InputColumn columns[] = {{{"ad", 2}, INPUT_TEXT},      {{"day", 3}, INPUT_DATE},
									  {{"sales", 5}, INPUT_NUMBER}, {{"cost", 4}, INPUT_NUMBER},
									  {{"price", 5}, INPUT_NUMBER}, {{"clicks", 6}, INPUT_NUMBER},
									  {{"shown", 5}, INPUT_NUMBER}, {{"word", 4}, INPUT_TEXT}};
static const InputRow input = {columns, COUNT_OF(columns)};

static const FieldValue *
sample_row(const Field *fields, size_t count, size_t row)
{
	static const char *const names[ADS] = {"red shoes", "acme", "hats", "acme hats"};
	Random random = random_stream(5, row);
	size_t day = row / ADS;
	double price = random_uniform(&random);
	double cost = row % 7 == 0 ? 0 : exp(price + random_uniform(&random));
	double sales = floor(6 * random_uniform(&random) * sqrt(cost + 0.5));
	double numbers[] = {0, (double) day, sales, cost, price, floor(3 * cost), 50, 0};
	FieldValue *values = NEW_ARRAY(FieldValue, count);

	for (size_t i = 0; i < count; i++)
		if (fields[i].type == FIELD_LABEL)
			values[i].label = text_of(names[row % ADS]);
		else
			values[i].number = numbers[input_find(input, fields[i].column)];
	return values;
}

static Collection *
sample_rows(Layout *layout)
{
	Collection *collection = NEW(Collection);

	layout_seal(layout, 0);
	collection_start(collection, layout);
	for (size_t row = 0; row < (size_t) ADS * DAYS; row++)
		units_add(collection, sample_row(layout->fields.items, layout->fields.count, row));
	return collection;
}

static Text
ad_model(void)
{
	AdRequest request = ad_default_request(false);
	Text price = TEXT("price"), brand = TEXT("acme"), word = TEXT("word");

	request.curves.knots = 1;
	request.curves.degree = 2;
	request.curves.penalty_order = 1;
	request.curves.holdout = 2;
	request.columns =
		(AdColumns){TEXT("ad"),
					TEXT("word"),
					{TEXT("day"), TEXT("cost"), TEXT("sales"), TEXT("clicks"), TEXT("shown")},
					.controls = {&word, 1},
					.instruments = {&price, 1},
					.words[WORDS_BRANDS] = {&brand, 1}};

	AdTable table = ad_table_to_fit(input, &request.columns);

	return model_encode(ad_response_fit(&request, &table, sample_rows(table.layout)));
}

static Text
tvc_model(void)
{
	TvcRequest request = {TEXT("sales ~ log1p(cost) + offset(price)"),
						  TEXT("day"),
						  TEXT("ad"),
						  CURVE_POISSON,
						  {1, 3, 2, .unit_effects = true, .bands = BANDS_CLUSTER}};
	TvcSetup setup = tvc_setup(&request, input);

	return model_encode(tvc_fit_rows(&setup, sample_rows(setup.layout)));
}

static void
check_value(void *value)
{
	value_check(*(Text *) value, &model_type);
}

static void
ignore_rows(const Table *table, void *context)
{
}

static void
read_tables(void *value)
{
	const Model *model = model_decode(*(Text *) value);
	Writer out = writer_create();

	for (const TableReader *reader = model_kind(model)->readers; reader->name; reader++)
		reader->read(model, &(ReaderArguments){0.9});
	model_kind(model)->summarize(model, &out);

	Predictor *predictor = model_predictor(model, (PredictRequest){TEXT("response"), false, input});

	predictor->predict(predictor, sample_row(predictor->fields, predictor->field_count, 9));
}

static void
read_budgets(void *value)
{
	const Model *model = model_decode(*(Text *) value);
	const Contribution *plan = contribution_plan(model, input, 0.5, NO_TEXT);

	contribution_scan(plan, sample_rows(plan->table.layout), ignore_rows, NULL);
	allocate_budget(model, &(BudgetRequest){12, 0, 2});
}

static void
test_forgeries(Text original, const char *description)
{
	Random random = random_stream(7, 1);
	size_t accepted = 0;
	size_t faults = 0;
	ProblemKind kind;

	faults += raises(check_value, &original, &kind) || raises(read_tables, &original, &kind);
	for (int i = 0; i < MUTATIONS; i++)
	{
		Writer out = writer_create();

		write_bytes(&out, original.bytes, original.length);
		for (int changes = 0; changes < 3; changes++)
			out.bytes[ENVELOPE_SIZE + random_below(&random, original.length - ENVELOPE_SIZE)] =
				(char) (i % 2 ? 0x7F : random_below(&random, 8));

		Text value = envelope_seal(&out, &model_type);

		if (!raises(check_value, &value, &kind))
		{
			accepted++;
			faults += raises(read_tables, &value, &kind) && kind == PROBLEM_INTERNAL;
			faults += raises(read_budgets, &value, &kind) && kind == PROBLEM_INTERNAL;
		}
		host_free(out.bytes);
	}
	check(faults == 0 && accepted > MUTATIONS / 20 && accepted < MUTATIONS * 19 / 20, description);
}

static void
read_order(void *first_stage)
{
	Equation *equation = equation_copy(first_stage);
	Writer out = writer_create();

	equation->until = INFINITY;
	order_write(&out, &(Order){PASS_SUMS, 1, &(Candidate){equation}, &(Candidate){first_stage}});

	Reader in = reader_of(writer_text(&out), "order");

	order_read(&in, 3);
}

static void
test_orders(void)
{
	Equation *first_stage = equation_create(1);
	ProblemKind kind;

	first_stage->spline = (Spline){0, 10, 1, 1};
	equation_add(first_stage, 2, true);
	check(!raises(read_order, first_stage, &kind), "an order may have a first stage");
	first_stage->until = 5;
	check(raises(read_order, first_stage, &kind) && kind == PROBLEM_DAMAGED_VALUE,
		  "but none that leaves some rows without a residual");
}

static void
test_splines(void)
{
	bool adds_up = true, is_linear = true;

	for (size_t degree = 1; degree <= MOST_DEGREE; degree++)
		for (int step = 0; step <= 40; step++)
		{
			Spline spline = {3, 13, 4, degree};
			Basis basis = spline_at(spline, 3 + step / 4.0);
			double ones[] = {1, 1, 1, 1, 1, 1, 1, 1}, ramp[] = {0, 1, 2, 3, 4, 5, 6, 7};

			adds_up &= fabs(spline_value(spline, &basis, ones) - 1) < 1e-14;
			is_linear &= fabs(spline_value(spline, &basis, ramp) - step / 8.0 -
							  ((double) degree - 1) / 2) < 1e-14;
		}
	check(adds_up && is_linear, "B-splines of each degree reproduce constants and lines");
}

int
main(void)
{
	test_splines();
	test_orders();
	test_forgeries(tvc_model(), "a forged model of curves is refused, or is safe to read");
	test_forgeries(ad_model(), "and so is one of ad response");
	return checks_done();
}
