/*
 * shards.c
 *		Merges the sums of a pass, on the coordinator and on a shard.
 *
 * An answer and an entry of the history have one form: the name of the step, and
 * then each tally as a count and that many numbers or keys.
 */
#include "store/shards.h"

#include <math.h>
#include <setjmp.h>

#define MESSAGE_NAME "shard message"

typedef enum Merge
{
	MERGE_SUM,
	MERGE_LEAST,
	MERGE_GREATEST
} Merge;

typedef struct Tally
{
	Merge merge;
	double *values;
	size_t count;
	Dictionary *keys; /* or NULL; else `sums` has `count` numbers for each */
	double **sums;
} Tally;

struct Shards
{
	Tally *tallies;
	size_t tally_count;
	size_t capacity;
	bool has_unmerged_scan;
	Writer written; /* the coordinator's history, or a shard's answer */

	ShardAsker ask; /* NULL on a shard */
	void *context;
	Text order; /* for the next merge, or NO_TEXT */

	Reader history; /* the part that a shard has yet to retrace */
	jmp_buf answered;
};

void
reject_changed_rows(void)
{
	FAIL(PROBLEM_BAD_DATA, "the rows on the shards changed during the fit",
		 "Each pass must see the same rows.",
		 "Fit on rows that no longer change, such as those before today.");
}

static _Noreturn void
reject_other_course(void)
{
	FAIL(PROBLEM_BAD_DATA, "a shard is out of step with the coordinator",
		 .hint = "Install the same version of attrib on every server.");
}

static void
require_merged(const Shards *shards)
{
	if (shards->has_unmerged_scan)
		FAIL(PROBLEM_INTERNAL, "a scan of the shards was not merged");
}

static Shards *
shards_create(void)
{
	Shards *shards = NEW(Shards);

	shards->tallies = NEW_ARRAY(Tally, 0);
	shards->written = writer_create();
	return shards;
}

void
shards_coordinate(ShardedFit fit, ShardAsker ask, void *context)
{
	Shards *shards = shards_create();

	shards->ask = ask;
	shards->context = context;
	fit(context, shards);
	require_merged(shards);
}

Text
shards_answer(ShardedFit fit, Text history, void *context)
{
	Shards *volatile shards = shards_create();
	Arena *volatile arena = arena_current();

	shards->history = reader_of(history, MESSAGE_NAME);
	if (setjmp(shards->answered) == 0)
	{
		fit(context, shards);
		reject_other_course();
	}
	arena_enter(arena);
	return writer_text(&shards->written);
}

bool
shards_need_scan(Shards *shards)
{
	if (!shards)
		return true;
	require_merged(shards);
	shards->has_unmerged_scan = true;
	return !shards->ask && reader_remaining(&shards->history) == 0;
}

static void
list_tally(Shards *shards, Tally tally)
{
	if (!shards)
		return;
	RESERVE(shards->tallies, shards->capacity, shards->tally_count + 1);
	shards->tallies[shards->tally_count++] = tally;
}

void
shards_add(Shards *shards, double *values, size_t count)
{
	list_tally(shards, (Tally){MERGE_SUM, values, count});
}

void
shards_least(Shards *shards, double *values, size_t count)
{
	list_tally(shards, (Tally){MERGE_LEAST, values, count});
}

void
shards_greatest(Shards *shards, double *values, size_t count)
{
	list_tally(shards, (Tally){MERGE_GREATEST, values, count});
}

void
shards_add_by_key(Shards *shards, Dictionary *keys, double **sums, size_t width)
{
	list_tally(shards, (Tally){MERGE_SUM, NULL, width, keys, sums});
}

static void
write_tally(Writer *out, Tally tally)
{
	write_varint(out, tally.keys ? tally.keys->count : tally.count);
	for (size_t i = 0; !tally.keys && i < tally.count; i++)
		write_number(out, tally.values[i]);
	for (size_t code = 0; tally.keys && code < tally.keys->count; code++)
	{
		write_text(out, tally.keys->entries[code]);
		for (size_t i = 0; i < tally.count; i++)
			write_number(out, (*tally.sums)[code * tally.count + i]);
	}
}

