/*
 * store.c
 *		Adds rows to a store, within the memory that all stores share.
 *
 * Rows go to the end of the open run.  Runs double in size and never move, so
 * a small group stays small and a large one wastes at most one run.  When the
 * budget is used up, every store spills: hash aggregation never evicts a group,
 * so the one that asks for memory may hold next to none of it.
 */
#include "store/run.h"

/* Among many groups each run costs a cache miss, so the second is already large. */
#define FIRST_RUN_SIZE 256
#define SECOND_RUN_SIZE 1024

/* Fewer rows than this are not worth the partitions' starts. */
#define FEWEST_PARTITIONED_ROWS 2048

/* Keeps row numbers within a spilled run in 32 bits. */
#define MOST_RUN_ROWS (UINT32_C(1) << 31)

#define MOST_PREFETCHED_RUNS 4
#define PREFETCHED_SIZE 768
#define CACHE_LINE 64

static Store *holders;
static size_t held_size;
static size_t filers; /* stores that have rows in a file */

StoreFormat *
store_format_create(size_t row_size, size_t key_size, size_t code_offset, size_t code_count,
					uint64_t identity)
{
	StoreFormat *format = NEW(StoreFormat);

	*format = (StoreFormat){.row_size = row_size,
							.key_size = key_size,
							.code_offset = code_offset,
							.code_count = code_count,
							.dictionaries = NEW_ARRAY(Dictionary *, code_count),
							.identity = identity,
							.arena = arena_current()};
	for (size_t i = 0; i < code_count; i++)
		format->dictionaries[i] = dictionary_create();
	return format;
}

void *
row_memory_alloc(size_t size)
{
	void *memory = host_row_alloc(size);

	held_size += size;
	return memory;
}

void
row_memory_free(void *memory, size_t size)
{
	host_free(memory);
	held_size -= size;
	if (held_size == 0)
		host_rows_all_freed();
}

/* Allocates `size` bytes in all: the run, its starts if it is partitioned, and its rows. */
static Run *
hold_run(Store *store, size_t size, bool partitioned)
{
	Run *run = row_memory_alloc(size);
	uint32_t *after = (uint32_t *) (run + 1);

	*run = (Run){.rows = (char *) (partitioned ? after + PARTITIONS + 1 : after),
				 .size = size,
				 .starts = partitioned ? after : NULL};
	if (!store->holder_link)
	{
		store->next_holder = holders;
		if (holders)
			holders->holder_link = &store->next_holder;
		store->holder_link = &holders;
		holders = store;
	}
	return run;
}

static void
free_run(Run *run)
{
	row_memory_free(run, run->size);
}

static void
add_closed_run(Store *store, Run *run)
{
	run->next = store->runs;
	store->runs = run;
	store->closed_rows += run->count;
}

static size_t
open_row_count(const Store *store)
{
	return store->open ? (size_t) (store->free - store->open->rows) / store->format->row_size : 0;
}

uint64_t
store_row_count(const Store *store)
{
	inbox_deliver();
	return store->closed_rows + open_row_count(store);
}

Run *
store_runs(Store *store)
{
	if (!store->open)
		return store->runs;
	store->open->count = open_row_count(store);
	store->open->next = store->runs;
	return store->open;
}

void
store_prefetch(const Store *store)
{
	const Run *run = store->open ? store->open : store->runs;

	for (int i = 0; run && i < MOST_PREFETCHED_RUNS; i++)
	{
		for (size_t at = 0; at < PREFETCHED_SIZE; at += CACHE_LINE)
			__builtin_prefetch((const char *) run + at);
		run = run == store->open ? store->runs : run->next;
	}
}

static void
close_open_run(Store *store)
{
	if (store->open)
		add_closed_run(store, store_runs(store));
	store->open = NULL;
	store->free = store->end = NULL;
}

/* Drops the rows in memory.  The store's format may be gone by now. */
static void
release_memory(Store *store)
{
	if (!store->holder_link)
		return;
	if (store->open)
		free_run(store->open);
	store->open = NULL;
	store->free = store->end = NULL;
	for (Run **link = &store->runs; *link;)
	{
		Run *run = *link;

		if (run->rows)
		{
			*link = run->next;
			store->closed_rows -= run->count;
			free_run(run);
		}
		else
			link = &run->next;
	}

	*store->holder_link = store->next_holder;
	if (store->next_holder)
		store->next_holder->holder_link = store->holder_link;
	store->holder_link = NULL;
}

static void
end_store(void *store)
{
	inbox_purge(((Store *) store)->arena);
	release_memory(store);
	if (((Store *) store)->has_filed && --filers == 0)
		host_file_unused();
}

void
store_start(Store *store, StoreFormat *format)
{
	*store = (Store){.format = format, .arena = arena_current()};
	format->stores_started++;
	format->recent = store;
	arena_on_release(end_store, store);
}

Run *
store_add_filed_run(Store *store, FilePlace place, size_t count, const uint32_t *starts)
{
	size_t starts_size = starts ? (PARTITIONS + 1) * sizeof *starts : 0;
	Arena *outer = arena_enter(store->arena);
	Run *run = host_alloc(sizeof(Run) + starts_size, 1);

	arena_enter(outer);
	*run = (Run){.count = count, .place = place};
	filers += !store->has_filed;
	store->has_filed = true;
	if (starts)
		run->starts = memcpy(run + 1, starts, starts_size);
	add_closed_run(store, run);
	return run;
}

