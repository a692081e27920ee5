/*
 * transfer.c
 *		Moves a store's rows from one process to another.
 *
 * The bytes hold the format's identity, the dictionary entries that the rows
 * use, the places of the runs in the temporary file, and the other rows.  A
 * large store spills first: a serialized state is copied several times on its
 * way to the leader, and cannot pass 1 GB.
 */
#include "store/run.h"

typedef enum RunForm
{
	RUN_END,
	RUN_PLAIN,
	RUN_PARTITIONED
} RunForm;

typedef struct EntryExport
{
	const StoreFormat *format;
	size_t column;
	uint8_t *sent; /* a bit for each code */
	Writer *out;
} EntryExport;

static void
write_entry(Writer *out, const Dictionary *dictionary, uint32_t code)
{
	write_varint(out, (uint64_t) code + 1);
	write_text(out, dictionary->entries[code]);
}

static void
write_used_entries(const char *rows, size_t count, void *context)
{
	const EntryExport *job = context;
	const StoreFormat *format = job->format;

	for (size_t i = 0; i < count; i++, rows += format->row_size)
	{
		const uint32_t *codes = (const uint32_t *) (rows + format->code_offset);
		uint32_t code = codes[job->column] & STORE_CODE_MASK;

		if (!(job->sent[code / 8] >> code % 8 & 1))
			write_entry(job->out, format->dictionaries[job->column], code);
		job->sent[code / 8] |= 1 << code % 8;
	}
}

/* The dictionary serves every group, so a small group sends only its own part. */
static void
write_entries(Store *store, size_t column, Writer *out)
{
	const Dictionary *dictionary = store->format->dictionaries[column];

	if (dictionary->count <= store_row_count(store))
		for (uint32_t code = 0; code < dictionary->count; code++)
			write_entry(out, dictionary, code);
	else
	{
		EntryExport job = {store->format, column, NEW_ZEROS(uint8_t, dictionary->count / 8 + 1),
						   out};

		store_scan(store, write_used_entries, &job);
		host_free(job.sent);
	}
	write_varint(out, 0);
}

static void
write_filed_run(const Run *run, Writer *out)
{
	/* PostgreSQL never passes on a state that it has combined. */
	if (run->origin)
		FAIL(PROBLEM_INTERNAL, "imported rows cannot be exported again");
	host_file_publish();
	write_varint(out, run->starts ? RUN_PARTITIONED : RUN_PLAIN);
	write_varint(out, run->count);
	write_bytes(out, &run->place, sizeof run->place);
	if (run->starts)
		write_bytes(out, run->starts, (PARTITIONS + 1) * sizeof *run->starts);
}

void
store_export(Store *store, Writer *out)
{
	const StoreFormat *format = store->format;
	size_t held_rows = 0;

	store_prefetch(store);
	write_fixed(out, format->identity);
	for (size_t column = 0; column < format->code_count; column++)
		write_entries(store, column, out);
	if (store_row_count(store) * format->row_size > LARGEST_INLINE_SIZE)
		store_spill(store);
	for (const Run *run = store_runs(store); run; run = run->next)
		if (run->rows)
			held_rows += run->count;
		else
			write_filed_run(run, out);
	write_varint(out, RUN_END);
	write_varint(out, held_rows);
	for (const Run *run = store_runs(store); run; run = run->next)
		if (run->rows)
			write_bytes(out, run->rows, run->count * format->row_size);
}

static Origin *
find_origin(StoreFormat *format, uint64_t identity)
{
	Origin *origin = format->origins;

	while (origin && origin->identity != identity)
		origin = origin->next;
	if (origin)
		return origin;

	Arena *outer = arena_enter(format->arena);

	origin = host_alloc_zeroed(sizeof(Origin) + format->code_count * sizeof origin->codes[0], 1);
	origin->identity = identity;
	for (size_t column = 0; column < format->code_count; column++)
		origin->codes[column].ours = NEW_ARRAY(uint32_t, 0);
	origin->next = format->origins;
	format->origins = origin;
	arena_enter(outer);
	return origin;
}

/* Each of a worker's groups sends its entries, and most are known from the ones before. */
static void
read_entries(Reader *in, Dictionary *dictionary, CodeMap *map)
{
	for (uint64_t needed; (needed = read_varint(in)) != 0;)
	{
		Text entry = read_text(in);
		size_t known = map->capacity;

		if (needed > known)
		{
			RESERVE(map->ours, map->capacity, needed);
			memset(map->ours + known, 0xFF, (map->capacity - known) * sizeof *map->ours);
		}
		if (map->ours[needed - 1] == NO_CODE)
			map->ours[needed - 1] = dictionary_code(dictionary, entry);
	}
}

void
store_import(Store *store, Reader *in)
{
	StoreFormat *format = store->format;
	Origin *origin = find_origin(format, read_fixed(in));

	for (size_t column = 0; column < format->code_count; column++)
		read_entries(in, format->dictionaries[column], &origin->codes[column]);
	for (uint64_t form; (form = read_varint(in)) != RUN_END;)
	{
		size_t count = read_varint(in);
		FilePlace place;
		uint32_t starts[PARTITIONS + 1];

		memcpy(&place, read_bytes(in, sizeof place), sizeof place);
		if (form == RUN_PARTITIONED)
			memcpy(starts, read_bytes(in, sizeof starts), sizeof starts);
		store_add_filed_run(store, place, count, form == RUN_PLAIN ? NULL : starts)->origin =
			origin;
	}

	size_t count = read_varint(in);
	size_t size = count * format->row_size;

	if (count > 0)
		rows_translate(memcpy(store_add_run(store, count), read_bytes(in, size), size), count,
					   format, origin);
}
