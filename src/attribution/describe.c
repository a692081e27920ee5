/*
 * describe.c
 *		Shows what a summary holds: its paths, its totals, and both in prose.
 */
#include "attribution/describe.h"

#include "attribution/markov.h"

#define SUMMARY_CHANNELS 20

/* Past this many channels, Markov credit is too slow for a glance. */
#define MOST_SUMMARY_CHANNELS 2000

static void
add_path(Table *table, TextList path, Tally tally)
{
	TABLE_ADD(table, {.list = path}, {.number = tally.conversions}, {.number = tally.value},
			  {.number = tally.non_conversions});
}

Table *
path_table(const Paths *paths)
{
	static const Column columns[] = {{"path", COLUMN_TEXT_LIST},
									 {"conversions", COLUMN_NUMBER},
									 {"value", COLUMN_NUMBER},
									 {"non_conversions", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);

	if (tally_journeys(paths->empty) > 0)
		add_path(table, (TextList){0}, paths->empty);
	for (PathCursor path = paths_cursor(paths); path_next(&path);)
	{
		Text *names = NEW_ARRAY(Text, path.length);

		for (size_t i = 0; i < path.length; i++)
			names[i] = paths->channels.items[path.steps[i]];
		add_path(table, (TextList){names, path.length}, path.tally);
	}
	return table;
}

Table *
paths_metrics(const Paths *paths)
{
	static const char *const counter_names[COUNTER_COUNT] = {
		"events", "skipped_rows", "open_journeys", "undated_conversions"};
	Table *metrics = metrics_new();
	Tally total = paths->empty;
	double touches = 0;

	for (PathCursor path = paths_cursor(paths); path_next(&path);)
	{
		tally_add(&total, path.tally);
		touches += (double) path.length * tally_journeys(path.tally);
	}
	metrics_add(metrics, "journeys", tally_journeys(total));
	metrics_add(metrics, "conversions", total.conversions);
	metrics_add(metrics, "non_conversions", total.non_conversions);
	metrics_add(metrics, "value", total.value);
	metrics_add(metrics, "conversion_rate", total.conversions / tally_journeys(total));
	metrics_add(metrics, "unattributed_conversions", paths->empty.conversions);
	metrics_add(metrics, "unattributed_value", paths->empty.value);
	metrics_add(metrics, "channels", (double) paths->channels.count);
	metrics_add(metrics, "paths", (double) paths->path_count + (tally_journeys(paths->empty) > 0));
	metrics_add(metrics, "touches", touches);
	metrics_add(metrics, "mean_path_length", touches / tally_journeys(total));
	metrics_add(metrics, "longest_path", (double) paths->longest);
	for (PathCounter i = 0; i < COUNTER_COUNT; i++)
		metrics_add(metrics, counter_names[i], (double) paths->facts.counters[i]);
	return metrics;
}

static const char *
figure(const Table *metrics, const char *name)
{
	return number_for_people(metrics_get(metrics, name), 3);
}

static void
write_unless_zero(Writer *out, const Table *metrics, const char *name, const char *label)
{
	if (metrics_get(metrics, name) != 0)
		write_string(out, formatted("%s: %s\n", label, figure(metrics, name)));
}

Text
paths_summary(const Paths *paths)
{
	static const char *const shown[] = {"channel", "conversions",    "value",
										"share",   "removal_effect", NULL};
	const Table *metrics = paths_metrics(paths);
	Writer out = writer_create();

	write_string(&out, formatted("Journeys: %s, on %s distinct paths over %s channels\n",
								 figure(metrics, "journeys"), figure(metrics, "paths"),
								 figure(metrics, "channels")));
	if (metrics_get(metrics, "journeys") > 0)
		write_string(&out,
					 formatted("Conversions: %s (%s%%), worth %s\n"
							   "Touches in a journey: %s on average, %s at most\n",
							   figure(metrics, "conversions"),
							   number_for_people(100 * metrics_get(metrics, "conversion_rate"), 3),
							   figure(metrics, "value"), figure(metrics, "mean_path_length"),
							   figure(metrics, "longest_path")));
	write_unless_zero(&out, metrics, "skipped_rows", "Rows skipped for a NULL user or time");
	write_unless_zero(&out, metrics, "open_journeys", "Journeys left out as still open");
	write_unless_zero(&out, metrics, "undated_conversions",
					  "Conversions left out of the period for a NULL time");
	if (metrics_get(metrics, "conversions") > 0 && paths->channels.count <= MOST_SUMMARY_CHANNELS)
	{
		write_string(&out, "\nMarkov credit, order 1\n");
		table_print(&out, markov_table(paths, &default_markov_options), shown, SUMMARY_CHANNELS);
	}
	out.length--; /* psql would show a last, empty line */
	return writer_text(&out);
}
