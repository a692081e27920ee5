/*
 * envelope.c
 *		The start of every stored value: its type, format version and digest.
 */
#include "base/envelope.h"

#include "base/hash.h"

#define DIGEST_OFFSET 2
#define BYTES_UNINTERRUPTED (1 << 20)

static XXH128_canonical_t
digest_of(Text value)
{
	XXH128_canonical_t digest;

	XXH128_canonicalFromHash(
		&digest, XXH3_128bits(value.bytes + ENVELOPE_SIZE, value.length - ENVELOPE_SIZE));
	return digest;
}

static void
require_storable(Text value, const ValueType *type)
{
	if (value.length > VALUE_MAX_SIZE)
		FAIL(PROBLEM_PAST_LIMIT, formatted("%s value is too large", type->name),
			 formatted("It takes %zu MB, and the limit is %zu MB.", value.length >> 20,
					   VALUE_MAX_SIZE >> 20),
			 "Split the input into groups, or use fewer distinct names.");
}

Writer
envelope_begin(const ValueType *type)
{
	Writer out = writer_create();
	char *envelope = write_space(&out, ENVELOPE_SIZE);

	envelope[0] = type->tag;
	envelope[1] = (char) type->version;
	return out;
}

Text
envelope_seal(Writer *out, const ValueType *type)
{
	require_storable(writer_text(out), type);
	memcpy(out->bytes + DIGEST_OFFSET, digest_of(writer_text(out)).digest,
		   sizeof(XXH128_canonical_t));
	return writer_text(out);
}

Reader
envelope_open(Text value, const ValueType *type)
{
	Reader in = reader_of(value, type->name);
	const char *envelope = read_bytes(&in, ENVELOPE_SIZE);
	uint8_t version = (uint8_t) envelope[1];

	if (envelope[0] != type->tag || version == 0)
		reader_reject(&in, "It does not start as values of this type do.");
	if (version > type->version)
		FAIL(PROBLEM_UNSUPPORTED, formatted("%s value has an unknown format", type->name),
			 formatted("Its format is version %d, and this release reads up to version %d.",
					   version, type->version),
			 "Upgrade attrib to the release that wrote the value.");
	return in;
}

/* Editors and mail programs fold long lines, so white space may stand anywhere. */
Text
value_from_text(Text text, const ValueType *type)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint8_t places[UINT8_MAX + 1] = {0}; /* in `digits`, from 1 */
	char *bytes = NEW_ARRAY(char, text.length / 4 * 3 + 2);
	size_t length = 0, digit_count = 0, padding = 0, strays = 0;
	uint32_t bits = 0;

	for (uint8_t i = 0; digits[i]; i++)
		places[(uint8_t) digits[i]] = i + 1;
	for (size_t i = 0; i < text.length && strays == 0; i++)
	{
		uint8_t c = (uint8_t) text.bytes[i];

		if (LIKELY(places[c] > 0 && padding == 0))
		{
			bits = bits << 6 | (places[c] - 1U);
			if (digit_count++ % 4 > 0)
				bytes[length++] = (char) (bits >> 6 * digit_count % 8);
		}
		else if (c == '=')
			padding++;
		else
			strays += c != ' ' && (c < '\t' || c > '\r');
		if (i % BYTES_UNINTERRUPTED == 0)
			host_check_interrupts();
	}
	if (strays > 0 || padding > 2 || (digit_count + padding) % 4 != 0)
		FAIL(PROBLEM_BAD_LITERAL, formatted("invalid input syntax for type %s", type->name),
			 "The text is not complete base64.",
			 "Only the whole output of a value of this type can be cast back to it.");
	return (Text){bytes, length};
}

void
value_check(Text value, const ValueType *type)
{
	Reader in = envelope_open(value, type);

	require_storable(value, type);
	if (memcmp(value.bytes + DIGEST_OFFSET, digest_of(value).digest, sizeof(XXH128_canonical_t)) !=
		0)
		reader_reject(&in, "Its contents do not match its digest.");
	type->check(value);
}
