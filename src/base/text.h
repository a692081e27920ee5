/*
 * text.h
 *		Borrowed UTF-8 strings, and formatting for messages.
 */
#ifndef ATTRIB_BASE_TEXT_H
#define ATTRIB_BASE_TEXT_H

#include <string.h>

#include "base/compiler.h"

/* Not terminated.  `bytes` is NULL for a missing text. */
typedef struct Text
{
	const char *bytes;
	size_t length;
} Text;

typedef struct TextList
{
	const Text *items;
	size_t count;
} TextList;

#define TEXT(literal) ((Text){(literal), sizeof(literal) - 1})
#define NO_TEXT ((Text){NULL, 0})

static inline Text
text_of(const char *string)
{
	return (Text){string, strlen(string)};
}

static inline bool
text_equal(Text a, Text b)
{
	return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

/* Bytewise, with a prefix before what it starts. */
static inline int
text_order(Text a, Text b)
{
	size_t common = LESSER(a.length, b.length);
	int order = common ? memcmp(a.bytes, b.bytes, common) : 0;

	return order ? order : COMPARE(a.length, b.length);
}

/* Decodes the character that starts `text`.  Returns its size, or 0 if it is malformed. */
extern size_t text_decode_character(Text text, uint32_t *character);

#define LAST_WHITE_SPACE 0xFEFF /* the byte order mark */

extern bool is_white_space(uint32_t c);
extern Text text_trim_slowly(Text text);

/* Drops outer white space, including Unicode's spaces and a byte order mark. */
static inline Text
text_trim(Text text)
{
	if (LIKELY(text.length > 0 && (int8_t) text.bytes[0] > ' ' &&
			   (int8_t) text.bytes[text.length - 1] > ' '))
		return text;
	return text_trim_slowly(text);
}

extern Text text_copy(Text text);     /* the copy is also terminated */
extern bool text_is_valid(Text text); /* UTF-8 without zero bytes */
extern size_t text_characters(Text text);
extern bool text_contains(Text text, Text part);
extern bool text_equal_ignoring_ascii_case(Text a, Text b);

/* The candidate that `text` may be a misspelling of, or NO_TEXT. */
extern Text text_nearest(Text text, TextList candidates);

extern char *formatted(const char *format, ...) PRINTF_LIKE(1, 2);
extern const char *quoted(Text text);          /* in double quotes, and cut short if long */
extern const char *quoted_list(TextList list); /* likewise, with commas between */

#endif
