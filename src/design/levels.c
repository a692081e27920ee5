/*
 * levels.c
 *		Orders a factor's levels, and looks for slips in them.
 */
#include "design/levels.h"

#include "base/sort.h"

#define FEWEST_SUSPECT_NUMBERS 3

void
reject_many_levels(Text term)
{
	FAIL(PROBLEM_PAST_LIMIT, formatted("term %s has too many levels", quoted(term)),
		 formatted("A model may have %d columns, and each level takes one.", MOST_COLUMNS),
		 "Leave out an identifier, cast numbers that are stored as text, or pool the rare "
		 "levels.");
}

static void
put_reference_first(const Dictionary *dictionary, uint32_t *codes, size_t count, Variable variable,
					Text reference)
{
	Text name =
		variable.ignores_case ? host_lower_case(text_trim(reference)) : text_trim(reference);
	Text *names = NEW_ARRAY(Text, count);

	for (size_t level = 0; level < count; level++)
	{
		uint32_t code = codes[level];

		names[level] = dictionary->entries[code];
		if (!text_equal(names[level], name))
			continue;
		memmove(codes + 1, codes, level * sizeof *codes);
		codes[0] = code;
		return;
	}
	FAIL(PROBLEM_BAD_DATA,
		 formatted("no row has the reference level %s of %s", quoted(reference),
				   quoted(variable.column)),
		 .hint = formatted("Its levels are %s.", quoted_list((TextList){names, count})));
}

Levels
levels_create(const Dictionary *dictionary, LevelTally tally, Variable variable, Text reference)
{
	size_t candidates = tally.codes ? tally.count : dictionary->count, count = 0;
	uint32_t *codes = NEW_ARRAY(uint32_t, candidates);
	uint32_t *by_code = NEW_ARRAY(uint32_t, dictionary->count);

	for (uint32_t i = 0; i < candidates; i++)
		by_code[tally.codes ? tally.codes[i] : i] = i;
	for (uint32_t i = 0; i < candidates; i++)
	{
		uint32_t code = tally.codes ? tally.codes[i] : i;

		if (by_code[code] == i && tally.weights[code] > 0)
			codes[count++] = code;
	}
	sort_by_text(codes, count, dictionary->entries);
	if (reference.bytes)
		put_reference_first(dictionary, codes, count, variable, reference);

	Text *names = NEW_ARRAY(Text, count);
	double *weights = NEW_ARRAY(double, count);

	for (uint32_t level = 0; level < count; level++)
	{
		names[level] = dictionary->entries[codes[level]];
		weights[level] = tally.weights[codes[level]];
		by_code[codes[level]] = level;
	}
	return (Levels){count, names, weights, codes, by_code};
}

static bool
may_have_capitals(Text name)
{
	for (size_t i = 0; i < name.length; i++)
		if ((name.bytes[i] >= 'A' && name.bytes[i] <= 'Z') || (uint8_t) name.bytes[i] >= 0x80)
			return true;
	return false;
}

static void
warn_of_letter_case(Text column, Levels levels)
{
	bool has_capitals = false;

	for (size_t i = 0; i < levels.count && !has_capitals; i++)
		has_capitals = may_have_capitals(levels.names[i]);
	if (!has_capitals)
		return;

	Dictionary *folded = dictionary_create();

	for (uint32_t i = 0; i < levels.count; i++)
	{
		uint32_t first = dictionary_code(folded, host_lower_case(levels.names[i]));

		if (first == i)
			continue;
		WARN(formatted("levels %s and %s of %s differ only in letter case",
					   quoted(levels.names[first]), quoted(levels.names[i]), quoted(column)),
			 .hint = "They are fitted apart. Use lower() in the query if they are the same.");
		return;
	}
}

/* Amounts and codes look alike.  One other level may be a mark such as NA. */
static void
warn_of_numbers(Text column, Levels levels)
{
	size_t numbers = 0, others = 0;
	double unused;

	for (size_t i = 0; i < levels.count && others <= 1; i++)
		if (levels.names[i].length > 0)
			++*(text_as_number(levels.names[i], &unused) ? &numbers : &others);
	if (others <= 1 && numbers >= FEWEST_SUSPECT_NUMBERS)
		WARN(
			formatted("column %s holds numbers as text, and is fitted as a factor", quoted(column)),
			.hint = "Cast it to float8 in the query for a slope, or put it in factor() if its "
					"values are codes.");
}

void
warn_of_levels(Variable variable, Levels levels)
{
	if (!variable.ignores_case)
		warn_of_letter_case(variable.column, levels);
	if (variable.is_factor_by_type)
		warn_of_numbers(variable.column, levels);
	for (size_t i = 0; i < levels.count; i++)
		if (levels.names[i].length == 0)
			WARN(
				formatted("blank text in column %s is a level of its own", quoted(variable.column)),
				.hint = "Give it a name in the query, or make it NULL with nullif() to leave "
						"out those rows.");
}
