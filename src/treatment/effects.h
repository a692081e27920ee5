/*
 * effects.h
 *		What the treatment does at one point of a treatment model.
 *
 * For a row, m(k) is the chance of an outcome if the treatment were set to k, and
 * r(k) is the same among those who choose the treatment, whose chance is q.
 */
#ifndef ATTRIB_TREATMENT_EFFECTS_H
#define ATTRIB_TREATMENT_EFFECTS_H

#include "treatment/posterior.h"

typedef enum Effect
{
	/* Over all rows, and over each group's. */
	EFFECT_ATE,      /* the mean of m(1) - m(0) */
	EFFECT_LIFT,     /* that over the baseline */
	EFFECT_BASELINE, /* the mean of m(0) */

	/* Over the treated rows. */
	EFFECT_ATT,    /* the mean of r(1) - r(0) */
	EFFECT_GAINED, /* its sum */
	EFFECT_COST,   /* the mean of m(1) - r(1) */

	/* As Chiong, Chen and Yang (2017) define them. */
	EFFECT_PAPER_ATT,  /* the mean of m(1) - m(0) over the treated rows */
	EFFECT_PAPER_COST, /* the mean of q (m(1) - r(1)) over them */
	EFFECT_PAPER_LIFT, /* the ATE over the observed rate */
	OVERALL_EFFECTS
} Effect;

#define GROUP_EFFECTS EFFECT_ATT

/* A point's effects are, for each outcome, the overall ones and then each group's. */
static inline size_t
effects_per_outcome(const TreatmentRows *rows)
{
	return OVERALL_EFFECTS + GROUP_EFFECTS * rows->group_count;
}

static inline size_t
effect_count(const TreatmentRows *rows)
{
	return (size_t) (rows->equations - 1) * effects_per_outcome(rows);
}

extern void find_effects(Posterior posterior, Matrix points, double *effects);

/* The weight of the rows in which an equation gave 1, or of all for a negative `equation`. */
extern double observed_weight(const TreatmentRows *rows, int equation);

/*
 * How far the mean chance of treatment moves as one instrument's column goes from
 * its lowest to its highest value: the most for any of them.
 */
extern double instrument_shift(Posterior posterior, const double *point);

#endif
