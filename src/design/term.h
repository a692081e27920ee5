/*
 * term.h
 *		The terms of a formula, as sets of its variables.
 */
#ifndef ATTRIB_DESIGN_TERM_H
#define ATTRIB_DESIGN_TERM_H

#include "base/host.h"

#define MOST_TERM_VARIABLES 7

/* Of a design, and so also of its terms and of a factor's levels. */
#define MOST_COLUMNS 10000

/* A product of distinct variables, by ascending index.  The empty one is the intercept. */
typedef struct Term
{
	uint16_t count;
	uint16_t variables[MOST_TERM_VARIABLES];
} Term;

typedef struct TermList
{
	Term *items;
	size_t count;
	size_t capacity;
} TermList;

extern bool term_has(Term term, size_t variable);
extern bool term_contains(Term term, Term part);

extern TermList terms_create(void);
extern void terms_add(TermList *list, Term term); /* at the end, unless it is there */
extern void terms_remove(TermList *list, Term term);
extern void terms_add_products(TermList *list, TermList a, TermList b); /* of each pair */

extern _Noreturn void reject_large_formula(const char *detail);

#endif