static void
write_step(Shards *shards, const char *step)
{
	write_text(&shards->written, text_of(step));
	for (size_t i = 0; i < shards->tally_count; i++)
		write_tally(&shards->written, shards->tallies[i]);
}

static void
merge_by_key(Tally tally, Reader *in)
{
	size_t count = read_count(in, 1);
	size_t known = tally.keys->count, width = tally.count;

	if (width > 0)
	{
		*tally.sums = host_resize(*tally.sums, known + count, width * sizeof(double));
		memset(*tally.sums + known * width, 0, count * width * sizeof(double));
	}
	for (size_t i = 0; i < count; i++)
	{
		uint32_t code = dictionary_code(tally.keys, read_text(in));

		for (size_t j = 0; j < width; j++)
			(*tally.sums)[code * width + j] += read_number(in);
		host_check_interrupts();
	}
}

static void
merge_by_place(Tally tally, Reader *in)
{
	if (read_varint(in) != tally.count)
		reject_other_course();
	for (size_t i = 0; i < tally.count; i++)
	{
		double *ours = &tally.values[i];
		double theirs = read_number(in);

		*ours = tally.merge == MERGE_SUM     ? *ours + theirs
				: tally.merge == MERGE_LEAST ? fmin(*ours, theirs)
											 : fmax(*ours, theirs);
	}
}

static void
merge_step(const Shards *shards, const char *step, Reader *in)
{
	if (!text_equal(read_text(in), text_of(step)))
		reject_other_course();
	for (size_t i = 0; i < shards->tally_count; i++)
		(shards->tallies[i].keys ? merge_by_key : merge_by_place)(shards->tallies[i], in);
	host_check_interrupts();
}

static void
merge_answers(Shards *shards, const char *step)
{
	size_t length = shards->written.length;

	if (shards->order.bytes)
		write_text(&shards->written, shards->order);

	TextList answers = shards->ask(shards->context, writer_text(&shards->written));

	for (size_t i = 0; i < answers.count; i++)
	{
		Reader in = reader_of(answers.items[i], MESSAGE_NAME);

		merge_step(shards, step, &in);
		if (reader_remaining(&in) > 0)
			reject_other_course();
	}
	shards->written.length = length;
	if (!shards->order.bytes)
		write_step(shards, step);
	shards->order = NO_TEXT;
}

/* The totals already hold this shard's part. */
static void
retrace(Shards *shards, const char *step)
{
	for (const Tally *tally = shards->tallies; tally < shards->tallies + shards->tally_count;
		 tally++)
		if (tally->sums)
			memset(*tally->sums, 0, tally->keys->count * tally->count * sizeof(double));
		else if (tally->merge == MERGE_SUM && tally->count > 0)
			memset(tally->values, 0, tally->count * sizeof(double));
	merge_step(shards, step, &shards->history);
}

void
shards_merge(Shards *shards, const char *step)
{
	if (!shards)
		return;
	if (shards->ask)
		merge_answers(shards, step);
	else if (reader_remaining(&shards->history) > 0)
		retrace(shards, step);
	else
	{
		write_step(shards, step);
		longjmp(shards->answered, 1);
	}
	shards->tally_count = 0;
	shards->has_unmerged_scan = false;
}

void
shards_give_order(Shards *shards, Text order)
{
	if (shards && shards->ask)
		shards->order = order;
}

Text
shards_take_order(Shards *shards)
{
	if (!shards || shards->ask)
		return NO_TEXT;

	Text order = read_text(&shards->history);

	if (reader_remaining(&shards->history) > 0)
		reject_other_course();
	return order;
}

const double *
shards_agree(Shards *shards, const double *values, size_t count)
{
	if (!shards)
		return values;

	Tally tally = {MERGE_SUM, NEW_ZEROS(double, count), count};

	if (shards->ask)
	{
		memcpy(tally.values, values, count * sizeof(double));
		write_tally(&shards->written, tally);
	}
	else
		merge_by_place(tally, &shards->history);
	return tally.values;
}
