/*
 * removal_dense.c
 *		Every group's loss from one inverse, in O(n^3) time for n states.
 *
 * Let Q hold the probabilities of moving between states, r the stake won on
 * leaving each, N = (I - Q)^-1 and h = N r.  With y the visits to each state,
 * the Woodbury identity gives the loss on removing the states S as
 *
 *		y[S] (N[S,S])^-1 h[S]
 *
 * Every state was seen on a journey that ended, so I - Q is never singular.
 */
#include "attribution/removal.h"

#include "base/sort.h"
#include "numeric/inverse.h"

#define BALANCE_TOLERANCE 1e-6

/* Start's row holds counts, not probabilities, so that h[Start] is the chain's whole stake. */
static Matrix
fundamental_matrix(const Chain *chain, const Counts *counts, const double *visits)
{
	size_t n = chain->states->count;
	Matrix matrix = matrix_of(NEW_ZEROS(double, n *n), n, n);

	for (size_t state = 0; state < n; state++)
		matrix_row(matrix, state)[state] = 1;
	for (uint32_t i = 0; i < chain->step_count; i++)
	{
		Step step = chain->steps[i];

		if (step.from != step.to && counts->steps[i] > 0)
			matrix_row(matrix, step.from)[step.to] =
				-counts->steps[i] / (step.from == START ? 1 : visits[step.from]);
	}
	invert_without_pivoting(matrix);
	return matrix;
}

static Stakes *
expected_stakes(Matrix fundamental, const Counts *counts, const double *visits)
{
	Stakes *r = NEW_ZEROS(Stakes, fundamental.rows);
	Stakes *h = NEW_ARRAY(Stakes, fundamental.rows);

	for (size_t state = 0; state < fundamental.rows; state++)
		for (Stake stake = 0; stake < STAKE_COUNT && visits[state] > 0; stake++)
			r[state].of[stake] = counts->endings[state].stakes.of[stake] / visits[state];
	for (size_t from = 0; from < fundamental.rows; from++)
	{
		const double *row = matrix_row(fundamental, from);
		Stakes sum = {0};

		for (size_t to = 0; to < fundamental.rows; to++)
			for (Stake stake = 0; stake < STAKE_COUNT; stake++)
				sum.of[stake] += row[to] * r[to].of[stake];
		h[from] = sum;
		host_check_interrupts();
	}
	return h;
}

static Stakes
group_loss(Matrix fundamental, const KeyedIndex *members, size_t size, const double *visits,
		   const Stakes *h)
{
	Matrix block = matrix_of(NEW_ARRAY(double, size *size), size, size);
	Stakes lost = {0};

	for (size_t i = 0; i < size; i++)
		for (size_t j = 0; j < size; j++)
			matrix_row(block, i)[j] = matrix_row(fundamental, members[i].index)[members[j].index];
	invert_without_pivoting(block);
	for (size_t j = 0; j < size; j++)
	{
		double first_entries = 0; /* journeys that first meet the group in this state */

		for (size_t i = 0; i < size; i++)
			first_entries += visits[members[i].index] * matrix_row(block, i)[j];
		for (Stake stake = 0; stake < STAKE_COUNT; stake++)
			lost.of[stake] += first_entries * h[members[j].index].of[stake];
	}
	host_free(block.values);
	return lost;
}

void
removal_by_inverse(const Removal *removal, const Counts *counts, const double *visits, Stakes *lost)
{
	const Chain *chain = removal->chain;
	size_t n = chain->states->count;
	Matrix fundamental = fundamental_matrix(chain, counts, visits);
	const Stakes *h = expected_stakes(fundamental, counts, visits);
	double conversions = chain_total(chain, counts).of[STAKE_CONVERSIONS];
	KeyedIndex *by_group = NEW_ARRAY(KeyedIndex, n);

	if (!(fabs(h[START].of[STAKE_CONVERSIONS] - conversions) <= BALANCE_TOLERANCE * conversions))
		FAIL(PROBLEM_BAD_DATA, "the chain could not be solved accurately",
			 formatted("It yields %g conversions, and the paths hold %g.",
					   h[START].of[STAKE_CONVERSIONS], conversions),
			 "Look for extreme counts, or extremely long paths.");

	for (size_t state = 0; state < n; state++)
		by_group[state] = (KeyedIndex){removal->groups[state], state};
	sort_by_key(by_group, n);
	for (size_t group = 0, first = 0, end = 0; group < removal->group_count; group++, first = end)
	{
		while (end < n && by_group[end].key == group)
			end++;
		lost[group] = group_loss(fundamental, by_group + first, end - first, visits, h);
	}
}
