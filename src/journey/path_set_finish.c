/*
 * path_set_finish.c
 *		Puts a set's channels and paths in their canonical order, and writes them.
 *
 * Paths are sorted by an integer that packs their first steps, so that few
 * comparisons have to look at the paths themselves.
 */
#include <math.h>

#include "base/sort.h"
#include "journey/path_set.h"

#define PREFETCH_DISTANCE 8

typedef struct Finishing
{
	const PathSet *set;
	uint32_t *ranks; /* by a channel's code: its place among the names, from 1 */
	Paths header;
} Finishing;

static Reader
steps_of(const PathSet *set, size_t code)
{
	return reader_of(set->paths->entries[code], paths_type.name);
}

/* Marks the channels in use, since other groups may share the dictionary. */
static void
survey_paths(Finishing *job)
{
	const PathSet *set = job->set;
	Tally size = {0};

	for (size_t code = 0; code < set->paths->count; code++)
	{
		Tally tally = set->tallies[code];
		size_t length = 0;

		for (Reader in = steps_of(set, code); reader_remaining(&in) > 0; length++)
			job->ranks[read_varint(&in)] = 1;
		job->header.longest = GREATER(job->header.longest, length);
		tally.value = fabs(tally.value);
		tally_add(&size, tally);
		if (code % 1024 == 0)
			host_check_interrupts();
	}
	if (!(tally_journeys(size) <= MOST_JOURNEYS && size.value <= MOST_VALUE))
		FAIL(PROBLEM_OUT_OF_RANGE, "the counts or values of the paths are too large",
			 formatted("A summary holds up to %g journeys, and a value of %g.", MOST_JOURNEYS,
					   MOST_VALUE),
			 "Look for placeholder numbers in the input.");
}

static void
rank_channels(Finishing *job)
{
	const PathSet *set = job->set;
	const Dictionary *dictionary = set->channels->names;
	const uint32_t *same_as = channels_unify(set->channels);
	uint32_t *used = NEW_ARRAY(uint32_t, dictionary->count);
	size_t count = 0;

	for (uint32_t code = 1; same_as && code < dictionary->count; code++)
		job->ranks[same_as[code]] |= job->ranks[code];
	for (uint32_t code = 1; code < dictionary->count; code++)
		if (job->ranks[code] && (!same_as || same_as[code] == code))
			used[count++] = code;
	if (count > MOST_CHANNELS)
		channels_reject_count();
	sort_by_text(used, count, dictionary->entries);

	Text *names = NEW_ARRAY(Text, count);
	Credit *decay = NEW_ZEROS(Credit, count);

	for (uint32_t i = 0; i < count; i++)
	{
		names[i] = dictionary->entries[used[i]];
		job->ranks[used[i]] = i + 1;
		if (used[i] < set->decay_capacity)
			decay[i] = set->decay[used[i]];
	}
	for (uint32_t code = 1; same_as && code < dictionary->count; code++)
		job->ranks[code] = job->ranks[same_as[code]];
	job->header.channels = (TextList){names, count};
	job->header.decay = decay;
}

static int
compare_paths(const KeyedIndex *a, const KeyedIndex *b, const Finishing *job)
{
	if (LIKELY(a->key != b->key))
		return COMPARE(a->key, b->key);

	Reader first = steps_of(job->set, a->index);
	Reader second = steps_of(job->set, b->index);

	while (reader_remaining(&first) > 0 && reader_remaining(&second) > 0)
	{
		uint32_t x = job->ranks[read_varint(&first)];
		uint32_t y = job->ranks[read_varint(&second)];

		if (x != y)
			return COMPARE(x, y);
	}
	return COMPARE(reader_remaining(&first), reader_remaining(&second));
}

static inline bool
path_precedes(const KeyedIndex *a, const KeyedIndex *b, const Finishing *job)
{
	return compare_paths(a, b, job) < 0;
}

DEFINE_SORT(sort_paths, KeyedIndex, path_precedes)

static KeyedIndex *
ordered_paths(const Finishing *job)
{
	size_t count = job->set->paths->count;
	KeyedIndex *order = NEW_ARRAY(KeyedIndex, count);
	int step_bits = 64 - __builtin_clzll(job->header.channels.count | 1);

	for (size_t code = 0; code < count; code++)
	{
		Reader in = steps_of(job->set, code);
		uint64_t key = 0;

		for (int shift = 64 - step_bits; shift >= 0 && reader_remaining(&in) > 0;
			 shift -= step_bits)
			key |= (uint64_t) job->ranks[read_varint(&in)] << shift;
		order[code] = (KeyedIndex){key, code};
	}
	sort_by_key(order, count);
	for (size_t first = 0, end; first < count; first = end)
	{
		for (end = first + 1; end < count && order[end].key == order[first].key;)
			end++;
		if (end - first > 1)
			sort_paths(order + first, end - first, job);
	}
	return order;
}

/* Inlined, since GCC drops a call that has no other effect. */
static ALWAYS_INLINE void
prefetch_path(const PathSet *set, const KeyedIndex *next, const KeyedIndex *end)
{
	if (end - next <= 2 * PREFETCH_DISTANCE)
		return;
	__builtin_prefetch(&set->paths->entries[next[2 * PREFETCH_DISTANCE].index]);
	__builtin_prefetch(&set->tallies[next[PREFETCH_DISTANCE].index]);
	__builtin_prefetch(set->paths->entries[next[PREFETCH_DISTANCE].index].bytes);
}

/* Paths whose channels were unified are neighbours by now, and become one. */
static Text
encode_paths(Finishing *job, const KeyedIndex *next)
{
	const PathSet *set = job->set;
	const KeyedIndex *end = next + set->paths->count;
	uint32_t *steps = NEW_ARRAY(uint32_t, job->header.longest);
	size_t length_before = 0;
	Writer out = writer_create();

	while (next < end)
	{
		const KeyedIndex *path = next++;
		Tally tally = set->tallies[path->index];
		size_t length = 0;
		size_t shared = 0;

		prefetch_path(set, next, end);
		while (next < end && compare_paths(path, next, job) == 0)
			tally_add(&tally, set->tallies[next++->index]);
		for (Reader in = steps_of(set, path->index); reader_remaining(&in) > 0; length++)
		{
			uint32_t step = job->ranks[read_varint(&in)] - 1;

			shared += shared == length && length < length_before && steps[length] == step;
			steps[length] = step;
		}
		length_before = length;
		if (length == 0)
			job->header.empty = tally;
		else
		{
			paths_write_path(&out, steps, length, shared, tally);
			if (++job->header.path_count % 1024 == 0)
				host_check_interrupts();
		}
	}
	return writer_text(&out);
}

Text
path_set_finish(PathSet *set)
{
	path_set_flush(set);

	Finishing job = {set, NEW_ZEROS(uint32_t, set->channels->names->count), {set->facts}};

	survey_paths(&job);
	rank_channels(&job);

	KeyedIndex *order = ordered_paths(&job);
	Text encoded = encode_paths(&job, order);
	Writer out = paths_begin(&job.header);

	host_free(order);
	write_bytes(&out, encoded.bytes, encoded.length);
	return envelope_seal(&out, &paths_type);
}
