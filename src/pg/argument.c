/*
 * argument.c
 *		Reads times, flags, numbers and names from arguments of many types.
 */
#include "pg/argument.h"

#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_coerce.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/typcache.h"

/* A Var in a finished plan still remembers the table and column that the user wrote. */
static const char *
column_name(Node *expression, const EState *estate)
{
	const Var *column = (const Var *) strip_implicit_coercions(expression);

	if (!estate || !IsA(column, Var) || column->varnosyn < 1 || column->varattnosyn < 1 ||
		column->varnosyn > (Index) list_length(estate->es_range_table))
		return NULL;

	const List *names = rt_fetch(column->varnosyn, estate->es_range_table)->eref->colnames;

	return column->varattnosyn <= list_length(names)
			   ? strVal(list_nth(names, column->varattnosyn - 1))
			   : NULL;
}

Argument
argument_describe(const char *role, Node *expression, const EState *estate)
{
	const char *column = column_name(expression, estate);

	return (Argument){.label = column ? formatted("column %s", quoted(from_server(text_of(column))))
									  : formatted("argument \"%s\"", role),
					  .type = getBaseType(exprType(expression)),
					  .collation = exprCollation(expression),
					  .is_literal = IsA(expression, Const)};
}

void
reject_type(const Argument *argument, const char *hint)
{
	Text type = text_copy(from_server(text_of(format_type_be(argument->type))));

	FAIL(PROBLEM_WRONG_TYPE, formatted("%s cannot be of type %s", argument->label, type.bytes),
		 .hint = hint);
}

void
reject_non_finite(const Argument *argument, const char *value)
{
	FAIL(PROBLEM_OUT_OF_RANGE, formatted("%s holds %s", argument->label, value),
		 .hint = "Leave out those rows, or turn the value into NULL with nullif().");
}

static _Noreturn void
reject_time_type(const Argument *argument)
{
	reject_type(argument, "A time is a timestamptz, timestamp or date. Cast text with "
						  "::timestamptz, and convert epoch seconds with to_timestamp().");
}

/* A bare NULL has the type "unknown", and is never read. */
void
require_time_type(const Argument *argument)
{
	Oid type = argument->type;

	if (type != TIMESTAMPTZOID && type != TIMESTAMPOID && type != DATEOID && type != UNKNOWNOID)
		reject_time_type(argument);
}

Instant
read_unusual_instant(const Argument *argument, Datum datum)
{
	if (argument->type == UNKNOWNOID)
		reject_time_type(argument);
	if (argument->type != DATEOID || DATE_NOT_FINITE(DatumGetDateADT(datum)))
		reject_non_finite(argument, "infinity");
	if (DatumGetDateADT(datum) >= TIMESTAMP_END_JULIAN - POSTGRES_EPOCH_JDATE)
		reject_non_finite(argument, "a date past the last timestamp");
	return DatumGetDateADT(datum) * ONE_DAY;
}

static bool
is_plain_text(Oid type)
{
	return type == TEXTOID || type == VARCHAROID || type == BPCHAROID;
}

static bool
is_integer(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

void
require_flag_type(const Argument *argument)
{
	Oid type = argument->type;

	if (type != BOOLOID && !is_integer(type) && type != FLOAT4OID && type != FLOAT8OID &&
		type != NUMERICOID && !is_plain_text(type) && type != UNKNOWNOID)
		reject_type(argument, "Pass a boolean or a number that is 0 or 1, such as "
							  "order_id IS NOT NULL.");
}

static _Noreturn void
reject_flag(const Argument *argument, const char *value)
{
	FAIL(PROBLEM_OUT_OF_RANGE, formatted("%s must be true, false, 0 or 1", argument->label),
		 formatted("One row has the value %s.", value),
		 "Pass a comparison instead, such as orders > 0 or event = 'purchase'.");
}

static bool
flag_from_text(const Argument *argument, Text text)
{
	bool flag = false;

	text = text_trim(from_server(text));
	if (text.length > 0 && !parse_bool_with_len(text.bytes, text.length, &flag))
		reject_flag(argument, quoted(text));
	return flag;
}

bool
read_unusual_flag(const Argument *argument, Datum datum)
{
	double number;

	switch (argument->type)
	{
		case INT2OID:
			number = DatumGetInt16(datum);
			break;
		case INT4OID:
			number = DatumGetInt32(datum);
			break;
		case INT8OID:
			number = (double) DatumGetInt64(datum);
			break;
		case FLOAT4OID:
			number = DatumGetFloat4(datum);
			break;
		case FLOAT8OID:
			number = DatumGetFloat8(datum);
			break;
		case NUMERICOID:
			number = DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, datum));
			break;
		case UNKNOWNOID:
			return flag_from_text(argument, text_of(DatumGetCString(datum)));
		default:
			return flag_from_text(argument, bytes_of(datum));
	}
	if (number != 0 && number != 1)
		reject_flag(argument, isnan(number) ? "NaN" : formatted("%g", number));
	return number == 1;
}

