/*
 * formula.h
 *		Parses 'y ~ a + log(b) * g | z' against the columns of the user's row.
 *
 * Terms come out as in R: main effects as written, then interactions by their
 * order.  A formula is never pasted into SQL.
 */
#ifndef ATTRIB_DESIGN_FORMULA_H
#define ATTRIB_DESIGN_FORMULA_H

#include "design/term.h"
#include "model/field.h"

#define MOST_FORMULA_PARTS 2

/* Models store these numbers. */
typedef enum Transform
{
	TRANSFORM_NONE,
	TRANSFORM_FACTOR, /* factor(x), or a text, enum or boolean column */
	TRANSFORM_LOG,
	TRANSFORM_LOG1P,
	TRANSFORM_SQRT
} Transform;

typedef struct Variable
{
	Text column;
	Transform transform;
	size_t slot; /* among a Layout's labels if it is a factor, and else among its numbers */
	bool ignores_case;
	bool is_factor_by_type; /* and not by factor() */
} Variable;

/* The right-hand side, or what stands on one side of its "|". */
typedef struct FormulaPart
{
	const Variable *variables; /* the formula's */
	TermList terms;            /* the intercept first, if there is one */
	TermList offsets;          /* of one variable each */
} FormulaPart;

typedef struct Formula
{
	Text text;
	Variable *variables; /* the response, which is a number, and then as they first appear */
	size_t variable_count;
	FormulaPart parts[MOST_FORMULA_PARTS]; /* one that is not written is an intercept alone */
	size_t part_count;                     /* as written */
} Formula;

/* "." stands for the columns that are neither `taken` (which may be NULL) nor the response. */
extern Formula *formula_parse(Text text, size_t most_parts, InputRow input, const bool *taken);

extern Text variable_name(Variable variable); /* x, or log(x); a factor's is its column's */

/* Raises an error, which names the column, where the transform is not defined. */
extern double variable_transform(const Variable *variable, double value);

static inline bool
is_factor(Variable variable)
{
	return variable.transform == TRANSFORM_FACTOR;
}

#endif
