/*
 * convert.c
 *		Turns a datum into the value of a field, whatever the connection's settings.
 */
#include "pg/convert.h"

#include "common/shortest_dec.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"

/* A short numeric on disk, which pg_upgrade keeps: a header, and digits of base 10,000. */
#define NUMERIC_FORM_MASK 0xC000
#define NUMERIC_SHORT_FORM 0x8000
#define NUMERIC_MINUS 0x2000
#define NUMERIC_WEIGHT_SIGN 0x40
#define NUMERIC_WEIGHT_MASK 0x3F
#define MOST_EXACT_DIGITS 4

InputType
input_type(Oid type)
{
	switch (type)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
			return INPUT_INTEGER;
		case FLOAT4OID:
		case FLOAT8OID:
		case NUMERICOID:
		case MONEYOID:
			return INPUT_NUMBER;
		case BOOLOID:
			return INPUT_BOOLEAN;
		case DATEOID:
			return INPUT_DATE;
		case TIMESTAMPOID:
			return INPUT_TIMESTAMP;
		case TIMESTAMPTZOID:
			return INPUT_TIMESTAMPTZ;
		default:
			return TypeCategory(type) == TYPCATEGORY_STRING || type_is_enum(type) || type == UUIDOID
					   ? INPUT_TEXT
					   : INPUT_OTHER;
	}
}

static Conversion
number_conversion(const Argument *argument, InputType input)
{
	if (input == INPUT_TEXT && get_typlen(argument->type) == -1)
		return FROM_TEXT_NUMBER;
	if (input == INPUT_TEXT)
		reject_type(argument, "A number or boolean is needed here. Cast it in the query, or "
							  "compare it, as in status = 'paid'.");
	if (input != INPUT_INTEGER && input != INPUT_NUMBER && input != INPUT_BOOLEAN)
		reject_type(argument, "Leave it out, or derive a number or text from it in the query, "
							  "as extract() does for a time. A formula takes a date in factor().");
	return argument->type == FLOAT8OID ? FROM_FLOAT8
		   : argument->type == INT4OID ? FROM_INT4
									   : FROM_OTHER_NUMBER;
}

static void
prepare_label(Converter *converter, Field field)
{
	Oid type = converter->argument.type;

	if (type == BOOLOID)
		converter->conversion = FROM_BOOLEAN_NAME;
	else if (type == FLOAT4OID || type == FLOAT8OID || type == MONEYOID || type == DATEOID)
		converter->conversion = FROM_PRINTED_NAME;
	else
	{
		converter->names = name_reader_create(&converter->argument);
		converter->conversion =
			converter->names->is_loose && !field.keeps_case ? FROM_LOOSE_NAME : FROM_NAME;
	}
}

static void
prepare_array(Converter *converter, Field field)
{
	Argument element = converter->argument;

	if (!type_is_array(element.type))
		reject_type(&element, "An array is needed here.");
	element.type = getBaseType(get_element_type(element.type));
	field.type = field.type == FIELD_NUMBERS ? FIELD_NUMBER : FIELD_LABEL;
	converter->conversion = FROM_ARRAY;
	converter->element_type = lookup_type_cache(element.type, 0);
	converter->element = NEW(Converter);
	*converter->element = converter_create(element, field);
}

Converter
converter_create(Argument argument, Field field)
{
	Converter converter = {.argument = argument};
	InputType input = input_type(argument.type);

	if (field.type == FIELD_KEY)
	{
		converter.conversion = FROM_KEY;
		converter.keys = key_reader_create(&argument);
	}
	else if (field.type == FIELD_NUMBERS || field.type == FIELD_LABELS)
		prepare_array(&converter, field);
	else if (field.type == FIELD_LABEL)
		prepare_label(&converter, field);
	else if (field.type == FIELD_TIME && input != INPUT_INTEGER && input != INPUT_NUMBER)
	{
		converter.conversion = FROM_TIME;
		require_time_type(&argument);
	}
	else
		converter.conversion = number_conversion(&argument, input);
	converter.may_be_blank =
		converter.conversion == FROM_TEXT_NUMBER || converter.keys.may_be_blank;
	return converter;
}

bool
is_blank_value(const Converter *converter, Datum datum)
{
	return converter->conversion == FROM_KEY ? key_is_blank(&converter->keys, datum)
											 : text_trim(text_from_datum(datum)).length == 0;
}

/*
 * PostgreSQL goes through text.  A usual amount is a whole number and a power of ten
 * that both are exact, so their quotient is the same correctly rounded result.
 */
