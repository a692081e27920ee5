/*
 * paths.c
 *		Writes, opens and checks attrib.paths values.
 */
#include "journey/paths.h"

#include <math.h>

#include "journey/channels.h"

#define TALLY_MAX_SIZE (3 * NUMBER_MAX_SIZE)

static ALWAYS_INLINE char *
put_tally(char *at, Tally tally)
{
	at = put_number(at, tally.conversions);
	if (tally.conversions != 0)
		at = put_number(at, tally.value);
	return put_number(at, tally.non_conversions);
}

static inline void
add_magnitudes(Tally *size, Tally tally)
{
	tally.value = fabs(tally.value);
	tally_add(size, tally);
}

void
path_write(PathWriter *out, const uint32_t *steps, size_t length, size_t shared, Tally tally)
{
	char *at = write_space(&out->bytes, (2 + length - shared) * VARINT_MAX_SIZE + TALLY_MAX_SIZE);

	at = put_varint(put_varint(at, shared), length - shared);
	for (size_t i = shared; i < length; i++)
		at = put_varint(at, steps[i]);
	writer_end_at(&out->bytes, put_tally(at, tally));
	add_magnitudes(&out->size, tally);
	out->longest = GREATER(out->longest, length);
	if (++out->count % 1024 == 0)
		host_check_interrupts();
}

static void
require_room(Tally size)
{
	if (!(tally_journeys(size) <= MOST_JOURNEYS && size.value <= MOST_VALUE))
		FAIL(PROBLEM_OUT_OF_RANGE, "the counts or values of the paths are too large",
			 formatted("A summary holds up to %g journeys, and a value of %g.", MOST_JOURNEYS,
					   MOST_VALUE),
			 "Look for placeholder numbers in the input.");
}

Text
paths_seal(const Paths *header, const PathWriter *paths)
{
	Writer out = envelope_begin(&paths_type);
	Tally size = paths->size;

	add_magnitudes(&size, header->empty);
	require_room(size);
	for (size_t i = 0; facts_have_decay(&header->facts) && i < header->channels.count; i++)
		require_room((Tally){header->decay[i].conversions, fabs(header->decay[i].value)});
	write_varint(&out, header->facts.flags);
	for (size_t i = 0; i < SETTING_COUNT; i++)
		write_varint(&out, (uint64_t) header->facts.settings[i]);
	for (size_t i = 0; i < COUNTER_COUNT; i++)
		write_varint(&out, header->facts.counters[i]);
	write_varint(&out, header->channels.count);
	for (size_t i = 0; i < header->channels.count; i++)
	{
		write_text(&out, header->channels.items[i]);
		if (facts_have_decay(&header->facts))
		{
			write_number(&out, header->decay[i].conversions);
			write_number(&out, header->decay[i].value);
		}
	}
	writer_end_at(&out, put_tally(write_space(&out, TALLY_MAX_SIZE), header->empty));
	write_varint(&out, paths->count);
	write_varint(&out, paths->longest);
	write_bytes(&out, paths->bytes.bytes, paths->bytes.length);
	return envelope_seal(&out, &paths_type);
}

Paths *
paths_open(Text value)
{
	Reader in = envelope_open(value, &paths_type);
	Paths *paths = NEW(Paths);
	uint64_t flags = read_varint(&in);

	if (flags > PATHS_ALL_FLAGS)
		reader_reject(&in, "It has an unknown flag.");
	paths->facts.flags = (unsigned) flags;
	for (size_t i = 0; i < SETTING_COUNT; i++)
		paths->facts.settings[i] = (int64_t) read_varint(&in);
	for (size_t i = 0; i < COUNTER_COUNT; i++)
		paths->facts.counters[i] = read_varint(&in);

	size_t count = read_count(&in, 2);

	if (count > MOST_CHANNELS)
		reader_reject(&in, "It has too many channels.");

	Text *names = NEW_ARRAY(Text, count);

	paths->channels = (TextList){names, count};
	paths->decay = facts_have_decay(&paths->facts) ? NEW_ARRAY(Credit, count) : NULL;
	for (size_t i = 0; i < count; i++)
	{
		names[i] = read_text(&in);
		if (paths->decay)
		{
			paths->decay[i].conversions = read_number(&in);
			paths->decay[i].value = read_number(&in);
		}
	}
	paths->empty = read_tally(&in);
	paths->path_count = read_count(&in, 1);
	paths->longest = read_count(&in, 1);
	paths->encoded = in;
	return paths;
}

