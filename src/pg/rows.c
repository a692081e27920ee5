/*
 * rows.c
 *		Turns result tables into SQL rows.
 */
#include "pg/rows.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

/* A SQL row type, matched with the columns of a table. */
typedef struct RowShape
{
	TupleDesc description;
	size_t *columns; /* for each attribute */
	Datum *values;
	bool *nulls;
} RowShape;

static bool
type_holds(Oid type, ColumnType column)
{
	switch (column)
	{
		case COLUMN_TEXT:
			return type == TEXTOID;
		case COLUMN_NUMBER:
			return type == FLOAT8OID;
		case COLUMN_INTEGER:
			return type == INT4OID || type == INT8OID || type == TIMESTAMPTZOID || type == DATEOID;
		case COLUMN_BOOLEAN:
			return type == BOOLOID;
		case COLUMN_TEXT_LIST:
			return type == TEXTARRAYOID;
	}
	return false;
}

static RowShape *
match_columns(TupleDesc description, const Table *table)
{
	RowShape *shape = NEW(RowShape);
	size_t count = (size_t) description->natts;

	*shape = (RowShape){description, NEW_ARRAY(size_t, count), NEW_ARRAY(Datum, count),
						NEW_ARRAY(bool, count)};
	for (size_t i = 0; i < count; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(description, i);

		shape->columns[i] = table_find_column(table, NameStr(attribute->attname));
		if (shape->columns[i] != NO_COLUMN &&
			!type_holds(attribute->atttypid, table->columns[shape->columns[i]].type))
			elog(ERROR, "result column \"%s\" has the wrong type", NameStr(attribute->attname));
	}
	return shape;
}

Datum
text_array_datum(TextList list)
{
	Datum *items = NEW_ARRAY(Datum, list.count);

	for (size_t i = 0; i < list.count; i++)
		items[i] = text_datum(list.items[i]);
	return PointerGetDatum(
		construct_array(items, (int) list.count, TEXTOID, -1, false, TYPALIGN_INT));
}

static Datum
cell_datum(Cell cell, Oid type)
{
	switch (type)
	{
		case TEXTOID:
			return text_datum(cell.text);
		case FLOAT8OID:
			return Float8GetDatum(cell.number);
		case INT4OID:
			return Int32GetDatum((int32) cell.integer);
		case DATEOID:
			return DateADTGetDatum((DateADT) host_day_number(cell.integer, NULL));
		case BOOLOID:
			return BoolGetDatum(cell.integer != 0);
		case TEXTARRAYOID:
			return text_array_datum(cell.list);
		default:
			return Int64GetDatum(cell.integer);
	}
}

static void
load_row(RowShape *shape, const Table *table, size_t row)
{
	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < shape->description->natts; i++)
	{
		size_t column = shape->columns[i];

		shape->nulls[i] = column == NO_COLUMN ||
						  cell_is_null(table_cell(table, row, column), table->columns[column].type);
		if (!shape->nulls[i])
			shape->values[i] = cell_datum(table_cell(table, row, column),
										  TupleDescAttr(shape->description, i)->atttypid);
	}
}

void
append_rows(FunctionCallInfo fcinfo, const Table *table)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	RowShape *shape = match_columns(result->setDesc, table);
	MemoryContext per_row = (MemoryContext) arena_create();
	MemoryContext outer = MemoryContextSwitchTo(per_row);

	for (size_t row = 0; row < table->row_count; row++)
	{
		load_row(shape, table, row);
		tuplestore_putvalues(result->setResult, result->setDesc, shape->values, shape->nulls);
		MemoryContextReset(per_row);
	}
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(per_row);
}

Datum
return_rows(FunctionCallInfo fcinfo, const Table *table)
{
	InitMaterializedSRF(fcinfo, 0);
	if (table)
		append_rows(fcinfo, table);
	return (Datum) 0;
}

static Datum
row_array(RowShape *shape, const Table *table)
{
	Datum *rows = NEW_ARRAY(Datum, table->row_count);

	for (size_t row = 0; row < table->row_count; row++)
	{
		load_row(shape, table, row);
		rows[row] =
			HeapTupleGetDatum(heap_form_tuple(shape->description, shape->values, shape->nulls));
	}
	return PointerGetDatum(construct_array(
		rows, (int) table->row_count, shape->description->tdtypeid, -1, false, TYPALIGN_DOUBLE));
}

Datum
return_row_array(FunctionCallInfo fcinfo, const Table *table)
{
	FmgrInfo *function = fcinfo->flinfo;

	if (!function->fn_extra)
	{
		MemoryContext outer = MemoryContextSwitchTo(function->fn_mcxt);
		Oid row_type = get_element_type(get_func_rettype(function->fn_oid));

		function->fn_extra = match_columns(lookup_rowtype_tupdesc_copy(row_type, -1), table);
		MemoryContextSwitchTo(outer);
	}
	return row_array(function->fn_extra, table);
}

Datum
return_nested_row(FunctionCallInfo fcinfo, const Table *table, const Table *inner)
{
	TupleDesc description =
		lookup_rowtype_tupdesc_copy(get_func_rettype(fcinfo->flinfo->fn_oid), -1);
	RowShape *shape = match_columns(description, table);

	load_row(shape, table, 0);
	for (int i = 0; i < description->natts; i++)
	{
		Oid element = get_element_type(TupleDescAttr(description, i)->atttypid);

		if (!OidIsValid(element))
			continue;
		shape->values[i] =
			row_array(match_columns(lookup_rowtype_tupdesc_copy(element, -1), inner), inner);
		shape->nulls[i] = false;
	}
	return HeapTupleGetDatum(heap_form_tuple(description, shape->values, shape->nulls));
}

TextList
text_list_from_array(Datum array)
{
	Datum *items;
	bool *nulls;
	int count;

	deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &items, &nulls,
					  &count);

	Text *texts = NEW_ARRAY(Text, count);

	for (int i = 0; i < count; i++)
		texts[i] = nulls[i] ? NO_TEXT : text_from_datum(items[i]);
	return (TextList){texts, (size_t) count};
}
