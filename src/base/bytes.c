/*
 * bytes.c
 *		The byte codec of stored values and of states that pass between processes.
 */
#include "base/bytes.h"

#define FIRST_CAPACITY 256

Writer
writer_create(void)
{
	return (Writer){NEW_ARRAY(char, FIRST_CAPACITY), 0, FIRST_CAPACITY};
}

static char *
put_fixed(char *at, uint64_t value)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < sizeof value; i++)
		at[i] = (char) (value >> 8 * i);
	return at + sizeof value;
}

char *
put_double(char *at, double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof bits);
	return put_fixed(at, bits);
}

void
write_fixed(Writer *out, uint64_t value)
{
	put_fixed(write_space(out, sizeof value), value);
}

void
write_double(Writer *out, double value)
{
	put_double(write_space(out, sizeof value), value);
}

void
write_number(Writer *out, double value)
{
	writer_end_at(out, put_number(write_space(out, NUMBER_MAX_SIZE), value));
}

void
write_text(Writer *out, Text text)
{
	write_varint(out, text.length);
	write_bytes(out, text.bytes, text.length);
}

void
reader_reject(const Reader *in, const char *detail)
{
	FAIL(PROBLEM_DAMAGED_VALUE, formatted("damaged %s value", in->type_name), detail,
		 "Copy the value again, whole and unchanged, or compute it anew.");
}

const char *
read_bytes(Reader *in, size_t size)
{
	if (size > reader_remaining(in))
		reader_reject(in, "The value ends too early.");
	in->next += size;
	return (const char *) in->next - size;
}

uint64_t
read_long_varint(Reader *in)
{
	uint64_t value = 0;

	for (int shift = 0; shift < 64; shift += 7)
	{
		uint8_t byte = (uint8_t) *read_bytes(in, 1);

		value |= (uint64_t) (byte & 0x7F) << shift;
		if (byte < 0x80)
			return value;
	}
	reader_reject(in, "An integer is too long.");
}

size_t
read_count(Reader *in, size_t least_item_size)
{
	uint64_t count = read_varint(in);

	if (count > reader_remaining(in) / least_item_size)
		reader_reject(in, "The value ends too early.");
	return (size_t) count;
}

uint64_t
read_fixed(Reader *in)
{
	const char *at = read_bytes(in, sizeof(uint64_t));
	uint64_t value = 0;

	for (size_t i = 0; i < sizeof value; i++)
		value |= (uint64_t) (uint8_t) at[i] << 8 * i;
	return value;
}

double
read_double(Reader *in)
{
	uint64_t bits = read_fixed(in);
	double value;

	memcpy(&value, &bits, sizeof value);
	return value;
}

Text
read_text(Reader *in)
{
	size_t length = read_count(in, 1);

	return (Text){read_bytes(in, length), length};
}
