/*
 * sweep_plan.h
 *		A chain's incoming steps as a sparse matrix, in an order that suits sweeps.
 */
#ifndef ATTRIB_ATTRIBUTION_SWEEP_PLAN_H
#define ATTRIB_ATTRIBUTION_SWEEP_PLAN_H

#include "attribution/chain.h"

/* `sources` has this many valid entries past its end, for prefetching. */
#define SWEEP_LOOKAHEAD 48

/* States are numbered anew, with Start still first.  Steps from a state to itself are left out. */
typedef struct SweepPlan
{
	uint32_t *states; /* the chain's number for each */
	uint32_t *starts; /* into the next two, for each state and one past them */
	uint32_t *sources;
	uint32_t *steps; /* the chain's number for each */
} SweepPlan;

extern SweepPlan *sweep_plan_create(const Chain *chain);

#endif
