/*
 * kernel_rows.h
 *		The likelihood of rows in vector lanes.
 */
#ifndef ATTRIB_MIXTURE_KERNEL_ROWS_H
#define ATTRIB_MIXTURE_KERNEL_ROWS_H

#include "mixture/kernels.h"
#include "numeric/lanes.h"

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
