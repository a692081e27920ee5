/*
 * sweep.h
 *		The sparse system of a chain's removal effects, and one Gauss-Seidel sweep of it.
 *
 * Let u[t] be the chance that a walk now in state t has met a group of channels.
 * It is 1 on the group's states and 0 at Start, and elsewhere
 *
 *		u[t] = sum over s of count[s,t] u[s] / visits[t]
 *
 * The group's loss is the sum of stake[t] u[t].  A vector has a row for each
 * state, and in it a lane for each of SWEEP_LANES groups from `first`.
 */
#ifndef ATTRIB_ATTRIBUTION_SWEEP_H
#define ATTRIB_ATTRIBUTION_SWEEP_H

#include "attribution/removal.h"

/* The arrays are in the plan's order. */
typedef struct Sweeping
{
	const SweepPlan *plan;
	size_t n;
	uint32_t group_count;
	double *weights; /* count[s,t] / visits[t], beside plan->sources */
	double *visits;
	Stakes *stakes;
	Stakes total;
	uint32_t *groups;
	uint8_t *reachable; /* by group */
} Sweeping;

extern Sweeping sweeping_create(const Removal *removal, const Counts *counts, const double *visits);
extern double *sweep_vector(const Sweeping *job);

/* In place, with the group's states at `held`. */
extern void sweep(const Sweeping *job, uint32_t first, double held, double *u);

/* Sets lost[first] and on. */
extern void sweep_losses(const Sweeping *job, uint32_t first, const double *u, Stakes *lost);

/* Whether errors up to `bound` are at most `tolerance` of each loss that is not exactly 0. */
extern bool is_within_bound(Stakes lost, Stakes bound, double tolerance, uint8_t reachable);

/* The two ways to iterate.  Each returns false if it would take more sweeps. */
extern bool solve_by_sweeps(const Sweeping *job, size_t most_sweeps, Stakes *lost);
extern bool solve_by_krylov(const Sweeping *job, size_t most_sweeps, Stakes *lost);

#endif