static Run *
partitioned_copy(Store *store, const char *rows, size_t count)
{
	size_t row_size = store->format->row_size;
	Run *run =
		hold_run(store, sizeof(Run) + (PARTITIONS + 1) * sizeof(uint32_t) + count * row_size, true);

	run->count = count;
	rows_distribute(run->rows, rows, count, row_size, 0, PARTITION_BITS, run->starts);
	return run;
}

static void
partition_held_runs(Store *store)
{
	for (Run **link = &store->runs; *link; link = &(*link)->next)
	{
		Run *loose = *link;

		if (!loose->rows || loose->starts)
			continue;
		*link = partitioned_copy(store, loose->rows, loose->count);
		(*link)->next = loose->next;
		free_run(loose);
	}
}

/*
 * Writes the held runs from `first` on as one run, so that a scan reads each
 * partition in one piece.  Returns the first run that did not fit, or NULL.
 */
static const Run *
spill_runs(Store *store, const Run *first, bool partitioned)
{
	size_t row_size = store->format->row_size;
	FilePlace place = host_file_end();
	uint32_t starts[PARTITIONS + 1];
	size_t count = 0;
	const Run *rest = first;

	for (size_t planned = 0; rest && planned < MOST_RUN_ROWS; rest = rest->next)
		planned += rest->rows ? rest->count : 0;
	starts[0] = 0;
	for (size_t part = 0; part < (partitioned ? PARTITIONS : 1); part++)
	{
		for (const Run *run = first; run != rest; run = run->next)
		{
			if (!run->rows)
				continue;

			size_t from = partitioned ? run->starts[part] : 0;
			size_t to = partitioned ? run->starts[part + 1] : run->count;

			host_file_append(run->rows + from * row_size, (to - from) * row_size);
			count += to - from;
		}
		starts[part + 1] = (uint32_t) count;
	}
	if (count > 0)
		store_add_filed_run(store, place, count, partitioned ? starts : NULL);
	return rest;
}

void
store_spill(Store *store)
{
	size_t held_rows = 0;

	close_open_run(store);
	for (const Run *run = store->runs; run; run = run->next)
		held_rows += run->rows ? run->count : 0;

	bool partitioned = store->format->key_size > 0 && held_rows >= FEWEST_PARTITIONED_ROWS;

	if (partitioned)
		partition_held_runs(store);
	for (const Run *rest = store->runs; rest;)
		rest = spill_runs(store, rest, partitioned);
	release_memory(store);
}

static void
spill_stores(bool only_exported)
{
	for (Store *store = holders, *next; store; store = next)
	{
		next = store->next_holder;
		if (store->scans == 0 && (store->format->is_exported || !only_exported))
			store_spill(store);
	}
}

/* A leader's own partial states go first: once exported, they are not read again. */
static void
stay_within_budget(size_t wanted)
{
	size_t budget = host_row_budget();

	if (held_size + wanted <= budget)
		return;
	spill_stores(true);
	if (held_size + wanted > budget)
		spill_stores(false);
}

/* Its rows would go to the file in the end, and fresh memory for them costs page faults. */
static void
file_newest_run(Store *store)
{
	Run *run = store->runs;
	FilePlace place = host_file_end();

	host_file_append(run->rows, run->count * store->format->row_size);
	store_add_filed_run(store, place, run->count, run->starts)->next = run->next;
	store->closed_rows -= run->count;
	free_run(run);
}

char *
store_add_run(Store *store, size_t count)
{
	size_t size = sizeof(Run) + count * store->format->row_size;

	stay_within_budget(size);

	Run *run = hold_run(store, size, false);

	run->count = count;
	add_closed_run(store, run);
	return run->rows;
}

void
store_make_room(Store *store, size_t size)
{
	size_t largest =
		LESSER(store->format->is_exported ? LARGEST_INLINE_SIZE : RUN_SIZE, host_row_budget() / 4);
	size_t run_size = store->open ? LESSER(GREATER(2 * store->open->size, SECOND_RUN_SIZE), largest)
								  : FIRST_RUN_SIZE;

	while (run_size < sizeof(Run) + size)
		run_size *= 2;
	stay_within_budget(run_size);

	Run *open = store->open;

	if (open && open->size == run_size && store->format->key_size > 0)
	{
		/* Partition the rows while they are in the cache, and fill the same memory again. */
		add_closed_run(store, partitioned_copy(store, open->rows, open_row_count(store)));
		if (store->format->is_exported && run_size >= LARGEST_INLINE_SIZE)
			file_newest_run(store);
	}
	else if (open && store->format->is_exported && open->size == run_size &&
			 run_size >= LARGEST_INLINE_SIZE)
	{
		/* They will leave through the file anyway. */
		size_t count = open_row_count(store);
		FilePlace place = host_file_end();

		host_file_append(open->rows, count * store->format->row_size);
		store_add_filed_run(store, place, count, NULL);
	}
	else
	{
		close_open_run(store);
		open = store->open = hold_run(store, run_size, false);
	}
	store->free = open->rows;
	store->end = (char *) open + run_size;
}
