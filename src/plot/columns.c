/*
 * columns.c
 *		Reads result tables by the names of their columns, for charts.
 */
#include "plot/columns.h"

double
number_in(const Table *table, size_t row, const char *name)
{
	size_t column = table_find_column(table, name);

	if (column == NO_COLUMN ||
		cell_is_null(table_cell(table, row, column), table->columns[column].type))
		return NAN;

	Cell cell = table_cell(table, row, column);

	return table->columns[column].type == COLUMN_NUMBER ? cell.number : (double) cell.integer;
}

Text
text_in(const Table *table, size_t row, const char *name)
{
	size_t column = table_find_column(table, name);

	return column == NO_COLUMN ? NO_TEXT : table_cell(table, row, column).text;
}

bool
row_has(const Table *table, size_t row, const char *column, const char *text)
{
	return text_equal(text_in(table, row, column), text_of(text));
}

Text
term_in(const Table *table, size_t row)
{
	Text part = text_in(table, row, "part");
	Text term = text_in(table, row, "term");
	Text level = text_in(table, row, "level");
	Writer out = writer_create();

	if (part.bytes && !text_equal(part, TEXT("mean")))
	{
		write_bytes(&out, part.bytes, part.length);
		write_string(&out, term.bytes ? ": " : "");
	}
	if (term.bytes)
		write_bytes(&out, term.bytes, term.length);
	write_string(&out, level.bytes && term.bytes ? " = " : "");
	if (level.bytes)
		write_bytes(&out, level.bytes, level.length);
	return writer_text(&out);
}

static bool
same_in(const Table *table, size_t a, size_t b, const char *column)
{
	return text_equal(text_in(table, a, column), text_in(table, b, column));
}

size_t
run_end(const Table *table, size_t first)
{
	size_t end = first + 1;

	while (end < table->row_count && same_in(table, first, end, "part") &&
		   same_in(table, first, end, "term") && same_in(table, first, end, "level"))
		end++;
	host_check_interrupts();
	return end;
}

void
add_rows(Series *series, const Table *table, size_t first, size_t end, const char *x, const char *y)
{
	for (size_t row = first; row < end; row++)
		series_add(series, number_in(table, row, x), number_in(table, row, y),
				   number_in(table, row, "low"), number_in(table, row, "high"));
}

void
add_columns(Series *series, const Table *table, const char *x, const char *y)
{
	add_rows(series, table, 0, table->row_count, x, y);
}

void
add_histogram(Series *series, const Table *table, const char *y)
{
	for (size_t row = 0; row < table->row_count; row++)
	{
		series_add(series, number_in(table, row, "bin_start"), number_in(table, row, y), NAN, NAN);
		series_add(series, number_in(table, row, "bin_end"), number_in(table, row, y), NAN, NAN);
	}
}
