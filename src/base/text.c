/*
 * text.c
 *		Borrowed UTF-8 strings, and formatting for messages.
 */
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/bytes.h"
#include "base/host.h"

#define QUOTED_BYTES 80
#define QUOTED_ITEMS 24
#define NEAREST_BYTES 64
#define SHORTEST_STEM 3

static bool
continues_character(char byte)
{
	return ((uint8_t) byte & 0xC0) == 0x80;
}

size_t
text_decode_character(Text text, uint32_t *character)
{
	static const uint32_t smallest[] = {0, 1, 0x80, 0x800, 0x10000};
	uint8_t lead = (uint8_t) text.bytes[0];
	size_t size = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;

	if (size > text.length || continues_character(text.bytes[0]) || lead > 0xF4)
		return 0;
	*character = size == 1 ? lead : lead & (0x7FU >> size);
	for (size_t i = 1; i < size; i++)
	{
		if (!continues_character(text.bytes[i]))
			return 0;
		*character = *character << 6 | ((uint8_t) text.bytes[i] & 0x3F);
	}
	if (*character < smallest[size] || *character > 0x10FFFF || *character >> 11 == 0xD800 >> 11)
		return 0;
	return size;
}

bool
is_white_space(uint32_t c)
{
	return c == ' ' || (c >= '\t' && c <= '\r') || c == 0x85 || c == 0xA0 ||
		   (c >= 0x2000 && c <= 0x200B) || c == 0x2028 || c == 0x2029 || c == 0x202F ||
		   c == 0x205F || c == 0x3000 || c == LAST_WHITE_SPACE;
}

/* The size of the white space character that starts `text`, or 0. */
static size_t
space_size(Text text)
{
	uint32_t c = 0;
	size_t size = text_decode_character(text, &c);

	return is_white_space(c) ? size : 0;
}

Text
text_trim_slowly(Text text)
{
	size_t size;

	while (text.length > 0 && (size = space_size(text)) > 0)
		text = (Text){text.bytes + size, text.length - size};
	while (text.length > 0)
	{
		size_t last = text.length - 1;

		while (last > 0 && continues_character(text.bytes[last]))
			last--;
		if (space_size((Text){text.bytes + last, text.length - last}) == 0)
			break;
		text.length = last;
	}
	return text;
}

Text
text_copy(Text text)
{
	char *copy = NEW_ARRAY(char, text.length + 1);

	if (text.length > 0)
		memcpy(copy, text.bytes, text.length);
	copy[text.length] = '\0';
	return (Text){copy, text.length};
}

bool
text_is_valid(Text text)
{
	while (text.length > 0)
	{
		uint32_t character;
		size_t size = text_decode_character(text, &character);

		if (size == 0)
			return false;
		text = (Text){text.bytes + size, text.length - size};
	}
	return true;
}

size_t
text_characters(Text text)
{
	size_t count = 0;

	for (size_t i = 0; i < text.length; i++)
		count += !continues_character(text.bytes[i]);
	return count;
}

bool
text_contains(Text text, Text part)
{
	return memmem(text.bytes, text.length, part.bytes, part.length) != NULL;
}

static int
ascii_lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool
text_equal_ignoring_ascii_case(Text a, Text b)
{
	if (a.length != b.length)
		return false;
	for (size_t i = 0; i < a.length; i++)
		if (ascii_lower(a.bytes[i]) != ascii_lower(b.bytes[i]))
			return false;
	return true;
}

static inline bool
is_same_letter(Text a, size_t i, Text b, size_t j)
{
	return ascii_lower(a.bytes[i]) == ascii_lower(b.bytes[j]);
}

/* Edits and swaps of neighbours, ignoring letter case.  `b` has at most NEAREST_BYTES bytes. */
static size_t
edit_distance(Text a, Text b)
{
	size_t rows[3][NEAREST_BYTES + 1];

	for (size_t j = 0; j <= b.length; j++)
		rows[0][j] = j;
	for (size_t i = 0; i < a.length; i++)
	{
		const size_t *before = rows[(i + 2) % 3], *last = rows[i % 3];
		size_t *row = rows[(i + 1) % 3];

		row[0] = i + 1;
		for (size_t j = 0; j < b.length; j++)
		{
			row[j + 1] =
				LESSER(last[j] + !is_same_letter(a, i, b, j), 1 + LESSER(row[j], last[j + 1]));
			if (i > 0 && j > 0 && is_same_letter(a, i, b, j - 1) && is_same_letter(a, i - 1, b, j))
				row[j + 1] = LESSER(row[j + 1], before[j - 1] + 1);
		}
	}
	return rows[a.length % 3][b.length];
}

/* The one starts with the other, as "cost_usd" does with "cost". */
static bool
is_stem(Text a, Text b)
{
	size_t length = LESSER(a.length, b.length);

	return length >= SHORTEST_STEM &&
		   text_equal_ignoring_ascii_case((Text){a.bytes, length}, (Text){b.bytes, length});
}

Text
text_nearest(Text text, TextList candidates)
{
	Text nearest = NO_TEXT;
	size_t too_far = 1 + (text.length + 2) / 4;

	for (size_t i = 0; i < candidates.count && text.length <= NEAREST_BYTES; i++)
	{
		size_t distance = edit_distance(candidates.items[i], text);

		if (distance < too_far || (!nearest.bytes && is_stem(candidates.items[i], text)))
		{
			too_far = LESSER(too_far, distance);
			nearest = candidates.items[i];
		}
		host_check_interrupts();
	}
	return nearest;
}

char *
formatted(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	size_t size = (size_t) vsnprintf(NULL, 0, format, arguments) + 1;
	va_end(arguments);

	char *result = NEW_ARRAY(char, size);

	va_start(arguments, format);
	(void) vsnprintf(result, size, format, arguments);
	va_end(arguments);
	return result;
}

const char *
quoted(Text text)
{
	size_t shown = LESSER(text.length, QUOTED_BYTES);

	while (shown > 0 && shown < text.length && continues_character(text.bytes[shown]))
		shown--;
	return formatted("\"%.*s%s\"", (int) shown, shown ? text.bytes : "",
					 shown < text.length ? "..." : "");
}

const char *
quoted_list(TextList list)
{
	Writer out = writer_create();

	for (size_t i = 0; i < LESSER(list.count, QUOTED_ITEMS); i++)
		write_string(&out, formatted("%s%s", i ? ", " : "", quoted(list.items[i])));
	if (list.count > QUOTED_ITEMS)
		write_string(&out, formatted(" and %zu more", list.count - QUOTED_ITEMS));
	return text_copy(writer_text(&out)).bytes;
}
