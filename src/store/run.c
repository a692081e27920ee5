/*
 * run.c
 *		Moves rows in and out of runs.
 */
#include "store/run.h"

void
rows_distribute(char *to, const char *from, size_t count, size_t row_size, int skip, int bits,
				uint32_t *starts)
{
	const char *end = from + count * row_size;
	size_t buckets = (size_t) 1 << bits;
	uint32_t *next = starts + 1; /* each bucket's next row, and in the end its successor's start */
	uint32_t total = 0;

	memset(starts, 0, (buckets + 1) * sizeof *starts);
	for (const char *row = from; row < end; row += row_size)
		next[row_key(row) << skip >> (64 - bits)]++;
	for (size_t bucket = 0; bucket < buckets; bucket++)
	{
		uint32_t size = next[bucket];

		next[bucket] = total;
		total += size;
	}
	for (const char *row = from; row < end; row += row_size)
		row_copy(to + next[row_key(row) << skip >> (64 - bits)]++ * row_size, row, row_size);
}

void
rows_translate(char *rows, size_t count, const StoreFormat *format, const Origin *origin)
{
	size_t stride = format->row_size / sizeof(uint32_t);

	for (size_t column = 0; column < format->code_count; column++)
	{
		const uint32_t *ours = origin->codes[column].ours;
		uint32_t *code = (uint32_t *) (rows + format->code_offset) + column;

		for (size_t i = 0; i < count; i++, code += stride)
			*code = (*code & ~STORE_CODE_MASK) | ours[*code & STORE_CODE_MASK];
	}
}

char *
run_read(const Run *run, const StoreFormat *format, size_t first, size_t count, char *to)
{
	size_t offset = first * format->row_size;
	size_t size = count * format->row_size;

	if (count == 0)
		return to;
	if (run->rows)
		memcpy(to, run->rows + offset, size);
	else
	{
		FilePlace place = run->place;

		place.offset += offset;
		host_file_read(place, to, size);
	}
	if (run->origin)
		rows_translate(to, count, format, run->origin);
	return to + size;
}
