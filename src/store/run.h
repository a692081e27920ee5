/*
 * run.h
 *		A store's unit of rows, in memory or in a file.  Private to store/.
 *
 * A large run of keyed rows is ordered by partition, the key's top byte.  One
 * partition of all runs together then fits in the CPU's cache, where its rows
 * are brought together by key.
 */
#ifndef ATTRIB_STORE_RUN_H
#define ATTRIB_STORE_RUN_H

#include "store/store.h"

#define PARTITION_BITS 8
#define PARTITIONS (1 << PARTITION_BITS)

/* The size to which runs grow, and of the blocks that go to and from a file. */
#define RUN_SIZE ((size_t) 1 << 20)

/* A store of up to this size travels inside its serialized state. */
#define LARGEST_INLINE_SIZE ((size_t) 4 << 20)

typedef struct CodeMap
{
	uint32_t *ours; /* by their code */
	size_t capacity;
} CodeMap;

/* Translates the codes of another process's format into ours. */
struct Origin
{
	Origin *next;
	uint64_t identity;
	CodeMap codes[];
};

struct Run
{
	Run *next;
	char *rows; /* NULL if they are in a file, at `place` */
	size_t count;
	size_t size;          /* of the memory that it holds */
	uint32_t *starts;     /* PARTITIONS + 1 row numbers, or NULL if not partitioned */
	const Origin *origin; /* NULL if its codes are ours */
	FilePlace place;
};

static inline uint64_t
row_key(const char *row)
{
	uint64_t key;

	memcpy(&key, row, sizeof key);
	return key;
}

/* Two overlapping moves beat a call to memcpy at the usual sizes. */
static ALWAYS_INLINE void
row_copy(char *to, const char *from, size_t size)
{
	if (size >= 16 && size <= 32)
	{
		memcpy(to, from, 16);
		memcpy(to + size - 16, from + size - 16, 16);
	}
	else
		memcpy(to, from, size);
}

/*
 * Copies rows to `to`, stably ordered by `bits` bits of the key that follow its
 * top `skip`.  Fills starts[0 .. 2^bits] with the row number where each begins.
 */
extern void rows_distribute(char *to, const char *from, size_t count, size_t row_size, int skip,
							int bits, uint32_t *starts);

extern void rows_translate(char *rows, size_t count, const StoreFormat *format,
						   const Origin *origin);

/* Copies some of a run's rows, with our codes, and returns the end of the copy. */
extern char *run_read(const Run *run, const StoreFormat *format, size_t first, size_t count,
					  char *to);

/* The list of all of a store's runs, the open one included. */
extern Run *store_runs(Store *store);

/* Adds a run of rows that are in a file, with a copy of `starts` if that is not NULL. */
extern Run *store_add_filed_run(Store *store, FilePlace place, size_t count,
								const uint32_t *starts);

/* Memory that counts toward the budget. */
extern void *row_memory_alloc(size_t size);
extern void row_memory_free(void *memory, size_t size);

/* Gives all stores the rows that were posted to them; or drops those for an arena's stores. */
extern void inbox_deliver(void);
extern void inbox_purge(const Arena *arena);

/* Like store_add(), but with no room for more rows. */
extern char *store_add_run(Store *store, size_t count);

/* Moves the rows that a store has in memory to the temporary file. */
extern void store_spill(Store *store);

#endif
