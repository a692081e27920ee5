/*
 * columns.h
 *		Reads result tables by the names of their columns, for charts.
 */
#ifndef ATTRIB_PLOT_COLUMNS_H
#define ATTRIB_PLOT_COLUMNS_H

#include "plot/charts.h"

/* A table may lack a column, which then reads as NULL. */
extern double number_in(const Table *table, size_t row, const char *name);
extern Text text_in(const Table *table, size_t row, const char *name);
extern bool row_has(const Table *table, size_t row, const char *column, const char *text);

/* The row's part, term and level, as one name. */
extern Text term_in(const Table *table, size_t row);

/* The first row after `first` that has another part, term or level. */
extern size_t run_end(const Table *table, size_t first);

/* These take the limits from the columns "low" and "high". */
extern void add_rows(Series *series, const Table *table, size_t first, size_t end, const char *x,
					 const char *y);
extern void add_columns(Series *series, const Table *table, const char *x, const char *y);

/* Steps from the column "bin_start" to the column "bin_end". */
extern void add_histogram(Series *series, const Table *table, const char *y);

#endif
