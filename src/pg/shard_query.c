/*
 * shard_query.c
 *		Turns a source into one aggregate query for each shard.
 *
 * On postgres_fdw, each partition that the conditions leave gets its own aggregate,
 * which the planner ships whole.  Citus runs the text on every shard.
 */
#include "pg/shard_query.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_namespace.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/plancache.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "pg/shard_source.h"

/* An aggregate's state and the request take two arguments. */
#define MOST_SHIPPED_COLUMNS (FUNC_MAX_ARGS - 2)

struct ShardQuery
{
	Query *parsed;
	FlatSource flat;
	const char *citus_key; /* the distribution column, or NULL on postgres_fdw */
	bool is_readable;      /* by the caller, without the rights of a view's owner */
	const char *where;     /* always has a condition */
	List *partitions;      /* on postgres_fdw, those that may hold rows of the source */
	const char *sql;       /* see on_each_shard() */
};

/* The first column of the first row, as a string in the current context; or NULL. */
static const char *
select_string(const char *sql)
{
	MemoryContext outer = CurrentMemoryContext;
	int level = use_catalog_path();

	SPI_connect();
	SPI_execute(sql, true, 1);

	const char *value =
		SPI_processed > 0 ? SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1) : NULL;

	value = value ? MemoryContextStrdup(outer, value) : NULL;
	SPI_finish();
	AtEOXact_GUC(true, level);
	return value;
}

static const char *
distribution_column(Oid table)
{
	if (!OidIsValid(get_relname_relid("pg_dist_partition", PG_CATALOG_NAMESPACE)))
		return NULL;
	return select_string(psprintf("SELECT column_to_column_name(logicalrelid, partkey) "
								  "FROM pg_dist_partition WHERE logicalrelid = '%u'",
								  table));
}

static List *
tables_within(Oid table)
{
	return find_all_inheritors(table, AccessShareLock, NULL);
}

static bool
has_foreign_rows(Oid table)
{
	ListCell *cell;

	foreach (cell, tables_within(table))
		if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_FOREIGN_TABLE)
			return true;
	return false;
}

static bool
may_read_all(Oid table)
{
	return pg_class_aclcheck(table, GetUserId(), ACL_SELECT) == ACLCHECK_OK &&
		   check_enable_rls(table, InvalidOid, true) != RLS_ENABLED;
}

ShardQuery *
shard_query_open(const Source *source)
{
	Query *parsed = source->parsed;
	List *tables = NIL, *invalidators;
	bool has_row_security, is_readable = true;
	ListCell *cell;

	extract_query_dependencies((Node *) parsed, &tables, &invalidators, &has_row_security);
	foreach (cell, tables)
		is_readable &= may_read_all(lfirst_oid(cell));
	foreach (cell, tables)
	{
		ShardQuery query = {
			parsed, {lfirst_oid(cell)}, distribution_column(lfirst_oid(cell)), is_readable};

		if (query.citus_key || has_foreign_rows(query.flat.table))
			return memcpy(NEW(ShardQuery), &query, sizeof query);
	}
	return NULL;
}

static bool
is_partitioned_by(Oid table, const char *column)
{
	Relation relation = table_open(table, AccessShareLock);
	PartitionKey key = RelationGetPartitionKey(relation);
	bool is_key = key && key->partnatts == 1 && key->partattrs[0] == get_attnum(table, column);

	table_close(relation, NoLock);
	return is_key;
}

static bool
keeps_together(const ShardQuery *query, const Node *key)
{
	const char *column =
		IsA(key, Var) ? get_attname(query->flat.table, ((const Var *) key)->varattno, false) : NULL;
	ListCell *cell;

	if (query->citus_key)
		return column && strcmp(column, query->citus_key) == 0;
	foreach (cell, tables_within(query->flat.table))
		if (has_subclass(lfirst_oid(cell)) &&
			!(column && is_partitioned_by(lfirst_oid(cell), column)))
			return false;
	return true;
}

/* We fold such names to lower case, whereas the collation may send them to two shards. */
static bool
ignores_differences(const Node *key)
{
	return OidIsValid(exprCollation(key)) && !get_collation_isdeterministic(exprCollation(key));
}

/*
 * run_command_on_shards() opens connections of its own, which see neither this transaction's
 * writes nor its snapshot, and would wait for ever for its locks.  Any connection that has
 * written for it has a transaction id.
 */
static bool
citus_holds_own_view(void)
{
	if (!select_string("SELECT 1 FROM get_current_transaction_id() WHERE transaction_number <> 0"))
		return false;
	return IsolationUsesXactSnapshot() || TransactionIdIsValid(GetTopTransactionIdIfAny()) ||
		   select_string(
			   "SELECT 1 FROM run_command_on_all_nodes(format("
			   "'SELECT count(backend_xid) FROM pg_catalog.pg_stat_activity "
			   "WHERE application_name LIKE %L', 'citus% gpid=' || citus_backend_gpid())) "
			   "WHERE result IS DISTINCT FROM '0'");
}

