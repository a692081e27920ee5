/*
 * assess.h
 *		What draws of the population say about each user of a cohort.
 */
#ifndef ATTRIB_MIXTURE_ASSESS_H
#define ATTRIB_MIXTURE_ASSESS_H

#include "mixture/kernels.h"

/* In the order of the UserList. */
typedef struct Assessment
{
	double *held_out; /* the log-likelihood under the posterior given all other users */
	float *profiles;
} Assessment;

/*
 * Takes 32 * `rounds` points for each user, draw and component, in workers.  With
 * one draw, `held_out` is the log-likelihood under it.  Each user counts as a step
 * of progress.
 */
extern Assessment assess_users(const Cohort *cohort, MixtureDraws draws, size_t rounds,
							   uint64_t seed);

#endif
