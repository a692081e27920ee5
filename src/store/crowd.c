/*
 * crowd.c
 *		Finds a key with very many rows, such as a placeholder for unknown users.
 *
 * Such a key has most of its partition's rows, so a majority vote finds it
 * (Boyer and Moore, 1991).
 */
#include "store/run.h"

typedef struct Election
{
	const StoreFormat *format;
	KeyCount leads[PARTITIONS]; /* by how many rows each partition's candidate is ahead */
	KeyCount winner;
} Election;

static bool
has_large_partition(Store *store, uint64_t most)
{
	for (size_t part = 0; part < PARTITIONS; part++)
	{
		uint64_t rows = 0;

		for (const Run *run = store_runs(store); run; run = run->next)
			rows += run->starts ? run->starts[part + 1] - run->starts[part] : run->count;
		if (rows > most)
			return true;
	}
	return false;
}

static void
vote(const char *rows, size_t count, void *context)
{
	Election *election = context;
	const StoreFormat *format = election->format;

	for (; count-- > 0; rows += format->row_size)
	{
		KeyCount *lead = &election->leads[row_key(rows) >> (64 - PARTITION_BITS)];

		if (lead->rows == 0)
			memcpy(lead->key, rows, format->key_size);
		if (memcmp(lead->key, rows, format->key_size) == 0)
			lead->rows++;
		else
			lead->rows--;
	}
}

static void
count_winner(const char *rows, size_t count, void *context)
{
	Election *election = context;
	const StoreFormat *format = election->format;

	for (; count-- > 0; rows += format->row_size)
		election->winner.rows += memcmp(election->winner.key, rows, format->key_size) == 0;
}

KeyCount
store_crowded_key(Store *store, uint64_t most)
{
	if (store_row_count(store) <= most || !has_large_partition(store, most))
		return (KeyCount){0};

	Election election = {store->format};

	store_scan(store, vote, &election);
	for (const KeyCount *lead = election.leads; lead < election.leads + PARTITIONS; lead++)
		if (lead->rows > most)
		{
			memcpy(election.winner.key, lead->key, sizeof lead->key);
			store_scan(store, count_winner, &election);
			break;
		}
	return election.winner;
}
