/*
 * options.c
 *		The one walker of jsonb options.
 *
 * It is lenient where nothing is ambiguous: keys and choices in any letter
 * case, numbers and booleans in quotes, null for the default, and one value
 * for a list of one.
 */
#include "pg/options.h"

#include <ctype.h>
#include <math.h>

#include "common/int.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/timestamp.h"

/* One option as the user gave it. */
typedef struct Given
{
	const OptionSpec *spec;
	const char *what; /* option "name" */
	JsonbValue value;
} Given;

Duration
duration_from_interval(const char *what, Datum interval)
{
	const Interval *span = DatumGetIntervalP(interval);
	int64 days = (int64) span->month * DAYS_PER_MONTH + span->day;
	int64 duration;

	if (pg_mul_s64_overflow(days, ONE_DAY, &duration) ||
		pg_add_s64_overflow(duration, span->time, &duration))
		duration = days > 0 ? FOREVER : -1;
	if (duration < 0)
		FAIL(PROBLEM_BAD_ARGUMENT, formatted("%s must not be negative", what),
			 .hint = "Give an interval such as '30 minutes'.");
	return duration;
}

const Zone *
zone_named(const char *what, Text name)
{
	/* PostgreSQL would read +05:00 as POSIX does: five hours west. */
	const char *trimmed = to_server(text_trim(name));
	const pg_tz *zone = isalpha((unsigned char) trimmed[0]) ? pg_tzset(trimmed) : NULL;

	if (!zone)
		FAIL(PROBLEM_BAD_ARGUMENT,
			 formatted("%s names the unknown time zone %s", what, quoted(name)),
			 .hint = "Use a name from pg_timezone_names, such as 'Europe/Paris' or 'UTC'.");
	return (const Zone *) zone;
}

static _Noreturn void
reject(const Given *given, const char *expected)
{
	JsonbValue value = given->value;
	const char *json = JsonbToCString(NULL, &JsonbValueToJsonb(&value)->root, 0);

	FAIL(PROBLEM_BAD_ARGUMENT, formatted("invalid value for %s", given->what),
		 formatted("Its value is %s.", text_copy(from_server(text_of(json))).bytes),
		 formatted("Give %s.", expected));
}

