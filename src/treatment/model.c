/*
 * model.c
 *		The model that treatment_model returns, and its readers.
 */
#include "treatment/model.h"

#include "bayes/posterior.h"
#include "numeric/distributions.h"

typedef enum Kept
{
	KEPT_EFFECT,
	KEPT_SOURCE,
	KEPT_OUTCOME,
	KEPT_TERM,
	KEPT_LEVEL,
	KEPT_DELTA,
	KEPT_PRICE,
	KEPT_MEAN,
	KEPT_SD,
	KEPT_RHAT,
	KEPT_ESS,
	KEPT_ESS_TAIL,
	KEPT_POSITIVE,
	KEPT_SKETCH
} Kept;

static const Column kept_columns[] = {
	{"effect", COLUMN_TEXT},     {"source", COLUMN_TEXT},   {"outcome", COLUMN_TEXT},
	{"term", COLUMN_TEXT},       {"level", COLUMN_TEXT},    {"delta", COLUMN_NUMBER},
	{"price", COLUMN_NUMBER},    {"mean", COLUMN_NUMBER},   {"sd", COLUMN_NUMBER},
	{"rhat", COLUMN_NUMBER},     {"ess", COLUMN_NUMBER},    {"ess_tail", COLUMN_NUMBER},
	{"positive", COLUMN_NUMBER}, {"sketch", COLUMN_INTEGER}};

static const Column sensitivity_columns[] = {
	{"outcome", COLUMN_TEXT}, {"tau", COLUMN_NUMBER}, {"theta", COLUMN_NUMBER},
	{"ate", COLUMN_NUMBER},   {"att", COLUMN_NUMBER}, {"log_density", COLUMN_NUMBER}};

static const Column effect_columns[] = {{"effect", COLUMN_TEXT},
										{"method", COLUMN_TEXT},
										{"outcome", COLUMN_TEXT},
										{"term", COLUMN_TEXT},
										{"level", COLUMN_TEXT},
										{"estimate", COLUMN_NUMBER},
										{"std_error", COLUMN_NUMBER},
										{"low", COLUMN_NUMBER},
										{"high", COLUMN_NUMBER},
										{"statistic", COLUMN_NUMBER},
										{"p_value", COLUMN_NUMBER},
										{"probability_positive", COLUMN_NUMBER},
										{"delta", COLUMN_NUMBER},
										{"cpm", COLUMN_NUMBER},
										{"cpm_low", COLUMN_NUMBER},
										{"cpm_high", COLUMN_NUMBER},
										{"weak_instrument", COLUMN_BOOLEAN},
										{"converged", COLUMN_BOOLEAN}};

static const Column coefficient_columns[] = {
	{"part", COLUMN_TEXT},       {"term", COLUMN_TEXT},        {"level", COLUMN_TEXT},
	{"estimate", COLUMN_NUMBER}, {"std_error", COLUMN_NUMBER}, {"low", COLUMN_NUMBER},
	{"high", COLUMN_NUMBER},     {"statistic", COLUMN_NUMBER}, {"p_value", COLUMN_NUMBER}};

/* One quantity of a model, at some confidence. */
typedef struct Reading
{
	const Cell *cells;
	bool is_effect;
	Bounds interval;
	double statistic; /* only where it is taken to be normal */
	double p_value;
} Reading;

typedef struct Readings
{
	Reading *items;
	size_t count;
} Readings;

static Reading
read_quantity(const Cell *cells, NumberList sketches, double confidence)
{
	int64_t sketch = cells[KEPT_SKETCH].integer;
	double mean = cells[KEPT_MEAN].number, sd = cells[KEPT_SD].number;
	double margin = critical_value(confidence, INFINITY) * sd, statistic = sd > 0 ? mean / sd : NAN;
	bool is_effect = cells[KEPT_EFFECT].text.bytes != NULL;

	if (sketch == NO_INTEGER)
		return (Reading){cells,
						 is_effect,
						 {mean - margin, mean + margin},
						 statistic,
						 2 * normal_tail(fabs(statistic))};
	model_require((uint64_t) sketch < sketches.count / SKETCH_SIZE, "sketches");
	return (Reading){
		cells, is_effect,
		central_interval(sketches.items + sketch * SKETCH_SIZE, SKETCH_SIZE, confidence), NAN, NAN};
}

