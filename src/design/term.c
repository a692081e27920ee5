/*
 * term.c
 *		The algebra of terms, and of lists that have each term once.
 */
#include "design/term.h"

bool
term_has(Term term, size_t variable)
{
	for (size_t i = 0; i < term.count; i++)
		if (term.variables[i] == variable)
			return true;
	return false;
}

bool
term_contains(Term term, Term part)
{
	for (size_t i = 0; i < part.count; i++)
		if (!term_has(term, part.variables[i]))
			return false;
	return true;
}

void
reject_large_formula(const char *detail)
{
	FAIL(PROBLEM_PAST_LIMIT, "formula is too large", detail,
		 "Write out only the terms that you need.");
}

TermList
terms_create(void)
{
	return (TermList){NEW_ARRAY(Term, 1), 0, 1};
}

static size_t
find_term(TermList list, Term term)
{
	size_t i = 0;

	while (i < list.count && memcmp(&list.items[i], &term, sizeof term) != 0)
		i++;
	return i;
}

void
terms_add(TermList *list, Term term)
{
	host_check_interrupts();
	if (find_term(*list, term) < list->count)
		return;
	if (list->count == MOST_COLUMNS)
		reject_large_formula(formatted("It expands to more than %d terms.", MOST_COLUMNS));
	RESERVE(list->items, list->capacity, list->count + 1);
	list->items[list->count++] = term;
}

void
terms_remove(TermList *list, Term term)
{
	size_t i = find_term(*list, term);

	if (i < list->count)
		memmove(list->items + i, list->items + i + 1, (--list->count - i) * sizeof term);
}

static Term
multiply_terms(Term a, Term b)
{
	for (size_t i = 0; i < b.count; i++)
	{
		size_t at = a.count;

		if (term_has(a, b.variables[i]))
			continue;
		if (a.count++ == MOST_TERM_VARIABLES)
			reject_large_formula(
				formatted("A term has more than %d variables.", MOST_TERM_VARIABLES));
		for (; at > 0 && a.variables[at - 1] > b.variables[i]; at--)
			a.variables[at] = a.variables[at - 1];
		a.variables[at] = b.variables[i];
	}
	return a;
}

void
terms_add_products(TermList *list, TermList a, TermList b)
{
	for (size_t i = 0; i < a.count; i++)
		for (size_t j = 0; j < b.count; j++)
			terms_add(list, multiply_terms(a.items[i], b.items[j]));
}
