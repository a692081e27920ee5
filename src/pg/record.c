/*
 * record.c
 *		Reads fields, by name, from a value of type record.
 *
 * Columns are found, and a conversion is chosen for each, once for each row type.
 */
#include "pg/record.h"

#include "access/htup_details.h"
#include "common/shortest_dec.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/cash.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "pg/key.h"

typedef enum Conversion
{
	FROM_FLOAT8,
	FROM_INT4,
	FROM_OTHER_NUMBER,
	FROM_TIME,
	FROM_NAME,
	FROM_LOOSE_NAME, /* citext, or a nondeterministic collation */
	FROM_BOOLEAN_NAME,
	FROM_PRINTED_NAME, /* a float or date, whose output function depends on settings */
	FROM_KEY,
	FROM_ARRAY
} Conversion;

typedef struct Source
{
	int attribute;
	Conversion conversion;
	Argument argument;
	NameReader *names;
	KeyReader keys;
	struct Source *element;
	TypeCacheEntry *element_type;
} Source;

struct RecordReader
{
	const Field *fields;
	size_t count;
	Source *sources;
	FieldValue *values;
	TupleDesc row; /* NULL until the sources are complete */
	Datum *datums;
	bool *nulls;
	MemoryContext context; /* of what depends on the row's type */
};

static InputType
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

static TupleDesc
row_type_of(HeapTupleHeader record)
{
	return lookup_rowtype_tupdesc_copy(HeapTupleHeaderGetTypeId(record),
									   HeapTupleHeaderGetTypMod(record));
}

/* Fills `attributes` with the place of each column that is not dropped. */
static InputRow
columns_of(TupleDesc row, int *attributes)
{
	InputColumn *columns = NEW_ARRAY(InputColumn, row->natts);
	size_t count = 0;

	for (int i = 0; i < row->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(row, i);

		if (attribute->attisdropped)
			continue;
		attributes[count] = i;
		columns[count++] = (InputColumn){from_server(text_of(NameStr(attribute->attname))),
										 input_type(getBaseType(attribute->atttypid))};
	}
	return (InputRow){columns, count};
}

InputRow
row_columns(TupleDesc row)
{
	return columns_of(row, NEW_ARRAY(int, row->natts));
}

InputRow
record_columns(Datum record)
{
	return row_columns(row_type_of(DatumGetHeapTupleHeader(record)));
}

RecordReader *
record_reader_create(const Field *fields, size_t count)
{
	RecordReader *reader = NEW(RecordReader);

	*reader = (RecordReader){fields, count, NEW_ARRAY(Source, count), NEW_ARRAY(FieldValue, count),
							 .context = (MemoryContext) arena_create()};
	return reader;
}

static Conversion
number_conversion(const Argument *argument, InputType type)
{
	if (type == INPUT_TEXT)
		reject_type(argument, "A number or boolean is needed here. Cast it in the query, or "
							  "compare it, as in status = 'paid'.");
	if (type != INPUT_INTEGER && type != INPUT_NUMBER && type != INPUT_BOOLEAN)
		reject_type(argument, "Leave it out, or derive a number or text from it in the query, "
							  "as extract() does for a time.");
	return argument->type == FLOAT8OID ? FROM_FLOAT8
		   : argument->type == INT4OID ? FROM_INT4
									   : FROM_OTHER_NUMBER;
}

