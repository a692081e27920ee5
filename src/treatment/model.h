/*
 * model.h
 *		The results of a treatment fit, and the model that keeps them.
 */
#ifndef ATTRIB_TREATMENT_MODEL_H
#define ATTRIB_TREATMENT_MODEL_H

#include "bayes/diagnostics.h"
#include "model/model.h"

/* A posterior is kept as its quantiles at 0, 0.0025, ..., 1, from which readers take intervals. */
#define SKETCH_SIZE 401

typedef struct Summary
{
	DrawSummary draws;
	double positive;      /* the chance that it is above 0, or NAN */
	const double *sketch; /* NULL for an estimate that is taken to be normal */
} Summary;

/* A parameter has no effect or outcome, and its `source` is its part; an effect's is its method. */
typedef struct Quantity
{
	Text effect;
	Text source;
	Text outcome;
	Text term;
	Text level;
	double delta;
	double price; /* NAN where the effect has no CPM */
} Quantity;

typedef struct Results
{
	Table *quantities;
	Writer sketches;
	Table *sensitivity;
	Table *metrics;
	TextList formulas;
	int sign_changes; /* rivals' ATEs that oppose the main fit's */
} Results;

extern Results *results_create(void);
extern void results_add(Results *results, Quantity quantity, Summary summary);

extern Model *results_model(const Results *results);

#endif
