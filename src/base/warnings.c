/*
 * warnings.c
 *		Raises warnings, and keeps them for the fit or the report that is being made.
 */
#include "base/warnings.h"

#define MOST_KEPT 50

/* The source of a fit may itself fit or report, so keepers nest. */
typedef struct Keeper
{
	Table *warnings;
	Arena *arena;
	struct Keeper *outer;
} Keeper;

static Keeper *innermost;

Table *
warnings_new(void)
{
	static const Column columns[] = {
		{"message", COLUMN_TEXT}, {"detail", COLUMN_TEXT}, {"hint", COLUMN_TEXT}};

	return TABLE_NEW(columns);
}

/* An error may release their arenas in any order. */
static void
stop_keeping(void *keeper)
{
	Keeper **link = &innermost;

	while (*link != keeper)
		link = &(*link)->outer;
	*link = (*link)->outer;
}

const Table *
warnings_keep(void)
{
	Keeper *keeper = NEW(Keeper);

	*keeper = (Keeper){warnings_new(), arena_current(), innermost};
	arena_on_release(stop_keeping, keeper);
	innermost = keeper;
	return keeper->warnings;
}

static Cell
kept_text(const char *string)
{
	return (Cell){.text = string ? text_copy(text_of(string)) : NO_TEXT};
}

static void
keep(Keeper *keeper, Problem problem)
{
	Table *kept = keeper->warnings;

	for (size_t row = 0; row < kept->row_count; row++)
		if (text_equal(table_cell(kept, row, 0).text, text_of(problem.message)))
			return;

	Arena *outer = arena_enter(keeper->arena);

	TABLE_ADD(kept, kept_text(problem.message), kept_text(problem.detail), kept_text(problem.hint));
	arena_enter(outer);
}

void
raise_warning(Problem problem)
{
	if (innermost && innermost->warnings->row_count < MOST_KEPT)
		keep(innermost, problem);
	host_warn(problem);
}
