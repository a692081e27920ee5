/*
 * levels.h
 *		The levels of a factor in one group's rows.
 */
#ifndef ATTRIB_DESIGN_LEVELS_H
#define ATTRIB_DESIGN_LEVELS_H

#include "design/formula.h"
#include "store/dictionary.h"

/* The reference first, and the others in bytewise order. */
typedef struct Levels
{
	size_t count;
	const Text *names;
	const double *weights;
	const uint32_t *codes;   /* by level */
	const uint32_t *by_code; /* the level of a row's code */
} Levels;

/* All groups share a dictionary, of which a small group may use very little. */
typedef struct LevelTally
{
	double *weights; /* by code */
	uint32_t *codes; /* the only ones with a weight, perhaps repeated; or NULL for all */
	size_t count;    /* of those */
} LevelTally;

/* `reference` is NO_TEXT for the first level. */
extern Levels levels_create(const Dictionary *dictionary, LevelTally tally, Variable variable,
							Text reference);

/* Warns of levels that may not be what the user meant. */
extern void warn_of_levels(Variable variable, Levels levels);

extern _Noreturn void reject_many_levels(Text term);

#endif
