/*
 * shard_source.h
 *		A source as expressions over its one table, which each shard can compute.
 */
#ifndef ATTRIB_PG_SHARD_SOURCE_H
#define ATTRIB_PG_SHARD_SOURCE_H

#include "pg/source.h"

typedef struct FlatSource
{
	Oid table;
	List *columns;
	List *conditions;
	bool has_other_reader; /* a view of another owner */
} FlatSource;

/* Fills all but the table.  False if `select` does more than filter that and compute columns. */
extern bool flatten_source(FlatSource *flat, const Query *select);

/* SQL over the alias "source" that reads the same under any settings, as on another server. */
extern const char *expressions_as_sql(const FlatSource *flat, List *expressions, const char *before,
									  const char *between);

/* That SQL names built-in functions bare.  Returns the level for AtEOXact_GUC() to end. */
extern int use_catalog_path(void);

#endif
