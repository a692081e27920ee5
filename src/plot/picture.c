/*
 * picture.c
 *		Finds a subject's pictures, and reads the tables that they draw.
 */
#include "plot/picture.h"

#include "attribution/chain.h"

const PlotOptions default_plot_options = {.confidence = 0.95, .memory = 1, .resamples = -1};

static const char *const measure_names[] = {"conversions", "value", NULL};

const OptionSpec plot_options[] = {
	OPTION(PlotOptions, title, OPTION_TEXT),
	OPTION(PlotOptions, width, OPTION_INTEGER, 360, 4000),
	OPTION(PlotOptions, top, OPTION_INTEGER, 1, 500),
	OPTION(PlotOptions, confidence, OPTION_NUMBER, 0.01, 0.9999),
	{NULL},
};

const OptionSpec paths_plot_options[] = {
	OPTION(PlotOptions, models, OPTION_TEXT_LIST),
	OPTION(PlotOptions, measure, OPTION_CHOICE, .choices = measure_names),
	OPTION(PlotOptions, memory, OPTION_INTEGER, 1, CHAIN_MAX_MEMORY),
	OPTION(PlotOptions, resamples, OPTION_INTEGER, 0, 100000),
	{NULL},
};

const OptionSpec model_plot_options[] = {
	OPTION(PlotOptions, terms, OPTION_TEXT_LIST),
	{NULL},
};

static Table *
read_model(const Subject *subject, const char *name)
{
	ReaderArguments arguments = {.confidence = subject->options.confidence};

	for (const TableReader *reader = model_kind(subject->model)->readers; reader->name; reader++)
		if (strcmp(reader->name, name) == 0 && reader_applies(reader, subject->model))
			return reader->read(subject->model, &arguments);
	return NULL;
}

const Table *
subject_table(Subject *subject, const char *reader)
{
	size_t i = 0;

	while (i + 1 < MOST_SUBJECT_TABLES && subject->readers[i] &&
		   strcmp(subject->readers[i], reader) != 0)
		i++;
	if (!subject->readers[i] || strcmp(subject->readers[i], reader) != 0)
	{
		/* The place is taken first, since one table may be read from another. */
		subject->readers[i] = reader;
		subject->tables[i] =
			subject->paths ? read_paths(subject, reader) : read_model(subject, reader);
	}
	return subject->tables[i] && subject->tables[i]->row_count > 0 ? subject->tables[i] : NULL;
}

double
subject_metric(Subject *subject, const char *name)
{
	const Table *metrics = subject_table(subject, "metrics");

	return metrics ? metrics_get(metrics, name) : NAN;
}

void
note_hidden_panels(Canvas *canvas, size_t shown, size_t count)
{
	if (shown < count)
		draw_paragraph(canvas,
					   text_of(formatted("The first %zu of %zu terms are shown.", shown, count)),
					   FAINT_INK, false);
}

const char *
with_intervals(const Subject *subject, const char *axis)
{
	return formatted("%s, with %g%% intervals", axis, 100 * subject->options.confidence);
}

bool
shows_term(const Subject *subject, const Table *table, size_t row)
{
	TextList terms = subject->options.terms;

	for (size_t i = 0; i < terms.count; i++)
		if (text_equal_ignoring_ascii_case(text_trim(terms.items[i]), text_in(table, row, "term")))
			return true;
	return terms.count == 0;
}

static bool
has_picture(Subject *subject, const Picture *picture)
{
	const Table *table = subject_table(subject, picture->reader);

	return table && (!picture->effect || row_has(table, 0, "effect", picture->effect));
}

/* With `only`, the others' tables are not read. */
static const Picture **
find_pictures(Subject *subject, Text only, size_t most)
{
	const Picture *lists[] = {subject->paths ? paths_pictures : fit_pictures,
							  subject->paths ? NULL : regression_pictures, NULL};
	const Picture **found = NEW_ZEROS(const Picture *, most + 1);
	size_t count = 0;

	for (const Picture **list = lists; *list; list++)
		for (const Picture *picture = *list; picture->name && count < most; picture++)
			if ((!only.bytes || text_equal(only, text_of(picture->name))) &&
				has_picture(subject, picture))
				found[count++] = picture;
	return found;
}

const Picture **
subject_pictures(Subject *subject)
{
	return find_pictures(subject, NO_TEXT, MOST_SUBJECT_TABLES);
}

static double
width_of(const Subject *subject)
{
	if (subject->options.width)
		return (double) subject->options.width;
	return subject->is_brief ? REPORT_WIDTH : PLOT_WIDTH;
}

/* A misspelt term would otherwise give an empty chart. */
static void
require_terms(const Subject *subject, const Table *table)
{
	Dictionary *terms = dictionary_create();

	for (size_t row = 0; row < table->row_count; row++)
	{
		if (shows_term(subject, table, row) || !text_in(table, row, "term").bytes)
			return;
		dictionary_code(terms, text_in(table, row, "term"));
	}
	FAIL(PROBLEM_BAD_ARGUMENT, "option \"terms\" names no term of this picture",
		 .hint =
			 formatted("Its terms are %s.", quoted_list((TextList){terms->entries, terms->count})));
}

Text
picture_svg(const Picture *picture, Subject *subject, Text title)
{
	Canvas canvas = canvas_create(width_of(subject), title);

	picture->draw(&canvas, subject, subject_table(subject, picture->reader));
	return canvas_finish(&canvas, title);
}

/* The kind was not written exactly, or the subject has no such picture. */
static const Picture *
choose_picture(Subject *subject, Text kind)
{
	const Picture **pictures = subject_pictures(subject);
	const char **names = NEW_ZEROS(const char *, MOST_SUBJECT_TABLES + 1);

	for (size_t i = 0; pictures[i]; i++)
		names[i] = pictures[i]->name;
	return pictures[0] ? pictures[choose("kind of plot", kind, names)] : NULL;
}

Text
plot_subject(Subject *subject, Text kind)
{
	const Picture *picture = find_pictures(subject, kind, 1)[0];
	Text title = subject->options.title;

	if (!picture && kind.bytes)
		picture = choose_picture(subject, kind);
	if (picture)
	{
		require_terms(subject, subject_table(subject, picture->reader));
		return picture_svg(picture, subject, title.bytes ? title : text_of(picture->title));
	}

	Canvas canvas = canvas_create(width_of(subject), TEXT("Nothing to draw"));

	return canvas_finish(&canvas, TEXT("Nothing to draw"));
}
