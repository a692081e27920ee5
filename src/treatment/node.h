/*
 * node.h
 *		The mode of a treatment model's posterior at one phi, and the normal around it.
 *
 * With H minus the Hessian of the other parameters, they are taken to be normal
 * with the mean `point + slope (phi - the node's phi)` and the covariance H^-1.
 */
#ifndef ATTRIB_TREATMENT_NODE_H
#define ATTRIB_TREATMENT_NODE_H

#include "treatment/posterior.h"

typedef struct Node
{
	bool is_found; /* if not, only the point means anything: Newton's method stopped there */
	double value;  /* the log posterior */
	double height; /* that, less log det(H) / 2 */
	double phi_sd; /* by Laplace's method; infinite where the posterior is convex, 0 if fixed */
	double *point;
	double *slope;
	Matrix factor; /* of H, with the identity in place of phi and of what is not free */
} Node;

/* Without priors, what counts is the likelihood's peak and not the mass around it. */
static inline double
node_merit(const Node *node, Assumptions assumptions)
{
	return assumptions.has_priors ? node->height : node->value;
}

static inline double
node_tau(Posterior posterior, const Node *node)
{
	return copula_tau(posterior.assumptions.family, copula_at(posterior, node->point).theta);
}

typedef enum Goal
{
	GOAL_NODE, /* at a given phi, and roughly */
	GOAL_PEAK  /* over all that is free, and exactly */
} Goal;

/* A job's request, which it overwrites with the node. */
typedef struct Climb
{
	Goal goal;
	double phi; /* at which to start */
	Node node;  /* without its pointers */
	double arrays[];
} Climb;

extern size_t climb_size(const TreatmentRows *rows);

/* Only the point and the slope of `from` are read. */
extern void climb_request(const TreatmentRows *rows, Climb *climb, Goal goal, const Node *from,
						  double phi);
extern void climb_job(Posterior posterior, Climb *climb);
extern Node *climb_result(const TreatmentRows *rows, const Climb *climb);

/* Every parameter at the middle of its prior. */
extern Node *node_at_origin(const TreatmentRows *rows);

/* Overwrites standard normal scores with the point that they give at this phi. */
extern void node_point(Posterior posterior, const Node *node, double phi, double *scores);

/* The reverse.  Those of phi and of what is not free are 0. */
extern void node_scores(const Node *node, const double *point, double *scores);

#endif
