/*
 * cohort.h
 *		The rows of many users, laid out so that each user has a vector lane.
 *
 * Users are ordered by their number of rows, and each LANES of them form a
 * block.  A block's row is an offset and then `width` covariates.  All are
 * multiplied by -1 on a row that did not convert, so that the likelihood of
 * every row is sigma(eta).  Rows that a lane lacks have likelihood 1.
 */
#ifndef ATTRIB_BAYES_COHORT_H
#define ATTRIB_BAYES_COHORT_H

#include "base/bytes.h"
#include "numeric/lanes.h"

/* The number of blocks is a multiple of this. */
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
	size_t width;
	size_t users;
	size_t blocks;
	size_t most_rows; /* in one block */
	size_t rows_at;
	uint32_t starts[]; /* blocks + 1 row numbers; then the number in the list of each lane's user */
} Cohort;

extern Cohort *cohort_create(const UserList *list);

static inline size_t
cohort_row_count(const Cohort *cohort, size_t block)
{
	return cohort->starts[block + 1] - cohort->starts[block];
}

static inline const Lanes *
cohort_rows(const Cohort *cohort, size_t block)
{
	return (const Lanes *) ((const char *) cohort + cohort->rows_at) +
		   cohort->starts[block] * (cohort->width + 1);
}

/* `place` is block * LANES + lane, and less than the number of users. */
static inline size_t
cohort_user(const Cohort *cohort, size_t place)
{
	return cohort->starts[cohort->blocks + 1 + place];
}

/* Sums log sigma(eta) over rows, with one logarithm for many of them. */
typedef struct LogLikelihood
{
	Lanes sum;
	Lanes product; /* of 1 + exp(-|eta|), which is at most 2 */
} LogLikelihood;

#define ROWS_PER_LOG 64

static ALWAYS_INLINE LogLikelihood
log_likelihood_start(void)
{
	return (LogLikelihood){lanes_of(0), lanes_of(1)};
}

static ALWAYS_INLINE Lanes
log_likelihood_total(const LogLikelihood *total)
{
	return total->sum - lanes_log(total->product);
}

/* Adds the row of this number, and returns sigma(-eta), the derivative. */
static ALWAYS_INLINE Lanes
log_likelihood_add(LogLikelihood *total, size_t row, Lanes eta)
{
	Lanes size = lanes_abs(eta);
	Lanes small = lanes_exp(-size);

	total->sum += (eta - size) * 0.5F;
	total->product *= 1 + small;
	if (UNLIKELY(row % ROWS_PER_LOG == ROWS_PER_LOG - 1))
		*total = (LogLikelihood){log_likelihood_total(total), lanes_of(1)};
	return lanes_logistic_from(-eta, small);
}

#endif