static void
choose_conversion(Source *source, FieldType field, InputType input)
{
	Oid type = source->argument.type;

	if (field == FIELD_KEY)
	{
		source->conversion = FROM_KEY;
		source->keys = key_reader_create(&source->argument);
	}
	else if (field == FIELD_NUMBERS || field == FIELD_LABELS)
	{
		if (!type_is_array(type))
			reject_type(&source->argument, "An array is needed here.");
		type = getBaseType(get_element_type(type));
		source->conversion = FROM_ARRAY;
		source->element_type = lookup_type_cache(type, 0);
		source->element = NEW(Source);
		source->element->argument = source->argument;
		source->element->argument.type = type;
		choose_conversion(source->element, field == FIELD_NUMBERS ? FIELD_NUMBER : FIELD_LABEL,
						  input_type(type));
	}
	else if (field == FIELD_TIME && input != INPUT_INTEGER && input != INPUT_NUMBER)
	{
		source->conversion = FROM_TIME;
		require_time_type(&source->argument);
	}
	else if (field != FIELD_LABEL)
		source->conversion = number_conversion(&source->argument, input);
	else if (type == BOOLOID)
		source->conversion = FROM_BOOLEAN_NAME;
	else if (type == FLOAT4OID || type == FLOAT8OID || type == DATEOID)
		source->conversion = FROM_PRINTED_NAME;
	else
	{
		source->names = name_reader_create(&source->argument);
		source->conversion = source->names->is_loose ? FROM_LOOSE_NAME : FROM_NAME;
	}
}

void
record_reader_bind(RecordReader *reader, TupleDesc type)
{
	reader->row = NULL;
	MemoryContextReset(reader->context);

	MemoryContext outer = MemoryContextSwitchTo(reader->context);
	TupleDesc row = CreateTupleDescCopyConstr(type);
	int *attributes = NEW_ARRAY(int, row->natts);
	InputRow input = columns_of(row, attributes);

	for (size_t i = 0; i < reader->count; i++)
	{
		Field field = reader->fields[i];
		size_t column = input_find(input, field.column);
		Form_pg_attribute attribute = TupleDescAttr(row, attributes[column]);

		reader->sources[i] =
			(Source){.attribute = attributes[column],
					 .argument = {formatted("column %s", quoted(field.column)),
								  getBaseType(attribute->atttypid), attribute->attcollation}};
		choose_conversion(&reader->sources[i], field.type, input.columns[column].type);
	}
	reader->datums = NEW_ARRAY(Datum, row->natts);
	reader->nulls = NEW_ARRAY(bool, row->natts);
	reader->row = row;
	MemoryContextSwitchTo(outer);
}

static ALWAYS_INLINE double
finite_number(const Source *source, double number)
{
	return read_finite(&source->argument, (NullableDatum){Float8GetDatum(number)});
}

static double
other_number(const Source *source, Datum datum)
{
	switch (source->argument.type)
	{
		case BOOLOID:
			return DatumGetBool(datum);
		case INT2OID:
			return DatumGetInt16(datum);
		case INT8OID:
			return (double) DatumGetInt64(datum);
		case FLOAT4OID:
			return finite_number(source, DatumGetFloat4(datum));
		case MONEYOID:
			datum = DirectFunctionCall1(cash_numeric, datum);
			break;
	}
	return finite_number(source,
						 DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, datum)));
}

static Text
printed_name(const Source *source, Datum datum)
{
	char *name = palloc(Max(DOUBLE_SHORTEST_DECIMAL_LEN, MAXDATELEN + 1));
	struct pg_tm date;

	if (source->argument.type == FLOAT8OID)
		double_to_shortest_decimal_buf(finite_number(source, DatumGetFloat8(datum)) + 0.0, name);
	else if (source->argument.type == FLOAT4OID)
		float_to_shortest_decimal_buf((float) (finite_number(source, DatumGetFloat4(datum)) + 0.0),
									  name);
	else
	{
		j2date((int) (read_instant(&source->argument, datum) / ONE_DAY) + POSTGRES_EPOCH_JDATE,
			   &date.tm_year, &date.tm_mon, &date.tm_mday);
		EncodeDateOnly(&date, USE_ISO_DATES, name);
	}
	return text_of(name);
}

static void convert_array(const Source *source, Datum datum, FieldValue *value);

