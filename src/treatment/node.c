/*
 * node.c
 *		Finds a node by Newton's method, from a neighbour.
 */
#include "treatment/node.h"

/* Of Newton's decrement.  A node only shapes proposals, which the weights then correct. */
#define NODE_TOLERANCE 0.1
#define PEAK_TOLERANCE 1e-12

/* Under negative dependence a start can be impossible.  We then go there in shorter steps. */
#define MOST_STEPS 40

#define LEAST_RIDGE 1e-4
#define MOST_RIDGES 30

typedef struct Climber
{
	Posterior posterior;
	Goal goal;
	bool *fixed;
	Sums observed; /* at the last point */
	Cholesky *trial;
} Climber;

static size_t
array_length(const TreatmentRows *rows)
{
	return rows->parameter_count * (rows->parameter_count + 2);
}

static Node
node_over(const TreatmentRows *rows, Node node, double *arrays)
{
	size_t count = rows->parameter_count;

	node.point = arrays;
	node.slope = arrays + count;
	node.factor = matrix_of(arrays + 2 * count, count, count);
	return node;
}

size_t
climb_size(const TreatmentRows *rows)
{
	return sizeof(Climb) + array_length(rows) * sizeof(double);
}

void
climb_request(const TreatmentRows *rows, Climb *climb, Goal goal, const Node *from, double phi)
{
	*climb = (Climb){goal, phi};
	memcpy(climb->arrays, from->point, 2 * rows->parameter_count * sizeof(double));
}

Node *
node_at_origin(const TreatmentRows *rows)
{
	Node *node = NEW(Node);

	*node = node_over(rows, *node, NEW_ZEROS(double, array_length(rows)));
	if (rows->equations == 3)
		node->point[rows->carryover_parameter] = 0.5;
	return node;
}

Node *
climb_result(const TreatmentRows *rows, const Climb *climb)
{
	Node *node = node_at_origin(rows);

	*node = node_over(rows, climb->node, node->point);
	memcpy(node->point, climb->arrays, array_length(rows) * sizeof(double));
	return node;
}

/* The posterior is not concave everywhere.  Where it is not, a ridge keeps the step uphill. */
static void
add_ridge(const Climber *climber, Symmetric information)
{
	for (int i = 0;
		 i < MOST_RIDGES && !cholesky_factor(climber->trial, information, climber->fixed); i++)
		for (size_t k = 0; k < information.shape.size; k++)
			symmetric_add(information, k, k,
						  ldexp(LEAST_RIDGE, i) * (1 + fabs(symmetric_get(information, k, k))));
}

static void
climb_pass(void *context, const double *point, Information information, Sums *sums)
{
	Climber *climber = context;
	Sums *observed = &climber->observed;
	size_t count = observed->information.shape.size;

	/* The solver asks for the second kind only where it has just had the first. */
	if (information == INFORMATION_OBSERVED)
	{
		sums_clear(observed);
		posterior_pass(climber->posterior, point, 2, observed);
	}
	sums->value = observed->value;
	sums->rounding = 1e-12 * fabs(observed->value);
	add_scaled(sums->gradient, 1, observed->gradient, count);
	add_scaled(sums->information.rows, 1, observed->information.rows, count * count);
	if (information == INFORMATION_EXPECTED)
		add_ridge(climber, sums->information);
}

static bool
is_near_enough(void *context, const Newton *newton)
{
	const Climber *climber = context;

	return climber->goal == GOAL_NODE && newton->decrement < NODE_TOLERANCE &&
		   cholesky_factor(climber->trial, climber->observed.information, climber->fixed);
}

static bool
is_in_factor(Posterior posterior, size_t k)
{
	return k != phi_index(posterior.rows) && parameter_is_free(posterior, k);
}

/* Sets all but the point and the value.  Returns false unless H is positive definite. */
static bool
describe_node(Posterior posterior, Symmetric information, Node *node)
{
	size_t count = information.shape.size, phi = phi_index(posterior.rows);
	const double *by_phi = symmetric_row(information, phi);

	for (size_t k = 0; k < count; k++)
	{
		for (size_t j = 0; j < count; j++)
			matrix_row(node->factor, k)[j] =
				is_in_factor(posterior, k) && is_in_factor(posterior, j)
					? symmetric_get(information, k, j)
					: k == j;
		node->slope[k] = is_in_factor(posterior, k) ? -by_phi[k] : 0;
	}
	if (!cholesky_in_place(node->factor))
		return false;
	solve_lower(node->factor, node->slope);
	solve_lower_transposed(node->factor, node->slope);
	node->slope[phi] = 1;
	node->phi_sd =
		parameter_is_free(posterior, phi) ? 1 / sqrt(fmax(dot(by_phi, node->slope, count), 0)) : 0;
	node->height = node->value;
	for (size_t k = 0; k < count; k++)
		node->height -= log(matrix_row(node->factor, k)[k]);
	return true;
}

/* Returns false, and leaves the node as it is, if the start is impossible. */
static bool
climb_from(Climber *climber, double phi, Node *node)
{
	Posterior posterior = climber->posterior;
	size_t count = posterior.rows->parameter_count;
	double *start = NEW_ARRAY(double, count);
	Objective objective = {{count},        climb_pass,     climber,
						   climber->fixed, PEAK_TOLERANCE, is_near_enough};

	for (size_t k = 0; k < count; k++)
	{
		start[k] = node->point[k] + node->slope[k] * (phi - node->point[count - 1]);
		climber->fixed[k] = climber->goal == GOAL_PEAK ? !parameter_is_free(posterior, k)
													   : !is_in_factor(posterior, k);
	}
	start[count - 1] = phi;

	Newton newton = newton_maximize(&objective, start);

	if (newton.iterations == 0)
		return false;
	if (newton.outcome == NEWTON_STOPPED)
		add_scaled(newton.parameters, 1, newton.step, count);
	memcpy(node->point, newton.parameters, count * sizeof(double));
	node->value = newton.sums.value + newton.decrement / 2;
	node->is_found = newton.outcome != NEWTON_FAILED &&
					 describe_node(posterior, climber->observed.information, node);
	return true;
}

void
climb_job(Posterior posterior, Climb *climb)
{
	Shape shape = {posterior.rows->parameter_count};
	Climber climber = {posterior, climb->goal, NEW_ARRAY(bool, shape.size), sums_create(shape),
					   cholesky_create(shape)};
	Node node = node_over(posterior.rows, (Node){0}, climb->arrays);
	double share = 1; /* of the way that is left */

	for (int step = 0; step < MOST_STEPS; step++)
	{
		double left = climb->phi - node.point[shape.size - 1];

		if (!climb_from(&climber, climb->phi - (1 - share) * left, &node))
			share /= 2;
		else if (share == 1 || !node.is_found)
		{
			climb->node = node;
			return;
		}
		else
			share *= 2;
	}
}

void
node_point(Posterior posterior, const Node *node, double phi, double *scores)
{
	size_t count = posterior.rows->parameter_count;

	for (size_t k = 0; k < count; k++)
		scores[k] *= is_in_factor(posterior, k);
	solve_lower_transposed(node->factor, scores);
	add_scaled(scores, 1, node->point, count);
	add_scaled(scores, phi - node->point[count - 1], node->slope, count);
}

void
node_scores(const Node *node, const double *point, double *scores)
{
	size_t count = node->factor.rows;
	double along = point[count - 1] - node->point[count - 1];

	set_zero(scores, count);
	for (size_t k = 0; k < count; k++)
		add_scaled(scores, point[k] - node->point[k] - along * node->slope[k],
				   matrix_row(node->factor, k), k + 1);
}
