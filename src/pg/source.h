/*
 * source.h
 *		A fit's source: a table, a view or one SELECT, and the scan of its rows.
 *
 * A scan is one aggregate over only the columns that the fit names.  It runs
 * read-only, in parallel where PostgreSQL can, with the caller's snapshot,
 * privileges and row security.  Every process that takes part starts a state
 * from the same plan, and the leader imports the others' into its own.
 *
 * Most fits need only this:
 *
 *		Layout *layout = layout_create(source->input);
 *
 *		layout_set_key(layout, unit_column);
 *		formula = layout_add_formula(layout, text, 1);
 *		frame = frame_create(source_collect(source, layout), references);
 *
 * One that keeps something else, or reads rows with NULLs, registers a ScanKind.
 */
#ifndef ATTRIB_PG_SOURCE_H
#define ATTRIB_PG_SOURCE_H

#include "pg/argument.h"

#include "access/tupdesc.h"
#include "nodes/parsenodes.h"

#include "design/frame.h"
#include "pg/record.h"

typedef struct Source
{
	const char *sql; /* what may follow FROM, without an alias */
	Query *parsed;   /* SELECT * from that, with its views expanded */
	TupleDesc columns;
	InputRow input; /* the same columns, with the same indexes */
} Source;

/* Resolves the argument "source" of a fit.  It reads no rows and needs no privilege on them. */
extern Source *source_open(NullableDatum source);

extern const char *table_name(Oid table); /* qualified and quoted */

/* Lasts until AtEOXact_GUC() ends the level that the caller has begun. */
extern void set_for_now(const char *setting, const char *value);

/* The indexes of the columns that a layout reads, in order. */
extern size_t *columns_read_by(const Layout *layout, size_t *count);

/* Keeps the rows as `layout`, which this seals, packs them.  They last as the arena does. */
extern Collection *source_collect(const Source *source, Layout *layout);
extern Collection *source_collect_units(const Source *source, Layout *layout); /* see tvc/units.h */

/* What a process starts its state from.  It lasts as long as the state. */
typedef struct ScanCall
{
	Text plan;                 /* the fit's own bytes, aligned to 8; no user can forge them */
	TupleDesc columns;         /* those that are read, with their names */
	const Argument *arguments; /* the same, for argument.h and key.h */
	uint64_t identity;         /* for store_format_create() */
} ScanCall;

typedef struct ScanKind
{
	const char *name;
	void *(*start)(const ScanCall *call);               /* in the arena where the state lives */
	void (*add)(void *state, const NullableDatum *row); /* in an arena that lasts for the row */
	void (*export)(void *state, Writer *out);
	void (*import)(void *state, Reader *in); /* likewise in a short-lived arena */
} ScanKind;

extern void scan_kind_register(const ScanKind *kind);

#define REGISTER_SCAN_KIND(kind)                                                                   \
	__attribute__((constructor)) static void register_##kind(void)                                 \
	{                                                                                              \
		scan_kind_register(&(kind));                                                               \
	}

/*
 * Reads the columns with these indexes, which may repeat, and returns the state
 * of all rows, even if there is none.  The state is started here, before the
 * query, in the current arena; its stores and their files last as long as that.
 */
extern void *source_scan(const Source *source, const ScanKind *kind, const size_t *columns,
						 size_t column_count, Text plan);

/*
 * The same for the columns of a layout, which is the plan.  The kind's start()
 * gets a sealed copy, a reader of its fields, and `more` from scan_layout().
 */
extern void *source_scan_layout(const Source *source, const ScanKind *kind, const Layout *layout,
								Text more);
extern Layout *scan_layout(const ScanCall *call, RecordReader **reader, Text *more);

#endif
