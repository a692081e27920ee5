/*
 * host.c
 *		The core's host, from PostgreSQL.  An Arena is a MemoryContext, and a Zone a pg_tz.
 */
#include "pg/pg.h"

#include <sys/mman.h>

#include "access/xact.h"
#include "catalog/pg_collation.h"
#include "miscadmin.h"
#include "pgtime.h"
#include "utils/formatting.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "base/hash.h"

#define HUGE_PAGE ((size_t) 2 << 20)
#define LARGEST_ROW_BLOCK ((size_t) 8 << 20)
#define ZEROED_AT_ONCE ((size_t) 32 << 20)
#define MOST_WARNINGS 50

static MemoryContext row_context;

static size_t
total_size(size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total) || !AllocHugeSizeIsValid(total))
		FAIL(PROBLEM_OUT_OF_MEMORY, "out of memory",
			 formatted("Failed on a request for %zu items of %zu bytes.", count, size));
	return total;
}

/* Faulting in a large array 4 kB at a time can cost more than the work done on it. */
static void *
with_huge_pages(void *memory, size_t size)
{
#ifdef MADV_HUGEPAGE
	if (UNLIKELY(size >= 2 * HUGE_PAGE))
	{
		/* The advice covers whole pages, so that it does not split the mapping for realloc. */
		size_t lead = (uintptr_t) memory % 4096;

		(void) madvise((char *) memory - lead, size + lead, MADV_HUGEPAGE);
	}
#endif
	return memory;
}

void *
host_alloc(size_t count, size_t size)
{
	size_t total = total_size(count, size);

	return with_huge_pages(MemoryContextAllocHuge(CurrentMemoryContext, total), total);
}

void *
host_alloc_zeroed(size_t count, size_t size)
{
	char *memory = host_alloc(count, size);
	size_t left = count * size;

	/* Faulting in gigabytes takes seconds, in which a cancel must be heard. */
	for (; left > ZEROED_AT_ONCE; left -= ZEROED_AT_ONCE)
	{
		memset(memory + left - ZEROED_AT_ONCE, 0, ZEROED_AT_ONCE);
		CHECK_FOR_INTERRUPTS();
	}
	return memset(memory, 0, left);
}

void *
host_resize(void *memory, size_t count, size_t size)
{
	size_t total = total_size(count, size);

	return with_huge_pages(repalloc_huge(memory, total), total);
}

void
host_free(void *memory)
{
	pfree(memory);
}

Arena *
arena_current(void)
{
	return (Arena *) CurrentMemoryContext;
}

Arena *
arena_create(void)
{
	return (Arena *) AllocSetContextCreate(CurrentMemoryContext, "attrib", ALLOCSET_DEFAULT_SIZES);
}

Arena *
arena_enter(Arena *arena)
{
	return (Arena *) MemoryContextSwitchTo((MemoryContext) arena);
}

void
arena_destroy(Arena *arena)
{
	MemoryContextDelete((MemoryContext) arena);
}

void
arena_on_release(void (*release)(void *), void *argument)
{
	MemoryContextCallback *callback = palloc(sizeof *callback);

	*callback = (MemoryContextCallback){.func = release, .arg = argument};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
}

/* Kept rows lie outside the aggregate's context: attrib.work_mem limits them, not work_mem. */
void *
host_row_alloc(size_t size)
{
	if (!row_context)
		row_context = GenerationContextCreate(TopMemoryContext, "attrib rows", 0, (Size) 64 * 1024,
											  LARGEST_ROW_BLOCK);

	size_t before = row_context->mem_allocated;
	void *memory = MemoryContextAllocHuge(row_context, size);

	/* If the context grew, this is the start of its new block. */
	return with_huge_pages(memory, row_context->mem_allocated - before);
}

size_t
host_row_budget(void)
{
	return (size_t) attrib_work_mem * 1024;
}

void
host_rows_all_freed(void)
{
	MemoryContextReset(row_context);
}

static void
report(int level, int sqlstate, Problem problem)
{
	const char *message = to_server(text_of(problem.message));
	const char *detail = problem.detail ? to_server(text_of(problem.detail)) : NULL;
	const char *hint = problem.hint ? to_server(text_of(problem.hint)) : NULL;

	ereport(level, errcode(sqlstate), errmsg_internal("%s", message),
			detail ? errdetail_internal("%s", detail) : 0, hint ? errhint("%s", hint) : 0);
}

void
host_fail(ProblemKind kind, Problem problem)
{
	static const int sqlstates[] = {[PROBLEM_BAD_ARGUMENT] = ERRCODE_INVALID_PARAMETER_VALUE,
									[PROBLEM_OUT_OF_RANGE] = ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
									[PROBLEM_BAD_DATA] = ERRCODE_DATA_EXCEPTION,
									[PROBLEM_WRONG_TYPE] = ERRCODE_DATATYPE_MISMATCH,
									[PROBLEM_UNKNOWN_COLUMN] = ERRCODE_UNDEFINED_COLUMN,
									[PROBLEM_SYNTAX] = ERRCODE_SYNTAX_ERROR,
									[PROBLEM_BAD_LITERAL] = ERRCODE_INVALID_TEXT_REPRESENTATION,
									[PROBLEM_DAMAGED_VALUE] = ERRCODE_INVALID_BINARY_REPRESENTATION,
									[PROBLEM_UNSUPPORTED] = ERRCODE_FEATURE_NOT_SUPPORTED,
									[PROBLEM_PAST_LIMIT] = ERRCODE_PROGRAM_LIMIT_EXCEEDED,
									[PROBLEM_OUT_OF_MEMORY] = ERRCODE_OUT_OF_MEMORY,
									[PROBLEM_INTERNAL] = ERRCODE_INTERNAL_ERROR};

	report(ERROR, sqlstates[kind], problem);
	pg_unreachable();
}

/* A query with many groups would otherwise repeat a warning for each. */
void
host_warn(Problem problem)
{
	static TimestampTz statement;
	static uint64_t shown[MOST_WARNINGS];
	static int shown_count;
	uint64_t hash = hash_text(text_of(problem.message));

	if (statement != GetCurrentStatementStartTimestamp())
		shown_count = 0;
	statement = GetCurrentStatementStartTimestamp();
	for (int i = 0; i < shown_count; i++)
		if (shown[i] == hash)
			return;
	if (shown_count == MOST_WARNINGS)
		return;
	shown[shown_count++] = hash;
	report(WARNING, ERRCODE_WARNING, problem);
	if (shown_count == MOST_WARNINGS)
		ereport(WARNING, errmsg("further warnings from attrib are not shown for this statement"));
}

void
host_notice(Problem problem)
{
	report(NOTICE, ERRCODE_SUCCESSFUL_COMPLETION, problem);
}

void
host_check_interrupts(void)
{
	CHECK_FOR_INTERRUPTS();
}

static int64_t
floor_divide(int64_t a, int64_t b)
{
	return a / b - (a % b < 0);
}

int64_t
host_day_number(Instant at, const Zone *zone)
{
	int64_t seconds = floor_divide(at, USECS_PER_SEC);

	if (zone)
	{
		pg_time_t unix_time =
			seconds + (int64_t) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY;

		seconds += pg_localtime(&unix_time, (const pg_tz *) zone)->tm_gmtoff;
	}
	return floor_divide(seconds, SECS_PER_DAY);
}

Text
host_lower_case(Text text)
{
	const char *string = to_server(text);

	return from_server(text_of(str_tolower(string, strlen(string), DEFAULT_COLLATION_OID)));
}
