/*
 * sort.c
 *		The sorts that several modules need.
 */
#include "base/sort.h"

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
