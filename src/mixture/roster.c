/*
 * roster.c
 *		Keeps the name of each user, in about 30 bytes more than its own.
 *
 * A Dictionary of keys would take three times that, and hash what is a hash.
 */
#include "mixture/roster.h"

/* More would not fit in a model. */
#define MOST_NAMED_USERS 10000000

#define FIRST_SLOTS 256
#define HASH_BITS 26

_Static_assert(MOST_NAMED_USERS <= 3 << (HASH_BITS - 2), "the hash can number all slots");

struct RosterSlot
{
	uint64_t hash : HASH_BITS;
	uint64_t name_at : 64 - HASH_BITS; /* in the entries, just after the key; 0 if empty */
};

Roster *
roster_create(Text column, UserKind kind)
{
	Roster *roster = NEW(Roster);

	*roster = (Roster){
		column,      kind,           0, writer_create(), NEW_ZEROS(RosterSlot, FIRST_SLOTS),
		FIRST_SLOTS, arena_current()};
	return roster;
}

static size_t
hash_of(const uint64_t key[2])
{
	return key[0] % (1 << HASH_BITS);
}

/* The slot that holds the key, or the empty one where it belongs. */
static RosterSlot *
find_slot(const Roster *roster, const uint64_t key[2])
{
	for (size_t i = hash_of(key);; i++)
	{
		RosterSlot *slot = &roster->slots[i & (roster->slot_count - 1)];

		if (slot->name_at == 0 || (slot->hash == hash_of(key) &&
								   memcmp(roster->entries.bytes + slot->name_at - USER_KEY_SIZE,
										  key, USER_KEY_SIZE) == 0))
			return slot;
	}
}

static Text
name_in(const Roster *roster, const RosterSlot *slot)
{
	Reader in = reader_of(writer_text(&roster->entries), "names");

	in.next += slot->name_at;
	return slot->name_at == 0 ? NO_TEXT : read_text(&in);
}

static void
double_slots(Roster *roster)
{
	size_t count = 2 * roster->slot_count;
	Arena *outer = arena_enter(roster->arena);
	RosterSlot *slots = NEW_ZEROS(RosterSlot, count);

	arena_enter(outer);
	for (const RosterSlot *old = roster->slots; old < roster->slots + roster->slot_count; old++)
	{
		size_t i = old->hash;

		if (old->name_at == 0)
			continue;
		while (slots[i & (count - 1)].name_at != 0)
			i++;
		slots[i & (count - 1)] = *old;
	}
	host_free(roster->slots);
	roster->slots = slots;
	roster->slot_count = count;
}

void
roster_add(Roster *roster, const uint64_t key[2], Text name)
{
	RosterSlot *slot = find_slot(roster, key);

	if (slot->name_at != 0 && text_order(name, name_in(roster, slot)) >= 0)
		return;
	roster->count += slot->name_at == 0;
	if (roster->count > MOST_NAMED_USERS)
		FAIL(PROBLEM_PAST_LIMIT, formatted("%s has too many values", quoted(roster->column)),
			 formatted("At most %d users can be named.", MOST_NAMED_USERS),
			 "Take a part of the users at a time, or for a model set the option \"users\" to "
			 "false.");
	write_bytes(&roster->entries, key, USER_KEY_SIZE);
	*slot = (RosterSlot){hash_of(key), roster->entries.length};
	write_text(&roster->entries, name);
	if (roster->count > roster->slot_count / 4 * 3)
		double_slots(roster);
}

Text
roster_name(const Roster *roster, const uint64_t key[2])
{
	return name_in(roster, find_slot(roster, key));
}

/* A name that was replaced goes along, and is replaced again. */
void
roster_export(const Roster *roster, Writer *out)
{
	write_text(out, writer_text(&roster->entries));
}

void
roster_import(Roster *roster, Reader *in)
{
	for (Reader entries = reader_of(read_text(in), "names"); reader_remaining(&entries) > 0;)
	{
		uint64_t key[2];

		memcpy(key, read_bytes(&entries, USER_KEY_SIZE), USER_KEY_SIZE);
		roster_add(roster, key, read_text(&entries));
		host_check_interrupts();
	}
}

void
require_few_rows(const Roster *roster, const uint64_t key[2], size_t row_count)
{
	if (row_count <= MOST_USER_ROWS)
		return;

	Text name = roster_name(roster, key);

	FAIL(PROBLEM_PAST_LIMIT, formatted("one value of %s has too many rows", quoted(roster->column)),
		 formatted("%s has %zu, and the limit is %d.", name.bytes ? quoted(name) : "It", row_count,
				   MOST_USER_ROWS),
		 "Leave it out if it is a robot, or a placeholder for unknown users.");
}
