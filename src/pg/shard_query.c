/*
 * shard_query.c
 *		Turns a source into one aggregate query for each shard.
 *
 * Views and subqueries that only filter rows and compute columns are flattened
 * into expressions over one table.  On postgres_fdw, each partition gets its own
 * aggregate, which the planner ships whole.  Citus runs the text on every shard.
 */
#include "pg/shard_query.h"

#include "access/table.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_namespace.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_relation.h"
#include "parser/parsetree.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/plancache.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/ruleutils.h"

/* An aggregate's state and the request take two arguments. */
#define MOST_SHIPPED_COLUMNS (FUNC_MAX_ARGS - 2)

struct ShardQuery
{
	Query *parsed;
	Oid table;
	const char *citus_key; /* the distribution column, or NULL on postgres_fdw */
	List *columns;         /* of the source, as expressions over the table */
	List *conditions;
	bool is_readable; /* by the caller, without the rights of a view's owner */
	const char *sql;  /* takes the request as $1; Citus's has a second column, of failures */
};

/* The first column of the first row, as a string in the current context; or NULL. */
static const char *
select_string(const char *sql)
{
	MemoryContext outer = CurrentMemoryContext;

	SPI_connect();
	SPI_execute(sql, true, 1);

	const char *value =
		SPI_processed > 0 ? SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1) : NULL;

	value = value ? MemoryContextStrdup(outer, value) : NULL;
	SPI_finish();
	return value;
}

