/*
 * design.h
 *		The columns that one part of a formula has on one frame.
 *
 * A term without factors is one *dense* column.  A term with factors is *sparse*:
 * it has a column for each combination of levels, and a row is non-zero in at
 * most one of them.  A factor leaves out its reference level where the term
 * without that factor is in the model, as in R.
 */
#ifndef ATTRIB_DESIGN_DESIGN_H
#define ATTRIB_DESIGN_DESIGN_H

#include "design/frame.h"
#include "numeric/symmetric.h"

/* A centred term holds `factor` times the columns of an earlier one, as that is written. */
typedef struct TermAnchor
{
	size_t first;
	double factor;
} TermAnchor;

typedef struct DesignVariable
{
	Variable variable;
	size_t offset; /* of its number or code in a packed row */
	Levels levels; /* of a factor; a design from a model has no weights or codes */
} DesignVariable;

typedef struct DesignTerm
{
	Term term; /* indexes the design's variables */
	Text name; /* (Intercept), x, log(x) or x:g */
	size_t first;
	size_t width;
	bool is_sparse;
	bool has_numbers;
	uint8_t first_levels[MOST_TERM_VARIABLES]; /* 1 where the reference is left out */

	/* Its value is the product of its numbers, each less its shift, and that less the centre. */
	double shifts[MOST_TERM_VARIABLES];
	double centre;
	TermAnchor *anchors;
	size_t anchor_count;
} DesignTerm;

typedef struct Design
{
	DesignVariable *variables;
	size_t variable_count;
	DesignTerm *terms;
	size_t term_count;
	size_t *offsets; /* variables whose sum is added to the linear predictor */
	size_t offset_count;
	size_t row_size;
	size_t column_count;
	size_t dense_count; /* of terms */
	size_t sparse_count;
	bool has_intercept; /* as column 0 */
} Design;

/* See centring.h. */
typedef enum Centring
{
	UNCENTRED,
	CENTRED_ON_INTERCEPT, /* no other coefficient changes, as a penalty needs */
	CENTRED
} Centring;

extern Design *design_create(const Frame *frame, const FormulaPart *part, Centring centring);

/* Works out everything but the centres from the variables and each DesignTerm's `term`. */
extern void design_assign_columns(Design *design);

/* That of X'WX, with the widest sparse term as the diagonal block if that pays. */
extern Shape design_shape(const Design *design);

extern const DesignTerm *design_term_of(const Design *design, size_t column);

/* "b", or "b:true" for two factors; NO_TEXT in a dense term. */
extern Text design_level_name(const Design *design, const DesignTerm *term, size_t column);

/* For messages: "x", or "g" level "b". */
extern const char *design_describe(const Design *design, size_t column);

#endif
