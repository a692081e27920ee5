/*
 * story.h
 *		What a report says about its subject, besides the pictures.
 */
#ifndef ATTRIB_PLOT_STORY_H
#define ATTRIB_PLOT_STORY_H

#include "plot/picture.h"

#define MOST_STORY_TABLES 10

typedef struct Story
{
	const char *title;
	const char *finding; /* a sentence */
	const char *caveat;  /* what the method cannot tell */
	const char *headings[MOST_STORY_TABLES];
	const Table *tables[MOST_STORY_TABLES];
	size_t table_count;
} Story;

/* These raise what the reader should know as warnings, which the report shows. */
extern Story paths_story(Subject *subject);
extern Story model_story(Subject *subject);

/* Ignores a NULL table. */
extern void story_add_table(Story *story, const char *heading, const Table *table);

static inline const char *
figure_of(double value)
{
	return number_for_people(value, 3);
}

#endif