bool
is_loose_type(Oid type, Oid collation)
{
	return OidIsValid(collation) && TypeCategory(type) == TYPCATEGORY_STRING &&
		   (!get_collation_isdeterministic(collation) || (!is_plain_text(type) && type != NAMEOID));
}

NameReader *
name_reader_create(const Argument *argument)
{
	NameReader *reader = NEW(NameReader);
	Oid type = argument->type;
	bool is_string = TypeCategory(type) == TYPCATEGORY_STRING;
	Oid output;
	bool is_varlena;

	if (!is_string && !type_is_enum(type) && !is_integer(type) && type != NUMERICOID &&
		type != UUIDOID && type != BOOLOID && type != UNKNOWNOID)
		reject_type(argument, "Pass text, an enum or an integer; ::text casts anything else.");
	reader->argument = *argument;
	reader->is_utf8_text = is_plain_text(type) && GetDatabaseEncoding() == PG_UTF8;
	reader->is_loose = is_loose_type(type, argument->collation);
	get_typlenbyval(type, &reader->type_length, &reader->by_value);
	getTypeOutputInfo(type, &output, &is_varlena);
	fmgr_info(output, &reader->output);
	reader->seen = dictionary_create();
	reader->names = NEW_ARRAY(Text, 0);
	return reader;
}

Text
datum_bytes(const Datum *datum, int16 type_length, bool by_value)
{
	if (by_value)
#ifdef WORDS_BIGENDIAN
		return (Text){(const char *) (datum + 1) - type_length, (size_t) type_length};
#else
		return (Text){(const char *) datum, (size_t) type_length};
#endif
	if (type_length == -1)
		return bytes_of(*datum);
	if (type_length == -2)
		return text_of(DatumGetCString(*datum));
	return (Text){DatumGetPointer(*datum), (size_t) type_length};
}

#define MOST_REMEMBERED_NAMES 100000

Text
read_unusual_name(NameReader *reader, Datum datum)
{
	Text bytes = datum_bytes(&datum, reader->type_length, reader->by_value);
	uint32_t code = dictionary_find(reader->seen, bytes);

	if (code != NO_CODE)
		return reader->names[code];

	const char *printed = reader->argument.type == NUMERICOID
							  ? numeric_normalize(DatumGetNumeric(datum))
							  : OutputFunctionCall(&reader->output, datum);
	Text name = text_trim(from_server(text_of(printed)));

	/* A column of identifiers would otherwise fill the memory. */
	if (reader->seen->count >= MOST_REMEMBERED_NAMES)
		return name;

	Arena *outer = arena_enter(reader->seen->arena);

	name = text_copy(name);
	arena_enter(outer);
	RESERVE(reader->names, reader->capacity, reader->seen->count + 1);
	reader->names[dictionary_code(reader->seen, bytes)] = name;
	return name;
}

int
name_order(Text a, Text b, void *reader)
{
	const Argument *argument = &((NameReader *) reader)->argument;
	TypeCacheEntry *type = lookup_type_cache(argument->type, TYPECACHE_CMP_PROC_FINFO);
	Oid input;
	Oid parameter;

	if (!OidIsValid(type->cmp_proc))
		return text_order(a, b);
	getTypeInputInfo(argument->type, &input, &parameter);
	return DatumGetInt32(
		FunctionCall2Coll(&type->cmp_proc_finfo, argument->collation,
						  OidInputFunctionCall(input, to_server(a), parameter, -1),
						  OidInputFunctionCall(input, to_server(b), parameter, -1)));
}
