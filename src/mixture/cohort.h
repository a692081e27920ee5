/*
 * cohort.h
 *		The rows of many users, laid out so that each user has a vector lane.
 *
 * Users are ordered by their number of rows, and each vector of them forms a
 * block.  A block's row is an offset and then `width` covariates.  All are
 * multiplied by -1 on a row that did not convert, so that the likelihood of
 * every row is sigma(eta).  Rows that a lane lacks have likelihood 1.
 *
 * One user with far more rows than the next would leave the other lanes idle.  So
 * the users of the first blocks may also be *spread*: each has a further block of
 * their own, with their rows dealt over all its lanes.
 */
#ifndef ATTRIB_MIXTURE_COHORT_H
#define ATTRIB_MIXTURE_COHORT_H

#include "base/bytes.h"
#include "numeric/floats.h"

/* The blocks in a tile, and so what their number is a multiple of. */
#define TILE 4

/* The offset of a row that a lane lacks. */
#define ABSENT_ROW 1e4F

/* Users' rows, one after the other, each an offset and `width` covariates with their sign. */
typedef struct UserList
{
	size_t width;
	size_t count;
	size_t *starts; /* count + 1 row numbers */
	float *rows;
	size_t start_capacity;
	size_t row_capacity; /* in floats */
} UserList;

extern UserList user_list_create(size_t width);
extern float *user_list_add(UserList *list, size_t row_count); /* returns the rows to fill */

/* It is flat: the arrays follow it, and it can be copied to any multiple of 64. */
typedef struct Cohort
{
	size_t size; /* in bytes, a multiple of 64 */
	size_t lanes;
	size_t width;
	size_t users;
	size_t blocks;
	size_t spread;    /* users; their own blocks follow the others */
	size_t most_rows; /* in one block */
	size_t rows_at;
	uint32_t starts[]; /* of all blocks, and their end; then each place's number in the list */
} Cohort;

extern Cohort *cohort_create(const UserList *list, size_t lanes);

/* The users, and the empty lanes that fill the last tile. */
static inline size_t
cohort_places(const Cohort *cohort)
{
	return cohort->blocks * cohort->lanes;
}

static inline size_t
cohort_row_count(const Cohort *cohort, size_t block)
{
	return cohort->starts[block + 1] - cohort->starts[block];
}

static inline const void *
cohort_rows(const Cohort *cohort, size_t block)
{
	return (const float *) ((const char *) cohort + cohort->rows_at) +
		   cohort->starts[block] * (cohort->width + 1) * cohort->lanes;
}

/* `place` is block * lanes + lane, and less than the number of users. */
static inline size_t
cohort_user(const Cohort *cohort, size_t place)
{
	return cohort->starts[cohort->blocks + cohort->spread + 1 + place];
}

#endif
