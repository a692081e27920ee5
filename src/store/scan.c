/*
 * scan.c
 *		Reads a store's rows back: as they lie, or key by key.
 *
 * Keys are well mixed, so one counting sort on their next bits leaves nearly
 * every key alone in its bucket, and the whole scan takes linear time.
 */
#include "store/run.h"

#define MOST_BUCKET_BITS 22

/* A partition that is too large for memory is read in up to 2^this passes. */
#define MOST_PASS_BITS 8

typedef struct KeyScan
{
	const StoreFormat *format;
	RowVisitor visit;
	void *context;
	Writer gathered; /* one partition's rows */
	Writer ordered;  /* the same by bucket */
	Writer starts;   /* of the buckets */
} KeyScan;

static size_t
block_rows(const StoreFormat *format)
{
	return GREATER(RUN_SIZE / 4 / format->row_size, 1);
}

void
store_scan(Store *store, RowVisitor visit, void *context)
{
	const StoreFormat *format = store->format;
	size_t step = block_rows(format);
	char *block = NULL;

	inbox_deliver();
	store->scans++;
	for (const Run *run = store_runs(store); run; run = run->next)
		for (size_t first = 0; first < run->count; first += step)
		{
			size_t count = LESSER(step, run->count - first);

			host_check_interrupts();
			if (run->rows)
			{
				visit(run->rows + first * format->row_size, count, context);
				continue;
			}
			if (!block)
				block = host_alloc(LESSER(step, store_row_count(store)), format->row_size);
			run_read(run, format, first, count, block);
			visit(block, count, context);
		}
	if (block)
		host_free(block);
	store->scans--;
}

static ALWAYS_INLINE int
compare_keys(const char *a, const char *b, size_t key_size)
{
	if (row_key(a) != row_key(b) || key_size == sizeof(uint64_t))
		return COMPARE(row_key(a), row_key(b));
	return COMPARE(row_key(a + sizeof(uint64_t)), row_key(b + sizeof(uint64_t)));
}

/* Takes the rows of the least key out of the bucket, until none is left. */
static void
visit_shared_bucket(const KeyScan *scan, char *rows, char *end)
{
	size_t row_size = scan->format->row_size;
	size_t key_size = scan->format->key_size;
	char *taken = scan->gathered.bytes;

	while (rows < end)
	{
		const char *least = rows;
		char key[2 * sizeof(uint64_t)];
		char *kept = rows;
		size_t count = 0;

		for (const char *row = rows + row_size; row < end; row += row_size)
			least = compare_keys(row, least, key_size) < 0 ? row : least;
		memcpy(key, least, sizeof(uint64_t));
		memcpy(key + sizeof(uint64_t), least + key_size - sizeof(uint64_t), sizeof(uint64_t));
		for (const char *row = rows; row < end; row += row_size)
		{
			if (compare_keys(row, key, key_size) == 0)
				row_copy(taken + count++ * row_size, row, row_size);
			else
			{
				if (kept != row)
					row_copy(kept, row, row_size);
				kept += row_size;
			}
		}
		end = kept;
		scan->visit(taken, count, scan->context);
		host_check_interrupts();
	}
}

