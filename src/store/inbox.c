/*
 * inbox.c
 *		Delivers rows to very many stores in batches.
 *
 * Hash aggregation hands us each row for another group, whose store and open
 * run are then both out of the cache.  A batch can prefetch them.
 */
#include "store/run.h"

#define INBOX_SIZE ((size_t) 4 << 20)
#define PREFETCH_DISTANCE 16

/* Each is followed by its rows, padded to the alignment of the next. */
typedef struct Letter
{
	Store *store;
	size_t size;
} Letter;

static char *inbox;
static size_t capacity;
static size_t posted;
static size_t delivered;          /* an error may interrupt a delivery */
static const Arena *purged_arena; /* no letter goes to a store in it */

static inline size_t
after_letter(size_t at)
{
	size_t size = ((const Letter *) (inbox + at))->size;

	return at + sizeof(Letter) + size + -size % sizeof(Letter *);
}

static inline Store *
addressee(size_t at)
{
	return ((const Letter *) (inbox + at))->store;
}

static void
deliver_letters(void)
{
	size_t far = delivered;
	size_t near = delivered;

	for (size_t i = 0; delivered < posted; i++)
	{
		if (far < posted)
		{
			__builtin_prefetch(addressee(far), 1);
			far = after_letter(far);
		}
		if (i >= PREFETCH_DISTANCE && near < posted)
		{
			__builtin_prefetch(addressee(near)->free, 1);
			near = after_letter(near);
		}
		if (i >= 2 * PREFETCH_DISTANCE)
		{
			const Letter *letter = (const Letter *) (inbox + delivered);

			row_copy(store_add(letter->store, letter->size), (const char *) (letter + 1),
					 letter->size);
			delivered = after_letter(delivered);
		}
	}
	posted = delivered = 0;
}

static void
close_inbox(void)
{
	char *memory = inbox;
	size_t size = capacity;

	inbox = NULL;
	capacity = posted = delivered = 0;
	row_memory_free(memory, size);
}

char *
store_post_slowly(Store *store, size_t size)
{
	size_t needed = sizeof(Letter) + size + sizeof(Letter *);

	if (!inbox)
	{
		size_t room = LESSER(INBOX_SIZE, host_row_budget() / 8);

		inbox = row_memory_alloc(room);
		capacity = room;
	}
	if (needed > capacity)
		return store_add(store, size);
	if (posted + needed > capacity)
		deliver_letters();

	Letter *letter = (Letter *) (inbox + posted);

	*letter = (Letter){store, size};
	posted = after_letter(posted);
	purged_arena = NULL;
	return (char *) (letter + 1);
}

void
inbox_deliver(void)
{
	if (!inbox)
		return;
	deliver_letters();
	close_inbox();
}

/* The arena's memory is still there while its stores are released. */
void
inbox_purge(const Arena *arena)
{
	size_t kept = 0;

	if (!inbox || arena == purged_arena)
		return;
	for (size_t at = delivered, next; at < posted; at = next)
	{
		next = after_letter(at);
		if (addressee(at)->arena != arena)
		{
			memmove(inbox + kept, inbox + at, next - at);
			kept += next - at;
		}
	}
	delivered = 0;
	posted = kept;
	purged_arena = arena;
	if (kept == 0)
		close_inbox();
}
