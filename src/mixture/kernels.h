/*
 * kernels.h
 *		The mixture logit's inner loops, compiled for each width of vector.
 *
 * VECTORIZED would not do: GCC's code for a vector type that is wider than the
 * CPU's is eight times slower.  So kernels_4.c, kernels_8.c and kernels_16.c each
 * compile the kernel_*.h files, with that many floats in a vector.
 *
 * Each user has a standard normal z, and would in component k have the
 * coefficients mu_k + F_k z.  Arrays of floats lie at multiples of 64.
 */
#ifndef ATTRIB_MIXTURE_KERNELS_H
#define ATTRIB_MIXTURE_KERNELS_H

#include "mixture/cohort.h"
#include "mixture/mixture.h"
#include "numeric/random.h"

/* For each tile of places in a Cohort, z holds a tile of floats for each coefficient. */
typedef struct UserStates
{
	float *z;
	float *momentum; /* likewise */
	float *pace;     /* by place: a user's step, as a part of the others' */
	float *force;    /* by place: sums of the squared gradient in z */
} UserStates;

typedef enum StepKind
{
	FIRST_STEP, /* gives the momentum half a kick */
	INNER_STEP, /* moves z, and gives a whole kick */
	LAST_STEP   /* moves z, gives half a kick, and prepares assign() */
} StepKind;

/* A user's profile holds, for one component after the other: */
#define AT_MEMBERSHIP 0   /* the chance that the user belongs to it */
#define AT_SHRINKAGE 1    /* what their rows leave of the covariance in mean_draw() */
#define AT_COEFFICIENTS 2 /* their posterior mean */

static inline size_t
profile_length(MixtureShape shape)
{
	return shape.components * (AT_COEFFICIENTS + shape.width);
}

/* Scores average over this many draws, which come a vector at a time. */
#define SCORING_DRAWS 128

typedef struct Sweep Sweep;
typedef struct Assessor Assessor;

typedef struct Kernels
{
	size_t lanes;

	/* Standard normal draws; `count` is a multiple of the lanes. */
	void (*normals)(Random *random, float *draws, size_t count);

	/* The sampler's passes over all users, whose components are summed out. */
	Sweep *(*sweep_create)(const Cohort *cohort, MixtureShape shape, UserStates states);

	/*
	 * One leapfrog step of every z, under `draw`.  Fills `gradient` with the
	 * derivatives of the log-likelihood by each log pi, mu and F.  Returns the
	 * log-likelihood, except at an inner step.
	 */
	double (*step)(Sweep *sweep, const double *draw, StepKind kind, double step_size,
				   double *gradient);

	/* Half the sum of the squares of all z and their momenta. */
	double (*energy)(const Sweep *sweep);

	/*
	 * Draws each user's component.  Fills `sums`, laid out as a draw, with the
	 * members' count, sum of z and sum of z z'.  Returns the log-likelihood given
	 * these components.
	 */
	double (*assign)(Sweep *sweep, Random *random, double *sums);

	/* Replaces the z of each member of component k by mu_k + F_k z of `maps`. */
	void (*map)(Sweep *sweep, const double *maps);

	/* For assess_users().  `out` gets vectors of a block's profiles, and of its likelihoods. */
	Assessor *(*assessor_create)(const Cohort *cohort, MixtureDraws draws, MixtureDraws mean,
								 size_t rounds);
	void (*assess)(Assessor *job, size_t block, Random random, float *out);

	/* For score.h.  Each vector of `draws` is laid out as one draw. */
	double (*stranger)(MixtureShape shape, const float *draws, const float *row);
	void (*history)(MixtureShape shape, const float *draws, const float *rows, size_t history,
					size_t targets, double *chances);

	/* Replaces each mean by E sigma(mean + sd Z).  The arrays are padded to MOST_LANES. */
	void (*chances)(float *means, const float *variances, size_t count);
} Kernels;

extern const Kernels kernels_4, kernels_8, kernels_16;

/* The widest that this CPU can run, of at most so many lanes. */
extern const Kernels *kernels_up_to(size_t lanes);

#endif
