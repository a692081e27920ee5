/*
 * tasks.c
 *		The part of running tasks that is the same under every host.
 */
#include "base/tasks.h"

#define MOST_TASK_KINDS 32

static const TaskKind *kinds[MOST_TASK_KINDS];
static size_t kind_count;

/* This runs while the library loads, so a kind too many shows only when it is looked up. */
void
task_kind_register(const TaskKind *kind)
{
	if (kind_count < MOST_TASK_KINDS)
		kinds[kind_count++] = kind;
}

const TaskKind *
task_kind_named(const char *name)
{
	for (size_t i = 0; i < kind_count; i++)
		if (strcmp(kinds[i]->name, name) == 0)
			return kinds[i];
	FAIL(PROBLEM_INTERNAL, formatted("task kind \"%s\" is not registered", name));
}

void
run_tasks(const TaskKind *kind, size_t count, Text input, void *slots, size_t slot_size)
{
	Team *team = team_start(kind, input, count, slot_size);

	for (size_t task = 0; task < count; task++)
		memcpy(team_slot(team, task), (char *) slots + task * slot_size, slot_size);
	team_run(team, count);
	for (size_t task = 0; task < count; task++)
		memcpy((char *) slots + task * slot_size, team_slot(team, task), slot_size);
	team_stop(team);
}
