/*
 * removal.h
 *		What a chain loses when a group of channels is removed.
 *
 * Removing a channel sends every step into it to Null, and rescales nothing.
 * We solve for the loss instead of simulating, so it needs no seed, and we get
 * it directly instead of as a difference, so a rare channel keeps its digits.
 * See Anderl et al. (2016), "Mapping the customer journey".
 */
#ifndef ATTRIB_ATTRIBUTION_REMOVAL_H
#define ATTRIB_ATTRIBUTION_REMOVAL_H

#include "attribution/sweep_plan.h"

/* Serves any number of solves with other counts on the same chain. */
typedef struct Removal
{
	const Chain *chain;
	uint32_t *groups; /* by state, or NO_CODE */
	uint32_t group_count;
	SweepPlan *plan;
	Arena *arena;
} Removal;

/* `groups` gives each channel's group or NO_CODE.  If it is NULL, each channel is a group. */
extern Removal *removal_create(const Chain *chain, const uint32_t *groups, uint32_t group_count);

/* Fills in the loss of each group, by the cheaper method. */
extern void removal_solve(Removal *removal, const Counts *counts, Stakes *lost);

/* `visits` counts the entries into each state from another one. */
extern void removal_by_inverse(const Removal *removal, const Counts *counts, const double *visits,
							   Stakes *lost);

/* How many groups one sweep serves. */
#define SWEEP_LANES 16

#endif
