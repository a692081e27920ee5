/*
 * pass.h
 *		The three passes over a panel, which are all that a solver sees of its rows.
 *
 * Each is cut into tasks by the panel's size alone, and their results are added
 * in order, so the number of workers changes nothing.
 */
#ifndef ATTRIB_TVC_PASS_H
#define ATTRIB_TVC_PASS_H

#include "tvc/panel.h"
#include "tvc/sums.h"

#define MOST_CANDIDATES 3

/* An equation with values for its curves. */
typedef struct Candidate
{
	const Equation *equation;
	const double *curves; /* NULL before the first round */
	bool is_split;        /* each half of a unit's rows has its own effect */
} Candidate;

/* `first_stage` supplies FIRST_STAGE_RESIDUAL, which is 0 if that is NULL. */
extern CurveSums pass_sums(const Panel *panel, Candidate candidate, const Candidate *first_stage);

/* The sum over units of s s', where s stacks the unit's raw scores under each candidate. */
extern Matrix pass_scores(const Panel *panel, const Candidate *candidates, size_t count,
						  const Candidate *first_stage);

/* Sums over rows, with e the outcome less its prediction. */
typedef struct Errors
{
	double rows;
	double squared;  /* e^2 */
	double absolute; /* |e| */
	double outcomes; /* |y| */
} Errors;

typedef struct Accuracy
{
	Errors fitted;
	Errors held_out;
	double unseen_rows;  /* held out, but of units whose effect is unknown */
	double exp_outcomes; /* these two need WANT_EXPONENTIALS */
	double exp_predictions;
	double effect_sum; /* over the rows whose effect is finite */
	double effect_rows;
} Accuracy;

typedef struct UnitEffects
{
	double *effects; /* for each group; NAN for one without fitted rows */
	TextList units;  /* their names */
	double mean;
	Accuracy accuracy;
} UnitEffects;

/* Each includes those before it. */
typedef enum Wanted
{
	WANT_ACCURACY,
	WANT_EFFECTS,
	WANT_EXPONENTIALS
} Wanted;

/* FIRST_STAGE_RESIDUAL is 0 here, as it is in every prediction. */
extern UnitEffects pass_effects(const Panel *panel, Candidate candidate, Wanted wanted);

/*
 * Call this once a panel that has shards is finished.  A shard makes the one pass
 * that it was ordered to, and does not return.  The coordinator's panel gets the
 * row count and the timeline of all, with every time if no shard has over `most_times`.
 */
extern void pass_shards(Panel *panel, size_t most_times, size_t held_out);

#endif
