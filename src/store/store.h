/*
 * store.h
 *		Keeps an aggregate's rows, packed, in memory and past that in a temporary file.
 *
 * Rows have one size.  A row may start with a key, and may hold dictionary
 * codes.  All the stores of a process share host_row_budget(); a store gives
 * its memory back when the arena that it was started in is released.
 *
 * Scans leave a store unchanged, and rows may be added after one.
 */
#ifndef ATTRIB_STORE_STORE_H
#define ATTRIB_STORE_STORE_H

#include "base/bytes.h"
#include "store/dictionary.h"

/* The bits of a code's uint32_t above these are the owner's, and are kept as they are. */
#define STORE_CODE_MASK UINT32_C(0x0FFFFFFF)

typedef struct Run Run;
typedef struct Origin Origin;

/* What all the groups of one aggregate call share, so that each stays small. */
typedef struct StoreFormat
{
	size_t row_size;    /* a multiple of 4 */
	size_t key_size;    /* 0, 8 or 16; the first 8 bytes must be well mixed, like a hash */
	size_t code_offset; /* where the codes start, side by side */
	size_t code_count;
	Dictionary **dictionaries; /* one for each code */

	bool is_exported; /* set this if the stores will be, so that they hold less memory meanwhile */

	uint64_t stores_started;
	const struct Store *recent; /* the last one started or posted to; it may be gone */
	uint64_t identity;
	Origin *origins; /* the other formats that rows have come from */
	Arena *arena;
} StoreFormat;

typedef struct Store
{
	char *free; /* the unused part of the open run */
	char *end;
	StoreFormat *format;
	Run *open;
	Run *runs; /* the closed ones, newest first */
	uint64_t closed_rows;
	struct Store *next_holder; /* the list of the stores that hold memory */
	struct Store **holder_link;
	Arena *arena;
	bool has_filed;
	int scans; /* in progress; they keep the store from spilling */
} Store;

/* `identity` tells this format from the others whose stores will be merged with its own. */
extern StoreFormat *store_format_create(size_t row_size, size_t key_size, size_t code_offset,
										size_t code_count, uint64_t identity);

/* Starts an empty store at `store`, which must lie in the current arena. */
extern void store_start(Store *store, StoreFormat *format);
extern uint64_t store_row_count(const Store *store);
extern void store_make_room(Store *store, size_t size);

/* Returns room for `size` bytes of whole rows, aligned to 4, to fill before any other call. */
static inline char *
store_add(Store *store, size_t size)
{
	if (UNLIKELY((size_t) (store->end - store->free) < size))
		store_make_room(store, size);
	store->free += size;
	return store->free - size;
}

#define FEWEST_STORES_TO_POST 2048

extern char *store_post_slowly(Store *store, size_t size);

/* Like store_add(), but faster where rows come for thousands of stores in turn. */
static inline char *
store_post(StoreFormat *format, Store *store, size_t size)
{
	if (LIKELY(format->stores_started < FEWEST_STORES_TO_POST || store == format->recent))
		return store_add(store, size);
	format->recent = store;
	return store_post_slowly(store, size);
}

/*
 * Moves rows between processes.  A small store's rows travel in the bytes, and
 * a large one's through the temporary file.  Codes are translated on arrival.
 */
extern void store_export(Store *store, Writer *out);
extern void store_import(Store *store, Reader *in);

/* Starts to fetch a small store's rows, which among many groups are out of the cache. */
extern void store_prefetch(const Store *store);

typedef void (*RowVisitor)(const char *rows, size_t count, void *context);

/* Visits all rows, in blocks and in no promised order. */
extern void store_scan(Store *store, RowVisitor visit, void *context);

/*
 * Visits the rows of each key in one call.  Keys come in ascending order,
 * whatever the order of arrival, spilling and merging.  Rows of one key that
 * one store_add() added stay together; the visitor sorts them as it needs.
 */
extern void store_scan_keys(Store *store, RowVisitor visit, void *context);

typedef struct KeyCount
{
	uint64_t key[2];
	uint64_t rows;
} KeyCount;

/*
 * That scan holds all of a key's rows in memory.  This finds, without doing so, a key
 * that has over `most` rows more than its neighbours.  It gives 0 rows if there is none.
 */
extern KeyCount store_crowded_key(Store *store, uint64_t most);

#endif
