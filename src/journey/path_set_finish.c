/*
 * path_set_finish.c
 *		Puts a set's channels and paths in their canonical order, and writes them.
 *
 * Paths are sorted by an integer key that packs the ranks of their first steps.
 * Most paths fit in it whole, and are then written without being read again.
 */
#include "base/sort.h"
#include "journey/path_set.h"

#define PREFETCH_DISTANCE 8

typedef struct Finishing
{
	const PathSet *set;
	uint32_t *codes; /* of the distinct names, by rank: their bytewise order, from 1 */
	uint32_t rank_count;
	uint32_t *ranks; /* by code */
	int step_bits;
	uint64_t last_step; /* the bits of the last step that a key has room for */
	uint32_t *places;   /* by rank: whether a path uses it, and later its index in the value */
	Paths header;
} Finishing;

static Reader
steps_of(const PathSet *set, size_t code)
{
	return reader_of(set->paths->entries[code], paths_type.name);
}

static void
rank_channels(Finishing *job)
{
	const Dictionary *names = job->set->channels->names;
	const uint32_t *same_as = channels_unify(job->set->channels);

	job->codes = NEW_ARRAY(uint32_t, names->count);
	job->ranks = NEW_ARRAY(uint32_t, names->count);
	job->places = NEW_ZEROS(uint32_t, names->count);
	for (uint32_t code = 1; code < names->count; code++)
		if (!same_as || same_as[code] == code)
			job->codes[++job->rank_count] = code;
	sort_by_text(job->codes + 1, job->rank_count, names->entries);
	for (uint32_t rank = 1; rank <= job->rank_count; rank++)
		job->ranks[job->codes[rank]] = rank;
	for (uint32_t code = 1; same_as && code < names->count; code++)
		job->ranks[code] = job->ranks[same_as[code]];
	job->step_bits = 64 - __builtin_clzll(job->rank_count | 1);
	job->last_step = ((UINT64_C(1) << job->step_bits) - 1) << 64 % job->step_bits;
}

/* Also marks the channels in use, and finds the longest path. */
static KeyedIndex *
key_paths(Finishing *job)
{
	size_t count = job->set->paths->count;
	KeyedIndex *keys = NEW_ARRAY(KeyedIndex, count);

	for (size_t code = 0; code < count; code++)
	{
		int64_t shift = 64;
		uint64_t key = 0;
		size_t length = 0;

		for (Reader in = steps_of(job->set, code); reader_remaining(&in) > 0; length++)
		{
			uint64_t rank = job->ranks[read_varint(&in)];

			job->places[rank] = true;
			shift -= job->step_bits;
			key |= shift >= 0 ? rank << shift : 0;
		}
		keys[code] = (KeyedIndex){key, code};
		job->header.longest = GREATER(job->header.longest, length);
		if (code % 1024 == 0)
			host_check_interrupts();
	}
	return keys;
}

