/*
 * host.h
 *		What the core asks of the program that it runs in.
 *
 * pg/host.c supplies these from PostgreSQL, and test/unit/host.c from libc.
 * An error or a cancel leaves by longjmp, so the core holds nothing that an
 * arena does not release.
 */
#ifndef ATTRIB_BASE_HOST_H
#define ATTRIB_BASE_HOST_H

#include "base/compiler.h"
#include "base/text.h"

/* Memory comes from the current arena, lives as long as that, and is never NULL. */
typedef struct Arena Arena;

extern void *host_alloc(size_t count, size_t size);
extern void *host_alloc_zeroed(size_t count, size_t size);
extern void *host_resize(void *memory, size_t count, size_t size); /* stays in its arena */
extern void host_free(void *memory);

#define NEW(Type) ((Type *) host_alloc_zeroed(1, sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type *) host_alloc(count, sizeof(Type)))
#define NEW_ZEROS(Type, count) ((Type *) host_alloc_zeroed(count, sizeof(Type)))

/* Makes room for `needed` items in an allocated array that has room for `capacity`. */
#define RESERVE(array, capacity, needed)                                                           \
	do                                                                                             \
	{                                                                                              \
		if (UNLIKELY((needed) > (capacity)))                                                       \
		{                                                                                          \
			size_t room_ = GREATER((size_t) (needed), 2 * (size_t) (capacity));                    \
			(array) = host_resize(array, room_, sizeof(__typeof__(*(array))));                     \
			(capacity) = room_;                                                                    \
		}                                                                                          \
	} while (0)

extern Arena *arena_current(void);
extern Arena *arena_create(void);        /* a child of the current arena */
extern Arena *arena_enter(Arena *arena); /* returns the one that was current */
extern void arena_destroy(Arena *arena);
extern void arena_on_release(void (*release)(void *), void *argument); /* of the current one */

/* Memory for kept rows, which lasts until host_free(), and the bytes that they may take. */
extern void *host_row_alloc(size_t size);
extern void host_rows_all_freed(void);
extern size_t host_row_budget(void);

/* Each kind has its SQLSTATE. */
typedef enum ProblemKind
{
	PROBLEM_BAD_ARGUMENT,   /* 22023 */
	PROBLEM_OUT_OF_RANGE,   /* 22003 */
	PROBLEM_BAD_DATA,       /* 22000 */
	PROBLEM_WRONG_TYPE,     /* 42804 */
	PROBLEM_UNKNOWN_COLUMN, /* 42703 */
	PROBLEM_SYNTAX,         /* 42601 */
	PROBLEM_BAD_LITERAL,    /* 22P02 */
	PROBLEM_DAMAGED_VALUE,  /* 22P03 */
	PROBLEM_UNSUPPORTED,    /* 0A000 */
	PROBLEM_PAST_LIMIT,     /* 54000 */
	PROBLEM_OUT_OF_MEMORY,  /* 53200 */
	PROBLEM_INTERNAL        /* XX000 */
} ProblemKind;

/* In UTF-8, and in the style of PostgreSQL's messages.  Detail and hint may be NULL. */
typedef struct Problem
{
	const char *message;
	const char *detail;
	const char *hint;
} Problem;

extern _Noreturn void host_fail(ProblemKind kind, Problem problem);
extern void host_warn(Problem problem);     /* a statement shows each warning once */
extern void raise_warning(Problem problem); /* calls host_warn; see warnings.h */
extern void host_notice(Problem problem);

#define FAIL(kind, ...) host_fail(kind, (Problem){__VA_ARGS__})
#define WARN(...) raise_warning((Problem){__VA_ARGS__})
#define NOTE(...) host_notice((Problem){__VA_ARGS__})

/* Call this at least every few milliseconds. */
extern void host_check_interrupts(void);

/*
 * A place in a temporary file.  It is plain data, and stays valid in the
 * leader of a parallel query after the worker that wrote it has gone.
 */
typedef struct FilePlace
{
	uint64_t volume;
	uint64_t file;
	uint64_t offset;
} FilePlace;

extern FilePlace host_file_end(void); /* where the next bytes will go */
extern void host_file_append(const void *bytes, size_t size);
extern void host_file_publish(void); /* lets other processes read what was appended */
extern void host_file_unused(void);  /* no store of this process needs it any more */
extern void host_file_read(FilePlace place, void *bytes, size_t size);

/* Times are microseconds from 2000-01-01 00:00 UTC, and durations microseconds. */
typedef int64_t Instant;
typedef int64_t Duration;
typedef struct Zone Zone;

#define ONE_MINUTE INT64_C(60000000)
#define ONE_DAY (1440 * ONE_MINUTE)
#define FOREVER INT64_MAX

/* Whether more than `limit` passed from `from` to `to`, which is not before it. */
static inline bool
longer_than(Instant from, Instant to, Duration limit)
{
	return limit != FOREVER && (uint64_t) to - (uint64_t) from > (uint64_t) limit;
}

extern int64_t host_day_number(Instant at, const Zone *zone); /* a NULL zone is UTC */
extern Text host_lower_case(Text text);

typedef enum Literal
{
	LITERAL_BOOLEAN,   /* 0 or 1 */
	LITERAL_INTERVAL,  /* a Duration, which may be negative */
	LITERAL_TIMESTAMP, /* an Instant, as written */
	LITERAL_TIMESTAMPTZ
} Literal;

/* Reads text as SQL does.  Returns false if it is not of that type. */
extern bool host_read_literal(Literal type, Text text, int64_t *value);
extern const Zone *host_zone(Text name); /* or NULL */

#endif