static const char *
distribution_column(Oid table)
{
	if (!OidIsValid(get_relname_relid("pg_dist_partition", PG_CATALOG_NAMESPACE)))
		return NULL;
	return select_string(
		psprintf("SELECT pg_catalog.column_to_column_name(logicalrelid, partkey) "
				 "FROM pg_catalog.pg_dist_partition WHERE logicalrelid OPERATOR(pg_catalog.=) '%u'",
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
	MemoryContext outer = CurrentMemoryContext;
	ListCell *cell;

	SPI_connect();

	SPIPlanPtr plan = SPI_prepare(psprintf("SELECT * FROM %s source", source->sql), 0, NULL);
	const CachedPlanSource *prepared = linitial(SPI_plan_get_plan_sources(plan));
	List *tables = NIL, *invalidators;
	bool has_row_security, is_readable = true;

	MemoryContextSwitchTo(outer);

	Query *parsed = copyObjectImpl(linitial(prepared->query_list));

	SPI_finish();
	extract_query_dependencies((Node *) parsed, &tables, &invalidators, &has_row_security);
	foreach (cell, tables)
		is_readable &= may_read_all(lfirst_oid(cell));
	foreach (cell, tables)
	{
		ShardQuery query = {parsed, lfirst_oid(cell), distribution_column(lfirst_oid(cell)),
							.is_readable = is_readable};

		if (query.citus_key || has_foreign_rows(query.table))
			return memcpy(NEW(ShardQuery), &query, sizeof query);
	}
	return NULL;
}

/* Sets `has_no_column` for a whole row or a system column. */
typedef struct Substitution
{
	List *columns; /* of the subquery, or NIL for the table itself */
	bool has_no_column;
} Substitution;

static Node *
substitute(Node *node, void *context)
{
	Substitution *substitution = context;

	if (!node || !IsA(node, Var))
		return expression_tree_mutator(node, substitute, context);

	const Var *var = (const Var *) node;

	substitution->has_no_column |= var->varattno <= 0;
	if (substitution->columns && var->varattno > 0)
		return list_nth(substitution->columns, var->varattno - 1);
	return (Node *) makeVar(1, var->varattno, var->vartype, var->vartypmod, var->varcollid, 0);
}

static bool
works_row_by_row(const Query *select)
{
	return !select->hasAggs && !select->hasWindowFuncs && !select->hasTargetSRFs &&
		   !select->hasSubLinks && !select->cteList && !select->groupClause &&
		   !select->groupingSets && !select->havingQual && !select->distinctClause &&
		   !select->limitCount && !select->limitOffset && !select->setOperations &&
		   !select->rowMarks && list_length(select->jointree->fromlist) == 1 &&
		   IsA(linitial(select->jointree->fromlist), RangeTblRef);
}

/* A view is read with its owner's user mapping, which may see other rows than the caller's. */
static bool
is_read_by_caller(const Query *select, const RangeTblEntry *from)
{
#if PG_VERSION_NUM >= 160000
	Oid reader = getRTEPermissionInfo(select->rteperminfos, (RangeTblEntry *) from)->checkAsUser;
#else
	Oid reader = from->checkAsUser;
#endif

	return !OidIsValid(reader) || reader == GetUserId();
}

/* Sets the columns to those of `select`, and adds its conditions. */
static bool
flatten(ShardQuery *query, const Query *select)
{
	if (!works_row_by_row(select))
		return false;

	const RangeTblEntry *from =
		rt_fetch(linitial_node(RangeTblRef, select->jointree->fromlist)->rtindex, select->rtable);

	check_stack_depth();
	if (from->rtekind == RTE_SUBQUERY
			? !flatten(query, from->subquery)
			: from->rtekind != RTE_RELATION || from->relid != query->table || !from->inh ||
				  from->tablesample || from->securityQuals)
		return false;
	if (from->rtekind == RTE_RELATION && !query->citus_key)
		query->is_readable &= is_read_by_caller(select, from);

	Substitution substitution = {query->columns};
	ListCell *cell;

	query->columns = NIL;
	foreach (cell, select->targetList)
		query->columns =
			lappend(query->columns,
					substitute((Node *) lfirst_node(TargetEntry, cell)->expr, &substitution));
	if (select->jointree->quals)
		query->conditions =
			lappend(query->conditions, substitute(select->jointree->quals, &substitution));
	return !substitution.has_no_column;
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
		IsA(key, Var) ? get_attname(query->table, ((const Var *) key)->varattno, false) : NULL;
	ListCell *cell;

	if (query->citus_key)
		return column && strcmp(column, query->citus_key) == 0;
	foreach (cell, tables_within(query->table))
		if (has_subclass(lfirst_oid(cell)) &&
			!(column && is_partitioned_by(lfirst_oid(cell), column)))
			return false;
	return true;
}

/* Names lose their outer white space, so 'a' and 'a ' are one unit, but may be on two shards. */
static bool
has_untrimmed_names(const ShardQuery *query, const Node *key)
{
	const char *space =
		"[\\s\\u0085\\u00A0\\u2000-\\u200B\\u2028\\u2029\\u202F\\u205F\\u3000\\uFEFF]";

	return IsA(key, Var) && TypeCategory(exprType(key)) == TYPCATEGORY_STRING &&
		   select_string(psprintf(
			   "SELECT 1 FROM %s WHERE %s::pg_catalog.text OPERATOR(pg_catalog.~) %s LIMIT 1",
			   quote_qualified_identifier(
				   get_namespace_name_or_temp(get_rel_namespace(query->table)),
				   get_rel_name(query->table)),
			   quote_identifier(get_attname(query->table, ((const Var *) key)->varattno, false)),
			   quote_literal_cstr(psprintf("^%s|%s$", space, space))));
}

/* The SQL names built-in functions bare, so the caller's path must not apply.  Returns the level to
 * end. */
static int
use_catalog_path(void)
{
	int level = NewGUCNestLevel();

	set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION,
					  GUC_ACTION_SAVE, true, 0, false);
	return level;
}

/* Reads the same under any settings, as it must on another server. */
static const char *
deparse(const ShardQuery *query, List *expressions, const char *before, const char *between)
{
	static const char *const settings[][2] = {
		{"datestyle", "ISO"}, {"intervalstyle", "postgres"}, {"extra_float_digits", "3"}};
	int level = use_catalog_path();
	List *context = deparse_context_for("source", query->table);
	const char *sql = "";
	ListCell *cell;

	for (size_t i = 0; i < COUNT_OF(settings); i++)
		set_config_option(settings[i][0], settings[i][1], PGC_USERSET, PGC_S_SESSION,
						  GUC_ACTION_SAVE, true, 0, false);
	foreach (cell, expressions)
		sql = psprintf("%s%s(%s)", sql, *sql ? between : before,
					   deparse_expression(lfirst(cell), context, false, true));
	AtEOXact_GUC(true, level);
	return sql;
}

static const char *
without_percents(const char *sql)
{
	return TextDatumGetCString(
		DirectFunctionCall3Coll(replace_text, DEFAULT_COLLATION_OID, CStringGetTextDatum(sql),
								CStringGetTextDatum("%"), CStringGetTextDatum("%%%%")));
}

/* Citus formats the command once more, to put in the shard's name. */
static void
write_citus_query(ShardQuery *query, const char *arguments, const char *where)
{
	const char *command =
		psprintf("SELECT pg_catalog.encode(attrib.shard_agg(pg_catalog.decode(%%L, 'base64')%s), "
				 "'base64') FROM %%%%s source%s",
				 without_percents(arguments), without_percents(where));

	query->sql = psprintf(
		"SELECT CASE WHEN success THEN pg_catalog.decode(result, 'base64') END, "
		"CASE WHEN success IS NOT TRUE THEN pg_catalog.concat_ws(': ', shardid, result) END "
		"FROM pg_catalog.run_command_on_shards(%u, pg_catalog.format(%s, pg_catalog.encode($1, "
		"'base64')))",
		query->table, quote_literal_cstr(command));
}

static bool
is_shipped(const char *sql)
{
	int level = use_catalog_path();

	SPI_connect();

	CachedPlan *plan = SPI_plan_get_cached_plan(SPI_prepare(sql, 1, (Oid[]){BYTEAOID}));
	bool is_foreign = IsA(linitial_node(PlannedStmt, plan->stmt_list)->planTree, ForeignScan);

	ReleaseCachedPlan(plan, NULL);
	SPI_finish();
	AtEOXact_GUC(true, level);
	return is_foreign;
}

/* Returns what stands in the way, or NULL. */
static const char *
write_foreign_query(ShardQuery *query, const char *arguments, const char *where)
{
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&sql);
	foreach (cell, tables_within(query->table))
	{
		Oid table = lfirst_oid(cell);
		const char *name = quote_qualified_identifier(
			get_namespace_name_or_temp(get_rel_namespace(table)), get_rel_name(table));
		const char *select =
			psprintf("SELECT attrib.shard_agg($1%s) FROM ONLY %s source%s", arguments, name, where);

		if (get_rel_relkind(table) == RELKIND_PARTITIONED_TABLE)
			continue;
		if (!may_read_all(table))
			return psprintf("The role may not read all of %s.", name);
		if (get_rel_relkind(table) == RELKIND_FOREIGN_TABLE && !is_shipped(select))
			return psprintf("The aggregate is not sent to the server of %s. Its option "
							"\"extensions\" must list attrib, and the columns and conditions must "
							"be ones that postgres_fdw sends.",
							name);
		appendStringInfo(&sql, "%s%s", sql.len > 0 ? " UNION ALL " : "", select);
	}
	query->sql = sql.data;
	return NULL;
}