static double
numeric_number(Datum datum)
{
	static const double powers[] = {1, 1e4, 1e8, 1e12, 1e16, 1e20};
	Text bytes = bytes_of(datum);
	uint16_t words[1 + MOST_EXACT_DIGITS] = {0};
	int count = (int) (bytes.length / sizeof *words) - 1;
	int64_t whole = 0;

	for (int i = 0; count <= MOST_EXACT_DIGITS && i <= count; i++)
	{
		memcpy(&words[i], bytes.bytes + i * sizeof *words, sizeof *words);
		whole = i > 0 ? 10000 * whole + words[i] : 0;
	}

	int exponent = (words[0] & NUMERIC_WEIGHT_MASK) - (words[0] & NUMERIC_WEIGHT_SIGN) + 1 - count;
	double number = (double) (words[0] & NUMERIC_MINUS ? -whole : whole);

	if ((words[0] & NUMERIC_FORM_MASK) != NUMERIC_SHORT_FORM || whole > INT64_C(1) << 53 ||
		abs(exponent) >= (int) COUNT_OF(powers))
		return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, datum));
	return exponent < 0 ? number / powers[-exponent] : number * powers[exponent];
}

static double
text_number(const Argument *argument, Datum datum)
{
	Text text = text_trim(text_from_datum(datum));
	double number;
	bool flag;

	if (text_as_number(text, &number))
		return number;
	if (!parse_bool_with_len(text.bytes, text.length, &flag))
		FAIL(PROBLEM_WRONG_TYPE, formatted("%s must hold numbers or booleans", argument->label),
			 formatted("One row has the text %s.", quoted(text)),
			 "Write numbers as 1234.5, turn a mark such as NA into NULL with nullif(), or compare "
			 "the column, as in status = 'paid'.");
	return flag;
}

static double
any_number(const Argument *argument, Datum datum)
{
	switch (argument->type)
	{
		case BOOLOID:
			return DatumGetBool(datum);
		case INT2OID:
			return DatumGetInt16(datum);
		case INT8OID:
			return (double) DatumGetInt64(datum);
		case FLOAT4OID:
			return DatumGetFloat4(datum);
		case FLOAT8OID:
			return DatumGetFloat8(datum);
		case MONEYOID:
			return numeric_number(DirectFunctionCall1(cash_numeric, datum));
		case NUMERICOID:
			return numeric_number(datum);
		default:
			return text_number(argument, datum);
	}
}

static double
finite_number(const Argument *argument, Datum datum)
{
	return read_finite(argument, (NullableDatum){Float8GetDatum(any_number(argument, datum))});
}

/* A number is spelled as an integer or numeric of the same value is, without a minus for 0. */
static Text
printed_name(const Argument *argument, Datum datum)
{
	char *name = palloc(Max(DOUBLE_SHORTEST_DECIMAL_LEN, MAXDATELEN + 1));
	struct pg_tm date;

	if (argument->type == DATEOID)
	{
		j2date((int) (read_instant(argument, datum) / ONE_DAY) + POSTGRES_EPOCH_JDATE,
			   &date.tm_year, &date.tm_mon, &date.tm_mday);
		EncodeDateOnly(&date, USE_ISO_DATES, name);
		return text_of(name);
	}

	double number = finite_number(argument, datum) + 0.0;

	if (argument->type == FLOAT4OID && number != rint(number))
		float_to_shortest_decimal_buf((float) number, name);
	else
		double_to_shortest_decimal_buf(number, name);
	return text_of(name);
}

static void
convert_array(const Converter *converter, Datum datum, FieldValue *value)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	const TypeCacheEntry *type = converter->element_type;
	Datum *datums;
	bool *nulls;
	int count;

	deconstruct_array(array, ARR_ELEMTYPE(array), type->typlen, type->typbyval, type->typalign,
					  &datums, &nulls, &count);

	FieldValue *items = NEW_ZEROS(FieldValue, count);

	for (int i = 0; i < count; i++)
		if (!is_missing_value(converter->element, (NullableDatum){datums[i], nulls[i]}))
			convert(converter->element, datums[i], &items[i]);
	*value = (FieldValue){.list = {items, (size_t) count}};
}

void
convert_unusual(const Converter *converter, Datum datum, FieldValue *value)
{
	switch (converter->conversion)
	{
		case FROM_TIME:
			value->number = (double) read_instant(&converter->argument, datum) / ONE_DAY;
			break;
		case FROM_LOOSE_NAME:
			value->label = host_lower_case(read_name(converter->names, datum));
			break;
		case FROM_BOOLEAN_NAME:
			value->label = DatumGetBool(datum) ? TEXT("true") : TEXT("false");
			break;
		case FROM_PRINTED_NAME:
			value->label = printed_name(&converter->argument, datum);
			break;
		case FROM_KEY:
			read_key(&converter->keys, datum, value->key);
			break;
		case FROM_ARRAY:
			convert_array(converter, datum, value);
			break;
		default:
			value->number = finite_number(&converter->argument, datum);
	}
}
