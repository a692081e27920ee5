/*
 * sort.c
 *		The sorts that several modules need.
 */
#include "base/sort.h"

#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)
#define KEY_LANES 8
#define FEWEST_FOR_RADIX (6 * KEY_LANES)

static inline bool
double_precedes(const double *a, const double *b, const void *unused)
{
	return *a < *b;
}

static inline bool
index_precedes(const uint32_t *a, const uint32_t *b, const Text *texts)
{
	return text_order(texts[*a], texts[*b]) < 0;
}

DEFINE_SORT(order_doubles, double, double_precedes)
DEFINE_SORT(order_indexes, uint32_t, index_precedes)

void
sort_doubles(double *values, size_t count)
{
	order_doubles(values, count, NULL);
}

void
sort_by_text(uint32_t *indexes, size_t count, const Text *texts)
{
	order_indexes(indexes, count, texts);
}

/* Quadratic, but with no branch that depends on the keys. */
VECTORIZED static void
sort_by_counting_lesser(KeyedIndex *items, size_t count)
{
	uint64_t keys[FEWEST_FOR_RADIX] = {0};
	size_t indexes[FEWEST_FOR_RADIX];

	for (size_t i = 0; i < count; i++)
	{
		keys[i] = items[i].key;
		indexes[i] = items[i].index;
	}
	for (size_t first = 0; first < count; first += KEY_LANES)
	{
		size_t places[KEY_LANES] = {0};

		for (size_t other = 0; other < count; other++)
#pragma omp simd
			for (size_t lane = 0; lane < KEY_LANES; lane++)
				places[lane] += (keys[other] < keys[first + lane]) |
								((keys[other] == keys[first + lane]) & (other < first + lane));
		for (size_t i = first; i < LESSER(first + KEY_LANES, count); i++)
			items[places[i - first]] = (KeyedIndex){keys[i], indexes[i]};
	}
}

/* A radix sort from the most significant digit at which any two keys differ. */
static void
sort_by_digits(KeyedIndex *items, size_t count, KeyedIndex *spare)
{
	uint64_t differences = 0;

	if (count < FEWEST_FOR_RADIX)
	{
		sort_by_counting_lesser(items, count);
		return;
	}
	for (size_t i = 1; i < count; i++)
		differences |= items[i].key ^ items[0].key;
	if (differences == 0)
		return;

	int shift = GREATER(64 - DIGIT_BITS - __builtin_clzll(differences), 0);
	size_t ends[DIGITS + 1] = {0};

	for (size_t i = 0; i < count; i++)
		ends[(items[i].key >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		ends[digit] += ends[digit - 1];
	for (size_t i = 0; i < count; i++)
		spare[ends[(items[i].key >> shift) % DIGITS]++] = items[i];
	memcpy(items, spare, count * sizeof *items);
	host_check_interrupts();
	for (size_t digit = 0, first = 0; digit < DIGITS; first = ends[digit++])
		if (ends[digit] - first > 1)
			sort_by_digits(items + first, ends[digit] - first, spare);
}

void
sort_by_key(KeyedIndex *items, size_t count)
{
	KeyedIndex *spare = NEW_ARRAY(KeyedIndex, count);

	sort_by_digits(items, count, spare);
	host_free(spare);
}
