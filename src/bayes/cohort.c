/*
 * cohort.c
 *		Deals users' rows into vector lanes.
 */
#include "bayes/cohort.h"

#include "base/sort.h"
#include "numeric/vector.h"

UserList
user_list_create(size_t width)
{
	return (UserList){width, 0, NEW_ZEROS(size_t, 1), NEW_ARRAY(float, 0), 1, 0};
}

float *
user_list_add(UserList *list, size_t row_count)
{
	size_t first = list->starts[list->count];

	RESERVE(list->starts, list->start_capacity, list->count + 2);
	RESERVE(list->rows, list->row_capacity, (first + row_count) * (list->width + 1));
	list->starts[++list->count] = first + row_count;
	return list->rows + first * (list->width + 1);
}

/* Longest first, so that a block has as many rows as its first lane. */
static KeyedIndex *
users_by_length(const UserList *list)
{
	KeyedIndex *order = NEW_ARRAY(KeyedIndex, list->count);

	for (size_t user = 0; user < list->count; user++)
		order[user] = (KeyedIndex){~(uint64_t) (list->starts[user + 1] - list->starts[user]), user};
	sort_by_key(order, list->count);
	return order;
}

static void
fill_block(Cohort *cohort, size_t block, const UserList *list)
{
	size_t stride = cohort->width + 1, lanes = cohort->lanes;
	float *rows = (float *) cohort_rows(cohort, block);

	for (size_t i = 0; i < cohort_row_count(cohort, block) * lanes; i++)
		rows[i / lanes * stride * lanes + i % lanes] = ABSENT_ROW;
	for (size_t lane = 0; lane < lanes && block * lanes + lane < cohort->users; lane++)
	{
		const size_t *start = list->starts + cohort_user(cohort, block * lanes + lane);

		for (size_t i = 0; i < (start[1] - start[0]) * stride; i++)
			rows[i * lanes + lane] = list->rows[start[0] * stride + i];
		host_check_interrupts();
	}
}

Cohort *
cohort_create(const UserList *list, size_t lanes)
{
	KeyedIndex *order = users_by_length(list);
	size_t blocks = round_up(list->count, TILE * lanes) / lanes;
	size_t rows_at =
		round_up(sizeof(Cohort) + (blocks + 1 + list->count) * sizeof(uint32_t), WIDEST_VECTOR);
	size_t size = rows_at;

	for (size_t place = 0; place < list->count; place += lanes)
		size += ~order[place].key * (list->width + 1) * lanes * sizeof(float);
	size = round_up(size, WIDEST_VECTOR);

	Cohort *cohort = (Cohort *) aligned_floats(size / sizeof(float));

	*cohort = (Cohort){size, lanes, list->width, list->count, blocks, ~order[0].key, rows_at};
	for (size_t place = 0; place < list->count; place++)
		cohort->starts[blocks + 1 + place] = (uint32_t) order[place].index;
	for (size_t block = 0; block < blocks; block++)
	{
		uint64_t rows = block * lanes < list->count ? ~order[block * lanes].key : 0;

		cohort->starts[block + 1] = cohort->starts[block] + (uint32_t) rows;
		fill_block(cohort, block, list);
	}
	host_free(order);
	return cohort;
}
