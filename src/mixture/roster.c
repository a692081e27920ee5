/*
 * roster.c
 *		Keeps the name of each user.
 */
#include "mixture/roster.h"

/* More would not fit in a model, and each takes about 100 bytes. */
#define MOST_NAMED_USERS 10000000

Roster *
roster_create(Text column, UserKind kind)
{
	Roster *roster = NEW(Roster);

	*roster = (Roster){column, kind, dictionary_create(), NEW_ARRAY(Text, 0)};
	return roster;
}

static void
add_name(Roster *roster, Text key, Text name)
{
	uint32_t known = roster->keys->count;
	uint32_t code = dictionary_code(roster->keys, key);

	if (code >= MOST_NAMED_USERS)
		FAIL(PROBLEM_PAST_LIMIT, formatted("%s has too many values", quoted(roster->column)),
			 formatted("At most %d users can be named.", MOST_NAMED_USERS),
			 "Take a part of the users at a time, or for a model set the option \"users\" to "
			 "false.");
	RESERVE(roster->names, roster->capacity, roster->keys->count);
	if (code == known || text_order(name, roster->names[code]) < 0)
	{
		Arena *outer = arena_enter(roster->keys->arena);

		roster->names[code] = text_copy(name);
		arena_enter(outer);
	}
}

void
roster_add(Roster *roster, const uint64_t key[2], Text name)
{
	add_name(roster, key_bytes(key), name);
}

Text
roster_name(const Roster *roster, const uint64_t key[2])
{
	uint32_t code = dictionary_find(roster->keys, key_bytes(key));

	return code == NO_CODE ? NO_TEXT : roster->names[code];
}

void
roster_export(const Roster *roster, Writer *out)
{
	write_varint(out, roster->keys->count);
	for (uint32_t code = 0; code < roster->keys->count; code++)
	{
		write_text(out, roster->keys->entries[code]);
		write_text(out, roster->names[code]);
		host_check_interrupts();
	}
}

void
roster_import(Roster *roster, Reader *in)
{
	for (uint64_t left = read_varint(in); left > 0; left--)
	{
		Text key = read_text(in);

		add_name(roster, key, read_text(in));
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
