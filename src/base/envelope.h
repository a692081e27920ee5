/*
 * envelope.h
 *		The start of every stored value: its type, format version and digest.
 *
 *		byte 0			the type's tag
 *		byte 1			the format version
 *		bytes 2 to 17	the XXH3 128-bit digest of the rest, big-endian
 *
 * The digest finds accidental damage and keys caches.  It does not stop a
 * forger, so each type still checks all of its contents on input.
 */
#ifndef ATTRIB_BASE_ENVELOPE_H
#define ATTRIB_BASE_ENVELOPE_H

#include "base/bytes.h"

#define ENVELOPE_SIZE 18

/* Its text form is a third longer, and must fit in 1 GB for pg_dump. */
#define VALUE_MAX_SIZE ((size_t) 700 * 1024 * 1024)

typedef struct ValueType
{
	const char *name;
	char tag;
	uint8_t version;           /* the newest, which is the one that we write */
	void (*check)(Text value); /* raises an error unless every reader can trust it */
} ValueType;

extern Writer envelope_begin(const ValueType *type);
extern Text envelope_seal(Writer *out, const ValueType *type);

/* Checks the tag and version, and returns a reader of what follows the envelope. */
extern Reader envelope_open(Text value, const ValueType *type);

/* The bytes of a value's text form, which is base64.  They are not yet checked. */
extern Text value_from_text(Text text, const ValueType *type);

/* Checks a value from outside in full: envelope, digest and contents. */
extern void value_check(Text value, const ValueType *type);

#endif
