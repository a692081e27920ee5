/*
 * host.c
 *		The core's host, from libc.  Each allocation is its own, so that the
 *		sanitizers see its bounds, and the temporary file is a block of memory.
 */
#include <ctype.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

typedef struct Block
{
	struct Block *next;
	struct Block **link;
	Arena *arena;
	size_t size;
} Block;

typedef struct Release
{
	struct Release *next;
	void (*function)(void *);
	void *argument;
} Release;

struct Arena
{
	Block *blocks;
	Release *releases;
	size_t size;
	bool is_destroyed;
};

size_t test_row_budget = (size_t) 256 << 20;
size_t test_largest_allocation = (size_t) 16 << 30;
int test_warning_count;
int test_fresh_byte;
void (*test_on_problem)(ProblemKind kind, Problem problem);
void (*test_on_interrupt_check)(void);

static Arena top_arena;
static Arena row_arena;
static Arena *current = &top_arena;
static jmp_buf *handler;
static ProblemKind raised;
static char *file;
static size_t file_size;
static size_t file_capacity;

static void *
allocate(Arena *arena, size_t count, size_t size)
{
	size_t total;
	Block *block = __builtin_mul_overflow(count, size, &total) || total > test_largest_allocation
					   ? NULL
					   : malloc(sizeof(Block) + total);

	if (!block)
		FAIL(PROBLEM_OUT_OF_MEMORY, "out of memory");
	*block = (Block){arena->blocks, &arena->blocks, arena, total};
	if (block->next)
		block->next->link = &block->next;
	arena->blocks = block;
	arena->size += total;
	return test_fresh_byte ? memset(block + 1, test_fresh_byte, total) : block + 1;
}

void *
host_alloc(size_t count, size_t size)
{
	return allocate(current, count, size);
}

void *
host_alloc_zeroed(size_t count, size_t size)
{
	return memset(host_alloc(count, size), 0, count * size);
}

void *
host_resize(void *memory, size_t count, size_t size)
{
	const Block *old = (Block *) memory - 1;
	void *resized = allocate(old->arena, count, size);

	memcpy(resized, memory, LESSER(old->size, count * size));
	host_free(memory);
	return resized;
}

void
host_free(void *memory)
{
	Block *block = (Block *) memory - 1;

	*block->link = block->next;
	if (block->next)
		block->next->link = block->link;
	block->arena->size -= block->size;
	free(block);
}

Arena *
arena_current(void)
{
	return current;
}

static void
destroy_child(void *child)
{
	arena_destroy(child);
}

/* The struct itself belongs to the parent, which may thus destroy it a second time. */
Arena *
arena_create(void)
{
	Arena *arena = NEW(Arena);

	arena_on_release(destroy_child, arena);
	return arena;
}

Arena *
arena_enter(Arena *arena)
{
	Arena *outer = current;

	current = arena;
	return outer;
}

void
arena_destroy(Arena *arena)
{
	if (arena->is_destroyed)
		return;
	arena->is_destroyed = true;
	for (Release *release = arena->releases; release; release = release->next)
		release->function(release->argument);
	for (Block *block = arena->blocks, *next; block; block = next)
	{
		next = block->next;
		free(block);
	}
}

void
arena_on_release(void (*release)(void *), void *argument)
{
	Release *entry = NEW(Release);

	*entry = (Release){current->releases, release, argument};
	current->releases = entry;
}

void *
host_row_alloc(size_t size)
{
	return allocate(&row_arena, size, 1);
}

size_t
host_row_budget(void)
{
	return test_row_budget;
}

void
host_rows_all_freed(void)
{
	if (row_arena.blocks)
		FAIL(PROBLEM_INTERNAL, "the row arena is not empty");
}

size_t
test_row_arena_size(void)
{
	return row_arena.size;
}

void
host_fail(ProblemKind kind, Problem problem)
{
	raised = kind;
	if (test_on_problem)
		test_on_problem(kind, problem);
	if (handler)
		longjmp(*handler, 1);
	printf("Bail out! %s: %s\n", problem.message, problem.detail ? problem.detail : "");
	exit(1);
}

bool
raises(void (*body)(void *), void *argument, ProblemKind *kind)
{
	Arena *arena = NEW(Arena);
	Arena *outer = arena_enter(arena);
	jmp_buf *outer_handler = handler;
	jmp_buf here;
	volatile bool failed = true;

	handler = &here;
	if (setjmp(here) == 0)
	{
		body(argument);
		failed = false;
	}
	handler = outer_handler;
	*kind = raised;
	arena_enter(outer);
	arena_destroy(arena);
	host_free(arena);
	return failed;
}

void
host_warn(Problem problem)
{
	test_warning_count++;
	if (test_on_problem)
		test_on_problem(PROBLEM_BAD_DATA, problem);
}

void
host_notice(Problem problem)
{
}

void
host_check_interrupts(void)
{
	if (test_on_interrupt_check)
		test_on_interrupt_check();
}

FilePlace
host_file_end(void)
{
	return (FilePlace){.offset = file_size};
}

void
host_file_append(const void *bytes, size_t size)
{
	if (!file)
		file = allocate(&top_arena, 0, 1);
	RESERVE(file, file_capacity, file_size + size);
	memcpy(file + file_size, bytes, size);
	file_size += size;
}

void
host_file_publish(void)
{
}

void
host_file_unused(void)
{
}

void
host_file_read(FilePlace place, void *bytes, size_t size)
{
	if (place.offset + size > file_size)
		FAIL(PROBLEM_INTERNAL, "read past the end of the temporary file");
	memcpy(bytes, file + place.offset, size);
}

size_t
test_file_size(void)
{
	return file_size;
}

int64_t
host_day_number(Instant at, const Zone *zone)
{
	return at / ONE_DAY - (at % ONE_DAY < 0);
}

Text
host_lower_case(Text text)
{
	char *lower = (char *) text_copy(text).bytes;

	for (size_t i = 0; i < text.length; i++)
		lower[i] = (char) tolower((unsigned char) lower[i]);
	return (Text){lower, text.length};
}

/* A few of SQL's spellings: true, false, and whole days, which as a time count from 2000. */
bool
host_read_literal(Literal type, Text text, int64_t *value)
{
	if (type == LITERAL_BOOLEAN)
	{
		*value = text_equal(text, TEXT("true"));
		return *value || text_equal(text, TEXT("false"));
	}

	char *unit;
	int64_t days = strtoll(text_copy(text).bytes, &unit, 10);

	return strcmp(unit, " days") == 0 && !__builtin_mul_overflow(days, ONE_DAY, value);
}

const Zone *
host_zone(Text name)
{
	return text_equal(name, TEXT("UTC")) ? (const Zone *) "UTC" : NULL;
}