static Readings
read_quantities(const Model *model, const ReaderArguments *arguments)
{
	const Table *kept = model_table(model, "quantities", kept_columns, COUNT_OF(kept_columns));
	NumberList sketches = model_numbers(model, "sketches", ANY_COUNT);
	Readings readings = {NEW_ARRAY(Reading, kept->row_count), kept->row_count};

	for (size_t i = 0; i < readings.count; i++)
	{
		host_check_interrupts();
		readings.items[i] =
			read_quantity(kept->cells + i * kept->column_count, sketches, arguments->confidence);
	}
	return readings;
}

static Table *
read_metrics(const Model *model, const ReaderArguments *arguments)
{
	return model_metrics(model, "metrics");
}

static bool
has_flag(const Model *model, const char *name)
{
	return metrics_get(read_metrics(model, NULL), name) == 1;
}

static Table *
read_effects(const Model *model, const ReaderArguments *arguments)
{
	Readings readings = read_quantities(model, arguments);
	bool is_weak = has_flag(model, "weak_instrument"), converged = has_flag(model, "converged");
	Table *table = TABLE_NEW(effect_columns);

	for (const Reading *r = readings.items; r < readings.items + readings.count; r++)
	{
		const Cell *c = r->cells;
		double per_mille = 1000 * c[KEPT_PRICE].number;

		if (r->is_effect)
			TABLE_ADD(
				table, c[KEPT_EFFECT], c[KEPT_SOURCE], c[KEPT_OUTCOME], c[KEPT_TERM], c[KEPT_LEVEL],
				c[KEPT_MEAN], c[KEPT_SD], {.number = r->interval.low}, {.number = r->interval.high},
				{.number = r->statistic}, {.number = r->p_value}, c[KEPT_POSITIVE], c[KEPT_DELTA],
				{.number = per_mille * c[KEPT_MEAN].number},
				{.number = per_mille * r->interval.low}, {.number = per_mille * r->interval.high},
				{.integer = is_weak}, {.integer = converged});
	}
	return table;
}

static Table *
read_coefficients(const Model *model, const ReaderArguments *arguments)
{
	Readings readings = read_quantities(model, arguments);
	Table *table = TABLE_NEW(coefficient_columns);

	for (const Reading *r = readings.items; r < readings.items + readings.count; r++)
		if (!r->is_effect)
			TABLE_ADD(table, r->cells[KEPT_SOURCE], r->cells[KEPT_TERM], r->cells[KEPT_LEVEL],
					  r->cells[KEPT_MEAN], r->cells[KEPT_SD], {.number = r->interval.low},
					  {.number = r->interval.high}, {.number = r->statistic},
					  {.number = r->p_value});
	return table;
}

static Table *
read_posterior(const Model *model, const ReaderArguments *arguments)
{
	Readings readings = read_quantities(model, arguments);
	bool converged = has_flag(model, "converged");
	Table *table = posterior_new();

	for (const Reading *r = readings.items; r < readings.items + readings.count; r++)
	{
		const Cell *c = r->cells;
		PosteriorRow row = {.part = c[KEPT_SOURCE].text,
							.term = c[KEPT_TERM].text,
							.level = c[KEPT_LEVEL].text,
							.summary = {c[KEPT_MEAN].number, c[KEPT_SD].number, c[KEPT_RHAT].number,
										c[KEPT_ESS].number, c[KEPT_ESS_TAIL].number},
							.interval = r->interval,
							.prior = NO_BOUNDS,
							.converged = converged};

		if (!r->is_effect)
			posterior_add(table, &row);
	}
	return table;
}

static Table *
read_sensitivity(const Model *model, const ReaderArguments *arguments)
{
	return model_table(model, "sensitivity", sensitivity_columns, COUNT_OF(sensitivity_columns));
}

