/*
 * paths_story.c
 *		What the report of attrib.paths says.
 */
#include "plot/story.h"

#include "attribution/credit.h"
#include "journey/channels.h"

/* A row for each channel, in the order of Markov credit, and a column for each model. */
static const Table *
models_side_by_side(Subject *subject, const Table *markov, const char *measure)
{
	Column *columns = NEW_ARRAY(Column, CREDIT_ALL + 1);
	Dictionary *channels = dictionary_create();
	Cell cells[CREDIT_ALL + 1];

	columns[0] = (Column){"channel", COLUMN_TEXT};
	for (CreditModel model = 0; model < CREDIT_ALL; model++)
	{
		columns[model + 1] = (Column){credit_model_names[model], COLUMN_NUMBER};
		cells[model + 1].number = NAN;
	}

	Table *table = table_new(columns, CREDIT_ALL + 1);

	for (size_t row = 0; row < markov->row_count; row++)
		if (dictionary_code(channels, cells[0].text = text_in(markov, row, "channel")) ==
			table->row_count)
			table_add(table, cells, COUNT_OF(cells));
	for (CreditModel model = 0; model < CREDIT_ALL; model++)
	{
		const Table *credit = subject_table(subject, credit_model_names[model]);

		for (size_t row = 0; credit && row < credit->row_count; row++)
		{
			size_t channel = dictionary_find(channels, text_in(credit, row, "channel"));
			double *sum = &table->cells[channel * COUNT_OF(cells) + model + 1].number;

			*sum = (isnan(*sum) ? 0 : *sum) + number_in(credit, row, measure);
		}
	}
	return table;
}

static const char *
finding(Subject *subject, const Table *markov, const Table *models)
{
	double conversions = subject_metric(subject, "conversions");

	if (conversions == 0)
		return "No journey converted, so there is no credit to share.";
	if (conversions == subject_metric(subject, "unattributed_conversions"))
		return "No conversion followed a touch, so no channel earns credit.";
	return formatted("No channel earns more Markov credit than %s: %s of %s conversions (%s%%), "
					 "where last-touch attribution gives it %s.",
					 quoted(text_in(markov, 0, "channel")),
					 figure_of(number_in(markov, 0, "conversions")), figure_of(conversions),
					 figure_of(100 * number_in(markov, 0, "share")),
					 figure_of(number_in(models, 0, "last")));
}

static void
warn_about_input(Subject *subject)
{
	double unattributed = subject_metric(subject, "unattributed_conversions");
	double skipped = subject_metric(subject, "skipped_rows");

	warn_about_letter_case(subject->paths->channels);
	if (unattributed > 0.1 * subject_metric(subject, "conversions"))
		WARN(formatted("conversions that follow no touch: %s", figure_of(unattributed)),
			 .hint = "Check that orders and clicks use the same user key.");
	if (skipped > 0)
		WARN(formatted("rows skipped for lack of a user or a time: %s", figure_of(skipped)));
}

Story
paths_story(Subject *subject)
{
	const Table *markov = subject_table(subject, "markov");
	const Table *models = markov ? models_side_by_side(subject, markov, "conversions") : NULL;
	Story story = {"Attribution report", finding(subject, markov, models),
				   "Attribution describes the journeys that were seen. Only an experiment shows "
				   "what a channel causes."};

	warn_about_input(subject);
	story_add_table(&story, formatted("Markov credit, order %d", (int) subject->options.memory),
					markov);
	story_add_table(&story, "Conversions under each model", models);
	if (markov && subject_metric(subject, "value") != 0)
		story_add_table(&story, "Value under each model",
						models_side_by_side(subject, markov, "value"));
	story_add_table(&story, "Totals", subject_table(subject, "metrics"));
	return story;
}
