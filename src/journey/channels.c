/*
 * channels.c
 *		Codes for the names of channels or campaigns.
 */
#include "journey/channels.h"

struct NameFinder
{
	TextList names;
	Dictionary *exact;
	Dictionary *lowered;
	uint32_t *first; /* by lowered code: the indexes of the first two names with that form */
	uint32_t *second;
};

Channels *
channels_create(Dictionary *names, NameOrder order)
{
	Channels *channels = NEW(Channels);

	*channels = (Channels){names, order, NEW_ZEROS(uint32_t, 1), 1, NEW_ARRAY(uint32_t, 0), 0, 1};
	dictionary_code(names, TEXT(""));
	return channels;
}

void
channels_reject_count(void)
{
	FAIL(PROBLEM_PAST_LIMIT, "too many distinct channels or campaigns",
		 formatted("The limit is %d.", MOST_CHANNELS),
		 "Check that the column is not an identifier or a whole URL.");
}

/* Finds the name's place among the distinct ones, by bisection. */
static void
unify_name(Channels *channels, uint32_t code)
{
	const Text *names = channels->names->entries;
	uint32_t *distinct = channels->distinct;
	uint32_t low = 0;

	for (uint32_t high = channels->distinct_count; low < high;)
	{
		uint32_t middle = low + (high - low) / 2;
		uint32_t known = distinct[middle];
		int order = channels->order.compare(names[code], names[known], channels->order.context);

		if (order == 0)
		{
			distinct[middle] = text_order(names[code], names[known]) < 0 ? code : known;
			channels->same_as[code] = distinct[middle];
			for (uint32_t other = 1; other < code && distinct[middle] != known; other++)
				if (channels->same_as[other] == known)
					channels->same_as[other] = code;
			return;
		}
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	memmove(distinct + low + 1, distinct + low,
			(channels->distinct_count++ - low) * sizeof *distinct);
	distinct[low] = channels->same_as[code] = code;
}

const uint32_t *
channels_unify(Channels *channels)
{
	uint32_t count = channels->names->count;

	if (!channels->order.compare)
		return NULL;
	if (channels->unified_count == count)
		return channels->same_as;
	RESERVE(channels->same_as, channels->capacity, count);
	channels->distinct = host_resize(channels->distinct, channels->capacity, sizeof(uint32_t));
	for (; channels->unified_count < count; channels->unified_count++)
	{
		Arena *scratch = arena_create();
		Arena *outer = arena_enter(scratch);

		unify_name(channels, channels->unified_count);
		arena_enter(outer);
		arena_destroy(scratch);
		host_check_interrupts();
	}
	return channels->same_as;
}

NameFinder *
name_finder_create(TextList names)
{
	NameFinder *finder = NEW(NameFinder);

	*finder = (NameFinder){names, dictionary_create(), dictionary_create(),
						   NEW_ARRAY(uint32_t, names.count), NEW_ARRAY(uint32_t, names.count)};
	for (uint32_t i = 0; i < names.count; i++)
	{
		uint32_t known = finder->lowered->count;
		uint32_t code = dictionary_code(finder->lowered, host_lower_case(names.items[i]));

		dictionary_code(finder->exact, names.items[i]);
		if (code == known)
			finder->first[code] = i;
		finder->second[code] = code == known ? NO_CODE : LESSER(finder->second[code], i);
		host_check_interrupts();
	}
	return finder;
}

uint32_t
name_find(const NameFinder *finder, Text typed)
{
	Text name = text_trim(typed);
	uint32_t code = dictionary_find(finder->exact, name);

	if (code != NO_CODE)
		return code;
	code = dictionary_find(finder->lowered, host_lower_case(name));
	return code != NO_CODE && finder->second[code] == NO_CODE ? finder->first[code] : NO_CODE;
}

const char *
name_hint(const NameFinder *finder, Text typed)
{
	Text nearest = text_nearest(text_trim(typed), finder->names);

	if (nearest.bytes)
		return formatted("Did you mean %s?", quoted(nearest));
	return finder->names.count ? formatted("The channels are %s.", quoted_list(finder->names))
							   : "There are no channels.";
}

static bool
may_have_capitals(TextList names)
{
	for (size_t i = 0; i < names.count; i++)
		for (size_t j = 0; j < names.items[i].length; j++)
		{
			uint8_t byte = (uint8_t) names.items[i].bytes[j];

			if (byte >= 0x80 || (byte >= 'A' && byte <= 'Z'))
				return true;
		}
	return false;
}

void
warn_about_letter_case(TextList names)
{
	if (!may_have_capitals(names))
		return;

	const NameFinder *finder = name_finder_create(names);

	for (uint32_t code = 0; code < finder->lowered->count; code++)
		if (finder->second[code] != NO_CODE)
			WARN(formatted("channels %s and %s differ only in letter case",
						   quoted(names.items[finder->first[code]]),
						   quoted(names.items[finder->second[code]])),
				 "They are counted as two channels.", "If they are one, pass lower(channel).");
}