/* Returns what stands in the way, or NULL. */
static const char *
write_query(ShardQuery *query, const size_t *columns, size_t count, size_t key)
{
	List *passed = NIL;

	if (!flatten(query, query->parsed))
		return "The source does more than filter one table and compute columns, or has row "
			   "security.";
	if (!query->is_readable)
		return "The role may not read all of each view and table in the source, or a view has "
			   "another owner.";
	if (count > MOST_SHIPPED_COLUMNS)
		return psprintf("The fit uses more than %d columns.", MOST_SHIPPED_COLUMNS);
	for (size_t i = 0; i < count; i++)
		passed = lappend(passed, list_nth(query->columns, (int) columns[i]));
	if (contain_mutable_functions((Node *) list_make2(passed, query->conditions)))
		return "The source has an expression that is not immutable, such as now() or a cast that "
			   "depends on the time zone.";
	if (key != NO_SLOT && !keeps_together(query, list_nth(query->columns, (int) key)))
		return "The table is not sharded by the column of units or clusters.";
	if (key != NO_SLOT && has_untrimmed_names(query, list_nth(query->columns, (int) key)))
		return "Some names of units or clusters begin or end with white space.";

	const char *arguments = deparse(query, passed, ", ", ", ");
	const char *where = deparse(query, query->conditions, " WHERE ", " AND ");

	if (!query->citus_key)
		return write_foreign_query(query, arguments, where);
	write_citus_query(query, arguments, where);
	return NULL;
}

bool
shard_query_prepare(ShardQuery *query, const size_t *columns, size_t count, size_t key)
{
	const char *obstacle = write_query(query, columns, count, key);

	if (obstacle)
		ereport(NOTICE,
				errmsg("the rows of \"%s\" are fetched, not summed on its shards",
					   get_rel_name(query->table)),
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
