/*
 * sharded.h
 *		Fits whose source is a table on postgres_fdw or Citus shards.
 *
 * Each pass is one call of attrib.shard_agg on each shard.  Its request holds the
 * fit's own arguments, from which the shard makes the same plan as the
 * coordinator.  See design/shard_pass.h.
 */
#ifndef ATTRIB_PG_SHARDED_H
#define ATTRIB_PG_SHARDED_H

#include "pg/source.h"

#include "design/shard_pass.h"

typedef struct ShardedKind
{
	const char *name;
	Oid argument_types[MOST_FIT_ARGUMENTS]; /* of those that follow the source */

	/* Returns the setup for fit(), and a layout that is not yet sealed. */
	void *(*plan)(FunctionCallInfo fcinfo, InputRow input, Layout **layout);
	void (*add)(Collection *collection, const FieldValue *values);
	Model *(*fit)(const void *setup, Collection *collection);
} ShardedKind;

extern const ShardedKind sharded_regression;
extern const ShardedKind sharded_tvc;

/* NULL if the source has no shards, or if they cannot do the work; a notice then says why. */
extern Model *fit_on_shards(const ShardedKind *kind, FunctionCallInfo fcinfo, const Source *source);

#endif
