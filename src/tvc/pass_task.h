/*
 * pass_task.h
 *		What the caller of a pass and its tasks agree on.  Private to the two.
 *
 * The input is a Division, the panel's scalings and chunks, the rows if they are
 * not in a file, and an Order.  A slot is CurveSums, or a matrix of scores, or an
 * Accuracy that is followed by each group's effect.
 */
#ifndef ATTRIB_TVC_PASS_TASK_H
#define ATTRIB_TVC_PASS_TASK_H

#include "base/tasks.h"
#include "tvc/group.h"
#include "tvc/order.h"

#define ACCURACY_LENGTH (sizeof(Accuracy) / sizeof(double))

/* Of a panel into tasks. */
typedef struct Division
{
	size_t task_count;
	size_t width;
	size_t chunk_count;
	size_t held_size;
	bool is_filed;
} Division;

extern const TaskKind pass_tasks;

static inline Span
chunks_of_task(size_t chunks, size_t task, size_t tasks)
{
	return (Span){chunks * task / tasks, chunks * (task + 1) / tasks};
}

#endif
