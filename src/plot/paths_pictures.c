/*
 * paths_pictures.c
 *		The pictures of attrib.paths: credit by model, and the chain.
 */
#include "plot/picture.h"

#include "attribution/credit.h"
#include "attribution/describe.h"
#include "attribution/markov.h"
#include "journey/transform.h"

#define USUAL_RESAMPLES 1000

/* With more channels, or a longer memory, resampling takes more than a moment. */
#define MOST_CHANNELS_TO_RESAMPLE 100

Table *
read_paths(const Subject *subject, const char *reader)
{
	const PlotOptions *options = &subject->options;
	const Paths *paths = subject->paths;
	bool is_quick = paths->channels.count <= MOST_CHANNELS_TO_RESAMPLE && options->memory == 1;
	MarkovOptions markov = {
		options->memory, options->resamples >= 0 ? options->resamples : is_quick * USUAL_RESAMPLES,
		options->confidence, default_markov_options.seed};
	CreditOptions credit = default_credit_options;

	credit.memory = options->memory;
	if (strcmp(reader, "markov") == 0)
		return markov_table(paths, &markov);
	if (strcmp(reader, "credit") == 0)
		return credit_table(paths, CREDIT_ALL, &credit);
	if (strcmp(reader, "metrics") == 0)
		return paths_metrics(paths);
	return strcmp(reader, "transitions") == 0 ? transition_table(chain_build(paths, 1)) : NULL;
}

static void
draw_credit(Canvas *canvas, Subject *subject, const Table *markov)
{
	const PlotOptions *options = &subject->options;
	const Table *credit = subject_table(subject, "credit");
	const char *measure = options->measure == SHOWN_VALUE ? "value" : "conversions";
	DotChart chart = dot_chart(measure, SCALE_NUMBER, 0, subject_top(subject, 100));
	unsigned wanted = options->models.count ? 0 : ~0U;

	for (size_t i = 0; i < options->models.count; i++)
		wanted |= 1U << choose("model", options->models.items[i], credit_model_names);
	chart.has_stems = true;

	/* Markov credit orders the channels, and stands first. */
	for (size_t row = 0; row < markov->row_count; row++)
	{
		double low = number_in(markov, row, formatted("%s_low", measure));

		dictionary_code(chart.rows, text_in(markov, row, "channel"));
		if (wanted >> CREDIT_MARKOV & 1)
			dot_add(&chart, text_in(markov, row, "channel"), TEXT("markov"),
					number_in(markov, row, measure), low,
					number_in(markov, row, formatted("%s_high", measure)));
		if (wanted >> CREDIT_MARKOV & 1 && !isnan(low))
			chart.axis = with_intervals(subject, measure);
	}
	for (CreditModel model = CREDIT_FIRST; model < CREDIT_ALL; model++)
		for (size_t row = 0;
			 row < credit->row_count && model != CREDIT_MARKOV && wanted >> model & 1; row++)
			if (row_has(credit, row, "model", credit_model_names[model]))
				dot_add(&chart, text_in(credit, row, "channel"), text_in(credit, row, "model"),
						number_in(credit, row, measure), NAN, NAN);
	draw_dots(canvas, &chart);
}

/* Start and then the channels, by their traffic; those again and then the endings. */
static Flows
chain_flows(const Subject *subject, size_t usual_channels)
{
	Transform pooling = {.pool_after = (int64_t) subject_top(subject, usual_channels)};
	const Table *table =
		transition_table(chain_build(paths_open(paths_transform(subject->paths, &pooling)), 1));
	Dictionary *states = dictionary_create();
	Credit *traffic = NEW_ZEROS(Credit, (size_t) pooling.pool_after + 2);

	for (size_t row = 0; row < table->row_count; row++)
		traffic[dictionary_code(states, text_in(table, row, "from_state"))].conversions +=
			number_in(table, row, "count");

	size_t count = states->count;
	const uint32_t *order = rank_by_credit(traffic + 1, count - 1);
	Dictionary *names = dictionary_create();
	double *amounts = NEW_ZEROS(double, count *(count + 1));

	dictionary_code(names, states->entries[START]);
	for (size_t i = 0; i < count - 1; i++)
		dictionary_code(names, states->entries[order[i] + 1]);
	dictionary_code(names, CONVERSION_NAME);
	dictionary_code(names, NULL_NAME);
	for (size_t row = 0; row < table->row_count; row++)
		amounts[dictionary_find(names, text_in(table, row, "from_state")) * (count + 1) +
				dictionary_find(names, text_in(table, row, "to_state")) - 1] =
			number_in(table, row, "count");
	return (Flows){{names->entries, count}, {names->entries + 1, count + 1}, amounts};
}

static void
draw_transitions(Canvas *canvas, Subject *subject, const Table *unused)
{
	Flows flows = chain_flows(subject, 60);

	draw_paragraph(canvas, TEXT("Percent of the steps from each row. Null is no conversion."),
				   FAINT_INK, false);
	draw_heatmap(canvas, &flows);
}

static void
draw_flow(Canvas *canvas, Subject *subject, const Table *unused)
{
	Flows flows = chain_flows(subject, 12);

	draw_paragraph(canvas,
				   TEXT("Each band is the steps from left to right. Null is no conversion."),
				   FAINT_INK, false);
	draw_flow_graph(canvas, &flows);
}

const Picture paths_pictures[] = {
	{"credit", "Credit by channel and model", "markov", draw_credit},
	{"transitions", "Where journeys go next", "transitions", draw_transitions},
	{"flow", "The flow of journeys", "transitions", draw_flow},
	{NULL},
};
