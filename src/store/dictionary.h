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
extern uint32_t dictionary_insert(Dictionary *dictionary, DictionarySlot *slot, Text text,
								  uint32_t hash);

static ALWAYS_INLINE uint32_t
dictionary_hash(Text text)
{
	return (uint32_t) hash_text(text);
}

/* The slot that holds `text`, or the empty one where it belongs. */
static ALWAYS_INLINE DictionarySlot *
dictionary_probe(const Dictionary *dictionary, Text text, uint32_t hash)
{
	for (uint32_t i = hash;; i++)
	{
		DictionarySlot *slot = &dictionary->slots[i & dictionary->slot_mask];

		if (slot->code_plus_one == 0 ||
			(slot->hash == hash && text_equal(dictionary->entries[slot->code_plus_one - 1], text)))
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
static inline uint32_t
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
