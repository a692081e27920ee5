/*
 * warnings.c
 *		Raises warnings, and keeps them for a report that is being made.
 */
#include "base/warnings.h"

static Warnings *keeper;

static void
stop_keeping(void *warnings)
{
	if (keeper == warnings)
		keeper = NULL;
}

Warnings *
warnings_keep(void)
{
	keeper = NEW(Warnings);
	keeper->arena = arena_current();
	arena_on_release(stop_keeping, keeper);
	return keeper;
}

static void
keep(Problem problem)
{
	Arena *outer = arena_enter(keeper->arena);
	Text text =
		text_of(formatted("%s. %s %s", problem.message, problem.detail ? problem.detail : "",
						  problem.hint ? problem.hint : ""));

	arena_enter(outer);
	for (size_t i = 0; i < keeper->count; i++)
		if (text_equal(keeper->items[i], text))
			return;
	keeper->items[keeper->count++] = text;
}

void
raise_warning(Problem problem)
{
	if (keeper && keeper->count < COUNT_OF(keeper->items))
		keep(problem);
	host_warn(problem);
}
