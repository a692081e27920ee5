/*
 * cohort.c
 *		Deals users' rows into vector lanes.
 */
#include "mixture/cohort.h"

#include "base/sort.h"
#include "numeric/vector.h"

/* Spreading a user costs about as much as this many rows. */
#define SPREADING_COST 6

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

static size_t
row_count_at(const KeyedIndex *order, size_t place)
{
	return ~order[place].key;
}

/* The number of users, in whole blocks, whom it saves the most to spread. */
static size_t
choose_spread(const KeyedIndex *order, size_t users, size_t lanes)
{
	size_t spread = 0;
	int64_t saved = 0, most_saved = 0;

	for (size_t place = 0; place < users; place++)
	{
		size_t rows = row_count_at(order, place);

		saved += (int64_t) (place % lanes == 0 ? rows : 0) -
				 (int64_t) (round_up(rows, lanes) / lanes + SPREADING_COST);
		if (((place + 1) % lanes == 0 || place + 1 == users) && saved > most_saved)
		{
			most_saved = saved;
			spread = place + 1;
		}
	}
	return spread;
}

/* The rows before each block, and then all rows. */
static uint32_t *
find_starts(const Cohort *cohort, const KeyedIndex *order)
{
	size_t lanes = cohort->lanes;
	uint32_t *starts = NEW_ZEROS(uint32_t, cohort->blocks + cohort->spread + 1), *end = starts;

	for (size_t place = 0; place < cohort_places(cohort); place += lanes, end++)
		end[1] = *end + (uint32_t) (place < cohort->users ? row_count_at(order, place) : 0);
	for (size_t place = 0; place < cohort->spread; place++, end++)
		end[1] = *end + (uint32_t) (round_up(row_count_at(order, place), lanes) / lanes);
	return starts;
}

/* Deals a user's rows into `share` lanes of a block, from `lane` on. */
static void
deal_rows(Cohort *cohort, size_t block, size_t lane, size_t share, const UserList *list,
		  size_t user)
{
	size_t stride = cohort->width + 1, lanes = cohort->lanes;
	const float *from = list->rows + list->starts[user] * stride;
	float *rows = (float *) cohort_rows(cohort, block);

	for (size_t t = 0; t < list->starts[user + 1] - list->starts[user]; t++)
		for (size_t j = 0; j < stride; j++)
			rows[(t / share * stride + j) * lanes + lane + t % share] = from[t * stride + j];
	host_check_interrupts();
}

static void
fill_blocks(Cohort *cohort, const UserList *list)
{
	size_t stride = cohort->width + 1, lanes = cohort->lanes;
	float *rows = (float *) cohort_rows(cohort, 0);

	for (size_t i = 0; i < cohort->starts[cohort->blocks + cohort->spread] * lanes; i++)
		rows[i / lanes * stride * lanes + i % lanes] = ABSENT_ROW;
	for (size_t place = 0; place < cohort->users; place++)
		deal_rows(cohort, place / lanes, place % lanes, 1, list, cohort_user(cohort, place));
	for (size_t place = 0; place < cohort->spread; place++)
		deal_rows(cohort, cohort->blocks + place, 0, lanes, list, cohort_user(cohort, place));
}

Cohort *
cohort_create(const UserList *list, size_t lanes)
{
	KeyedIndex *order = users_by_length(list);
	Cohort head = {.lanes = lanes,
				   .width = list->width,
				   .users = list->count,
				   .blocks = round_up(list->count, TILE * lanes) / lanes,
				   .spread = choose_spread(order, list->count, lanes),
				   .most_rows = row_count_at(order, 0)};
	size_t start_count = head.blocks + head.spread + 1;
	const uint32_t *starts = find_starts(&head, order);

	head.rows_at =
		round_up(sizeof(Cohort) + (start_count + head.users) * sizeof(uint32_t), WIDEST_VECTOR);
	head.size =
		round_up(head.rows_at + starts[start_count - 1] * (head.width + 1) * lanes * sizeof(float),
				 WIDEST_VECTOR);

	Cohort *cohort = (Cohort *) aligned_floats(head.size / sizeof(float));

	*cohort = head;
	memcpy(cohort->starts, starts, start_count * sizeof *starts);
	for (size_t place = 0; place < head.users; place++)
		cohort->starts[start_count + place] = (uint32_t) order[place].index;
	fill_blocks(cohort, list);
	host_free(order);
	return cohort;
}
