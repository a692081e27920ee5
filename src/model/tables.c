/*
 * tables.c
 *		Keeps a result table in a model, as one array for each column.
 */
#include "model/model.h"

static void
put_column(Model *section, const Table *table, size_t index)
{
	Column column = table->columns[index];
	size_t rows = table->row_count;
	size_t size = column.type == COLUMN_TEXT ? sizeof(Text) : sizeof(double);
	void *items = host_alloc(rows, size);

	for (size_t row = 0; row < rows; row++)
	{
		Cell cell = table_cell(table, row, index);

		if (column.type == COLUMN_TEXT)
			((Text *) items)[row] = cell.text;
		else if (column.type == COLUMN_NUMBER)
			((double *) items)[row] = cell.number;
		else
			((int64_t *) items)[row] = cell.integer;
	}
	if (column.type == COLUMN_TEXT)
		model_put_texts(section, column.name, items, rows);
	else if (column.type == COLUMN_NUMBER)
		model_put_numbers(section, column.name, items, rows);
	else
		model_put_integers(section, column.name, items, rows);
}

void
model_put_table(Model *model, const char *name, const Table *table)
{
	Model *section = model_section(model, name);

	for (size_t i = 0; i < table->column_count; i++)
		put_column(section, table, i);
}

/* Returns the items, and sets `*rows` if it was ANY_COUNT. */
static const void *
get_column(const Model *section, Column column, size_t *rows)
{
	if (column.type == COLUMN_TEXT)
	{
		TextList list = model_texts(section, column.name, *rows);

		*rows = list.count;
		return list.items;
	}
	if (column.type == COLUMN_NUMBER)
	{
		NumberList list = model_numbers(section, column.name, *rows);

		*rows = list.count;
		return list.items;
	}

	IntegerList list = model_integers(section, column.name, *rows, INT64_MIN, INT64_MAX);

	*rows = list.count;
	return list.items;
}

Table *
model_table(const Model *model, const char *name, const Column *columns, size_t column_count)
{
	const Model *section = model_section(model, name);
	Table *table = table_new(columns, column_count);
	size_t rows = ANY_COUNT;

	for (size_t i = 0; i < column_count; i++)
	{
		const void *items = get_column(section, columns[i], &rows);

		RESERVE(table->cells, table->capacity, rows * column_count);
		table->row_count = rows;
		for (size_t row = 0; row < rows; row++)
		{
			Cell *cell = &table->cells[row * column_count + i];

			if (columns[i].type == COLUMN_TEXT)
				cell->text = ((const Text *) items)[row];
			else if (columns[i].type == COLUMN_NUMBER)
				cell->number = ((const double *) items)[row];
			else
				cell->integer = ((const int64_t *) items)[row];
		}
	}
	return table;
}

Table *
model_metrics(const Model *model, const char *name)
{
	const Table *shape = metrics_new();

	return model_table(model, name, shape->columns, shape->column_count);
}
