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

/* The channels that the heatmap and the flow graph show before they pool the rest. */
#define USUAL_HEATMAP_CHANNELS 60
#define USUAL_FLOW_CHANNELS 12

/* A bit for each model that the option "models" names. */
static unsigned
named_models(const Subject *subject)
{
	TextList names = subject->options.models;
	unsigned named = 0;

	for (size_t i = 0; i < names.count; i++)
		named |= 1U << choose("model", names.items[i], credit_model_names);
	return named;
}

static Table *
read_markov(const Subject *subject)
{
	const PlotOptions *options = &subject->options;
	bool is_quick =
		subject->paths->channels.count <= MOST_CHANNELS_TO_RESAMPLE && options->memory == 1;
	MarkovOptions markov = {
		options->memory, options->resamples >= 0 ? options->resamples : is_quick * USUAL_RESAMPLES,
		options->confidence, default_markov_options.seed};

	return markov_table(subject->paths, &markov);
}

static const Table *
read_transitions(Subject *subject, size_t usual_channels)
{
	Transform pooling = {.pool_after = (int64_t) subject_top(subject, usual_channels)};

	if (subject->paths->channels.count <= (size_t) pooling.pool_after)
		return subject_table(subject, "chain");
	return transition_table(chain_build(paths_open(paths_transform(subject->paths, &pooling)), 1));
}

/* One pass gives all the rules, with equally many rows each. */
static const Table *
read_rule(Subject *subject, CreditModel rule)
{
	const Table *rules = subject_table(subject, "rules");

	if (!rules)
		return NULL;

	Table *part = memcpy(NEW(Table), rules, sizeof *rules);

	part->row_count /= CREDIT_POSITION + 1;
	part->cells += rule * part->row_count * part->column_count;
	return part;
}

const Table *
read_paths(Subject *subject, const char *reader)
{
	const Paths *paths = subject->paths;

	if (strcmp(reader, "metrics") == 0)
		return paths_metrics(paths);
	if (strcmp(reader, "chain") == 0)
		return transition_table(chain_build(paths, 1));
	if (strcmp(reader, "rules") == 0)
		return credit_range_table(paths, CREDIT_FIRST, CREDIT_POSITION, &default_credit_options);
	if (strcmp(reader, "transitions") == 0)
		return read_transitions(subject, USUAL_HEATMAP_CHANNELS);
	if (strcmp(reader, "flow") == 0)
		return read_transitions(subject, USUAL_FLOW_CHANNELS);

	CreditModel model = choose("model", text_of(reader), credit_model_names);

	if (model <= CREDIT_POSITION && subject->options.models.count != 1)
		return read_rule(subject, model);
	if (model == CREDIT_MARKOV)
		return read_markov(subject);
	if (model == CREDIT_TIME_DECAY && !paths->decay && !(named_models(subject) >> model & 1))
		return NULL;
	return credit_table(paths, model, &default_credit_options);
}

static void
add_credit(DotChart *chart, Subject *subject, CreditModel model, const char *measure)
{
	const Table *table = subject_table(subject, credit_model_names[model]);
	const char *low = formatted("%s_low", measure);
	const char *high = formatted("%s_high", measure);

	for (size_t row = 0; table && row < table->row_count; row++)
		dot_add(chart, text_in(table, row, "channel"), text_of(credit_model_names[model]),
				number_in(table, row, measure), number_in(table, row, low),
				number_in(table, row, high));
	if (table && !isnan(number_in(table, 0, low)))
		chart->axis = with_intervals(subject, measure);
}

/* The first model that is shown orders the channels, and Markov credit stands first. */
static void
draw_credit(Canvas *canvas, Subject *subject, const Table *unused)
{
	const PlotOptions *options = &subject->options;
	const char *measure = options->measure == SHOWN_VALUE ? "value" : "conversions";
	DotChart chart = dot_chart(measure, SCALE_NUMBER, 0, subject_top(subject, 100));
	unsigned wanted = options->models.count ? named_models(subject) : ~0U;

	chart.has_stems = true;
	if (wanted >> CREDIT_MARKOV & 1)
		add_credit(&chart, subject, CREDIT_MARKOV, measure);
	for (CreditModel model = CREDIT_FIRST; model < CREDIT_ALL; model++)
		if (model != CREDIT_MARKOV && wanted >> model & 1)
			add_credit(&chart, subject, model, measure);
	draw_dots(canvas, &chart);
}

/* Start and then the channels, by their traffic; those again and then the endings. */
static Flows
chain_flows(const Table *table)
{
	Dictionary *states = dictionary_create();
	Credit *traffic = NEW_ZEROS(Credit, table->row_count);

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
draw_transitions(Canvas *canvas, Subject *subject, const Table *transitions)
{
	Flows flows = chain_flows(transitions);

	draw_paragraph(canvas, TEXT("Percent of the steps from each row. Null is no conversion."),
				   FAINT_INK, false);
	draw_heatmap(canvas, &flows);
}

static void
draw_flow(Canvas *canvas, Subject *subject, const Table *transitions)
{
	Flows flows = chain_flows(transitions);

	draw_paragraph(canvas,
				   TEXT("Each band is the steps from left to right. Null is no conversion."),
				   FAINT_INK, false);
	draw_flow_graph(canvas, &flows);
}

const Picture paths_pictures[] = {
	{"credit", "Credit by channel and model", "last", draw_credit},
	{"transitions", "Where journeys go next", "transitions", draw_transitions},
	{"flow", "The flow of journeys", "flow", draw_flow},
	{NULL},
};
