/*
 * score.h
 *		The chance that a row converts, with the coefficients integrated out.
 *
 * The chance at the mean coefficients is no substitute: for rare conversions it
 * is often half as large.  Rows are coded by basis_code().
 */
#ifndef ATTRIB_MIXTURE_SCORE_H
#define ATTRIB_MIXTURE_SCORE_H

#include "mixture/profiles.h"

/* SCORING_DRAWS evenly spaced draws, side by side. */
typedef struct DrawLanes
{
	const Kernels *kernels;
	MixtureShape shape;
	const float *values;
} DrawLanes;

extern DrawLanes draw_lanes(MixtureDraws draws, const Kernels *kernels);

/* For a user of whom nothing is known. */
extern double score_stranger(DrawLanes draws, const float *row);

/* Fills `chances` for the rows that follow a user's `history`, which has its signs. */
extern void score_history(DrawLanes draws, const float *rows, size_t history, size_t targets,
						  double *chances);

/*
 * For a user with a profile, whose coefficients in each component are taken to be
 * normal, with a part of the component's covariance.  `spread` is from mean_draw().
 */
extern double score_profile(const Kernels *kernels, MixtureDraws spread, const Profiles *profiles,
							size_t user, const float *row);

#endif
