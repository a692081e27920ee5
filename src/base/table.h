/*
 * table.h
 *		The result table: typed columns that a reader fills.
 *
 * pg/rows.c turns any table into SQL rows, matching columns by name, and the
 * summaries print from tables, so each figure is computed in one place.
 */
#ifndef ATTRIB_BASE_TABLE_H
#define ATTRIB_BASE_TABLE_H

#include <math.h>

#include "base/bytes.h"

/* Beside each type stand its member of Cell, its SQL types, and what means NULL. */
typedef enum ColumnType
{
	COLUMN_TEXT,     /* text: text; NO_TEXT */
	COLUMN_NUMBER,   /* number: float8; NAN */
	COLUMN_INTEGER,  /* integer: int, bigint, or for an Instant timestamptz, date; NO_INTEGER */
	COLUMN_BOOLEAN,  /* integer: boolean; NO_INTEGER */
	COLUMN_TEXT_LIST /* list: text[]; never NULL */
} ColumnType;

#define NO_INTEGER INT64_MIN

typedef struct Column
{
	const char *name;
	ColumnType type;
} Column;

/* A cell borrows its text. */
typedef union Cell
{
	Text text;
	double number;
	int64_t integer;
	TextList list;
} Cell;

typedef struct Table
{
	const Column *columns;
	size_t column_count;
	size_t row_count;
	size_t capacity; /* in cells */
	Cell *cells;     /* row by row */
} Table;

extern Table *table_new(const Column *columns, size_t column_count);
extern void table_add(Table *table, const Cell *cells, size_t count);

#define TABLE_NEW(columns) table_new(columns, COUNT_OF(columns))

/* TABLE_ADD(table, {.text = name}, {.number = 0.5}) */
#define TABLE_ADD(table, ...)                                                                      \
	table_add(table, (Cell[]){__VA_ARGS__}, sizeof((Cell[]){__VA_ARGS__}) / sizeof(Cell))

#define NO_COLUMN SIZE_MAX

extern size_t table_find_column(const Table *table, const char *name); /* or NO_COLUMN */
extern size_t table_column(const Table *table, const char *name);

static inline Cell
table_cell(const Table *table, size_t row, size_t column)
{
	return table->cells[row * table->column_count + column];
}

extern bool cell_is_null(Cell cell, ColumnType type);

/* The (name, value) table that every metrics() returns. */
extern Table *metrics_new(void);
extern void metrics_add(Table *metrics, const char *name, double value);
extern double metrics_get(const Table *metrics, const char *name);

/* Prints the named columns (the list ends with NULL) of the first rows, aligned for people. */
extern void table_print(Writer *out, const Table *table, const char *const *names,
						size_t most_rows);

extern Text cell_for_people(Cell cell, ColumnType type);

/* To `digits` significant digits, but with every digit before the point. */
extern const char *number_for_people(double value, int digits);

#endif