Tally
paths_unattributed(const Paths *paths, Credit *credit)
{
	for (size_t i = 0; i < paths->channels.count; i++)
		if (text_equal(paths->channels.items[i], UNATTRIBUTED))
		{
			credit[i].conversions += paths->empty.conversions;
			credit[i].value += paths->empty.value;
			return (Tally){0};
		}
	return paths->empty;
}

/* A path's first steps, and the tally of the paths so far that start with them. */
typedef struct Prefix
{
	Tally tally;
	uint32_t channel; /* of its last step, or the spare one if that is a repeat */
} Prefix;

static ALWAYS_INLINE void
leave_prefixes(Prefix *prefixes, size_t length, size_t shared, Tally *reach, bool *is_met)
{
	Tally tally = {0};

	for (Prefix *prefix = prefixes + length; prefix > prefixes + shared; prefix--)
	{
		tally_add(&tally, prefix->tally);
		tally_add(&reach[prefix->channel], tally);
		is_met[prefix->channel] = false;
	}
	tally_add(&prefixes[shared].tally, tally);
}

Tally *
paths_reach(const Paths *paths)
{
	uint32_t spare = (uint32_t) paths->channels.count;
	Tally *reach = NEW_ZEROS(Tally, spare + 1);
	bool *is_met = NEW_ZEROS(bool, spare + 1);
	Prefix *prefixes = NEW_ZEROS(Prefix, paths->longest + 1); /* by length */
	size_t length = 0;

	for (PathCursor path = paths_cursor(paths); path_next(&path);)
	{
		leave_prefixes(prefixes, length, path.shared, reach, is_met);
		for (length = path.shared; length < path.length; length++)
		{
			uint32_t channel = path.steps[length];

			prefixes[length + 1] = (Prefix){{0}, is_met[channel] ? spare : channel};
			is_met[channel] = true;
		}
		prefixes[length].tally = path.tally;
	}
	leave_prefixes(prefixes, length, 0, reach, is_met);
	return reach;
}

static void
require(bool holds, const Paths *paths, const char *detail)
{
	if (!holds)
		reader_reject(&paths->encoded, detail);
}

static void
check_channels(const Paths *paths)
{
	for (size_t i = 0; i < paths->channels.count; i++)
	{
		Text name = paths->channels.items[i];

		require(name.length > 0 && text_is_valid(name) && text_trim(name).length == name.length,
				paths, "A channel's name is blank, untrimmed or not UTF-8.");
		require(i == 0 || text_order(paths->channels.items[i - 1], name) < 0, paths,
				"The channels are out of order.");
		require(!paths->decay || (paths->decay[i].conversions >= 0 &&
								  paths->decay[i].conversions <= 2 * MOST_JOURNEYS &&
								  isfinite(paths->decay[i].value)),
				paths, "A time-decay credit is negative or not a number.");
		host_check_interrupts();
	}
}

static void
check_tally(const Paths *paths, Tally tally, Tally *size)
{
	add_magnitudes(size, tally);
	require(tally.conversions >= 0 && tally.non_conversions >= 0 &&
				tally_journeys(*size) <= 2 * MOST_JOURNEYS && size->value <= 2 * MOST_VALUE,
			paths, "A count or value is negative, too large or not a number.");
}

static void
check_paths(Text value)
{
	const Paths *paths = paths_open(value);
	uint32_t *before = NEW_ARRAY(uint32_t, paths->longest);
	bool *is_used = NEW_ZEROS(bool, paths->channels.count);
	size_t length_before = 0;
	size_t longest = 0;
	Tally size = {0};
	PathCursor path = paths_cursor(paths);

	require(paths->facts.flags & (PATHS_FROM_EVENTS | PATHS_FROM_COUNTS), paths,
			"It does not say what it was made from.");
	check_channels(paths);
	check_tally(paths, paths->empty, &size);
	while (path_next(&path))
	{
		require(path.shared == length_before || path.steps[path.shared] > before[path.shared],
				paths, "The paths are out of order.");
		check_tally(paths, path.tally, &size);
		require(tally_journeys(path.tally) > 0, paths, "A path has no journeys.");
		for (size_t i = path.shared; i < path.length; i++)
			is_used[before[i] = path.steps[i]] = true;
		length_before = path.length;
		longest = GREATER(longest, path.length);
	}
	require(longest == paths->longest, paths, "The length of the longest path is wrong.");
	require(!memchr(is_used, false, paths->channels.count), paths, "A channel is in no path.");
	require(reader_remaining(&path.in) == 0, paths, "There are bytes after the last path.");
}

const ValueType paths_type = {"attrib.paths", 'P', 1, check_paths};
