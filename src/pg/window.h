/*
 * window.h
 *		What our window functions need beyond windowapi.h.
 */
#ifndef ATTRIB_PG_WINDOW_H
#define ATTRIB_PG_WINDOW_H

#include "pg/key.h"

#include "executor/executor.h"
#include "windowapi.h"

/*
 * The first members of the private WindowObjectData in nodeWindowAgg.c, which
 * are the same from PostgreSQL 8.4 to 18.  The API alone hides the partition's
 * key, so rows without a user would pass for one user; and it fetches a row
 * anew for each argument, which doubles the cost of reading ahead.
 */
typedef struct WindowHead
{
	NodeTag type;
	WindowAggState *node;
	List *arguments; /* of ExprState */
} WindowHead;

extern Argument window_argument(WindowObject window, const char *role, Node *expression);

/* Describes the arguments, whose names `roles` lists up to a NULL. */
extern void window_arguments(FunctionCallInfo fcinfo, const char *const *roles,
							 Argument *arguments);

static inline NullableDatum
current_argument(WindowObject window, int number)
{
	NullableDatum result;

	result.value = WinGetFuncArgCurrent(window, number, &result.isnull);
	return result;
}

/* An argument on a row of the partition.  What it points to lasts until the next fetch. */
static inline NullableDatum
argument_at(WindowObject window, int number, int64 position)
{
	NullableDatum result;

	if (position == WinGetCurrentPosition(window))
		return current_argument(window, number);
	result.value = WinGetFuncArgInPartition(window, number, (int) position, WINDOW_SEEK_HEAD, false,
											&result.isnull, NULL);
	return result;
}

/* Reads the partition onward from the current row.  No other fetch may come between. */
typedef struct WindowRow
{
	WindowObject window;
	int lead; /* the argument that is evaluated on moving to a row */
	NullableDatum lead_value;
	int ahead;
} WindowRow;

static inline WindowRow
window_current_row(WindowObject window, int lead)
{
	return (WindowRow){window, lead, current_argument(window, lead), 0};
}

static inline bool
window_next_row(WindowRow *row)
{
	bool is_out;

	row->lead_value.value =
		WinGetFuncArgInPartition(row->window, row->lead, ++row->ahead, WINDOW_SEEK_CURRENT, false,
								 &row->lead_value.isnull, &is_out);
	return !is_out;
}

/* Evaluating the lead left the row in the node's expression context. */
static inline NullableDatum
row_expression(const WindowRow *row, ExprState *expression)
{
	NullableDatum result;

	result.value = ExecEvalExpr(
		expression, ((const WindowHead *) row->window)->node->ss.ps.ps_ExprContext, &result.isnull);
	return result;
}

static inline ExprState *
argument_expression(WindowObject window, int number)
{
	return list_nth(((const WindowHead *) window)->arguments, number);
}

static inline NullableDatum
row_argument(const WindowRow *row, int number)
{
	return row_expression(row, argument_expression(row->window, number));
}

extern _Noreturn void reject_time_order(const char *function, const Argument *time);

/* Whether there is a PARTITION BY, and all its columns are NULL or blank in the current row. */
extern bool partition_has_no_user(WindowObject window, const KeyReader *readers);
extern KeyReader *partition_key_readers(WindowObject window);

/* An argument, not a literal, of another of our functions over the same window; or NULL. */
extern ExprState *sibling_argument(FunctionCallInfo fcinfo, const char *function, int number);

#endif
