/*
 * path_text_fuzzer.c
 *		Paths as path_agg takes them.
 *
 * The input is the separator and then the paths, with semicolons between.  A path
 * starts with three digits that choose its conversions, value and non-conversions.
 */
#include "fuzz.h"

#include "journey/path_set.h"

static double
take_amount(Text *text)
{
	static const double amounts[] = {0, 1, 2, 0.5, 1000, 1e14, 1e-9, 1e-300, 5e-324, 1e149};

	return amounts[take_choice(text, COUNT_OF(amounts))];
}

void
fuzz(Text input)
{
	Text separator = require_utf8(take_until(&input, ';'));
	PathSet set;

	if (separator.length == 0)
		return;
	path_set_start(&set, channels_create(dictionary_create(), (NameOrder){0}));
	do
	{
		Text path = take_until(&input, ';');
		Tally tally = {.conversions = take_amount(&path)};

		tally.value = take_amount(&path) * (tally.conversions > 0);
		tally.non_conversions = take_amount(&path);
		path_set_add_text(&set, require_utf8(path), separator, tally);
	} while (input.length > 0);

	Text value = path_set_finish(&set);

	warn_about_letter_case(paths_open(value)->channels);
	read_paths_every_way(value);
}
