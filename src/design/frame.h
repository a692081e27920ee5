/*
 * frame.h
 *		The rows of one group: a Collection while they arrive, and a Frame to fit.
 *
 * A Frame is what one pass learns about a Collection: its levels, its ranges and
 * a sample.  Making one leaves the collection unchanged.
 */
#ifndef ATTRIB_DESIGN_FRAME_H
#define ATTRIB_DESIGN_FRAME_H

#include "base/options.h"
#include "design/layout.h"
#include "design/levels.h"
#include "store/shards.h"

/* The most rows that frame_scan() passes at once, so that work on them stays in the cache. */
#define BLOCK_ROWS 256

typedef struct Collection
{
	const Layout *layout;
	Store store;
	uint64_t dropped_rows; /* for a NULL */
	uint64_t new_levels;   /* that no other group had before */
	Shards *shards;        /* that hold the rest of the rows, or NULL */
} Collection;

/* `collection` must lie in the current arena, and `layout` be sealed. */
extern void collection_start(Collection *collection, const Layout *layout);

/* Takes the values of the layout's fields, or NULL for a row that lacks one. */
extern void collection_add(Collection *collection, const FieldValue *values);
extern void collection_export(Collection *collection, Writer *out);
extern void collection_import(Collection *collection, Reader *in);

typedef struct NumberSummary
{
	double low;
	double high;
	double mean; /* weighted */
	bool is_whole;
} NumberSummary;

typedef struct Frame
{
	const Layout *layout;
	Store *store;
	const char *rows; /* all of them in one piece, if they are few; else NULL */
	uint64_t row_count;
	uint64_t dropped_rows;
	double weight;
	NumberSummary *numbers; /* by slot */
	Levels *levels;         /* by slot */
	struct Frame *sample;   /* every n-th row, with the same summaries, if there are many */
	Shards *shards;         /* or NULL; the counts and summaries are of all their rows */
} Frame;

/* `references` maps columns to their reference levels.  No rows is an error. */
extern Frame *frame_create(Collection *collection, TextPairs references);

/* Visits all rows, up to BLOCK_ROWS at a time.  For key by key, use store_scan_keys(). */
extern void frame_scan(const Frame *frame, RowVisitor visit, void *context);

/* With shards, frame_scan() is a pass that must be merged.  This only reads the rows here. */
extern void frame_scan_here(const Frame *frame, RowVisitor visit, void *context);

/* Passes a long stretch of rows to `visit` in blocks. */
extern void visit_in_blocks(const Layout *layout, const char *rows, size_t count, RowVisitor visit,
							void *context);

#endif
