/*
 * sweep.h
 *		The sampler's passes over all users.
 *
 * Each user has a standard normal z, and would in component k have the
 * coefficients mu_k + F_k z.  The user's component is summed out.
 */
#ifndef ATTRIB_BAYES_SWEEP_H
#define ATTRIB_BAYES_SWEEP_H

#include "bayes/cohort.h"
#include "bayes/mixture.h"

/* Arrays over users hold, for each TILE of blocks, one Tile for each coefficient. */
typedef Lanes Tile[TILE];

typedef struct Sweep
{
	const Cohort *cohort;
	MixtureShape shape;
	size_t tiles;
	Tile *z;
	Tile *momentum;
	Tile *pace;   /* one for a tile: a user's step, as a part of the others' */
	Tile *force;  /* one for a tile: sums of the squared gradient in z */
	Tile *shares; /* one for each component: the chance that the user belongs to it */
	Tile *logs;   /* one for each component: the log-likelihood if so */

	float *draw; /* with log pi */
	Lanes *sums; /* laid out as a draw */
	Tile *work;
	Tile *gradients;
} Sweep;

/* `z` and `pace` are the caller's. */
extern Sweep *sweep_create(const Cohort *cohort, MixtureShape shape, Tile *z, Tile *pace);

typedef enum StepKind
{
	FIRST_STEP, /* gives the momentum half a kick */
	INNER_STEP, /* moves z, and gives a whole kick */
	LAST_STEP   /* moves z, gives half a kick, and leaves `shares` and `logs` */
} StepKind;

/*
 * One leapfrog step of every z, under `draw`.  Fills `gradient` with the
 * derivatives of the log-likelihood by each log pi, mu and F.  Returns the
 * log-likelihood, except at an inner step.
 */
extern double sweep_step(Sweep *sweep, const double *draw, StepKind kind, double step_size,
						 double *gradient);

/* Half the sum of the squares of all z and their momenta. */
extern double sweep_energy(const Sweep *sweep);

/*
 * Draws each user's component by `shares`, and replaces those by 0 or 1.  Fills
 * `sums`, laid out as a draw, with the members' count, sum of z and sum of z z'.
 * Returns the log-likelihood given these components.
 */
extern double sweep_assign(Sweep *sweep, Random *random, double *sums);

/* Replaces the z of each member of component k by mu_k + F_k z of `maps`. */
extern void sweep_map(Sweep *sweep, const double *maps);

#endif
