/*
 * options.c
 *		The checks that options and plain arguments share.
 */
#include "base/options.h"

#include <float.h>

/* People write last-non-direct and "time decay" for last_non_direct and time_decay. */
static Text
with_underscores(Text text)
{
	Text copy = text_copy(text_trim(text));
	char *bytes = (char *) copy.bytes;

	for (size_t i = 0; i < copy.length; i++)
		if (bytes[i] == ' ' || bytes[i] == '-')
			bytes[i] = '_';
	return copy;
}

int
choose(const char *what, Text text, const char *const *choices)
{
	Text wanted = with_underscores(text);
	size_t count = 0;

	for (; choices[count]; count++)
		if (text_equal_ignoring_ascii_case(wanted, text_of(choices[count])))
			return (int) count;

	Text *names = NEW_ARRAY(Text, count);

	for (size_t i = 0; i < count; i++)
		names[i] = text_of(choices[i]);

	TextList valid = {names, count};
	Text nearest = text_nearest(wanted, valid);
	const char *guess = nearest.bytes ? formatted("Did you mean %s? ", quoted(nearest)) : "";

	FAIL(PROBLEM_BAD_ARGUMENT, formatted("unknown %s %s", what, quoted(text)),
		 .hint = formatted("%sValid names are %s.", guess, quoted_list(valid)));
}

double
require_range(const char *what, double value, double low, double high)
{
	if (value >= low && value <= high)
		return value;
	FAIL(PROBLEM_BAD_ARGUMENT, formatted("%s is out of range", what),
		 formatted("Its value is %.15g.", value),
		 high >= DBL_MAX ? formatted("Give a finite value of at least %.15g.", low)
						 : formatted("Give a value from %.15g to %.15g.", low, high));
}

Duration
require_duration(const char *what, Duration duration)
{
	if (duration < 0)
		FAIL(PROBLEM_BAD_ARGUMENT, formatted("%s must not be negative", what),
			 .hint = "Give an interval such as '30 minutes'.");
	return duration;
}

const Zone *
zone_named(const char *what, Text name)
{
	const Zone *zone = host_zone(text_trim(name));

	if (!zone)
		FAIL(PROBLEM_BAD_ARGUMENT,
			 formatted("%s names the unknown time zone %s", what, quoted(name)),
			 .hint = "Use a name from pg_timezone_names, such as 'Europe/Paris' or 'UTC'.");
	return zone;
}
