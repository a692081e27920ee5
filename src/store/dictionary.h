/*
 * dictionary.h
 *		Gives each distinct byte string a code: 0, 1, 2, ... in order of arrival.
 *
 * A dictionary grows in the arena where it was made, and its entries never move.
 */
#ifndef ATTRIB_STORE_DICTIONARY_H
#define ATTRIB_STORE_DICTIONARY_H

#include "base/hash.h"
#include "base/host.h"

#define NO_CODE UINT32_MAX

typedef struct DictionarySlot
{
	uint32_t hash;
	uint32_t code_plus_one; /* 0 in an empty slot */
} DictionarySlot;

typedef struct Dictionary
{
	Text *entries; /* by code */
	uint32_t count;
	uint32_t slot_mask;
	DictionarySlot *slots;
	size_t capacity;
	char *free_bytes;
	size_t free_size;
	size_t chunk_size;
	Arena *arena;
} Dictionary;

extern Dictionary *dictionary_create(void);
extern Dictionary *dictionary_of(TextList texts); /* with no more room than these need */
extern uint32_t dictionary_insert(Dictionary *dictionary, DictionarySlot *slot, Text text,
								  uint32_t hash);

/*
 * With its length, two words identify a text of up to 16 bytes.  Names come in
 * no order, so hashing and comparing them must not branch on their lengths.
 */
typedef struct ShortText
{
	uint64_t head;
	uint64_t tail;
} ShortText;

#define LONGEST_SHORT_TEXT 16

static ALWAYS_INLINE uint64_t
four_bytes(const char *at)
{
	uint32_t word;

	memcpy(&word, at, sizeof word);
	return word;
}

static ALWAYS_INLINE ShortText
short_text(Text text)
{
	const uint8_t *bytes = (const uint8_t *) text.bytes;
	size_t n = text.length;

	if (n < 4)
		return (ShortText){n ? bytes[0] << 16 | bytes[n / 2] << 8 | bytes[n - 1] : 0, 0};

	const char *last = text.bytes + n - 4;
	size_t inward = n / 8 * 4;

	return (ShortText){four_bytes(text.bytes) << 32 | four_bytes(text.bytes + inward),
					   four_bytes(last) << 32 | four_bytes(last - inward)};
}

static ALWAYS_INLINE uint32_t
dictionary_hash(Text text)
{
	if (text.length > LONGEST_SHORT_TEXT)
		return (uint32_t) hash_text(text);

	ShortText words = short_text(text);

	return (uint32_t) hash_pair(words.head, words.tail + text.length);
}

static ALWAYS_INLINE bool
is_entry(Text entry, Text text)
{
	if (entry.length != text.length || text.length > LONGEST_SHORT_TEXT)
		return text_equal(entry, text);

	ShortText a = short_text((Text){entry.bytes, text.length});
	ShortText b = short_text(text);

	return ((a.head ^ b.head) | (a.tail ^ b.tail)) == 0;
}

/* The slot that holds `text`, or the empty one where it belongs. */
static ALWAYS_INLINE DictionarySlot *
dictionary_probe(const Dictionary *dictionary, Text text, uint32_t hash)
{
	for (uint32_t i = hash;; i++)
	{
		DictionarySlot *slot = &dictionary->slots[i & dictionary->slot_mask];

		if (slot->code_plus_one == 0 ||
			(slot->hash == hash && is_entry(dictionary->entries[slot->code_plus_one - 1], text)))
			return slot;
	}
}

static ALWAYS_INLINE uint32_t
dictionary_code_hashed(Dictionary *dictionary, Text text, uint32_t hash)
{
	DictionarySlot *slot = dictionary_probe(dictionary, text, hash);

	return LIKELY(slot->code_plus_one) ? slot->code_plus_one - 1
									   : dictionary_insert(dictionary, slot, text, hash);
}

/* The code of `text`, which is added if it is new. */
static ALWAYS_INLINE uint32_t
dictionary_code(Dictionary *dictionary, Text text)
{
	return dictionary_code_hashed(dictionary, text, dictionary_hash(text));
}

/* The code of `text`, or NO_CODE. */
static inline uint32_t
dictionary_find(const Dictionary *dictionary, Text text)
{
	return dictionary_probe(dictionary, text, dictionary_hash(text))->code_plus_one - 1;
}

#endif
