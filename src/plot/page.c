/*
 * page.c
 *		Writes an HTML page that needs no script and no network.
 */
#include "plot/page.h"

#include "plot/canvas.h"

#define MOST_ROWS 200

/* On a phone, pictures shrink and a wide table scrolls by itself; on paper, it wraps. */
static const char style[] =
	"body{font:16px/1.5 system-ui,Helvetica,Arial,sans-serif;color:" INK ";background:#fff;"
	"max-width:72rem;margin:0 auto;padding:1rem;overflow-wrap:anywhere}"
	"h1{font-size:1.6rem;line-height:1.25}h2{font-size:1.1rem;margin:2rem 0 "
	".5rem;break-after:avoid}"
	".finding{font-size:1.15rem;max-width:48rem}"
	".warning{border-left:4px solid #d55e00;background:#fff4ec;padding:.5rem "
	".75rem;max-width:46rem}"
	".warning::first-letter{text-transform:uppercase}.note,footer{color:" FAINT_INK
	";font-size:.85rem}"
	".pictures{columns:30rem;column-gap:2rem;margin-top:1.5rem}"
	"figure{margin:0 0 1.5rem;break-inside:avoid}svg{max-width:100%;height:auto;display:block}"
	".table{overflow-x:auto}table{border-collapse:collapse;font-size:.85rem;font-variant-numeric:"
	"tabular-nums}"
	"th,td{padding:.25rem .6rem;border-bottom:1px solid " GRID
	";text-align:right;vertical-align:top;"
	"overflow-wrap:normal}td{white-space:nowrap}tr{break-inside:avoid}"
	".text{text-align:left}.long{white-space:normal;overflow-wrap:anywhere;min-width:12rem}"
	"footer{margin-top:2rem}"
	"@media print{body{font-size:11pt;padding:0}.pictures{columns:auto}.table{overflow:visible}"
	"table{font-size:7.5pt}th,td{padding:.1rem .25rem}.long{min-width:6rem}}";

Writer
page_begin(Text title)
{
	Writer page = writer_create();

	write_string(&page,
				 "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
				 "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
	page_element(&page, "title", title);
	write_string(&page, formatted("<style>%s</style>\n</head>\n<body>\n", style));
	page_element(&page, "h1", title);
	return page;
}

Text
page_end(Writer *page)
{
	write_string(page, "<footer>Made with attrib for PostgreSQL.</footer>\n</body>\n</html>");
	return writer_text(page);
}

void
page_element(Writer *page, const char *tag, Text text)
{
	write_string(page, formatted("<%s>", tag));
	write_escaped(page, text);
	write_string(page, formatted("</%.*s>\n", (int) strcspn(tag, " "), tag));
}

/* These classify rows, and tell nothing where all rows are alike. */
static bool
is_class(const char *name)
{
	return strcmp(name, "part") == 0 || strcmp(name, "effect") == 0 ||
		   strcmp(name, "method") == 0 || strcmp(name, "outcome") == 0;
}

static bool *
filled_columns(const Table *table, size_t rows)
{
	bool *is_filled = NEW_ZEROS(bool, table->column_count);

	for (size_t i = 0; i < table->column_count; i++)
	{
		Column column = table->columns[i];
		bool must_vary = column.type == COLUMN_TEXT && is_class(column.name);

		for (size_t row = 0; row < rows; row++)
			is_filled[i] |= must_vary ? !text_equal(table_cell(table, row, i).text,
													table_cell(table, 0, i).text)
									  : !cell_is_null(table_cell(table, row, i), column.type);
	}
	return is_filled;
}

static void
write_header(Writer *page, Column column)
{
	char *name = formatted("%s", column.name);

	for (char *c = name; (c = strchr(c, '_'));)
		*c = ' ';
	page_element(page, column.type == COLUMN_TEXT ? "th class=\"text\"" : "th", text_of(name));
}

static void
write_cell(Writer *page, Cell cell, ColumnType type)
{
	Text text = cell_for_people(cell, type);
	const char *text_tag = text.length > 24 ? "td class=\"text long\"" : "td class=\"text\"";

	page_element(page, type == COLUMN_TEXT ? text_tag : "td", text);
}

void
page_table(Writer *page, const char *heading, const Table *table)
{
	size_t rows = LESSER(table->row_count, MOST_ROWS);
	const bool *is_filled = filled_columns(table, rows);

	page_element(page, "h2", text_of(heading));
	write_string(page, "<div class=\"table\"><table>\n<thead><tr>");
	for (size_t i = 0; i < table->column_count; i++)
		if (is_filled[i])
			write_header(page, table->columns[i]);
	write_string(page, "</tr></thead>\n");
	for (size_t row = 0; row < rows; row++)
	{
		write_string(page, "<tr>");
		for (size_t i = 0; i < table->column_count; i++)
			if (is_filled[i])
				write_cell(page, table_cell(table, row, i), table->columns[i].type);
		write_string(page, "</tr>\n");
	}
	write_string(page, "</table></div>\n");
	if (rows < table->row_count)
		page_element(
			page, "p class=\"note\"",
			text_of(formatted("The first %zu of %zu rows are shown.", rows, table->row_count)));
}
