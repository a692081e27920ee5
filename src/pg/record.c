/*
 * record.c
 *		Reads fields, by name, from a value of type record.
 *
 * Columns are found, and a conversion is chosen for each, once for each row type.
 */
#include "pg/record.h"

#include "access/htup_details.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/convert.h"

typedef struct Source
{
	int attribute;
	Converter converter;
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
	NullableDatum *columns; /* the same, for a row that may lack a value */
	bool may_have_blanks;
	MemoryContext context; /* of what depends on the row's type */
};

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

		Oid type = getBaseType(attribute->atttypid);

		attributes[count] = i;
		columns[count++] =
			(InputColumn){from_server(text_of(NameStr(attribute->attname))), input_type(type),
						  type == BOOLOID || is_loose_type(type, attribute->attcollation)};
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

void
record_reader_bind(RecordReader *reader, TupleDesc type)
{
	reader->row = NULL;
	reader->may_have_blanks = false;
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
		Argument argument = {formatted("column %s", quoted(field.column)),
							 getBaseType(attribute->atttypid), attribute->attcollation};

		reader->sources[i] = (Source){attributes[column], converter_create(argument, field)};
		reader->may_have_blanks |= reader->sources[i].converter.may_be_blank;
	}
	reader->columns = NEW_ARRAY(NullableDatum, row->natts);
	reader->datums = NEW_ARRAY(Datum, row->natts);
	reader->nulls = NEW_ARRAY(bool, row->natts);
	reader->row = row;
	MemoryContextSwitchTo(outer);
}

const FieldValue *
record_read_columns(RecordReader *reader, const NullableDatum *columns)
{
	const Source *sources = reader->sources;
	size_t count = reader->count;

	for (size_t i = 0; i < count; i++)
		if (UNLIKELY(is_missing_value(&sources[i].converter, columns[sources[i].attribute])) &&
			!reader->fields[i].may_be_null)
			return NULL;
	for (size_t i = 0; i < count; i++)
		if (UNLIKELY(reader->fields[i].may_be_null) &&
			is_missing_value(&sources[i].converter, columns[sources[i].attribute]))
			reader->values[i] = reader->fields[i].null_is_nan ? (FieldValue){.number = NAN}
															  : (FieldValue){.key = {0, 0}};
		else
			convert(&sources[i].converter, columns[sources[i].attribute].value, &reader->values[i]);
	return reader->values;
}

static const FieldValue *
read_with_gaps(RecordReader *reader)
{
	for (const Source *source = reader->sources; source < reader->sources + reader->count; source++)
		reader->columns[source->attribute] =
			(NullableDatum){reader->datums[source->attribute], reader->nulls[source->attribute]};
	return record_read_columns(reader, reader->columns);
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
	if (HeapTupleHasNulls(&tuple) || HeapTupleHeaderGetNatts(header) < reader->row->natts ||
		reader->may_have_blanks)
		return read_with_gaps(reader);
	for (size_t i = 0; i < count; i++)
		convert(&sources[i].converter, reader->datums[sources[i].attribute], &reader->values[i]);
	return reader->values;
}
