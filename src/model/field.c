/*
 * field.c
 *		Finds columns of the user's row by name, and describes them to other processes.
 */
#include "model/field.h"

#include <stdlib.h>

#include "base/bytes.h"

#define MOST_INPUT_COLUMNS 1664 /* as in a row of PostgreSQL */

bool
text_as_number(Text text, double *number)
{
	const char *string = text_copy(text).bytes;
	char *end;

	*number = strtod(string, &end);
	return text.length > 0 && *end == '\0' && !strpbrk(string, "xX(");
}

Text
name_as_in_sql(Text name)
{
	bool is_quoted = name.length >= 2 && name.bytes[0] == '"' && name.bytes[name.length - 1] == '"';
	char *bytes = NEW_ARRAY(char, name.length + 1);
	size_t length = 0;

	for (size_t i = is_quoted; i < name.length - is_quoted; i++)
	{
		char c = name.bytes[i];

		bytes[length++] = !is_quoted && c >= 'A' && c <= 'Z' ? (char) (c - 'A' + 'a') : c;
		i += is_quoted && c == '"';
	}
	bytes[length] = '\0';
	return (Text){bytes, length};
}

static const char *
hint_for_unknown(InputRow input, Text name)
{
	Text *names = NEW_ARRAY(Text, input.count);
	bool is_anonymous = input.count > 0;

	for (size_t i = 0; i < input.count; i++)
	{
		names[i] = input.columns[i].name;
		if (text_equal_ignoring_ascii_case(names[i], name))
			return formatted("Did you mean %s? A name keeps its capitals only in double quotes.",
							 quoted(names[i]));
		is_anonymous &= text_equal(names[i], text_of(formatted("f%zu", i + 1)));
	}
	if (is_anonymous)
		return "ROW(...) loses the names of its columns. Pass the alias of a table or subquery, "
			   "such as s in FROM (SELECT a, b FROM t) s.";

	TextList list = {names, input.count};
	Text nearest = text_nearest(name, list);

	return nearest.bytes ? formatted("Did you mean %s?", quoted(nearest))
						 : formatted("The row has the columns %s.", quoted_list(list));
}

size_t
input_find(InputRow input, Text name)
{
	size_t found = SIZE_MAX;

	for (size_t i = 0; i < input.count; i++)
	{
		if (!text_equal(input.columns[i].name, name))
			continue;
		if (found != SIZE_MAX)
			FAIL(PROBLEM_BAD_ARGUMENT,
				 formatted("the input row has two columns named %s", quoted(name)),
				 .hint = "A join repeats the names that its tables share. Select each column "
						 "once in a subquery, or rename one with AS.");
		found = i;
	}
	if (found == SIZE_MAX)
		FAIL(PROBLEM_UNKNOWN_COLUMN, formatted("the input row has no column %s", quoted(name)),
			 .hint = hint_for_unknown(input, name));
	return found;
}

size_t
input_find_named(InputRow input, Text name)
{
	for (size_t i = 0; i < input.count; i++)
		if (text_equal(input.columns[i].name, name))
			return input_find(input, name);
	return input_find(input, name_as_in_sql(text_trim(name)));
}

Text
encode_columns(InputRow input)
{
	Writer out = writer_create();

	write_varint(&out, input.count);
	for (size_t i = 0; i < input.count; i++)
	{
		write_text(&out, input.columns[i].name);
		write_varint(&out, input.columns[i].type);
		write_varint(&out, input.columns[i].ignores_case);
	}
	return writer_text(&out);
}

InputRow
decode_columns(Text bytes)
{
	Reader in = reader_of(bytes, "row type");
	size_t count = read_count(&in, 2);

	if (count > MOST_INPUT_COLUMNS)
		reader_reject(&in, "The row has too many columns.");

	InputColumn *columns = NEW_ARRAY(InputColumn, count);

	for (size_t i = 0; i < count; i++)
	{
		columns[i].name = read_text(&in);
		columns[i].type = (InputType) (read_varint(&in) % (INPUT_OTHER + 1));
		columns[i].ignores_case = read_varint(&in) != 0;
		if (!text_is_valid(columns[i].name))
			reader_reject(&in, "A column's name is not UTF-8.");
	}
	return (InputRow){columns, count};
}
