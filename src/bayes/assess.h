/*
 * assess.h
 *		What draws of the population say about each user of a cohort.
 */
#ifndef ATTRIB_BAYES_ASSESS_H
#define ATTRIB_BAYES_ASSESS_H

#include "bayes/cohort.h"
#include "bayes/mixture.h"

/* A user's profile holds, for one component after the other: */
#define AT_MEMBERSHIP 0   /* the chance that the user belongs to it */
#define AT_SHRINKAGE 1    /* what their rows leave of the covariance in mean_draw() */
#define AT_COEFFICIENTS 2 /* their posterior mean */

static inline size_t
profile_length(MixtureShape shape)
{
	return shape.components * (AT_COEFFICIENTS + shape.width);
}

/* In the order of the UserList. */
typedef struct Assessment
{
	double *held_out; /* the log-likelihood under the posterior given all other users */
	float *profiles;
} Assessment;

/*
 * Takes 8 * `rounds` points for each user, draw and component, in workers.  With
 * one draw, `held_out` is the log-likelihood under it.  Each block of users counts
 * as a step of progress.
 */
extern Assessment assess_users(const Cohort *cohort, MixtureDraws draws, size_t rounds,
							   uint64_t seed);

#endif
