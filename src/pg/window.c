/*
 * window.c
 *		What our window functions need beyond windowapi.h.
 */
#include "pg/window.h"

#include "pg/events.h"

static const WindowAggState *
node_of(WindowObject window)
{
	return ((const WindowHead *) window)->node;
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
		arguments[i] = argument_describe(roles[i], list_nth(expressions, i), node->ss.ps.state);
}

bool
partition_has_no_user(WindowObject window)
{
	const WindowAggState *node = node_of(window);
	const WindowAgg *plan = (const WindowAgg *) node->ss.ps.plan;
	TupleTableSlot *row = node->ss.ss_ScanTupleSlot;

	for (int i = 0; i < plan->partNumCols; i++)
	{
		NullableDatum key;

		key.value = slot_getattr(row, plan->partColIdx[i], &key.isnull);
		if (!is_missing_user(
				TupleDescAttr(row->tts_tupleDescriptor, plan->partColIdx[i] - 1)->atttypid, key))
			return false;
	}
	return plan->partNumCols > 0;
}

void
reject_time_order(const char *function, const Argument *time)
{
	FAIL(PROBLEM_BAD_DATA, formatted("rows reach %s out of the order of %s", function, time->label),
		 .hint = "Write OVER (PARTITION BY the user ORDER BY the time), in ascending order.");
}
