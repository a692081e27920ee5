/*
 * design.h
 *		From a frame to a treatment model's rows and parameters, and from those to names.
 *
 * Nothing here depends on the order in which the rows came, but for the last bits of
 * sums of weights that are not whole.
 */
#ifndef ATTRIB_TREATMENT_DESIGN_H
#define ATTRIB_TREATMENT_DESIGN_H

#include "design/design.h"
#include "treatment/posterior.h"
#include "treatment/treatment.h"

typedef enum Part
{
	PART_SELECTION,
	PART_COVARIATES,
	PART_MODIFIERS, /* whose intercept stands for the treatment */
	PART_COUNT
} Part;

typedef struct Label
{
	Text part;
	Text term;
	Text level;
} Label;

typedef struct TreatmentDesign
{
	const TreatmentPlan *plan;
	const Frame *frame;
	const Design *designs[PART_COUNT];
	size_t *columns[PART_COUNT]; /* where each of a design's is among the rows' */
	bool *is_aliased[PART_COUNT];
	Label *groups;
	size_t instrument_count; /* of columns */
	TreatmentRows *rows;
} TreatmentDesign;

/* The distinct combinations of covariates, as packed rows, in a canonical order. */
typedef struct Collapsed
{
	size_t count;
	char *rows;
	double (*weights)[CELL_COUNT];
} Collapsed;

/* Raises an error unless the responses are 0 or 1, vary, and follow each other. */
extern Collapsed collapse_rows(const Frame *frame, const TreatmentPlan *plan);

extern TreatmentDesign *treatment_design_create(const Frame *frame, const TreatmentPlan *plan);

/* The last step of that: leaves out aliased columns, and finds the instruments. */
extern void choose_parameters(TreatmentDesign *design);

/* For messages. */
extern const char *describe_column(const TreatmentDesign *design, size_t column);

/*
 * The coefficients at a point, of the columns as written.  Returns how many there
 * are, which is at most most_reported().  `labels` may be NULL.
 */
extern size_t report_parameters(const TreatmentDesign *design, Posterior posterior,
								const double *point, double *values, Label *labels);

static inline size_t
most_reported(const TreatmentRows *rows)
{
	return 2 * rows->parameter_count + 2;
}

#endif
