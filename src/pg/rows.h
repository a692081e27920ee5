/*
 * rows.h
 *		Turns result tables into SQL rows.
 *
 * Columns are matched by name, so a newer library with more columns still
 * serves an older install script.  A column that the table lacks is NULL.
 */
#ifndef ATTRIB_PG_ROWS_H
#define ATTRIB_PG_ROWS_H

#include "pg/pg.h"

#include "base/table.h"

/* Returns the table from a set-returning function.  NULL gives no rows. */
extern Datum return_rows(FunctionCallInfo fcinfo, const Table *table);

/* Adds more rows afterwards, for a result that is too large to hold as one table. */
extern void append_rows(FunctionCallInfo fcinfo, const Table *table);

/* Returns it from a function whose result is an array of a composite type.  Uses fn_extra. */
extern Datum return_row_array(FunctionCallInfo fcinfo, const Table *table);

/* Returns a table's one row as a composite value, whose one array holds `inner`. */
extern Datum return_nested_row(FunctionCallInfo fcinfo, const Table *table, const Table *inner);

/* The elements of a text[], in UTF-8.  A NULL element is NO_TEXT. */
extern TextList text_list_from_array(Datum array);
extern Datum text_array_datum(TextList list);

#endif
