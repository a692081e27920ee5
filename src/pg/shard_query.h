/*
 * shard_query.h
 *		Runs attrib.shard_agg on each shard of a source.
 */
#ifndef ATTRIB_PG_SHARD_QUERY_H
#define ATTRIB_PG_SHARD_QUERY_H

#include "pg/source.h"

typedef struct ShardQuery ShardQuery;

/* NULL unless the source reads a foreign table, a table with such partitions, or one of Citus. */
extern ShardQuery *shard_query_open(const Source *source);

/*
 * Will pass the source's columns with these indexes.  All rows with one value of the column
 * `key` must lie on one shard, unless that is NO_SLOT.  False, with a notice, if it cannot be done.
 */
extern bool shard_query_prepare(ShardQuery *query, const size_t *columns, size_t count, size_t key);

/* The results of the shards that have rows.  One that fails raises an error. */
extern TextList shard_query_run(const ShardQuery *query, Text request);

#endif
