/*
 * table.c
 *		The result table: typed columns that a reader fills.
 */
#include "base/table.h"

#define PRINTED_DIGITS 4

Table *
table_new(const Column *columns, size_t column_count)
{
	Table *table = NEW(Table);

	table->columns = columns;
	table->column_count = column_count;
	table->capacity = 16 * column_count;
	table->cells = NEW_ARRAY(Cell, table->capacity);
	return table;
}

void
table_add(Table *table, const Cell *cells, size_t count)
{
	size_t used = table->row_count * count;

	if (count != table->column_count)
		FAIL(PROBLEM_INTERNAL, "result row has the wrong number of cells");
	RESERVE(table->cells, table->capacity, used + count);
	memcpy(table->cells + used, cells, count * sizeof(Cell));
	table->row_count++;
}

size_t
table_find_column(const Table *table, const char *name)
{
	for (size_t i = 0; i < table->column_count; i++)
		if (strcmp(table->columns[i].name, name) == 0)
			return i;
	return NO_COLUMN;
}

size_t
table_column(const Table *table, const char *name)
{
	size_t column = table_find_column(table, name);

	if (column == NO_COLUMN)
		FAIL(PROBLEM_INTERNAL, formatted("result has no column \"%s\"", name));
	return column;
}

bool
cell_is_null(Cell cell, ColumnType type)
{
	switch (type)
	{
		case COLUMN_TEXT:
			return cell.text.bytes == NULL;
		case COLUMN_NUMBER:
			return isnan(cell.number);
		case COLUMN_INTEGER:
		case COLUMN_BOOLEAN:
			return cell.integer == NO_INTEGER;
		case COLUMN_TEXT_LIST:
			break;
	}
	return false;
}

Table *
metrics_new(void)
{
	static const Column columns[] = {{"name", COLUMN_TEXT}, {"value", COLUMN_NUMBER}};

	return TABLE_NEW(columns);
}

void
metrics_add(Table *metrics, const char *name, double value)
{
	TABLE_ADD(metrics, {.text = text_of(name)}, {.number = value});
}

double
metrics_get(const Table *metrics, const char *name)
{
	for (size_t row = 0; row < metrics->row_count; row++)
		if (text_equal(table_cell(metrics, row, 0).text, text_of(name)))
			return table_cell(metrics, row, 1).number;
	return NAN;
}

const char *
number_for_people(double value, int digits)
{
	double size = fabs(value);

	if (isnan(value))
		return "NaN";
	if (isinf(value))
		return value > 0 ? "Infinity" : "-Infinity";
	if (size >= 1e15 || (size < 1e-4 && size > 0))
		return formatted("%.*g", digits, value);
	if (value == rint(value))
		return formatted("%.0f", value + 0.0);
	return formatted("%.*f", GREATER(digits - 1 - (int) floor(log10(size)), 0), value);
}

Text
cell_for_people(Cell cell, ColumnType type)
{
	if (cell_is_null(cell, type))
		return TEXT("");
	switch (type)
	{
		case COLUMN_NUMBER:
			return text_of(number_for_people(cell.number, PRINTED_DIGITS));
		case COLUMN_INTEGER:
			return text_of(formatted("%lld", (long long) cell.integer));
		case COLUMN_BOOLEAN:
			return cell.integer ? TEXT("yes") : TEXT("no");
		case COLUMN_TEXT_LIST:
			return text_of(quoted_list(cell.list));
		case COLUMN_TEXT:
			break;
	}
	return cell.text;
}

static void
write_spaces(Writer *out, size_t count)
{
	memset(write_space(out, count), ' ', count);
}

void
table_print(Writer *out, const Table *table, const char *const *names, size_t most_rows)
{
	size_t rows = LESSER(table->row_count, most_rows);
	Writer *lines = NEW_ARRAY(Writer, rows + 1);
	Text *cells = NEW_ARRAY(Text, rows + 1);

	for (size_t i = 0; i <= rows; i++)
		lines[i] = writer_create();
	for (const char *const *name = names; *name; name++)
	{
		size_t column = table_column(table, *name);
		ColumnType type = table->columns[column].type;
		size_t width = 0;

		for (size_t i = 0; i <= rows; i++)
		{
			cells[i] = i ? cell_for_people(table_cell(table, i - 1, column), type) : text_of(*name);
			width = GREATER(width, text_characters(cells[i]));
		}
		for (size_t i = 0; i <= rows; i++)
		{
			size_t padding = width - text_characters(cells[i]);
			size_t before = type == COLUMN_TEXT ? 0 : padding;

			write_spaces(&lines[i], before + (name == names ? 0 : 2));
			write_bytes(&lines[i], cells[i].bytes, cells[i].length);
			write_spaces(&lines[i], padding - before);
		}
	}
	for (size_t i = 0; i <= rows; i++)
	{
		while (lines[i].length > 0 && lines[i].bytes[lines[i].length - 1] == ' ')
			lines[i].length--;
		write_bytes(out, lines[i].bytes, lines[i].length);
		write_string(out, "\n");
	}
	if (rows < table->row_count)
		write_string(out, formatted("... and %zu more\n", table->row_count - rows));
}
