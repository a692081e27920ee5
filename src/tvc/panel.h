/*
 * panel.h
 *		A fit's rows as plain numbers, unit after unit, where every worker can read them.
 *
 * Column 0 is the time.  Rows come in *groups*: a unit's rows, or any few rows
 * where there are no units.  A *chunk* is a run of groups, each of which is its
 * number of rows and then those.  The chunks of a large panel lie in the
 * temporary file, so that a pass over it needs little memory.
 */
#ifndef ATTRIB_TVC_PANEL_H
#define ATTRIB_TVC_PANEL_H

#include "store/shards.h"
#include "tvc/timeline.h"

#define TIME_COLUMN 0

/* Applied on reading, since a column's mean is known only once it is written. */
typedef struct Scaling
{
	double centre;
	double factor;
} Scaling;

/* NAN stands for the centre. */
static inline double
scaled(Scaling scaling, double value)
{
	return isnan(value) ? 0 : (value - scaling.centre) * scaling.factor;
}

typedef struct Chunk
{
	FilePlace place;
	size_t length; /* in doubles */
	size_t first_group;
} Chunk;

typedef struct Panel
{
	size_t width;
	Scaling *scalings;
	uint64_t row_count;
	Timeline timeline;
	size_t group_count;
	Writer units; /* a Text for each group, or nothing */
	bool is_filed;
	Writer chunks; /* of Chunk */
	Writer held;   /* the last chunk if the panel is filed, and else all of them */
	Chunk open;
	Shards *shards; /* or NULL; see pass_shards() */
} Panel;

extern Panel *panel_create(size_t width, uint64_t most_rows);

/* Fill some of the rows that the first call returns, and then say how many.  A unit is borrowed. */
extern double *panel_begin_group(Panel *panel, size_t most_rows);
extern void panel_end_group(Panel *panel, const double *rows, size_t count, Text unit);
extern void panel_finish(Panel *panel);

static inline TextList
panel_units(const Panel *panel)
{
	return (TextList){(const Text *) panel->units.bytes, panel->units.length / sizeof(Text)};
}

#endif
