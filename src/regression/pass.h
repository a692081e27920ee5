/*
 * pass.h
 *		What a regression is, and one pass over its rows.
 *
 * The parameters are those of the first design, followed by those of the second.
 */
#ifndef ATTRIB_REGRESSION_PASS_H
#define ATTRIB_REGRESSION_PASS_H

#include "design/cross.h"
#include "regression/family.h"

/* A margin beyond this, along a direction of separation, makes a row certain. */
#define SEPARATED_MARGIN 0.01

typedef struct Regression
{
	const Frame *frame;
	const Family *family;
	const Design *designs[MOST_PREDICTORS]; /* centred; one for each predictor */
	Text outcome;                           /* its name, for messages */
	size_t response_slot;
	size_t trials_slot; /* NO_SLOT, unless the response counts successes */

	/* If not NULL, may change the responses and weights.  A weight of 0 leaves a row out. */
	void (*adjust)(const void *context, const char *rows, size_t count, double *y, double *w);
	const void *context;

	bool is_tentative; /* its fit warns of nothing, and has no factor if there is no maximum */
} Regression;

/*
 * The limit of values + t directions[0] + s directions[1] + ... for t >> s >> 1.
 * Only a binary model has directions, and only if it is separated.
 */
typedef struct Coefficients
{
	const double *values;
	const double *directions; /* each as long as the design is wide */
	size_t direction_count;
} Coefficients;

/* The linear predictor, offsets included; for a separated row, CERTAIN or its negative. */
extern void coefficients_predict(Coefficients coefficients, const Block *block, double *eta);

typedef struct Pass
{
	const Regression *regression;
	Shape shape;
	size_t firsts[MOST_PREDICTORS]; /* of each design among the parameters */
	Block *blocks[MOST_PREDICTORS];
	Cross *crosses[3]; /* like RowTerms.h */
	RowTerms *rows;
	double sharpest; /* over the last sum */
} Pass;

#define MATRICES_OF_A_FIT 3

/* Whether so many matrices of this shape are within the limit on memory; else an error. */
extern bool has_room(Shape shape, size_t copies);
extern void require_room(Shape shape, size_t copies);

extern Pass *pass_create(const Regression *regression);

static inline Shards *
shards_of(const Pass *pass)
{
	return pass->regression->frame->shards;
}

/* The index of the design that has this parameter. */
static inline size_t
predictor_of(const Pass *pass, size_t parameter)
{
	return pass->blocks[1] && parameter >= pass->firsts[1];
}

/* These three fill, in turn, y and w, the blocks, and eta. */
extern void pass_load_outcomes(Pass *pass, const char *rows, size_t count);
extern void pass_load(Pass *pass, const char *rows, size_t count); /* with the outcomes */
extern void pass_predict(Pass *pass, Coefficients coefficients);

/* Leaves out the loaded rows that the directions separate, and returns their weight. */
extern double pass_drop_separated(Pass *pass, Coefficients coefficients);

/* Add X'u and X'HX of the loaded rows, from u and h. */
extern void pass_add_gradient(const Pass *pass, double *gradient);
extern void pass_add_information(const Pass *pass, Symmetric information);
extern void pass_finish_information(const Pass *pass, Symmetric information);

/* Adds the sums over all rows that are not separated. */
extern void pass_sum(Pass *pass, Coefficients coefficients, Information information, Sums *sums);

/* Calls `visit` with each block of rows loaded and predicted. */
typedef void (*PassVisitor)(Pass *pass, void *context);
extern void pass_scan(Pass *pass, Coefficients coefficients, PassVisitor visit, void *context);

#endif
