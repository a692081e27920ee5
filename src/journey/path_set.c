/*
 * path_set.c
 *		Adds paths, and whole summaries, to a set.
 */
#include "journey/path_set.h"

/* A code up to MOST_CHANNELS takes this many bytes as a varint. */
#define STEP_MAX_SIZE 3

#define FIRST_PATHS 32
#define FEWEST_PATHS_TO_BATCH 4096
#define BATCH_SIZE 64

#define FEWEST_PATHS_TO_SET_ASIDE 4096
#define MOST_SET_ASIDE 8

struct WaitingPath
{
	Tally tally;
	size_t length; /* of its key */
	uint32_t hash;
	uint32_t likely_code;
};

void
path_set_start(PathSet *set, Channels *channels)
{
	*set = (PathSet){.channels = channels,
					 .paths = dictionary_create(),
					 .tallies = NEW_ARRAY(Tally, FIRST_PATHS),
					 .tally_capacity = FIRST_PATHS,
					 .decay = NEW_ARRAY(Credit, 0),
					 .keys = writer_create(),
					 .waiting = NEW_ARRAY(WaitingPath, 0)};
}

static ALWAYS_INLINE void
add_tally(PathSet *set, Text key, uint32_t hash, Tally tally)
{
	uint32_t known = set->paths->count;
	uint32_t code = dictionary_code_hashed(set->paths, key, hash);

	if (code < known)
		tally_add(&set->tallies[code], tally);
	else
	{
		RESERVE(set->tallies, set->tally_capacity, known + 1);
		set->tallies[code] = tally;
	}
}

/* A lookup misses the cache three times in a row, so take each step for the whole batch. */
void
path_set_flush(PathSet *set)
{
	const Dictionary *paths = set->paths;
	WaitingPath *end = set->waiting + set->waiting_count;
	const char *key = set->keys.bytes;

	for (WaitingPath *path = set->waiting; path < end; path++)
	{
		uint32_t found = paths->slots[path->hash & paths->slot_mask].code_plus_one;

		path->likely_code = found - (found > 0);
		__builtin_prefetch(&paths->entries[path->likely_code]);
		__builtin_prefetch(&set->tallies[path->likely_code]);
	}
	for (const WaitingPath *path = set->waiting; path < end; path++)
		__builtin_prefetch(paths->entries[path->likely_code].bytes);
	for (const WaitingPath *path = set->waiting; path < end; key += path++->length)
		add_tally(set, (Text){key, path->length}, path->hash, path->tally);
	set->waiting_count = set->keys.length = 0;
}

/* Adds the path whose key was written from `start` to the end of the keys. */
static void
add_key(PathSet *set, size_t start, Tally tally)
{
	Text key = {set->keys.bytes + start, set->keys.length - start};
	uint32_t hash = dictionary_hash(key);

	if (tally_journeys(tally) == 0 || set->paths->count < FEWEST_PATHS_TO_BATCH)
	{
		if (tally_journeys(tally) > 0)
			add_tally(set, key, hash, tally);
		if (set->paths->count == FEWEST_PATHS_TO_BATCH)
			set->waiting = host_resize(set->waiting, BATCH_SIZE, sizeof(WaitingPath));
		set->keys.length = start;
		return;
	}
	__builtin_prefetch(&set->paths->slots[hash & set->paths->slot_mask]);
	set->waiting[set->waiting_count++] = (WaitingPath){tally, key.length, hash};
	if (set->waiting_count == BATCH_SIZE)
		path_set_flush(set);
}

void
path_set_add(PathSet *set, const uint32_t *steps, size_t length, Tally tally)
{
	size_t start = set->keys.length;
	char *at = write_space(&set->keys, length * STEP_MAX_SIZE);

	for (size_t i = 0; i < length; i++)
		at = put_varint(at, steps[i]);
	writer_end_at(&set->keys, at);
	add_key(set, start, tally);
}

void
path_set_add_decay(PathSet *set, uint32_t channel, Credit credit)
{
	size_t known = set->decay_capacity;

	if (channel >= known)
	{
		RESERVE(set->decay, set->decay_capacity, set->channels->names->count);
		memset(set->decay + known, 0, (set->decay_capacity - known) * sizeof(Credit));
	}
	set->decay[channel].conversions += credit.conversions;
	set->decay[channel].value += credit.value;
}

