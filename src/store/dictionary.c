/*
 * dictionary.c
 *		Gives each distinct byte string a code, by open addressing.
 *
 * At most half of the slots are used, so that nearly every lookup ends at the first.
 */
#include "store/dictionary.h"

#define FIRST_SLOTS 128
#define FIRST_CHUNK 256
#define LARGEST_CHUNK ((size_t) 1 << 20)
#define MOST_ENTRIES (UINT32_C(1) << 28)

static Dictionary *
create(size_t entries, uint32_t slots, size_t bytes)
{
	Dictionary *dictionary = NEW(Dictionary);

	dictionary->capacity = entries;
	dictionary->entries = NEW_ARRAY(Text, dictionary->capacity);
	dictionary->slot_mask = slots - 1;
	dictionary->slots = NEW_ZEROS(DictionarySlot, slots);
	dictionary->free_size = dictionary->chunk_size = bytes;
	dictionary->free_bytes = NEW_ARRAY(char, bytes);
	dictionary->arena = arena_current();
	return dictionary;
}

Dictionary *
dictionary_create(void)
{
	return create(16, FIRST_SLOTS, FIRST_CHUNK);
}

Dictionary *
dictionary_of(TextList texts)
{
	uint32_t slots = 4;
	size_t bytes = 0;

	for (size_t i = 0; i < texts.count; i++)
		bytes += texts.items[i].length;
	while (slots < 4 * LESSER(texts.count, MOST_ENTRIES))
		slots *= 2;

	Dictionary *dictionary = create(texts.count, slots, bytes);

	for (size_t i = 0; i < texts.count; i++)
		dictionary_code(dictionary, texts.items[i]);
	return dictionary;
}

static void
add_chunk(Dictionary *dictionary, size_t least_size)
{
	Arena *outer = arena_enter(dictionary->arena);

	dictionary->chunk_size = LESSER(2 * dictionary->chunk_size, LARGEST_CHUNK);
	dictionary->free_size = GREATER(dictionary->chunk_size, least_size);
	dictionary->free_bytes = NEW_ARRAY(char, dictionary->free_size);
	arena_enter(outer);
}

static void
double_slots(Dictionary *dictionary)
{
	uint32_t mask = 2 * dictionary->slot_mask + 1;
	Arena *outer = arena_enter(dictionary->arena);
	DictionarySlot *slots = NEW_ZEROS(DictionarySlot, (size_t) mask + 1);

	arena_enter(outer);
	for (size_t old = 0; old <= dictionary->slot_mask; old++)
	{
		DictionarySlot slot = dictionary->slots[old];
		uint32_t i = slot.hash;

		if (slot.code_plus_one == 0)
			continue;
		while (slots[i & mask].code_plus_one)
			i++;
		slots[i & mask] = slot;
	}
	host_free(dictionary->slots);
	dictionary->slots = slots;
	dictionary->slot_mask = mask;
}

uint32_t
dictionary_insert(Dictionary *dictionary, DictionarySlot *slot, Text text, uint32_t hash)
{
	uint32_t code = dictionary->count;

	if (code == MOST_ENTRIES)
		FAIL(PROBLEM_PAST_LIMIT, "too many distinct values",
			 formatted("The limit is %u.", MOST_ENTRIES), "Split the input into groups.");
	if (text.length > dictionary->free_size)
		add_chunk(dictionary, text.length);
	if (text.length > 0)
		memcpy(dictionary->free_bytes, text.bytes, text.length);
	RESERVE(dictionary->entries, dictionary->capacity, code + 1);
	dictionary->entries[code] = (Text){dictionary->free_bytes, text.length};
	dictionary->free_bytes += text.length;
	dictionary->free_size -= text.length;

	*slot = (DictionarySlot){hash, ++dictionary->count};
	if (dictionary->count > dictionary->slot_mask / 2)
		double_slots(dictionary);
	return code;
}
