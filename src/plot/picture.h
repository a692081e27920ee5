/*
 * picture.h
 *		The pictures and the report of a summary or a model.
 *
 * A picture reads only result tables, so it cannot disagree with the readers.
 */
#ifndef ATTRIB_PLOT_PICTURE_H
#define ATTRIB_PLOT_PICTURE_H

#include "journey/paths.h"
#include "model/model.h"
#include "plot/columns.h"

typedef enum Shown
{
	SHOWN_CONVERSIONS,
	SHOWN_VALUE
} Shown;

typedef struct PlotOptions
{
	Text title;
	int64_t width; /* 0 for the default */
	int64_t top;   /* channels, terms or panels to show; 0 leaves it to the picture */
	double confidence;

	TextList models; /* of a summary */
	Shown measure;
	int64_t memory;
	int64_t resamples; /* -1: as many as is quick */

	TextList terms; /* of a model */
} PlotOptions;

extern const PlotOptions default_plot_options;
extern const OptionSpec plot_options[];
extern const OptionSpec paths_plot_options[];
extern const OptionSpec model_plot_options[];

#define MOST_SUBJECT_TABLES 32
#define MOST_BRIEF_ROWS 15

/* A report's pictures are small enough to read when a phone shrinks them. */
#define PLOT_WIDTH 560
#define REPORT_WIDTH 460

/* What is drawn: `paths` or `model`.  It keeps the tables that were read. */
typedef struct Subject
{
	const Paths *paths;
	const Model *model;
	PlotOptions options;
	bool is_brief; /* its tables follow, so pictures need not show everything */
	const char *readers[MOST_SUBJECT_TABLES];
	const Table *tables[MOST_SUBJECT_TABLES];
} Subject;

/* The rows of a reader, or NULL if the subject has no such reader or it gives no rows. */
extern const Table *subject_table(Subject *subject, const char *reader);
extern double subject_metric(Subject *subject, const char *name);

static inline size_t
subject_top(const Subject *subject, size_t usual)
{
	if (subject->options.top)
		return (size_t) subject->options.top;
	return subject->is_brief ? LESSER(usual, MOST_BRIEF_ROWS) : usual;
}

/* Says so if only `shown` of `count` panels were drawn. */
extern void note_hidden_panels(Canvas *canvas, size_t shown, size_t count);

extern const char *with_intervals(const Subject *subject, const char *axis);

/* Whether the option "terms" admits the row. */
extern bool shows_term(const Subject *subject, const Table *table, size_t row);

/* A dot for each term of the whole population. */
extern void draw_estimates(Canvas *canvas, const Subject *subject, const Table *table,
						   const char *column, const char *axis);

typedef struct Picture
{
	const char *name;
	const char *title;
	const char *reader; /* the subject has this picture if it has rows from this */
	void (*draw)(Canvas *canvas, Subject *subject, const Table *table);
	const char *effect; /* if not NULL, the first of those rows must be of this effect */
} Picture;

/* Each list ends with an empty entry. */
extern const Picture paths_pictures[];
extern const Picture regression_pictures[];
extern const Picture fit_pictures[];

/* Those of a subject, the most telling first.  The list ends with NULL. */
extern const Picture **subject_pictures(Subject *subject);
extern Text picture_svg(const Picture *picture, Subject *subject, Text title);

/* SVG.  NO_TEXT as the kind gives the subject's first picture. */
extern Text plot_subject(Subject *subject, Text kind);

/* One HTML page, with no script and no links. */
extern Text report_subject(const Subject *subject);

/* The tables of a summary: metrics, transitions, flow, and each model's credit by its name. */
extern const Table *read_paths(Subject *subject, const char *reader);

#endif