static ALWAYS_INLINE void
write_step(PathSet *set, Text name)
{
	/* Most paths have a space on each side of the separator. */
	if (name.length > 2)
	{
		bool leads = name.bytes[0] == ' ';

		name =
			(Text){name.bytes + leads, name.length - leads - (name.bytes[name.length - 1] == ' ')};
	}
	name = text_trim(name);
	if (name.length > 0)
		write_varint(&set->keys, channels_code(set->channels, name));
}

void
path_set_add_names(PathSet *set, TextList names, Tally tally)
{
	size_t start = set->keys.length;

	set->facts.flags |= PATHS_FROM_COUNTS;
	for (size_t i = 0; i < names.count; i++)
		write_step(set, names.items[i]);
	add_key(set, start, tally);
}

static inline const char *
find_separator(Text path, Text separator)
{
	return separator.length == 1
			   ? memchr(path.bytes, separator.bytes[0], path.length)
			   : memmem(path.bytes, path.length, separator.bytes, separator.length);
}

void
path_set_add_text(PathSet *set, Text path, Text separator, Tally tally)
{
	size_t start = set->keys.length;

	set->facts.flags |= PATHS_FROM_COUNTS;
	for (const char *found; (found = find_separator(path, separator));)
	{
		size_t length = (size_t) (found - path.bytes);

		write_step(set, (Text){path.bytes, length});
		path = (Text){found + separator.length, path.length - length - separator.length};
	}
	write_step(set, path);
	add_key(set, start, tally);
}

static void
merge_facts(PathFacts *facts, const PathFacts *more)
{
	static const char *const setting_names[SETTING_COUNT] = {
		"collapse", "keep_last", "lookback", "half_life", "session_gap", "inactivity", "repeat"};

	for (PathSetting i = 0; i < SETTING_COUNT; i++)
	{
		unsigned applies = i < SETTING_LOOKBACK ? PATHS_ALL_FLAGS : PATHS_FROM_EVENTS;

		if (!(more->flags & applies))
			continue;
		if (facts->flags & applies && facts->settings[i] != more->settings[i])
			FAIL(PROBLEM_BAD_ARGUMENT,
				 formatted("cannot merge summaries that differ in option \"%s\"", setting_names[i]),
				 "Their paths would not mean the same thing.",
				 "Make all of them with the same options. Only the period may differ.");
		facts->settings[i] = more->settings[i];
	}
	for (PathCounter i = 0; i < COUNTER_COUNT; i++)
		facts->counters[i] += more->counters[i];
	facts->flags |= more->flags;
}

/* Keeps only what merge_sorted_paths() reads. */
static void
set_aside(PathSet *set, const Paths *paths, const uint32_t *codes)
{
	Arena *outer = arena_enter(set->paths->arena);
	size_t codes_size = paths->channels.count * sizeof *codes;
	Text encoded = {(const char *) paths->encoded.next, reader_remaining(&paths->encoded)};
	Paths *copy = NEW(Paths);

	*copy = (Paths){.channels.count = paths->channels.count,
					.path_count = paths->path_count,
					.longest = paths->longest,
					.encoded = reader_of(text_copy(encoded), paths_type.name)};
	if (!set->aside)
		set->aside = NEW_ARRAY(SortedPaths, MOST_SET_ASIDE);
	set->aside[set->aside_count++] =
		(SortedPaths){copy, memcpy(host_alloc(codes_size, 1), codes, codes_size)};
	arena_enter(outer);
}

void
path_set_merge(PathSet *set, const Paths *paths)
{
	uint32_t *codes = NEW_ARRAY(uint32_t, paths->channels.count);
	uint32_t *steps = NEW_ARRAY(uint32_t, paths->longest);

	merge_facts(&set->facts, &paths->facts);
	for (size_t i = 0; i < paths->channels.count; i++)
	{
		codes[i] = channels_code(set->channels, paths->channels.items[i]);
		if (paths->decay)
			path_set_add_decay(set, codes[i], paths->decay[i]);
	}
	path_set_add(set, NULL, 0, paths->empty);

	/* Where names that differ can be equal, the paths may change their order. */
	if (paths->path_count >= FEWEST_PATHS_TO_SET_ASIDE && set->aside_count < MOST_SET_ASIDE &&
		!set->channels->order.compare)
	{
		set_aside(set, paths, codes);
		return;
	}
	for (PathCursor path = paths_cursor(paths); path_next(&path);)
	{
		for (size_t i = path.shared; i < path.length; i++)
			steps[i] = codes[path.steps[i]];
		path_set_add(set, steps, path.length, path.tally);
	}
}
