/*
 * fuzz.c
 *		What the fuzzers share.
 */
#include "fuzz.h"

Text
take_until(Text *text, char separator)
{
	const char *found = memchr(text->bytes, separator, text->length);
	Text part = {text->bytes, found ? (size_t) (found - text->bytes) : text->length};
	size_t taken = part.length + (found != NULL);

	*text = (Text){text->bytes + taken, text->length - taken};
	return part;
}

size_t
take_choice(Text *text, size_t count)
{
	if (text->length == 0)
		return 0;
	text->length--;
	return (uint8_t) (*text->bytes++ - '0') % count;
}

Text
require_utf8(Text text)
{
	if (!text_is_valid(text))
		FAIL(PROBLEM_BAD_DATA, "invalid byte sequence");
	return text;
}

Text
take_part(Text *call)
{
	return require_utf8(take_until(call, '#'));
}

double
odd_number(Random *random)
{
	static const double numbers[] = {0,       1,        -1,     0.5,      2,         3,    1e-9,
									 1e9,     -1e9,     9e14,   -9e14,    1e19,      1e38, 1e155,
									 1.7e308, -1.7e308, 5e-324, INFINITY, -INFINITY, NAN};

	return numbers[random_below(random, COUNT_OF(numbers))];
}

Text
forged_value(Text input, const ValueType *type)
{
	Text bytes =
		input.length > 0 && input.bytes[0] == type->tag ? input : value_from_text(input, type);

	/* With no room to spare, so that the sanitizer sees a read past the end. */
	Writer out = {NEW_ARRAY(char, bytes.length), 0, bytes.length};

	write_bytes(&out, bytes.bytes, bytes.length);
	return bytes.length < ENVELOPE_SIZE ? writer_text(&out) : envelope_seal(&out, type);
}

static void
run(void *input)
{
	fuzz(*(Text *) input);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	attempt(run, &(Text){(const char *) data, size});
	return 0;
}
