/*
 * store_test.c
 *		The store gives back every row, by key and with its name, whatever the
 *		budget and however many stores were merged.
 */
#include "check.h"
#include "numeric/random.h"
#include "store/store.h"

#define NAMES 300

typedef struct Row
{
	uint32_t key[4];
	uint32_t code;
	uint32_t number; /* the row's place in the input, from which the rest follows */
} Row;

typedef struct Scenario
{
	const char *description;
	uint32_t rows;
	uint32_t keys;
	size_t senders;
	size_t budget;
	bool spills;
} Scenario;

typedef struct Audit
{
	const Scenario *scenario;
	const Dictionary *names;
	uint8_t *seen;
	uint64_t last_key[2];
	size_t rows;
	size_t faults;
} Audit;

/* Pairs of keys share their first half, which only a 128-bit collision would otherwise test. */
static void
key_of(uint32_t number, const Scenario *scenario, uint64_t key[2])
{
	uint64_t user = hash_mix(number) % scenario->keys;

	key[0] = hash_mix(user / 2 + 1);
	key[1] = user % 2;
}

static Text
name_of(uint32_t number)
{
	static const char *names[NAMES];
	uint64_t which = hash_mix(number) % NAMES;

	if (!names[which])
		names[which] = formatted("name %d", (int) which);
	return text_of(names[which]);
}

static void
audit_rows(const char *rows, size_t count, void *context)
{
	Audit *audit = context;

	for (const Row *row = (const Row *) rows; row < (const Row *) rows + count; row++)
	{
		uint64_t key[2];

		key_of(row->number, audit->scenario, key);
		audit->faults +=
			audit->seen[row->number]++ || memcmp(key, row->key, sizeof key) != 0 ||
			row->code >> 28 != row->number % 16 ||
			!text_equal(audit->names->entries[row->code & STORE_CODE_MASK], name_of(row->number));
	}
	audit->rows += count;
}

static void
audit_key(const char *rows, size_t count, void *context)
{
	Audit *audit = context;
	uint64_t key[2];

	memcpy(key, rows, sizeof key);
	audit->faults += key[0] < audit->last_key[0] ||
					 (key[0] == audit->last_key[0] && key[1] <= audit->last_key[1]);
	memcpy(audit->last_key, key, sizeof key);
	for (size_t i = 0; i < count; i++)
		audit->faults += memcmp(rows + i * sizeof(Row), key, sizeof key) != 0;
	audit_rows(rows, count, context);
}

static Store *
new_store(uint64_t identity)
{
	Store *store = NEW(Store);

	store_start(store, store_format_create(sizeof(Row), 16, offsetof(Row, code), 1, identity));
	return store;
}

static Store *
filled_store(const Scenario *scenario)
{
	Store **senders = NEW_ARRAY(Store *, scenario->senders);

	for (size_t i = 0; i < scenario->senders; i++)
		senders[i] = new_store(i);
	for (uint32_t number = 0, turn = 0; number < scenario->rows; number++)
	{
		turn = turn + 1 < scenario->senders ? turn + 1 : 0;

		Store *store = senders[turn];
		Row row = {.code = dictionary_code(store->format->dictionaries[0], name_of(number)) |
						   number << 28,
				   .number = number};
		uint64_t key[2];

		key_of(number, scenario, key);
		memcpy(row.key, key, sizeof key);
		memcpy(store_add(store, sizeof row), &row, sizeof row);
	}
	if (scenario->senders == 1)
		return senders[0];

	Store *merged = new_store(scenario->senders);

	for (size_t i = 0; i < scenario->senders; i++)
	{
		Writer out = writer_create();

		store_export(senders[i], &out);

		Reader in = reader_of(writer_text(&out), "test");

		store_import(merged, &in);
	}
	return merged;
}

static void
run_scenario(const Scenario *scenario)
{
	Arena *arena = arena_create();
	Arena *outer = arena_enter(arena);
	size_t file_size = test_file_size();

	test_row_budget = scenario->budget;

	Store *store = filled_store(scenario);
	bool passed = store_row_count(store) == scenario->rows &&
				  test_row_arena_size() <= scenario->budget + 2048 &&
				  (test_file_size() > file_size) == scenario->spills;

	for (int by_key = 0; by_key < 2; by_key++)
	{
		Audit audit = {scenario, store->format->dictionaries[0],
					   NEW_ZEROS(uint8_t, scenario->rows)};

		(by_key ? store_scan_keys : store_scan)(store, by_key ? audit_key : audit_rows, &audit);
		passed &= audit.rows == scenario->rows && audit.faults == 0;
	}
	arena_enter(outer);
	arena_destroy(arena);
	check(passed && test_row_arena_size() == 0, scenario->description);
}

static void
sum_numbers(const char *rows, size_t count, void *sum)
{
	for (size_t i = 0; i < count; i++)
		*(uint64_t *) sum += ((const Row *) rows)[i].number;
}