/* It lasts as the current context does. */
static const PlannedStmt *
plan_of(const char *sql)
{
	MemoryContext outer = CurrentMemoryContext;
	int level = use_catalog_path();

	SPI_connect();

	CachedPlan *cached = SPI_plan_get_cached_plan(SPI_prepare(sql, 1, (Oid[]){BYTEAOID}));

	MemoryContextSwitchTo(outer);

	const PlannedStmt *plan = copyObjectImpl(linitial(cached->stmt_list));

	ReleaseCachedPlan(cached, NULL);
	SPI_finish();
	AtEOXact_GUC(true, level);
	return plan;
}

/* The planner never opens a partition that it prunes. */
static List *
partitions_left(const ShardQuery *query)
{
	const PlannedStmt *plan =
		plan_of(psprintf("SELECT FROM %s source%s", table_name(query->flat.table), query->where));
	List *left = NIL;
	ListCell *cell;

	foreach (cell, tables_within(query->flat.table))
		if (get_rel_relkind(lfirst_oid(cell)) != RELKIND_PARTITIONED_TABLE &&
			list_member_oid(plan->relationOids, lfirst_oid(cell)))
			left = lappend_oid(left, lfirst_oid(cell));
	return left;
}

static const char *
on_partition(Oid table, const char *value, const char *where)
{
	return psprintf("SELECT %s FROM ONLY %s source%s", value, table_name(table), where);
}

static const char *
replaced(const char *sql, const char *from, const char *to)
{
	return TextDatumGetCString(
		DirectFunctionCall3Coll(replace_text, DEFAULT_COLLATION_OID, CStringGetTextDatum(sql),
								CStringGetTextDatum(from), CStringGetTextDatum(to)));
}

/* Citus formats the command once more, for the shard's name, and skips a shard without a place. */
static const char *
on_citus_shards(Oid table, const char *function, const char *arguments, const char *where)
{
	const char *command =
		psprintf("SELECT pg_catalog.encode(%s(pg_catalog.decode(%%L, 'base64')%s), 'base64') "
				 "FROM %%%%s source%s",
				 function, replaced(arguments, "%", "%%%%"), replaced(where, "%", "%%%%"));

	return psprintf(
		"SELECT CASE WHEN success THEN decode(result, 'base64') END, "
		"CASE WHEN success IS NOT TRUE THEN concat_ws(': ', shardid, result) END "
		"FROM pg_dist_shard LEFT JOIN run_command_on_shards(%u, format(%s, encode($1, 'base64'))) "
		"USING (shardid) WHERE logicalrelid = '%u' ORDER BY shardid",
		table, quote_literal_cstr(command), table);
}

/*
 * A query for the bytea `function($1, arguments)` from each shard.  Citus's has a second
 * column, of failures.
 */
static const char *
on_each_shard(const ShardQuery *query, const char *function, const char *arguments,
			  const char *where)
{
	StringInfoData sql;
	ListCell *cell;

	if (query->citus_key)
		return on_citus_shards(query->flat.table, function, arguments, where);
	initStringInfo(&sql);
	foreach (cell, query->partitions)
		appendStringInfo(
			&sql, "%s(%s)", sql.len > 0 ? " UNION ALL " : "",
			on_partition(lfirst_oid(cell), psprintf("%s($1%s)", function, arguments), where));
	return sql.len > 0 ? sql.data : "SELECT NULL::bytea";
}

/* A regular expression for the texts that text_trim() changes. */
static const char *
untrimmed_pattern(void)
{
	const char *spaces = "";

	for (uint32_t c = 1; c <= LAST_WHITE_SPACE; c++)
		if (is_white_space(c))
			spaces = psprintf("%s\\u%04X", spaces, c);
	return psprintf("^[%s]|[%s]$", spaces, spaces);
}

/* Names lose their outer white space, so 'a' and 'a ' are one unit, but may be on two shards. */
static bool
has_untrimmed_names(const ShardQuery *query, Node *key)
{
	if (!IsA(key, Var) || TypeCategory(exprType(key)) != TYPCATEGORY_STRING)
		return false;

	ShardQuery search = *query;
	const char *where =
		psprintf("%s AND %s::pg_catalog.text OPERATOR(pg_catalog.~) %s LIMIT 1", query->where,
				 expressions_as_sql(&query->flat, list_make1(key), "", ""),
				 quote_literal_cstr(untrimmed_pattern()));

	search.sql = on_each_shard(query, "COALESCE", "", where);
	return shard_query_run(&search, TEXT("found")).count > 0;
}

