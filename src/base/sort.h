/*
 * sort.h
 *		A stable merge sort, compiled for one type so that comparisons inline.
 *
 * DEFINE_SORT(name, Type, precedes) defines
 *
 *		static void name(Type *items, size_t count, const void *context)
 *
 * where precedes(const Type *a, const Type *b, context) says that a comes
 * strictly first.  Sorted input takes linear time, and a long sort can be
 * cancelled, unlike one by qsort.
 */
#ifndef ATTRIB_BASE_SORT_H
#define ATTRIB_BASE_SORT_H

#include "base/host.h"

#define SORT_BY_INSERTION 16
#define SORT_UNINTERRUPTED 4096

/* NOLINTBEGIN(bugprone-macro-parentheses): Type cannot stand in parentheses. */
#define DEFINE_SORT(name, Type, precedes)                                                          \
	static inline void name##_by_insertion(Type *items, size_t count, const void *context)         \
	{                                                                                              \
		for (size_t i = 1; i < count; i++)                                                         \
		{                                                                                          \
			if (!precedes(&items[i], &items[i - 1], context))                                      \
				continue;                                                                          \
			Type item = items[i];                                                                  \
			size_t j = i - 1;                                                                      \
			items[i] = items[j];                                                                   \
			for (; j > 0 && precedes(&item, &items[j - 1], context); j--)                          \
				items[j] = items[j - 1];                                                           \
			items[j] = item;                                                                       \
		}                                                                                          \
	}                                                                                              \
	static void name##_by_merging(Type *items, size_t count, Type *spare, const void *context)     \
	{                                                                                              \
		size_t half = count / 2, left = 0, right = half, out = 0;                                  \
		if (count <= SORT_BY_INSERTION)                                                            \
		{                                                                                          \
			name##_by_insertion(items, count, context);                                            \
			return;                                                                                \
		}                                                                                          \
		if (count > SORT_UNINTERRUPTED)                                                            \
			host_check_interrupts();                                                               \
		name##_by_merging(items, half, spare, context);                                            \
		name##_by_merging(items + half, count - half, spare, context);                             \
		if (!precedes(&items[half], &items[half - 1], context))                                    \
			return;                                                                                \
		memcpy(spare, items, half * sizeof(Type));                                                 \
		while (left < half && right < count)                                                       \
			items[out++] =                                                                         \
				precedes(&items[right], &spare[left], context) ? items[right++] : spare[left++];   \
		memcpy(items + out, spare + left, (half - left) * sizeof(Type));                           \
	}                                                                                              \
	static inline void name(Type *items, size_t count, const void *context)                        \
	{                                                                                              \
		if (count <= SORT_BY_INSERTION)                                                            \
			name##_by_insertion(items, count, context);                                            \
		else                                                                                       \
		{                                                                                          \
			Type *spare = NEW_ARRAY(Type, count / 2);                                              \
			name##_by_merging(items, count, spare, context);                                       \
			host_free(spare);                                                                      \
		}                                                                                          \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

extern void sort_doubles(double *values, size_t count); /* ascending; none may be NaN */

typedef struct KeyedIndex
{
	uint64_t key;
	size_t index;
} KeyedIndex;

extern void sort_by_key(KeyedIndex *items, size_t count); /* stable, and in linear time */

/* Sorts indexes into `texts` by the bytes that they refer to. */
extern void sort_by_text(uint32_t *indexes, size_t count, const Text *texts);

#endif