static ALWAYS_INLINE void
convert(const Source *source, Datum datum, FieldValue *value)
{
	if (LIKELY(source->conversion == FROM_FLOAT8))
		value->number = finite_number(source, DatumGetFloat8(datum));
	else if (source->conversion == FROM_NAME)
		value->label = read_name(source->names, datum);
	else if (source->conversion == FROM_INT4)
		value->number = DatumGetInt32(datum);
	else if (source->conversion == FROM_OTHER_NUMBER)
		value->number = other_number(source, datum);
	else if (source->conversion == FROM_BOOLEAN_NAME)
		value->label = DatumGetBool(datum) ? TEXT("true") : TEXT("false");
	else if (source->conversion == FROM_KEY)
		read_key(&source->keys, datum, value->key);
	else if (source->conversion == FROM_TIME)
		value->number = (double) read_instant(&source->argument, datum) / ONE_DAY;
	else if (source->conversion == FROM_LOOSE_NAME)
		value->label = host_lower_case(read_name(source->names, datum));
	else if (source->conversion == FROM_ARRAY)
		convert_array(source, datum, value);
	else
		value->label = printed_name(source, datum);
}

static void
convert_array(const Source *source, Datum datum, FieldValue *value)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	const TypeCacheEntry *type = source->element_type;
	Datum *datums;
	bool *nulls;
	int count;

	deconstruct_array(array, ARR_ELEMTYPE(array), type->typlen, type->typbyval, type->typalign,
					  &datums, &nulls, &count);

	FieldValue *items = NEW_ZEROS(FieldValue, count);

	for (int i = 0; i < count; i++)
		if (!nulls[i])
			convert(source->element, datums[i], &items[i]);
	*value = (FieldValue){.list = {items, (size_t) count}};
}

static const FieldValue *
read_with_nulls(RecordReader *reader)
{
	const Source *sources = reader->sources;

	for (size_t i = 0; i < reader->count; i++)
		if (reader->nulls[sources[i].attribute] && !reader->fields[i].may_be_null)
			return NULL;
	for (size_t i = 0; i < reader->count; i++)
		if (reader->nulls[sources[i].attribute])
			reader->values[i] = (FieldValue){.key = {0, 0}};
		else
			convert(&sources[i], reader->datums[sources[i].attribute], &reader->values[i]);
	return reader->values;
}

const FieldValue *
record_read(RecordReader *reader, Datum record)
{
	HeapTupleHeader header = (HeapTupleHeader) DatumGetPointer(record);

	if (UNLIKELY(VARATT_IS_EXTENDED(header)))
		header = DatumGetHeapTupleHeader(record);
	if (UNLIKELY(!reader->row || reader->row->tdtypeid != HeapTupleHeaderGetTypeId(header) ||
				 reader->row->tdtypmod != HeapTupleHeaderGetTypMod(header)))
		record_reader_bind(reader, row_type_of(header));

	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
	const Source *sources = reader->sources;
	size_t count = reader->count;

	heap_deform_tuple(&tuple, reader->row, reader->datums, reader->nulls);
	if (HeapTupleHasNulls(&tuple) || HeapTupleHeaderGetNatts(header) < reader->row->natts)
		return read_with_nulls(reader);
	for (size_t i = 0; i < count; i++)
		convert(&sources[i], reader->datums[sources[i].attribute], &reader->values[i]);
	return reader->values;
}

const FieldValue *
record_read_columns(RecordReader *reader, const NullableDatum *columns)
{
	const Source *sources = reader->sources;
	size_t count = reader->count;

	for (size_t i = 0; i < count; i++)
		if (UNLIKELY(columns[sources[i].attribute].isnull) && !reader->fields[i].may_be_null)
			return NULL;
	for (size_t i = 0; i < count; i++)
		if (UNLIKELY(columns[sources[i].attribute].isnull))
			reader->values[i] = (FieldValue){.key = {0, 0}};
		else
			convert(&sources[i], columns[sources[i].attribute].value, &reader->values[i]);
	return reader->values;
}
