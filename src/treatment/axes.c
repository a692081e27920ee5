/*
 * axes.c
 *		Probes the posterior along each axis, and tabulates it where it is skewed.
 */
#include "treatment/axes.h"

#include "numeric/distributions.h"

#define BINS 96

/* At the scores 2, 4, 8, ... on each side. */
#define PROBES 5

/* At a score of 2 a normal has fallen by 2.  An axis is skewed if it is off by more than this. */
#define LARGEST_MISFIT 0.4
#define END_DROP 12.0

/* This share of the draws comes from a wide normal, so that no score is out of reach. */
#define WIDE_SHARE 0.01

struct Axis
{
	double low;
	double width;            /* of a bin */
	double shares[BINS + 1]; /* cumulative, from 0 to 1 */
};

/* Turns scores along one axis into the log posterior's drops from the node's. */
static void
find_drops(Crew crew, Assumptions assumptions, const Node *node, size_t k, double *scores,
		   size_t count)
{
	Matrix points = points_create(crew.rows, count);

	for (size_t i = 0; i < count; i++)
	{
		matrix_row(points, i)[k] = scores[i];
		node_point((Posterior){crew.rows, assumptions}, node, node->point[phi_index(crew.rows)],
				   matrix_row(points, i));
	}

	const double *values = crew_evaluate(crew, JOB_VALUES, assumptions, points).values;

	for (size_t i = 0; i < count; i++)
		scores[i] = node->value - values[i];
	host_free(points.values);
}

static double
end_of_side(const double *drops)
{
	int probe = 0;

	while (probe + 1 < PROBES && drops[probe] < END_DROP)
		probe++;
	return 2 << probe;
}

/* A bin is as high as its higher edge, since too few proposals do more harm than too many. */
static const Axis *
tabulate(Crew crew, Assumptions assumptions, const Node *node, size_t k, double low, double high)
{
	Axis *axis = NEW(Axis);
	double drops[BINS + 1];

	*axis = (Axis){low, (high - low) / BINS};
	for (int i = 0; i <= BINS; i++)
		drops[i] = low + i * axis->width;
	find_drops(crew, assumptions, node, k, drops, BINS + 1);
	for (int i = 0; i < BINS; i++)
		axis->shares[i + 1] = axis->shares[i] + exp(-fmin(fmin(drops[i], drops[i + 1]), END_DROP));
	for (int i = 1; i <= BINS; i++)
		axis->shares[i] /= axis->shares[BINS];
	return axis;
}

size_t
trace_skewed_axes(Crew crew, Assumptions assumptions, const Node *node, const Axis **axes)
{
	size_t count = 0;

	for (size_t k = 0; k < phi_index(crew.rows); k++)
	{
		double drops[2 * PROBES], *below = drops, *above = drops + PROBES;

		if (!parameter_is_free((Posterior){crew.rows, assumptions}, k))
			continue;
		for (int probe = 0; probe < PROBES; probe++)
			below[probe] = -(above[probe] = 2 << probe);
		find_drops(crew, assumptions, node, k, drops, COUNT_OF(drops));
		if (fabs(below[0] - 2) < LARGEST_MISFIT && fabs(above[0] - 2) < LARGEST_MISFIT)
			continue;
		axes[k] = tabulate(crew, assumptions, node, k, -end_of_side(below), end_of_side(above));
		count++;
	}
	return count;
}

static double
draw_from_bins(const Axis *axis, Random *random)
{
	double share = random_uniform(random);
	int bin = 0;

	while (axis->shares[bin + 1] < share)
		bin++;
	return axis->low + (bin + random_uniform(random)) * axis->width;
}

static double
wide_sd(const Axis *axis)
{
	return BINS * axis->width / 4;
}

double
axis_draw(const Axis *axis, Random *random)
{
	if (!axis)
		return random_normal(random);
	return random_uniform(random) < WIDE_SHARE ? wide_sd(axis) * random_normal(random)
											   : draw_from_bins(axis, random);
}

double
axis_log_density(const Axis *axis, double score)
{
	if (!axis)
		return -score * score / 2 - LOG_SQRT_2PI;

	double place = (score - axis->low) / axis->width, sd = wide_sd(axis);
	double share =
		place >= 0 && place < BINS ? axis->shares[(int) place + 1] - axis->shares[(int) place] : 0;

	return log((1 - WIDE_SHARE) * share / axis->width +
			   WIDE_SHARE * normal_density(score / sd) / sd);
}
