/*
 * rows.h
 *		The rows and parameters of a treatment model, in one piece for the workers.
 *
 * All equations share one list of columns: those of the two formulas, and then
 * the treatment and its products with the effect modifiers.  A *row* is one
 * combination of covariates, as an entry for each term.  Its first `base_width`
 * entries give the predictors without treatment, and the others add what
 * treatment adds.  A *pattern* is a row, a cell, and how often they occurred.
 */
#ifndef ATTRIB_TREATMENT_ROWS_H
#define ATTRIB_TREATMENT_ROWS_H

#include "base/host.h"
#include "treatment/copula.h"

#define MOST_TREATMENT_COLUMNS 300

/* One sweep over a row's entries serves this many vectors side by side. */
#define SWEEP 8

/* Beside each role stands its symbol in posterior.h. */
typedef enum Role
{
	ROLE_SELECTION, /* g */
	ROLE_INTERCEPT, /* b0 */
	ROLE_COVARIATE, /* b */
	ROLE_EFFECT,    /* a0 and a */
	ROLE_NEXT,      /* w2 and a2 */
	ROLE_CARRYOVER, /* w1 */
	ROLE_DIRECT,    /* xi */
	ROLE_DEPENDENCE /* phi */
} Role;

/* It multiplies (x[column] - mean x[anchor]) / scale. */
typedef struct Parameter
{
	Role role;
	uint32_t column;
	uint32_t anchor;     /* the intercept's column, or the treatment's */
	uint32_t term_first; /* the columns of its term */
	uint32_t term_width;
	bool is_instrument; /* in the selection equation */
	double mean;
	double scale;
	double low; /* of the column */
	double high;
} Parameter;

typedef struct TreatmentRows
{
	int equations;
	size_t column_count;
	size_t treatment_column;
	size_t base_width;
	size_t width;
	size_t row_count;
	size_t cell_starts[CELL_COUNT + 1]; /* patterns are ordered by cell, and then by row */
	size_t grouping_count;              /* the columns by which effects are also reported */
	size_t group_count;                 /* all their levels */
	size_t parameter_count;
	size_t effect_parameter;    /* a0 */
	size_t carryover_parameter; /* w1, with three equations */
	bool has_covariates;        /* in the outcome's equation; without them w1 multiplies nothing */

	Parameter *parameters; /* phi is the last */
	double *values;        /* `width` for each row, and likewise */
	uint16_t *columns;     /* ascending within a row */
	uint16_t *groups;      /* `grouping_count` for each row */
	double *weights;       /* by row */
	double *treated_weights;
	uint32_t *pattern_rows;
	double *pattern_weights;
	Text bytes; /* all of this */
} TreatmentRows;

/* Allocates zeroed arrays for the counts in `sizes`. */
extern TreatmentRows *treatment_rows_create(TreatmentRows sizes);

/* From a copy of `bytes`, in another process. */
extern const TreatmentRows *treatment_rows_open(Text bytes);

/* Up to COPULA_BLOCK rows, and which of their entries count. */
typedef struct Stretch
{
	const uint32_t *rows;
	size_t count;
	size_t first_entry;
	size_t end_entry;
} Stretch;

typedef double Sweep[SWEEP];

/* eta[k][i] = the sum of value * coefficients[column][k] over the entries of row i. */
extern void sweep_predictors(const TreatmentRows *rows, Stretch stretch, const Sweep *coefficients,
							 Lanes *eta);

/* sums[column][k] += value * weights[k][i].  `weights` has SWEEP lanes. */
extern void sweep_sums(const TreatmentRows *rows, Stretch stretch, const Lanes *weights,
					   Sweep *sums);

/* The same for each pair of columns a <= b, into sums[a * column_count + b]. */
extern void sweep_products(const TreatmentRows *rows, Stretch stretch, const Lanes *weights,
						   Sweep *sums);

/* Zeroed, and aligned so that a sweep never straddles two cache lines. */
extern Sweep *sweeps_create(size_t count);

/* The block of rows from `first` on, without what treatment adds.  Fills `numbers`. */
extern Stretch row_stretch(const TreatmentRows *rows, size_t first, uint32_t *numbers);

/* The block of a cell's patterns from `first` on.  Untreated ones leave out what treatment adds. */
extern Stretch cell_stretch(const TreatmentRows *rows, CopulaCell cell, size_t first);

#endif
