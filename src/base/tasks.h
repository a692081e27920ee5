/*
 * tasks.h
 *		What a fit asks of its host: other processes to share its work, and a
 *		way to show its progress.
 *
 * Tasks are numbered from 0.  All read one flat input, which holds no pointers,
 * and each writes to its own slot.  Any process may run any task, and there may
 * be no process but the caller.  So that this changes no result, seed by task
 * number, and add up the slots in order.
 *
 *		static const TaskKind chain_tasks = {"chain", open_data, advance_chain};
 *		REGISTER_TASK_KIND(chain_tasks)
 *
 *		Team *team = team_start(&chain_tasks, data, chains, sizeof(Chain));
 *
 *		while (!converged(team))
 *			team_run(team, chains);
 *		team_stop(team);
 *
 * pg/tasks.c and pg/progress.c supply these from PostgreSQL, and
 * test/unit/tasks.c without workers.
 */
#ifndef ATTRIB_BASE_TASKS_H
#define ATTRIB_BASE_TASKS_H

#include "base/host.h"

/* The input and every slot start at a multiple of this. */
#define TASK_ALIGNMENT 64

typedef struct TaskKind
{
	const char *name;

	/*
	 * Runs once in each process, before its first task.  The input and what
	 * this allocates last until the team stops.  Returns the context of run().
	 */
	void *(*prepare)(Text input);

	/* Runs in an arena that is then released.  It may raise errors and read published files. */
	void (*run)(void *context, size_t task, void *slot);
} TaskKind;

/* Workers find a kind by its name. */
extern void task_kind_register(const TaskKind *kind);
extern const TaskKind *task_kind_named(const char *name);

#define REGISTER_TASK_KIND(kind)                                                                   \
	__attribute__((constructor)) static void register_##kind(void)                                 \
	{                                                                                              \
		task_kind_register(&(kind));                                                               \
	}

/*
 * A team keeps its workers from round to round: starting costs milliseconds,
 * and a round microseconds.  It copies the input.  Stop one team before
 * starting the next or scanning a source; an error stops it too.
 */
typedef struct Team Team;

extern Team *team_start(const TaskKind *kind, Text input, size_t slot_count, size_t slot_size);

/*
 * Slots start zeroed and keep their bytes until the team stops.  Between rounds
 * they are the caller's, so they also carry a round's parameters and a chain's state.
 */
extern void *team_slot(Team *team, size_t task);

/* Runs tasks 0 to count - 1, which start in that order, and waits for them. */
extern void team_run(Team *team, size_t count);
extern void team_stop(Team *team);

/* One round, on an array of `count` slots that the caller has filled or zeroed. */
extern void run_tasks(const TaskKind *kind, size_t count, Text input, void *slots,
					  size_t slot_size);

/*
 * Begins a stage of a fit, named in a few lower-case words that outlive it, and
 * with this many steps; 0 if that is unknown.  Not for use in a task.
 */
extern void progress_stage(const char *name, uint64_t steps);

/* Names the next part of a stage, whose count and time left run on.  Not for use in a task. */
extern void progress_rename(const char *name);

/* Revises the number of steps in the whole stage.  Not for use in a task. */
extern void progress_expect(uint64_t steps);

/* Counts finished steps, in a task or outside, and checks for interrupts.  Takes about 50 ns. */
extern void progress_add(uint64_t steps);

#endif
