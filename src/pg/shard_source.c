/*
 * shard_source.c
 *		Flattens views and subqueries into expressions over one table.
 */
#include "pg/shard_source.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_relation.h"
#include "parser/parsetree.h"
#include "utils/guc.h"
#include "utils/ruleutils.h"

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

bool
flatten_source(FlatSource *flat, const Query *select)
{
	if (!works_row_by_row(select))
		return false;

	const RangeTblEntry *from =
		rt_fetch(linitial_node(RangeTblRef, select->jointree->fromlist)->rtindex, select->rtable);

	check_stack_depth();
	if (from->rtekind == RTE_SUBQUERY
			? !flatten_source(flat, from->subquery)
			: from->rtekind != RTE_RELATION || from->relid != flat->table || !from->inh ||
				  from->tablesample || from->securityQuals)
		return false;
	if (from->rtekind == RTE_RELATION)
		flat->has_other_reader = !is_read_by_caller(select, from);

	Substitution substitution = {flat->columns};
	ListCell *cell;

	flat->columns = NIL;
	foreach (cell, select->targetList)
		flat->columns =
			lappend(flat->columns,
					substitute((Node *) lfirst_node(TargetEntry, cell)->expr, &substitution));
	if (select->jointree->quals)
		flat->conditions =
			lappend(flat->conditions, substitute(select->jointree->quals, &substitution));
	return !substitution.has_no_column;
}

int
use_catalog_path(void)
{
	int level = NewGUCNestLevel();

	set_for_now("search_path", "pg_catalog, pg_temp");
	return level;
}

const char *
expressions_as_sql(const FlatSource *flat, List *expressions, const char *before,
				   const char *between)
{
	int level = use_catalog_path();
	List *context = deparse_context_for("source", flat->table);
	const char *sql = "";
	ListCell *cell;

	set_for_now("datestyle", "ISO");
	set_for_now("intervalstyle", "postgres");
	set_for_now("extra_float_digits", "3");
	foreach (cell, expressions)
		sql = psprintf("%s%s(%s)", sql, *sql ? between : before,
					   deparse_expression(lfirst(cell), context, false, true));
	AtEOXact_GUC(true, level);
	return sql;
}
