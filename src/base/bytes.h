/*
 * bytes.h
 *		The byte codec of stored values and of states that pass between processes.
 *
 * Integers are LEB128 varints and floats little-endian IEEE 754, so the bytes
 * mean the same on every architecture.  A Reader never reads past its end: it
 * raises an error instead.
 */
#ifndef ATTRIB_BASE_BYTES_H
#define ATTRIB_BASE_BYTES_H

#include "base/host.h"

#define VARINT_MAX_SIZE 10
#define NUMBER_MAX_SIZE 9
#define LARGEST_SHORT_NUMBER 1e14

typedef struct Writer
{
	char *bytes;
	size_t length;
	size_t capacity;
} Writer;

typedef struct Reader
{
	const uint8_t *next;
	const uint8_t *end;
	const char *type_name; /* for errors */
} Reader;

extern Writer writer_create(void);

static inline Text
writer_text(const Writer *out)
{
	return (Text){out->bytes, out->length};
}

/* Adds `size` bytes for the caller to fill. */
static inline char *
write_space(Writer *out, size_t size)
{
	RESERVE(out->bytes, out->capacity, out->length + size);
	out->length += size;
	return out->bytes + out->length - size;
}

static inline void
write_bytes(Writer *out, const void *bytes, size_t size)
{
	if (size > 0)
		memcpy(write_space(out, size), bytes, size);
}

/* Without a length or a terminator, for building text. */
static inline void
write_string(Writer *out, const char *string)
{
	write_bytes(out, string, strlen(string));
}

/* Stores a varint at `at`, which has room, and returns its end. */
static inline char *
put_varint(char *at, uint64_t value)
{
	for (; UNLIKELY(value >= 0x80); value >>= 7)
		*at++ = (char) (value | 0x80);
	*at++ = (char) value;
	return at;
}

/* Gives back the space after `end` that was added and not filled. */
static inline void
writer_end_at(Writer *out, const char *end)
{
	out->length = (size_t) (end - out->bytes);
}

static inline void
write_varint(Writer *out, uint64_t value)
{
	writer_end_at(out, put_varint(write_space(out, VARINT_MAX_SIZE), value));
}

extern char *put_double(char *at, double value);

/* A whole number n is the varint n + 1; any other is a zero and then the float. */
static inline char *
put_number(char *at, double value)
{
	if (LIKELY(value >= 0 && value <= LARGEST_SHORT_NUMBER && value == (double) (int64_t) value))
		return put_varint(at, (uint64_t) (int64_t) value + 1);
	return put_double(put_varint(at, 0), value);
}

extern void write_fixed(Writer *out, uint64_t value); /* always eight bytes */
extern void write_double(Writer *out, double value);
extern void write_number(Writer *out, double value); /* short for a small whole number */
extern void write_text(Writer *out, Text text);      /* with its length */

static inline Reader
reader_of(Text bytes, const char *type_name)
{
	const uint8_t *start = (const uint8_t *) bytes.bytes;

	return (Reader){start, start + bytes.length, type_name};
}

static inline size_t
reader_remaining(const Reader *in)
{
	return (size_t) (in->end - in->next);
}

extern _Noreturn void reader_reject(const Reader *in, const char *detail);
extern uint64_t read_long_varint(Reader *in);

static ALWAYS_INLINE uint64_t
read_varint(Reader *in)
{
	if (LIKELY(in->next < in->end && *in->next < 0x80))
		return *in->next++;

	/* The slow path gets a copy, so that the caller's reader can stay in registers. */
	Reader copy = *in;
	uint64_t value = read_long_varint(&copy);

	in->next = copy.next;
	return value;
}

extern const char *read_bytes(Reader *in, size_t size);
extern size_t read_count(Reader *in, size_t least_item_size); /* of items that must follow */
extern uint64_t read_fixed(Reader *in);
extern double read_double(Reader *in);
extern Text read_text(Reader *in); /* borrowed from the input, and not yet checked */

static ALWAYS_INLINE double
read_number(Reader *in)
{
	uint64_t coded = read_varint(in);

	if (LIKELY(coded != 0))
		return (double) (int64_t) (coded - 1);

	Reader copy = *in;
	double value = read_double(&copy);

	in->next = copy.next;
	return value;
}

#endif