/* The names stand in the same columns here as in the kept table. */
static Table *
overall_effects(const Table *effects)
{
	Table *table = TABLE_NEW(effect_columns);

	for (size_t i = 0; i < effects->row_count; i++)
	{
		const Cell *cells = effects->cells + i * effects->column_count;

		if (!cells[KEPT_TERM].text.bytes && (text_equal(cells[KEPT_EFFECT].text, TEXT("ate")) ||
											 text_equal(cells[KEPT_EFFECT].text, TEXT("att"))))
			table_add(table, cells, effects->column_count);
	}
	return table;
}

static void
summarize(const Model *model, Writer *out)
{
	static const char *const shown[] = {"outcome", "method", "effect", "estimate",
										"low",     "high",   NULL};
	TextList formulas = model_names(model, "formulas", ANY_COUNT);
	const Table *metrics = read_metrics(model, NULL);

	write_string(out, "Treatment effects under self-selection\n");
	for (size_t i = 0; i < formulas.count; i++)
		write_string(out, formatted("%s\n", text_copy(formulas.items[i]).bytes));
	write_string(out,
				 formatted("Rows: %.15g, of which %.15g treated. Left out for a NULL: %.15g.\n"
						   "Kendall's tau: %.2f. Instruments: chi-square %.1f on %g; they move the "
						   "chance of treatment by %.2f.\n\n",
						   metrics_get(metrics, "n"), metrics_get(metrics, "n_treated"),
						   metrics_get(metrics, "dropped_rows"), metrics_get(metrics, "tau"),
						   metrics_get(metrics, "instrument_chi_square"),
						   metrics_get(metrics, "instruments"),
						   metrics_get(metrics, "instrument_shift")));
	table_print(out, overall_effects(read_effects(model, &(ReaderArguments){0.95})), shown,
				SIZE_MAX);
	write_string(
		out, "\nRows are taken as independent. Repeated users make the intervals too narrow.\n");
}

static void
check(const Model *model)
{
	Writer unused = writer_create();

	summarize(model, &unused);
	read_sensitivity(model, NULL);
}

static const TableReader readers[] = {
	{"effects", read_effects},           {"posterior", read_posterior},
	{"coefficients", read_coefficients}, {"sensitivity", read_sensitivity},
	{"metrics", read_metrics},           {0}};

static const ModelKind treatment_kind = {"treatment", check, readers, summarize};
REGISTER_MODEL_KIND(treatment_kind)

Results *
results_create(void)
{
	Results *results = NEW(Results);

	*results = (Results){TABLE_NEW(kept_columns), writer_create(), TABLE_NEW(sensitivity_columns),
						 metrics_new()};
	return results;
}

void
results_add(Results *results, Quantity quantity, Summary summary)
{
	size_t size = SKETCH_SIZE * sizeof(double);
	DrawSummary draws = summary.draws;

	TABLE_ADD(
		results->quantities, {.text = quantity.effect}, {.text = quantity.source},
		{.text = quantity.outcome}, {.text = quantity.term}, {.text = quantity.level},
		{.number = quantity.delta}, {.number = quantity.price}, {.number = draws.mean},
		{.number = draws.sd}, {.number = draws.rhat}, {.number = draws.ess},
		{.number = draws.ess_tail}, {.number = summary.positive},
		{.integer = summary.sketch ? (int64_t) (results->sketches.length / size) : NO_INTEGER});
	if (summary.sketch)
		write_bytes(&results->sketches, summary.sketch, size);
}

Model *
results_model(const Results *results)
{
	Model *model = model_new(&treatment_kind);

	model_put_texts(model, "formulas", results->formulas.items, results->formulas.count);
	model_put_table(model, "quantities", results->quantities);
	model_put_numbers(model, "sketches", (const double *) results->sketches.bytes,
					  results->sketches.length / sizeof(double));
	model_put_table(model, "sensitivity", results->sensitivity);
	model_put_table(model, "metrics", results->metrics);
	return model;
}