/* Other groups may share the dictionary, so not all of its names are in use. */
static void
list_channels(Finishing *job)
{
	const PathSet *set = job->set;
	Text *names = NEW_ARRAY(Text, job->rank_count);
	Credit *decay = NEW_ARRAY(Credit, job->rank_count);
	uint32_t count = 0;

	for (size_t list = 0; list < set->aside_count; list++)
		for (size_t i = 0; i < set->aside[list].paths->channels.count; i++)
			job->places[job->ranks[set->aside[list].channels[i]]] = true;
	for (uint32_t rank = 1; rank <= job->rank_count; rank++)
		if (job->places[rank])
		{
			uint32_t code = job->codes[rank];

			names[count] = set->channels->names->entries[code];
			decay[count] = code < set->decay_capacity ? set->decay[code] : (Credit){0};
			job->places[rank] = count++;
		}
	if (count > MOST_CHANNELS)
		channels_reject_count();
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

DEFINE_SORT(sort_tied_paths, KeyedIndex, path_precedes)

static void
sort_paths(const Finishing *job, KeyedIndex *order, size_t count)
{
	sort_by_key(order, count);
	for (size_t first = 0, end; first < count; first = end)
	{
		for (end = first + 1; end < count && order[end].key == order[first].key;)
			end++;
		if (end - first > 1)
			sort_tied_paths(order + first, end - first, job);
	}
}

/* The path last unpacked, as it will be written. */
typedef struct Unpacked
{
	uint64_t key;
	uint32_t *steps;
	size_t length;
	size_t shared;
} Unpacked;

static inline void
unpack_key(const Finishing *job, uint64_t key, Unpacked *path)
{
	unsigned bits = (unsigned) job->step_bits;

	path->shared = (unsigned) __builtin_clzll(key ^ path->key) / bits;
	path->length = (63U - (unsigned) __builtin_ctzll(key)) / bits + 1;
	for (size_t i = path->shared; i < path->length; i++)
		path->steps[i] = job->places[key << i * bits >> (64 - bits)];
}

static void
unpack_entry(const Finishing *job, size_t code, Unpacked *path)
{
	size_t length = 0;
	size_t shared = 0;

	for (Reader in = steps_of(job->set, code); reader_remaining(&in) > 0; length++)
	{
		uint32_t step = job->places[job->ranks[read_varint(&in)]];

		shared += shared == length && length < path->length && path->steps[length] == step;
		path->steps[length] = step;
	}
	path->length = length;
	path->shared = shared;
}

/* Inlined, since GCC drops a call that has no other effect. */
static ALWAYS_INLINE void
prefetch_path(const Finishing *job, const KeyedIndex *next, const KeyedIndex *end)
{
	if (end - next <= 2 * PREFETCH_DISTANCE)
		return;

	const KeyedIndex *near = next + PREFETCH_DISTANCE;
	const KeyedIndex *far = near + PREFETCH_DISTANCE;
	const Text *entries = job->set->paths->entries;

	__builtin_prefetch(&job->set->tallies[far->index]);
	__builtin_prefetch(&entries[far->key & job->last_step ? far->index : 0]);
	__builtin_prefetch(entries[near->key & job->last_step ? near->index : 0].bytes);
}

/* Paths whose channels were unified are neighbours by now, and become one. */
static PathWriter
write_paths(Finishing *job, const KeyedIndex *next)
{
	const PathSet *set = job->set;
	const KeyedIndex *end = next + set->paths->count;
	Unpacked path = {.steps = NEW_ARRAY(uint32_t, job->header.longest)};
	PathWriter out = {writer_create()};

	while (next < end)
	{
		const KeyedIndex *item = next++;
		Tally tally = set->tallies[item->index];

		prefetch_path(job, next, end);
		while (next < end && compare_paths(item, next, job) == 0)
			tally_add(&tally, set->tallies[next++->index]);
		if (item->key == 0)
		{
			job->header.empty = tally;
			continue;
		}
		if (item->key & job->last_step)
			unpack_entry(job, item->index, &path);
		else
			unpack_key(job, item->key, &path);
		path.key = item->key;
		path_write(&out, path.steps, path.length, path.shared, tally);
	}
	return out;
}

static PathWriter
with_summaries_set_aside(const Finishing *job, const PathWriter *own)
{
	const PathSet *set = job->set;
	SortedPaths *lists = NEW_ARRAY(SortedPaths, set->aside_count + 1);
	Paths written = job->header;
	PathWriter out = {writer_create()};

	written.path_count = own->count;
	written.encoded = reader_of(writer_text(&own->bytes), paths_type.name);
	for (size_t i = 0; i <= set->aside_count; i++)
	{
		const SortedPaths *aside = i < set->aside_count ? &set->aside[i] : NULL;
		const Paths *paths = aside ? aside->paths : &written;
		uint32_t *places = NEW_ARRAY(uint32_t, paths->channels.count);

		for (uint32_t own_place = 0; own_place < paths->channels.count; own_place++)
			places[own_place] =
				aside ? job->places[job->ranks[aside->channels[own_place]]] : own_place;
		lists[i] = (SortedPaths){paths, places};
	}
	merge_sorted_paths(lists, set->aside_count + 1, &out);
	return out;
}

static Text
finish(PathSet *set, bool warns)
{
	Finishing job = {.set = set, .header = {set->facts}};

	path_set_flush(set);
	rank_channels(&job);

	KeyedIndex *order = key_paths(&job);

	list_channels(&job);
	if (warns)
		warn_about_letter_case(job.header.channels);
	sort_paths(&job, order, set->paths->count);

	PathWriter paths = write_paths(&job, order);

	host_free(order);
	if (set->aside_count > 0)
		paths = with_summaries_set_aside(&job, &paths);
	return paths_seal(&job.header, &paths);
}

Text
path_set_finish(PathSet *set)
{
	return finish(set, false);
}

Text
path_set_present(PathSet *set)
{
	return finish(set, true);
}
