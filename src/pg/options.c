/*
 * options.c
 *		Unpacks jsonb for the core, and reads the literals in it as SQL does.
 */
#include "pg/options.h"

#include <ctype.h>

#include "common/int.h"
#include "miscadmin.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/timestamp.h"

/* In memory.  A number such as 1e100000 is far longer there than in jsonb. */
#define MOST_OPTION_BYTES ((size_t) 256 << 20)

static Duration
duration_of(const Interval *span)
{
	int64 days = (int64) span->month * DAYS_PER_MONTH + span->day;
	int64 duration;

	if (pg_mul_s64_overflow(days, ONE_DAY, &duration) ||
		pg_add_s64_overflow(duration, span->time, &duration))
		return days > 0 ? FOREVER : -1;
	return duration;
}

Duration
duration_from_interval(const char *what, Datum interval)
{
	return require_duration(what, duration_of(DatumGetIntervalP(interval)));
}

const Zone *
host_zone(Text name)
{
	const char *string = to_server(name);

	/* PostgreSQL would read +05:00 as POSIX does: five hours west. */
	return isalpha((unsigned char) string[0]) ? (const Zone *) pg_tzset(string) : NULL;
}

bool
host_read_literal(Literal type, Text text, int64_t *value)
{
	static const PGFunction inputs[] = {[LITERAL_BOOLEAN] = boolin,
										[LITERAL_INTERVAL] = interval_in,
										[LITERAL_TIMESTAMP] = timestamp_in,
										[LITERAL_TIMESTAMPTZ] = timestamptz_in};
	MemoryContext context = CurrentMemoryContext;
	volatile bool is_valid = true;

	PG_TRY();
	{
		Datum datum = DirectFunctionCall3(inputs[type], CStringGetDatum(to_server(text)),
										  ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));

		*value = type == LITERAL_BOOLEAN    ? DatumGetBool(datum)
				 : type == LITERAL_INTERVAL ? duration_of(DatumGetIntervalP(datum))
											: DatumGetInt64(datum);
	}
	PG_CATCH();
	{
		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		FlushErrorState();
		is_valid = false;
	}
	PG_END_TRY();
	return is_valid;
}

static Text
string_of(const JsonbValue *string)
{
	return text_copy(from_server((Text){string->val.string.val, string->val.string.len}));
}

static void
spend(size_t *room, size_t bytes)
{
	if (bytes > *room)
		FAIL(PROBLEM_PAST_LIMIT, "options are too large",
			 formatted("Unpacked, they take more than %zu MB.", MOST_OPTION_BYTES >> 20),
			 "Keep long lists of names in a table, and join it in the query.");
	*room -= bytes;
}

static Json unpack(const JsonbValue *value, size_t *room);

static Json
unpack_container(JsonbContainer *container, size_t *room)
{
	spend(room, JsonContainerSize(container) * sizeof(Json));

	Json *items = NEW_ARRAY(Json, JsonContainerSize(container));
	JsonbIterator *parts = JsonbIteratorInit(container);
	JsonbValue part;
	Text key = NO_TEXT;
	size_t count = 0;

	check_stack_depth();
	for (JsonbIteratorToken token; (token = JsonbIteratorNext(&parts, &part, true)) != WJB_DONE;)
	{
		if (token == WJB_KEY)
			key = string_of(&part);
		else if (token == WJB_VALUE || token == WJB_ELEM)
		{
			items[count] = unpack(&part, room);
			spend(room, key.length + items[count].text.length);
			items[count++].key = key;
		}
		CHECK_FOR_INTERRUPTS();
	}
	if (JsonContainerIsScalar(container))
		return items[0];
	return (Json){JsonContainerIsObject(container) ? JSON_OBJECT : JSON_ARRAY, .items = items,
				  .count = count};
}

static Json
unpack(const JsonbValue *value, size_t *room)
{
	switch (value->type)
	{
		case jbvString:
			return (Json){JSON_SCALAR, .text = string_of(value)};
		case jbvNumeric:
			return (Json){JSON_SCALAR, .text = text_of(numeric_normalize(value->val.numeric))};
		case jbvBool:
			return (Json){JSON_SCALAR, .text = value->val.boolean ? TEXT("true") : TEXT("false")};
		case jbvBinary:
			return unpack_container(value->val.binary.data, room);
		default:
			return (Json){JSON_NULL};
	}
}

void
options_read(NullableDatum options, const OptionGroup *groups, size_t group_count)
{
	if (options.isnull)
		return;

	size_t room = MOST_OPTION_BYTES;
	Json object = unpack_container(&DatumGetJsonbP(options.value)->root, &room);

	options_apply(&object, groups, group_count);
}