/* Half of the stores go, as after an error, while rows for all of them wait in the inbox. */
static void
test_posting(size_t budget, const char *description)
{
	const size_t count = 2 * FEWEST_STORES_TO_POST;
	const uint32_t rounds = 41;
	Arena *arenas[] = {arena_create(), arena_create()};
	StoreFormat *format = store_format_create(sizeof(Row), 16, offsetof(Row, code), 0, 0);
	Store **stores = NEW_ARRAY(Store *, count);
	size_t faults = 0;

	test_row_budget = budget;
	for (size_t i = 0; i < count; i++)
	{
		Arena *outer = arena_enter(arenas[i % 2]);

		store_start(stores[i] = NEW(Store), format);
		arena_enter(outer);
	}
	for (uint32_t number = 0; number < rounds * count; number++)
		*(Row *) store_post(format, stores[number % count], sizeof(Row)) = (Row){.number = number};
	arena_destroy(arenas[1]);
	for (size_t i = 0; i < count; i += 2)
	{
		uint64_t sum = 0;

		store_scan(stores[i], sum_numbers, &sum);
		faults += sum != rounds * i + count * rounds * (rounds - 1) / 2;
	}
	arena_destroy(arenas[0]);
	check(faults == 0 && test_row_arena_size() == 0, description);
}

/* Short texts have a hash and a comparison of their own. */
static void
test_dictionary(void)
{
	Dictionary *dictionary = dictionary_create();
	size_t faults = 0;

	for (int round = 0; round < 2; round++)
		for (uint32_t length = 0, code = 0; length <= 20; length++)
			for (size_t odd = 0; odd <= length; odd++)
			{
				char *bytes = NEW_ZEROS(char, length);

				if (odd < length)
					bytes[odd] = 1;
				faults += dictionary_code(dictionary, (Text){bytes, length}) != code++;
			}
	check(faults == 0, "texts that differ in one byte or in their length have their own codes");
}

static void
add_entry(void *dictionary)
{
	dictionary_code(dictionary, TEXT("one more"));
}

/* Filling one would take 10 GB. */
static void
test_full_dictionary(void)
{
	Dictionary *dictionary = dictionary_create();
	ProblemKind kind;

	dictionary->count = 1 << 28;
	check(raises(add_entry, dictionary, &kind) && kind == PROBLEM_PAST_LIMIT,
		  "a full dictionary refuses another entry");
}

/* One row in four has the key {7, 1}.  One in eight has {7, 2}, which differs only at its end. */
static void
test_crowded_key(void)
{
	const uint64_t rows = 80000;
	Arena *arena = arena_create();
	Arena *outer = arena_enter(arena);
	Store *store = NEW(Store);

	test_row_budget = 1 << 18;
	store_start(store, store_format_create(2 * sizeof(uint64_t), 2 * sizeof(uint64_t), 0, 0, 0));
	for (uint64_t i = 0; i < rows; i++)
	{
		uint64_t key[] = {i % 4 == 0 || i % 8 == 1 ? 7 : hash_mix(i), 1 + (i % 8 == 1)};

		memcpy(store_add(store, sizeof key), key, sizeof key);
	}

	KeyCount found = store_crowded_key(store, rows / 10);

	check(found.key[0] == 7 && found.key[1] == 1 && found.rows == rows / 4,
		  "a crowded key is found and counted");
	check(store_crowded_key(store, rows / 4).rows == 0, "a key at the limit is not crowded");
	arena_enter(outer);
	arena_destroy(arena);
}

int
main(void)
{
	static const Scenario scenarios[] = {
		{"no rows", 0, 1, 1, 1 << 28, false},
		{"a few rows", 50, 20, 1, 1 << 28, false},
		{"many rows in memory", 200000, 60000, 1, 1 << 28, false},
		{"two large keys in one bucket", 200000, 2, 1, 1 << 28, false},
		{"many rows, spilled", 200000, 60000, 1, 1 << 18, true},
		{"spilled in runs too small to partition", 20000, 6000, 1, 1 << 14, true},
		{"partitions too large for the budget", 100000, 40, 1, 1 << 17, true},
		{"small stores merged, with few of their names", 90, 20, 3, 1 << 28, false},
		{"large stores merged through the file", 400000, 100000, 2, 1 << 28, true},
		{"many stores that share a tiny budget", 100000, 30000, 40, 1 << 16, true},
	};

	for (uint32_t number = 0; number < 100 * NAMES; number++)
		name_of(number); /* so that the names outlive each scenario's arena */
	for (size_t i = 0; i < COUNT_OF(scenarios); i++)
		run_scenario(&scenarios[i]);
	test_posting(1 << 28, "rows posted to thousands of stores");
	test_posting(1 << 20, "the same, with spills in mid-delivery");
	test_crowded_key();
	test_dictionary();
	test_full_dictionary();
	return checks_done();
}
