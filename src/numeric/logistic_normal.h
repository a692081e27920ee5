/*
 * logistic_normal.h
 *		The mean of the logistic function of a normal variable, in vector lanes.
 */
#ifndef ATTRIB_NUMERIC_LOGISTIC_NORMAL_H
#define ATTRIB_NUMERIC_LOGISTIC_NORMAL_H

#include "numeric/distributions.h"
#include "numeric/lanes.h"

/* The trapezoid rule runs from -REACH to REACH sds. */
#define REACH 8

/* Past this sd, the logistic curve is as good as a normal one. */
#define WIDEST_SUMMED 20

/* E sigma(mean + sd Z).  A step of 1 / sd, and at most 1/2, leaves an error near 1e-8. */
static ALWAYS_INLINE Lanes
mean_logistic(Lanes mean, Lanes variance)
{
	Lanes sd = lanes_sqrt(variance);
	float widest = 2;

	for (int lane = 0; lane < LANES; lane++)
		widest = sd[lane] > widest ? sd[lane] : widest;

	int steps = (int) ceilf(REACH * LESSER(widest, WIDEST_SUMMED));
	double step = (double) REACH / steps;
	double weight = step * normal_density(0), fall = exp(-step * step / 2), bend = fall * fall;
	Lanes sum = (float) weight * lanes_logistic(mean);

	for (int i = 1; i <= steps; i++)
	{
		Lanes shift = sd * (float) (i * step);

		weight *= fall;
		fall *= bend;
		sum += (float) weight * (lanes_logistic(mean + shift) + lanes_logistic(mean - shift));
	}
	for (int lane = 0; widest > WIDEST_SUMMED && lane < LANES; lane++)
		if (sd[lane] > WIDEST_SUMMED)
			sum[lane] = (float) normal_tail(-mean[lane] / sqrt(variance[lane] + M_PI * M_PI / 3));
	return lanes_min(sum, lanes_of(1));
}

#endif
