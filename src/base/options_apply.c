/*
 * options_apply.c
 *		The one walker of JSON options.
 *
 * It is lenient where nothing is ambiguous: keys and choices in any letter
 * case, numbers and booleans in quotes, null for the default, and one value
 * for a list of one.
 */
#include "base/options.h"

#include <math.h>
#include <stdlib.h>

#include "base/bytes.h"

/* An option that the function takes. */
typedef struct Option
{
	const OptionGroup *group;
	const OptionSpec *spec;
	const char *what; /* option "name", once it is given */
} Option;

static _Noreturn void
reject(const Option *option, const Json *value, const char *expected)
{
	static const char *const types[] = {
		[JSON_NULL] = "null", [JSON_ARRAY] = "a list", [JSON_OBJECT] = "an object"};

	FAIL(PROBLEM_BAD_ARGUMENT, formatted("invalid value for %s", option->what),
		 formatted("It holds %s.",
				   value->type == JSON_SCALAR ? quoted(value->text) : types[value->type]),
		 formatted("Give %s.", expected));
}

static Text
read_scalar(const Option *option, const Json *value, const char *expected)
{
	if (value->type != JSON_SCALAR)
		reject(option, value, expected);
	return value->text;
}

static bool
parse_number(Text text, double *number)
{
	const char *start = text_copy(text_trim(text)).bytes;
	char *end;

	*number = strtod(start, &end);
	return end != start && *end == '\0';
}

static double
read_real(const Option *option, const Json *value, const char *expected)
{
	double number;

	if (!parse_number(read_scalar(option, value, expected), &number))
		reject(option, value, expected);
	return require_range(option->what, number, option->spec->low, option->spec->high);
}

static int64_t
read_integer(const Option *option, const Json *value)
{
	const char *expected = "a whole number";
	double number = read_real(option, value, expected);
	char *end;

	/* A seed can have more digits than a double. */
	int64_t exact = strtoll(text_copy(text_trim(value->text)).bytes, &end, 10);

	if (*end == '\0')
		return exact;
	if (number != rint(number) || number >= 0x1p63)
		reject(option, value, expected);
	return (int64_t) number;
}

static int64_t
read_literal(const Option *option, const Json *value, Literal type, const char *expected)
{
	Text text = text_trim(read_scalar(option, value, expected));
	double number;
	int64_t result;

	/* "30" could be seconds or days, and 1700000000 seconds or milliseconds. */
	bool is_ambiguous =
		type != LITERAL_BOOLEAN && parse_number(text, &number) && isfinite(number) && number != 0;

	if (is_ambiguous || !host_read_literal(type, text, &result))
		reject(option, value, expected);
	return result;
}

static Duration
read_duration(const Option *option, const Json *value)
{
	Duration duration = read_literal(option, value, LITERAL_INTERVAL,
									 "an interval with its unit, such as \"30 days\"");

	if ((double) require_duration(option->what, duration) < option->spec->low)
		reject(option, value, "an interval longer than zero");
	return duration;
}

static Json
as_list(const Json *value)
{
	return value->type == JSON_ARRAY ? *value : (Json){JSON_ARRAY, .items = value, .count = 1};
}

static TextList
read_text_list(const Option *option, const Json *value, const char *expected)
{
	Json list = as_list(value);
	Text *texts = NEW_ARRAY(Text, list.count);

	for (size_t i = 0; i < list.count; i++)
		texts[i] = read_scalar(option, &list.items[i], expected);
	return (TextList){texts, list.count};
}

static NumberList
read_number_list(const Option *option, const Json *value)
{
	Json list = as_list(value);
	double *numbers = NEW_ARRAY(double, list.count);

	for (size_t i = 0; i < list.count; i++)
	{
		numbers[i] = read_real(option, &list.items[i], "a list of numbers");
		host_check_interrupts();
	}
	return (NumberList){numbers, list.count};
}

static TextPairs
read_text_pairs(const Option *option, const Json *value)
{
	const char *expected = "an object whose values are names, or lists of names";
	Writer keys = writer_create();
	Writer values = writer_create();

	if (value->type != JSON_OBJECT)
		reject(option, value, expected);
	for (size_t entry = 0; entry < value->count; entry++)
	{
		TextList list = read_text_list(option, &value->items[entry], expected);

		for (size_t i = 0; i < list.count; i++)
			write_bytes(&keys, &value->items[entry].key, sizeof(Text));
		write_bytes(&values, list.items, list.count * sizeof(Text));
		host_check_interrupts();
	}
	return (TextPairs){(const Text *) keys.bytes, (const Text *) values.bytes,
					   keys.length / sizeof(Text)};
}

static void
set_option(const Option *option, const Json *value)
{
	void *field = (char *) option->group->values + option->spec->offset;

	switch (option->spec->kind)
	{
		case OPTION_BOOLEAN:
			*(bool *) field = read_literal(option, value, LITERAL_BOOLEAN, "true or false");
			break;
		case OPTION_INTEGER:
			*(int64_t *) field = read_integer(option, value);
			break;
		case OPTION_NUMBER:
			*(double *) field = read_real(option, value, "a number");
			break;
		case OPTION_DURATION:
			*(Duration *) field = read_duration(option, value);
			break;
		case OPTION_INSTANT:
			*(Instant *) field = read_literal(
				option, value,
				option->group->times_as_written ? LITERAL_TIMESTAMP : LITERAL_TIMESTAMPTZ,
				"a date or time, such as \"2026-03-01\" or \"2026-03-01 12:00+01\"");
			break;
		case OPTION_ZONE:
			*(const Zone **) field = zone_named(option->what, read_scalar(option, value, "a name"));
			break;
		case OPTION_CHOICE:
			*(int *) field = choose(formatted("choice for %s:", option->what),
									read_scalar(option, value, "a name"), option->spec->choices);
			break;
		case OPTION_TEXT:
			*(Text *) field = read_scalar(option, value, "a string");
			break;
		case OPTION_TEXT_LIST:
			*(TextList *) field = read_text_list(option, value, "a list of names");
			break;
		case OPTION_NUMBER_LIST:
			*(NumberList *) field = read_number_list(option, value);
			break;
		case OPTION_TEXT_PAIRS:
			*(TextPairs *) field = read_text_pairs(option, value);
			break;
	}
}

void
options_apply(const Json *object, const OptionGroup *groups, size_t group_count)
{
	size_t count = 0;

	if (object->type != JSON_OBJECT)
		FAIL(PROBLEM_BAD_ARGUMENT, "options must be a JSON object",
			 .hint = "Write them as '{\"name\": value, ...}'.");
	if (object->count == 0)
		return;
	for (size_t i = 0; i < group_count; i++)
		for (const OptionSpec *spec = groups[i].specs; spec->name; spec++)
			count++;

	const char **names = NEW_ZEROS(const char *, count + 1);
	Option *options = NEW_ARRAY(Option, count);

	for (size_t i = 0, n = 0; i < group_count; i++)
		for (const OptionSpec *spec = groups[i].specs; spec->name; spec++, n++)
		{
			names[n] = spec->name;
			options[n] = (Option){&groups[i], spec};
		}
	for (const Json *value = object->items; value < object->items + object->count; value++)
	{
		Option *option = &options[choose("option", value->key, names)];

		if (option->what)
			FAIL(PROBLEM_BAD_ARGUMENT, formatted("%s is given twice", option->what),
				 .hint = "Names of options are the same in any letter case; keep one.");
		option->what = formatted("option \"%s\"", option->spec->name);
		if (value->type != JSON_NULL)
			set_option(option, value);
	}
}