/* A string, number or boolean, as text. */
static Text
scalar_text(const Given *given, const JsonbValue *value, const char *expected)
{
	if (value->type == jbvString)
		return text_copy(from_server((Text){value->val.string.val, value->val.string.len}));
	if (value->type == jbvNumeric)
		return text_of(numeric_normalize(value->val.numeric));
	if (value->type == jbvBool)
		return value->val.boolean ? TEXT("true") : TEXT("false");
	reject(given, expected);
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
read_option_number(const Given *given, const JsonbValue *value, const char *expected)
{
	double number;

	if (!parse_number(scalar_text(given, value, expected), &number))
		reject(given, expected);
	return require_range(given->what, number, given->spec->low, given->spec->high);
}

static int64_t
read_option_integer(const Given *given)
{
	const char *expected = "a whole number";
	double number = read_option_number(given, &given->value, expected);

	if (number != rint(number))
		reject(given, expected);

	/* A seed can have more digits than a double. */
	return fabs(number) < 1e15
			   ? (int64_t) number
			   : strtoll(scalar_text(given, &given->value, expected).bytes, NULL, 10);
}

/* Calls a type's input function, and turns its complaint into one that names the option. */
static Datum
read_literal(const Given *given, PGFunction input, const char *expected)
{
	Text text = scalar_text(given, &given->value, expected);
	MemoryContext context = CurrentMemoryContext;
	volatile Datum result = 0;
	double number;

	/* "30" could be seconds or days, and 1700000000 seconds or milliseconds. */
	if (parse_number(text, &number) && isfinite(number) && number != 0)
		reject(given, expected);
	PG_TRY();
	{
		result = DirectFunctionCall3(input, CStringGetDatum(to_server(text)),
									 ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
	}
	PG_CATCH();
	{
		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		FlushErrorState();
		reject(given, expected);
	}
	PG_END_TRY();
	return result;
}

static Duration
read_option_duration(const Given *given)
{
	Datum interval =
		read_literal(given, interval_in, "an interval with its unit, such as \"30 days\"");
	Duration duration = duration_from_interval(given->what, interval);

	if ((double) duration < given->spec->low)
		reject(given, "an interval longer than zero");
	return duration;
}

/* The elements of an array; any other value is a list of one. */
static JsonbValue *
list_items(const JsonbValue *value, size_t *count)
{
	bool is_array = value->type == jbvBinary && JsonContainerIsArray(value->val.binary.data);

	*count = is_array ? JsonContainerSize(value->val.binary.data) : 1;

	JsonbValue *items = NEW_ARRAY(JsonbValue, *count);

	for (size_t i = 0; i < *count; i++)
		items[i] = is_array ? *getIthJsonbValueFromContainer(value->val.binary.data, i) : *value;
	return items;
}

static TextList
read_text_list(const Given *given, const JsonbValue *value, const char *expected)
{
	size_t count;
	const JsonbValue *items = list_items(value, &count);
	Text *texts = NEW_ARRAY(Text, count);

	for (size_t i = 0; i < count; i++)
		texts[i] = scalar_text(given, &items[i], expected);
	return (TextList){texts, count};
}

static NumberList
read_number_list(const Given *given)
{
	size_t count;
	const JsonbValue *items = list_items(&given->value, &count);
	double *numbers = NEW_ARRAY(double, count);

	for (size_t i = 0; i < count; i++)
		numbers[i] = read_option_number(given, &items[i], "a list of numbers");
	return (NumberList){numbers, count};
}

static bool
next_entry(JsonbIterator **entries, JsonbValue *key, JsonbValue *value)
{
	JsonbIteratorToken token;

	while ((token = JsonbIteratorNext(entries, key, true)) != WJB_DONE && token != WJB_KEY)
		continue;
	return token == WJB_KEY && JsonbIteratorNext(entries, value, true) == WJB_VALUE;
}

static TextPairs
read_text_pairs(const Given *given)
{
	const char *expected = "an object whose values are names, or lists of names";
	Writer keys = writer_create();
	Writer values = writer_create();
	JsonbValue key;
	JsonbValue value;

	if (given->value.type != jbvBinary || !JsonContainerIsObject(given->value.val.binary.data))
		reject(given, expected);
	for (JsonbIterator *entries = JsonbIteratorInit(given->value.val.binary.data);
		 next_entry(&entries, &key, &value);)
	{
		Text name = scalar_text(given, &key, expected);
		TextList list = read_text_list(given, &value, expected);

		for (size_t i = 0; i < list.count; i++)
			write_bytes(&keys, &name, sizeof name);
		write_bytes(&values, list.items, list.count * sizeof(Text));
	}
	return (TextPairs){(const Text *) keys.bytes, (const Text *) values.bytes,
					   keys.length / sizeof(Text)};
}

static bool
read_option_boolean(const Given *given)
{
	const char *expected = "true or false";
	Text text = text_trim(scalar_text(given, &given->value, expected));
	bool result;

	if (!parse_bool_with_len(text.bytes, text.length, &result))
		reject(given, expected);
	return result;
}

static void
set_option(const Given *given, const OptionGroup *group)
{
	void *field = (char *) group->values + given->spec->offset;
	const JsonbValue *value = &given->value;

	switch (given->spec->kind)
	{
		case OPTION_BOOLEAN:
			*(bool *) field = read_option_boolean(given);
			break;
		case OPTION_INTEGER:
			*(int64_t *) field = read_option_integer(given);
			break;
		case OPTION_NUMBER:
			*(double *) field = read_option_number(given, value, "a number");
			break;
		case OPTION_DURATION:
			*(Duration *) field = read_option_duration(given);
			break;
		case OPTION_INSTANT:
			*(Instant *) field = DatumGetInt64(
				read_literal(given, group->times_as_written ? timestamp_in : timestamptz_in,
							 "a date or time, such as \"2026-03-01\" or \"2026-03-01 12:00+01\""));
			break;
		case OPTION_ZONE:
			*(const Zone **) field = zone_named(given->what, scalar_text(given, value, "a name"));
			break;
		case OPTION_CHOICE:
			*(int *) field = choose(formatted("choice for %s:", given->what),
									scalar_text(given, value, "a name"), given->spec->choices);
			break;
		case OPTION_TEXT:
			*(Text *) field = scalar_text(given, value, "a string");
			break;
		case OPTION_TEXT_LIST:
			*(TextList *) field = read_text_list(given, value, "a list of names");
			break;
		case OPTION_NUMBER_LIST:
			*(NumberList *) field = read_number_list(given);
			break;
		case OPTION_TEXT_PAIRS:
			*(TextPairs *) field = read_text_pairs(given);
			break;
	}
}

void
options_read(NullableDatum options, const OptionGroup *groups, size_t group_count)
{
	if (options.isnull)
		return;

	Jsonb *object = DatumGetJsonbP(options.value);
	size_t count = 0;

	if (!JB_ROOT_IS_OBJECT(object))
		FAIL(PROBLEM_BAD_ARGUMENT, "options must be a JSON object",
			 .hint = "Write them as '{\"name\": value, ...}'.");
	for (size_t i = 0; i < group_count; i++)
		for (const OptionSpec *spec = groups[i].specs; spec->name; spec++)
			count++;

	const char **names = NEW_ZEROS(const char *, count + 1);
	struct Known
	{
		const OptionGroup *group;
		const OptionSpec *spec;
		bool seen;
	} *known = NEW_ARRAY(struct Known, count);

	for (size_t i = 0, n = 0; i < group_count; i++)
		for (const OptionSpec *spec = groups[i].specs; spec->name; spec++, n++)
		{
			names[n] = spec->name;
			known[n] = (struct Known){&groups[i], spec, false};
		}

	JsonbValue key;
	JsonbValue value;

	for (JsonbIterator *entries = JsonbIteratorInit(&object->root);
		 next_entry(&entries, &key, &value);)
	{
		Text name = from_server((Text){key.val.string.val, key.val.string.len});
		struct Known *option = &known[choose("option", name, names)];
		Given given = {option->spec, formatted("option \"%s\"", option->spec->name), value};

		if (option->seen)
			FAIL(PROBLEM_BAD_ARGUMENT, formatted("%s is given twice", given.what),
				 .hint = "Names of options are the same in any letter case; keep one.");
		option->seen = true;
		if (value.type != jbvNull)
			set_option(&given, option->group);
	}
}
