/*
 * path_set.c
 *		Adds paths, and whole summaries, to a set.
 */
#include "journey/path_set.h"

/* A code up to MOST_CHANNELS takes this many bytes as a varint. */
#define STEP_MAX_SIZE 3

void
path_set_start(PathSet *set, Channels *channels)
{
	*set = (PathSet){.channels = channels,
					 .paths = dictionary_create(),
					 .tallies = NEW_ARRAY(Tally, 0),
					 .decay = NEW_ARRAY(Credit, 0),
					 .key = writer_create()};
}

static void
add_key(PathSet *set, Tally tally)
{
	if (tally_journeys(tally) == 0)
		return;

	uint32_t known = set->paths->count;
	uint32_t code = dictionary_code(set->paths, writer_text(&set->key));

	if (code < known)
		tally_add(&set->tallies[code], tally);
	else
	{
		RESERVE(set->tallies, set->tally_capacity, known + 1);
		set->tallies[code] = tally;
	}
}

void
path_set_add(PathSet *set, const uint32_t *steps, size_t length, Tally tally)
{
	set->key.length = 0;

	char *at = write_space(&set->key, length * STEP_MAX_SIZE + 1);

	for (size_t i = 0; i < length; i++)
		at = put_varint(at, steps[i]);
	set->key.length = (size_t) (at - set->key.bytes);
	add_key(set, tally);
}

void
path_set_add_decay(PathSet *set, uint32_t channel, Credit credit)
{
	size_t known = set->decay_capacity;

	if (channel >= known)
	{
		RESERVE(set->decay, set->decay_capacity, channel + 1);
		memset(set->decay + known, 0, (set->decay_capacity - known) * sizeof(Credit));
	}
	set->decay[channel].conversions += credit.conversions;
	set->decay[channel].value += credit.value;
}

static void
write_step(PathSet *set, Text name)
{
	name = text_trim(name);
	if (name.length > 0)
		write_varint(&set->key, channels_code(set->channels, name));
}

void
path_set_add_names(PathSet *set, TextList names, Tally tally)
{
	set->facts.flags |= PATHS_FROM_COUNTS;
	set->key.length = 0;
	for (size_t i = 0; i < names.count; i++)
		write_step(set, names.items[i]);
	add_key(set, tally);
}

void
path_set_add_text(PathSet *set, Text path, Text separator, Tally tally)
{
	set->facts.flags |= PATHS_FROM_COUNTS;
	set->key.length = 0;
	for (const char *found;
		 (found = memmem(path.bytes, path.length, separator.bytes, separator.length));)
	{
		size_t length = (size_t) (found - path.bytes);

		write_step(set, (Text){path.bytes, length});
		path = (Text){found + separator.length, path.length - length - separator.length};
	}
	write_step(set, path);
	add_key(set, tally);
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

void
path_set_merge(PathSet *set, const Paths *paths)
{
	uint32_t *codes = NEW_ARRAY(uint32_t, paths->channels.count);
	size_t *key_length_by = NEW_ZEROS(size_t, paths->longest + 1); /* each prefix of the path */

	merge_facts(&set->facts, &paths->facts);
	for (size_t i = 0; i < paths->channels.count; i++)
	{
		codes[i] = channels_code(set->channels, paths->channels.items[i]);
		if (paths->decay)
			path_set_add_decay(set, codes[i], paths->decay[i]);
	}
	path_set_add(set, NULL, 0, paths->empty);
	for (PathCursor path = paths_cursor(paths); path_next(&path);)
	{
		set->key.length = key_length_by[path.shared];
		for (size_t i = path.shared; i < path.length; i++)
		{
			write_varint(&set->key, codes[path.steps[i]]);
			key_length_by[i + 1] = set->key.length;
		}
		add_key(set, path.tally);
	}
}
