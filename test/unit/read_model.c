/*
 * read_model.c
 *		Gives a model to every reader.
 */
#include "mixture/next_click.h"
#include "model/fit_warnings.h"
#include "plot/picture.h"
#include "readers.h"
#include "regression/stored.h"
#include "sample_rows.h"

#define PREDICTED_ROWS 3

typedef struct Reading
{
	const Model *model;
	const char *name; /* of a reader, or of a kind of prediction */
} Reading;

static void
read_table(void *argument)
{
	static const double times[] = {-1e6, 3.5, 9500, 9600};
	const Reading *reading = argument;

	insist_on_table(model_read(reading->model, reading->name, &(ReaderArguments){0.9}));
	if (strcmp(reading->name, "curves") == 0)
		insist_on_table(model_read(reading->model, reading->name,
								   &(ReaderArguments){0.9, &(NumberList){times, COUNT_OF(times)}}));
}

static void
predict(void *argument)
{
	const Reading *reading = argument;
	Predictor *predictor = model_predictor(
		reading->model, (PredictRequest){text_of(reading->name), true, sample_input});

	for (size_t row = 0; row < PREDICTED_ROWS; row++)
		predictor->predict(
			predictor, sample_row(row * row * row * 50, predictor->fields, predictor->field_count));
}

static void
summarize(void *model)
{
	insist_on_text(model_summary(model));
	insist_on_table(model_warnings(model));
}

/* Terms are compared only between models of the same rows and different sizes. */
static void
compare(void *model)
{
	const Table *metrics = stored_regression(model, "compare").metrics;
	const Model *smaller = model_decode(model_encode(model));
	double *values = (double *) model_numbers(smaller, "metrics.value", ANY_COUNT).items;

	for (size_t row = 0; row < metrics->row_count; row++)
		if (text_equal(table_cell(metrics, row, 0).text, TEXT("k")))
			values[row] = 0;
	insist_on_table(compare_models((const Model *[]){smaller, NULL, model, model}, 4));
}

static void
score_next_click(void *model)
{
	const ClickScorer *scorer = click_scorer_create(model);
	uint32_t channel = journey_channel(&scorer->journeys, TEXT("email"), false);
	Touch events[] = {
		{0, channel}, {ONE_MINUTE, channel, true}, {ONE_DAY, channel, false, true, 2, 9}};

	insist_on_table(next_click_table(scorer, events, COUNT_OF(events), (Touch){2 * ONE_DAY}));
}

static void
draw(void *model)
{
	Subject subject = {.model = model, .options = default_plot_options};

	for (const Picture **picture = subject_pictures(&subject); *picture; picture++)
		insist_on_text(plot_subject(&subject, text_of((*picture)->name)));
}

static void
report(void *model)
{
	insist_on_text(report_subject(&(Subject){.model = model, .options = default_plot_options}));
}

void
read_model_every_way(Text value)
{
	static const char *const predictions[] = {
		"response",          "link",       "variance",     "precision", "one", "pearson_residual",
		"deviance_residual", "population", "extrapolated", "unseen"};
	static void (*const others[])(void *) = {summarize, compare, score_next_click, draw, report};

	insist(is_accepted(value, &model_type), "a model of our own is refused");

	Model *model = model_decode(value);

	for (const TableReader *reader = model_kind(model)->readers; reader->name; reader++)
		attempt(read_table, &(Reading){model, reader->name});
	for (size_t i = 0; i < COUNT_OF(predictions); i++)
		attempt(predict, &(Reading){model, predictions[i]});
	for (size_t i = 0; i < COUNT_OF(others); i++)
		attempt(others[i], model);
	read_budgets(model);
}