/* Visits and then forgets the gathered rows, whose keys agree in their top `skip` bits. */
static void
visit_gathered(KeyScan *scan, int skip)
{
	size_t row_size = scan->format->row_size;
	size_t key_size = scan->format->key_size;
	size_t count = scan->gathered.length / row_size;
	int bits = 1;

	if (count > UINT32_MAX)
		FAIL(PROBLEM_PAST_LIMIT, "too many rows have the same key",
			 .hint = "Leave out placeholder keys such as 0 or 'unknown'.");
	while (bits < MOST_BUCKET_BITS && (size_t) 1 << bits < count)
		bits++;

	scan->ordered.length = scan->starts.length = 0;

	char *rows = write_space(&scan->ordered, count * row_size);
	uint32_t *starts = (uint32_t *) write_space(&scan->starts, sizeof *starts * ((1 << bits) + 1));

	rows_distribute(rows, scan->gathered.bytes, count, row_size, skip, bits, starts);
	for (size_t first = 0, end; first < count; first = end)
	{
		char *bucket = rows + first * row_size;
		bool shared = false;

		end = starts[(row_key(bucket) << skip >> (64 - bits)) + 1];
		for (size_t i = first + 1; i < end; i++)
			shared |= compare_keys(rows + i * row_size, bucket, key_size) != 0;
		if (shared)
			visit_shared_bucket(scan, bucket, rows + end * row_size);
		else
			scan->visit(bucket, end - first, scan->context);
	}
	scan->gathered.length = 0;
	host_check_interrupts();
}

static void
gather(KeyScan *scan, const Run *run, size_t first, size_t count)
{
	run_read(run, scan->format, first, count,
			 write_space(&scan->gathered, count * scan->format->row_size));
}

/* Gathers those of some rows whose keys start with the `bits` bits of `prefix`. */
static void
gather_matching(KeyScan *scan, const Run *run, size_t first, size_t end, int bits, uint64_t prefix)
{
	size_t row_size = scan->format->row_size;
	size_t step = block_rows(scan->format);
	Writer *out = &scan->gathered;

	for (; first < end; first += step)
	{
		size_t kept = out->length;
		size_t at = kept;

		host_check_interrupts();
		gather(scan, run, first, LESSER(step, end - first));
		if (bits == PARTITION_BITS)
			continue;
		for (; at < out->length; at += row_size)
			if (row_key(out->bytes + at) >> (64 - bits) == prefix)
			{
				memmove(out->bytes + kept, out->bytes + at, row_size);
				kept += row_size;
			}
		out->length = kept;
	}
}

static void
visit_partition(KeyScan *scan, const Run *runs, size_t part)
{
	size_t size = 0;
	int pass_bits = 0;

	for (const Run *run = runs; run; run = run->next)
		if (run->starts)
			size += (run->starts[part + 1] - run->starts[part]) * scan->format->row_size;
	while (pass_bits < MOST_PASS_BITS && size >> pass_bits > host_row_budget() / 2)
		pass_bits++;

	for (uint64_t pass = 0; pass < UINT64_C(1) << pass_bits; pass++)
	{
		for (const Run *run = runs; run; run = run->next)
			if (run->starts)
				gather_matching(scan, run, run->starts[part], run->starts[part + 1],
								PARTITION_BITS + pass_bits, part << pass_bits | pass);
		visit_gathered(scan, PARTITION_BITS + pass_bits);
	}
}

void
store_scan_keys(Store *store, RowVisitor visit, void *context)
{
	KeyScan scan = {store->format,   visit,           context,
					writer_create(), writer_create(), writer_create()};
	bool partitioned = false;

	inbox_deliver();
	store->scans++;

	Run *runs = store_runs(store);

	for (const Run *run = runs; run; run = run->next)
		if (run->starts)
			partitioned = true;
		else
			gather(&scan, run, 0, run->count);

	if (!partitioned)
		visit_gathered(&scan, 0);
	else
	{
		/* The few rows of the small runs become one more partitioned run. */
		uint32_t starts[PARTITIONS + 1];
		Run rest = {.next = runs, .rows = NEW_ARRAY(char, scan.gathered.length), .starts = starts};

		rows_distribute(rest.rows, scan.gathered.bytes,
						scan.gathered.length / scan.format->row_size, scan.format->row_size, 0,
						PARTITION_BITS, starts);
		scan.gathered.length = 0;
		for (size_t part = 0; part < PARTITIONS; part++)
			visit_partition(&scan, &rest, part);
		host_free(rest.rows);
	}
	store->scans--;
	host_free(scan.gathered.bytes);
	host_free(scan.ordered.bytes);
	host_free(scan.starts.bytes);
}
