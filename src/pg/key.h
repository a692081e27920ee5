/*
 * key.h
 *		Turns a value of any type with equality into a store's key.
 *
 * An integer keeps its identity in 8 bytes.  Anything else becomes a 128-bit
 * hash of a canonical form, in which equal values have equal bytes.
 */
#ifndef ATTRIB_PG_KEY_H
#define ATTRIB_PG_KEY_H

#include "pg/argument.h"

typedef struct KeyType KeyType;

typedef enum KeyPath
{
	KEY_INTEGER,
	KEY_VARLENA, /* its bytes are canonical */
	KEY_OTHER
} KeyPath;

typedef struct KeyReader
{
	KeyPath path;
	size_t size; /* of the keys: 8 or 16 */
	uint64_t integer_mask;
	bool may_be_blank;
	KeyType *type;
} KeyReader;

extern KeyReader key_reader_create(const Argument *argument);
extern XXH128_hash_t hash_canonical_form(const KeyReader *reader, Datum datum);

extern bool key_is_blank(const KeyReader *reader, Datum datum);

/* NULL, blank text, or a row of only those: exports write a missing cookie in all these ways. */
static inline bool
key_is_missing(const KeyReader *reader, NullableDatum datum)
{
	return datum.isnull || (reader->may_be_blank && key_is_blank(reader, datum.value));
}

static ALWAYS_INLINE void
read_key(const KeyReader *reader, Datum datum, uint64_t key[2])
{
	if (reader->path == KEY_INTEGER)
	{
		key[0] = hash_mix((uint64_t) datum & reader->integer_mask);
		key[1] = 0;
		return;
	}

	XXH128_hash_t hash;

	if (reader->path == KEY_VARLENA)
	{
		Text bytes = bytes_of(datum);

		hash = XXH3_128bits(bytes.bytes, bytes.length);
	}
	else
		hash = hash_canonical_form(reader, datum);
	key[0] = hash.high64;
	key[1] = hash.low64;
}

#endif
