/*
 * spelling.c
 *		Spells numbers exactly, whatever their length, and UUIDs.
 */
#include "mixture/spelling.h"

#define MOST_ZEROS 100 /* that an exponent is spelled out to */
#define UUID_LENGTH 36

static bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Steps over a sign, and returns whether it was a minus. */
static bool
skip_sign(const char **at, const char *end)
{
	return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

/* Reads what follows a number's digits: nothing, or an exponent. */
static bool
read_exponent(const char *at, const char *end, int64_t *exponent)
{
	int64_t size = 0;

	if (at == end)
		return true;
	if ((*at++ | ' ') != 'e')
		return false;

	bool is_negative = skip_sign(&at, end);

	if (at == end || end - at > 3)
		return false;
	for (; at < end && is_digit(*at); at++)
		size = 10 * size + (*at - '0');
	*exponent += is_negative ? -size : size;
	return at == end;
}

Text
spell_number(Text name)
{
	const char *at = name.bytes, *end = at + name.length;
	bool is_negative = skip_sign(&at, end), has_point = false, has_digits = false;
	char *digits = NEW_ARRAY(char, name.length + MOST_ZEROS);
	size_t count = 0;
	int64_t exponent = 0;

	for (; at < end && (is_digit(*at) || (*at == '.' && !has_point)); at++)
	{
		exponent -= has_point;
		has_point |= *at == '.';
		has_digits |= *at != '.';
		if (*at != '.' && (count > 0 || *at != '0'))
			digits[count++] = *at;
	}
	if (!has_digits || !read_exponent(at, end, &exponent))
		return NO_TEXT;
	if (count == 0)
		return TEXT("0");
	for (; digits[count - 1] == '0'; count--)
		exponent++;
	for (; exponent > 0 && exponent <= MOST_ZEROS; exponent--)
		digits[count++] = '0';
	if (!is_negative && exponent == 0)
		return (Text){digits, count};
	return text_of(formatted("%s%.*se%lld", is_negative ? "-" : "", (int) count, digits,
							 (long long) exponent));
}

Text
spell_uuid(Text name)
{
	char spelled[UUID_LENGTH];
	size_t length = 0;

	if (name.length > 2 && name.bytes[0] == '{' && name.bytes[name.length - 1] == '}')
		name = (Text){name.bytes + 1, name.length - 2};
	for (size_t i = 0; i < name.length; i++)
	{
		char c = name.bytes[i];

		if (c == '-')
			continue;
		if (length == UUID_LENGTH || !(is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'f')))
			return NO_TEXT;
		if (length == 8 || length == 13 || length == 18 || length == 23)
			spelled[length++] = '-';
		spelled[length++] = (char) (c | ' ');
	}
	return length == UUID_LENGTH ? text_copy((Text){spelled, length}) : NO_TEXT;
}
