/*
 * tasks.c
 *		A team without workers, and progress that nobody sees.
 *
 * Tasks run last to first, so that a test notices one that relies on another.
 */
#include "base/tasks.h"

struct Team
{
	const TaskKind *kind;
	Arena *arena;
	void *context;
	void **slots;
};

static void *
aligned_zeros(size_t size)
{
	char *memory = NEW_ZEROS(char, size + TASK_ALIGNMENT);

	return memory + -(uintptr_t) memory % TASK_ALIGNMENT;
}

Team *
team_start(const TaskKind *kind, Text input, size_t slot_count, size_t slot_size)
{
	Arena *arena = arena_create();
	Arena *outer = arena_enter(arena);
	Team *team = NEW(Team);
	char *copy = aligned_zeros(input.length);

	if (input.length > 0)
		memcpy(copy, input.bytes, input.length);
	*team = (Team){task_kind_named(kind->name), arena, kind->prepare((Text){copy, input.length}),
				   NEW_ARRAY(void *, slot_count)};
	for (size_t task = 0; task < slot_count; task++)
		team->slots[task] = aligned_zeros(slot_size);
	arena_enter(outer);
	return team;
}

void *
team_slot(Team *team, size_t task)
{
	return team->slots[task];
}

void
team_run(Team *team, size_t count)
{
	for (size_t task = count; task-- > 0;)
	{
		Arena *scratch = arena_create();
		Arena *outer = arena_enter(scratch);

		team->kind->run(team->context, task, team->slots[task]);
		arena_enter(outer);
		arena_destroy(scratch);
	}
}

void
team_stop(Team *team)
{
	arena_destroy(team->arena);
}

void
progress_stage(const char *name, uint64_t steps)
{
}

void
progress_rename(const char *name)
{
}

void
progress_expect(uint64_t steps)
{
}

void
progress_add(uint64_t steps)
{
}
