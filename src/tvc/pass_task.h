/*
 * pass_task.h
 *		What the caller of a pass and its tasks agree on.  Private to the two.
 *
 * The input is an Order, the panel's scalings and chunks, the candidates, the
 * first stage, and the rows if they are not in a file.  A slot is Sums, or a
 * matrix of scores, or an Accuracy that is followed by each group's effect.
 */
#ifndef ATTRIB_TVC_PASS_TASK_H
#define ATTRIB_TVC_PASS_TASK_H

#include "base/tasks.h"
#include "tvc/group.h"
#include "tvc/pass.h"

#define ACCURACY_LENGTH (sizeof(Accuracy) / sizeof(double))

typedef enum PassKind
{
	PASS_SUMS,
	PASS_SCORES,
	PASS_EFFECTS
} PassKind;

typedef struct Order
{
	PassKind kind;
	size_t candidate_count;
	size_t task_count;
	bool sums_exponentials;
	size_t width;
	size_t chunk_count;
	bool is_filed;
	bool has_first_stage;
} Order;

/* The curves follow. */
typedef struct CandidateHeader
{
	Equation equation;
	bool has_curves;
	bool is_split;
} CandidateHeader;

extern const TaskKind pass_tasks;

static inline Span
chunks_of_task(size_t chunks, size_t task, size_t tasks)
{
	return (Span){chunks * task / tasks, chunks * (task + 1) / tasks};
}

#endif