/* This and the next return what stands in the way, or NULL. */
static const char *
check_partitions(const ShardQuery *query, const char *arguments)
{
	ListCell *cell;

	foreach (cell, query->partitions)
	{
		Oid table = lfirst_oid(cell);
		const char *sql =
			on_partition(table, psprintf("attrib.shard_agg($1%s)", arguments), query->where);

		if (!may_read_all(table))
			return psprintf("The role may not read all of %s.", table_name(table));
		if (get_rel_relkind(table) == RELKIND_FOREIGN_TABLE &&
			!IsA(plan_of(sql)->planTree, ForeignScan))
			return psprintf("The aggregate is not sent to the server of %s. Its option "
							"\"extensions\" must list attrib and any extension of a column's type, "
							"and the columns and conditions must "
							"be ones that postgres_fdw sends.",
							table_name(table));
	}
	return NULL;
}

static const char *
write_query(ShardQuery *query, const size_t *columns, size_t count, size_t key)
{
	FlatSource *flat = &query->flat;
	List *passed = NIL;

	if (!flatten_source(flat, query->parsed))
		return "The source does more than filter one table and compute columns, or has row "
			   "security.";

	/* A view is read with its owner's user mapping, which may see other rows than the caller's. */
	if (!query->is_readable || (flat->has_other_reader && !query->citus_key))
		return "The role may not read all of each view and table in the source, or a view has "
			   "another owner.";
	if (count > MOST_SHIPPED_COLUMNS)
		return psprintf("The fit uses more than %d columns.", MOST_SHIPPED_COLUMNS);
	for (size_t i = 0; i < count; i++)
		passed = lappend(passed, list_nth(flat->columns, (int) columns[i]));
	if (contain_mutable_functions((Node *) list_make2(passed, flat->conditions)))
		return "The source has an expression that is not immutable, such as now() or a cast that "
			   "depends on the time zone.";
	if (key != NO_SLOT && !keeps_together(query, list_nth(flat->columns, (int) key)))
		return "The table is not sharded by the column of units or clusters.";
	if (key != NO_SLOT && ignores_differences(list_nth(flat->columns, (int) key)))
		return "The column of units or clusters has a nondeterministic collation.";
	if (query->citus_key && citus_holds_own_view())
		return "This transaction has changed rows or holds a snapshot, which Citus would not show "
			   "to the fit. Commit first.";

	const char *arguments = expressions_as_sql(flat, passed, ", ", ", ");

	query->where =
		psprintf(" WHERE true%s", expressions_as_sql(flat, flat->conditions, " AND ", " AND "));
	query->partitions = query->citus_key ? NIL : partitions_left(query);
	query->sql = on_each_shard(query, "attrib.shard_agg", arguments, query->where);

	const char *obstacle = check_partitions(query, arguments);

	if (!obstacle && key != NO_SLOT &&
		has_untrimmed_names(query, list_nth(flat->columns, (int) key)))
		return "Some names of units or clusters begin or end with white space.";
	return obstacle;
}

bool
shard_query_prepare(ShardQuery *query, const size_t *columns, size_t count, size_t key)
{
	const char *obstacle = write_query(query, columns, count, key);

	if (obstacle)
		ereport(NOTICE,
				errmsg("the rows of \"%s\" are fetched, not summed on its shards",
					   get_rel_name(query->flat.table)),
				errdetail_internal("%s", obstacle));
	return !obstacle;
}

TextList
shard_query_run(const ShardQuery *query, Text request)
{
	MemoryContext outer = CurrentMemoryContext;
	Datum argument = bytes_datum(request);
	size_t count = 0;
	int level = use_catalog_path();

	SPI_connect();
	if (SPI_execute_with_args(query->sql, 1, (Oid[]){BYTEAOID}, &argument, NULL, true, 0) !=
		SPI_OK_SELECT)
		elog(ERROR, "could not query the shards");
	MemoryContextSwitchTo(outer);

	Text *results = NEW_ARRAY(Text, SPI_processed);

	for (uint64 row = 0; row < SPI_processed; row++)
	{
		bool is_null;
		Datum result = SPI_getbinval(SPI_tuptable->vals[row], SPI_tuptable->tupdesc, 1, &is_null);
		const char *failure = query->citus_key
								  ? SPI_getvalue(SPI_tuptable->vals[row], SPI_tuptable->tupdesc, 2)
								  : NULL;

		if (failure)
			ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
					errmsg("the fit failed on shard %s", failure),
					errhint("Every shard must answer. The log of its server says more."));
		if (!is_null && bytes_of(result).length > 0)
			results[count++] = text_copy(bytes_of(result));
	}
	SPI_finish();
	AtEOXact_GUC(true, level);
	return (TextList){results, count};
}
