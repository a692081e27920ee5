/*
 * sample.c
 *		Importance sampling, with the grid's nodes as a mixture of proposals.
 *
 * A proposal picks a node, a phi within that node's spacing, and the other
 * parameters from the node's normal.  It costs one likelihood and no gradient,
 * and no proposal waits for another.
 */
#include "treatment/sample.h"

#include "bayes/diagnostics.h"
#include "treatment/axes.h"

/* The share of proposals that go to all nodes alike, in case the heights mislead. */
#define EVEN_SHARE 0.05
#define MOST_DOUBLINGS 4

typedef struct Proposer
{
	Posterior posterior;
	Grid grid;
	double *chances;   /* of the nodes */
	const Axis **axes; /* by parameter */
	Random random;
	double *log_weights; /* of its proposals */
	double *scores;      /* scratch */
} Proposer;

static const Node *
highest_node(NodeList nodes)
{
	const Node *highest = nodes.items[0];

	for (size_t i = 1; i < nodes.count; i++)
		if (nodes.items[i]->height > highest->height)
			highest = nodes.items[i];
	return highest;
}

static double *
node_chances(NodeList nodes)
{
	double *chances = NEW_ARRAY(double, nodes.count), top = highest_node(nodes)->height, total = 0;

	for (size_t i = 0; i < nodes.count; i++)
		total += chances[i] = exp(nodes.items[i]->height - top);
	for (size_t i = 0; i < nodes.count; i++)
		chances[i] = (1 - EVEN_SHARE) * chances[i] / total + EVEN_SHARE / (double) nodes.count;
	return chances;
}

/* Each node at the point's place could have proposed it. */
static double
log_proposal_density(const Proposer *proposer, const Node *chosen, const double *point)
{
	size_t phi = phi_index(proposer->posterior.rows);
	double total = -INFINITY;

	for (size_t i = 0; i < proposer->grid.nodes.count; i++)
	{
		const Node *node = proposer->grid.nodes.items[i];

		if (!share_place(&proposer->grid, node, chosen))
			continue;

		double own = log(proposer->chances[i]) + node->value - node->height;

		node_scores(node, point, proposer->scores);
		for (size_t k = 0; k < phi; k++)
			own += axis_log_density(proposer->axes[k], proposer->scores[k]);
		total = fmax(total, own) + log1p(exp(-fabs(total - own)));
	}
	return total;
}

/* Fills the point at this quantile of the nodes, and returns its log density. */
static double
propose(Proposer *proposer, double quantile, double *point)
{
	size_t phi = phi_index(proposer->posterior.rows), i = 0;

	for (; i + 1 < proposer->grid.nodes.count && quantile > proposer->chances[i]; i++)
		quantile -= proposer->chances[i];

	const Node *node = proposer->grid.nodes.items[i];
	double offset = (quantile / proposer->chances[i] - 0.5) * proposer->grid.spacing;

	point[phi] = 0;
	for (size_t k = 0; k < phi; k++)
		point[k] = axis_draw(proposer->axes[k], &proposer->random);
	node_point(proposer->posterior, node, node->point[phi] + offset, point);
	return log_proposal_density(proposer, node, point);
}

/* The effects depend most on phi, so each proposal takes its own stratum of that. */
static void
draw(Crew crew, Proposer *proposer, Matrix points, double *log_weights)
{
	for (size_t i = 0; i < points.rows; i++)
	{
		double quantile = ((double) i + random_uniform(&proposer->random)) / (double) points.rows;

		host_check_interrupts();
		log_weights[i] = -propose(proposer, quantile, matrix_row(points, i));
	}
	add_scaled(log_weights, 1,
			   crew_evaluate(crew, JOB_VALUES, proposer->posterior.assumptions, points).values,
			   points.rows);
}

bool
weights_are_good(WeightQuality quality)
{
	return quality.pareto_k <= GOOD_PARETO_K && quality.ess >= GOOD_ESS;
}

/* Draws until the sample has `count` points. */
static void
grow_sample(Crew crew, Proposer *proposer, Sample *sample, size_t count)
{
	size_t known = sample->points.rows, width = sample->points.columns;

	sample->points =
		matrix_of(host_resize(sample->points.values, count * width, sizeof(double)), count, width);
	sample->weights = host_resize(sample->weights, count, sizeof(double));
	proposer->log_weights = host_resize(proposer->log_weights, count, sizeof(double));
	progress_stage(known ? "drawing more" : "drawing", count - known);
	draw(crew, proposer, matrix_block(sample->points, known, 0, count - known, width),
		 proposer->log_weights + known);
	sample->quality = smooth_weights(proposer->log_weights, count, sample->weights);
}

Sample
sample_grid(Crew crew, Assumptions assumptions, Grid grid, size_t draws, uint64_t seed)
{
	Proposer proposer = {{crew.rows, assumptions},
						 grid,
						 node_chances(grid.nodes),
						 NEW_ZEROS(const Axis *, crew.rows->parameter_count),
						 random_stream(seed, 0),
						 NEW_ARRAY(double, 0),
						 NEW_ARRAY(double, crew.rows->parameter_count)};
	Sample sample = {points_create(crew.rows, 0), NEW_ARRAY(double, 0)};

	grow_sample(crew, &proposer, &sample, draws);
	if (weights_are_good(sample.quality))
		return sample;

	progress_stage("tracing skewed coefficients", 0);
	if (trace_skewed_axes(crew, assumptions, highest_node(grid.nodes), proposer.axes) > 0)
	{
		sample.points.rows = 0;
		grow_sample(crew, &proposer, &sample, draws);
	}
	size_t most = LESSER(draws << MOST_DOUBLINGS, most_draws(crew.rows));

	while (2 * sample.points.rows <= most && !weights_are_good(sample.quality))
		grow_sample(crew, &proposer, &sample, 2 * sample.points.rows);
	return sample;
}

/* By systematic resampling.  A point that is picked twice gets twice the weight. */
Sample
thin_sample(Sample sample, size_t count)
{
	size_t width = sample.points.columns;
	Sample thinned = {matrix_of(NEW_ARRAY(double, count *width), 0, width),
					  NEW_ARRAY(double, count)};
	double passed = 0, picked = 0;

	if (sample.points.rows <= count)
		return sample;
	for (size_t i = 0; i < sample.points.rows; i++)
	{
		passed += sample.weights[i];

		double picks = round(passed * (double) count) - picked;

		if (picks == 0)
			continue;
		picked += picks;
		thinned.weights[thinned.points.rows] = picks / (double) count;
		memcpy(matrix_row(thinned.points, thinned.points.rows++), matrix_row(sample.points, i),
			   width * sizeof(double));
	}
	return thinned;
}
