/*
 * roster.h
 *		The names of users, by their keys.
 *
 * Rows carry only a key, which is a hash.  The names stay in memory, so a fit
 * that will not show them keeps none.
 */
#ifndef ATTRIB_MIXTURE_ROSTER_H
#define ATTRIB_MIXTURE_ROSTER_H

#include "base/bytes.h"

#define USER_KEY_SIZE (2 * sizeof(uint64_t))

/* A user takes a vector lane, so sixteen times these rows must fit in memory. */
#define MOST_USER_ROWS 100000

/* Which of the names that a column prints are equal. */
typedef enum UserKind
{
	USERS_BY_TEXT,
	USERS_BY_NUMBER,   /* 7 and 7.00 */
	USERS_IN_ANY_CASE, /* citext, or a nondeterministic collation */
	USERS_BY_KEY       /* a type that is no FIELD_LABEL */
} UserKind;

typedef struct RosterSlot RosterSlot;

typedef struct Roster
{
	Text column;
	UserKind kind;
	size_t count;
	Writer entries; /* each a key, and a name with its length */
	RosterSlot *slots;
	size_t slot_count;
	Arena *arena;
} Roster;

extern Roster *roster_create(Text column, UserKind kind);

/* Of equal values that print differently, the bytewise first is kept. */
extern void roster_add(Roster *roster, const uint64_t key[2], Text name);

/* Or NO_TEXT.  It lasts until the roster next grows. */
extern Text roster_name(const Roster *roster, const uint64_t key[2]);

extern void roster_export(const Roster *roster, Writer *out);
extern void roster_import(Roster *roster, Reader *in);

extern void require_few_rows(const Roster *roster, const uint64_t key[2], size_t row_count);

#endif
