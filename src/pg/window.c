/*
 * window.c
 *		What our window functions need beyond windowapi.h.
 */
#include "pg/window.h"

#include "utils/lsyscache.h"

static const WindowAggState *
node_of(WindowObject window)
{
	return ((const WindowHead *) window)->node;
}

Argument
window_argument(WindowObject window, const char *role, Node *expression)
{
	return argument_describe(role, expression, node_of(window)->ss.ps.state);
}

void
window_arguments(FunctionCallInfo fcinfo, const char *const *roles, Argument *arguments)
{
	const WindowAggState *node = node_of(PG_WINDOW_OBJECT());
	const List *expressions = castNode(WindowFunc, fcinfo->flinfo->fn_expr)->args;

	if (!IsA(node, WindowAggState) ||
		list_length(((const WindowHead *) PG_WINDOW_OBJECT())->arguments) !=
			list_length(expressions))
		elog(ERROR, "window object has an unexpected layout");
	for (int i = 0; roles[i]; i++)
		arguments[i] = window_argument(PG_WINDOW_OBJECT(), roles[i], list_nth(expressions, i));
}

KeyReader *
partition_key_readers(WindowObject window)
{
	const WindowAggState *node = node_of(window);
	const WindowAgg *plan = (const WindowAgg *) node->ss.ps.plan;
	KeyReader *readers = NEW_ARRAY(KeyReader, plan->partNumCols);

	for (int i = 0; i < plan->partNumCols; i++)
	{
		Form_pg_attribute column =
			TupleDescAttr(node->ss.ss_ScanTupleSlot->tts_tupleDescriptor, plan->partColIdx[i] - 1);

		readers[i] = key_reader_create(
			&(Argument){"PARTITION BY", getBaseType(column->atttypid), plan->partCollations[i]});
	}
	return readers;
}

bool
partition_has_no_user(WindowObject window, const KeyReader *readers)
{
	const WindowAggState *node = node_of(window);
	const WindowAgg *plan = (const WindowAgg *) node->ss.ps.plan;

	for (int i = 0; i < plan->partNumCols; i++)
	{
		NullableDatum key;

		key.value = slot_getattr(node->ss.ss_ScanTupleSlot, plan->partColIdx[i], &key.isnull);
		if (!key_is_missing(&readers[i], key))
			return false;
	}
	return plan->partNumCols > 0;
}

ExprState *
sibling_argument(FunctionCallInfo fcinfo, const char *function, int number)
{
	ListCell *cell;

	foreach (cell, node_of(PG_WINDOW_OBJECT())->funcs)
	{
		const WindowFuncExprState *sibling = lfirst(cell);
		Oid id = sibling->wfunc->winfnoid;

		if (get_func_namespace(id) == get_func_namespace(fcinfo->flinfo->fn_oid) &&
			strcmp(get_func_name(id), function) == 0 &&
			!IsA(list_nth(sibling->wfunc->args, number), Const))
			return list_nth(sibling->args, number);
	}
	return NULL;
}

void
reject_time_order(const char *function, const Argument *time)
{
	FAIL(PROBLEM_BAD_DATA, formatted("rows reach %s out of the order of %s", function, time->label),
		 .hint = "Write OVER (PARTITION BY the user ORDER BY the time), in ascending order.");
}
