/*
 * paths_test.c
 *		A damaged attrib.paths value is refused, or else every reader can use it.
 *
 * The digest is made to match, as a forger would, so that the checks behind it are tested.
 */
#include "attribution/credit.h"
#include "attribution/describe.h"
#include "attribution/markov.h"
#include "check.h"
#include "journey/event_log.h"
#include "journey/path_set.h"
#include "journey/transform.h"
#include "numeric/random.h"
#include "sample_paths.h"

#define MUTATIONS 3000
#define EVENTS 1000000

static void
check_value(void *value)
{
	value_check(*(Text *) value, &paths_type);
}

static void
read_everything(void *value)
{
	const Paths *paths = paths_open(*(Text *) value);
	MarkovOptions options = {2, 3, 0.9, 1};
	Transform transform = {.pool_after = 2, .collapse = COLLAPSE_RUNS};

	path_table(paths);
	paths_summary(paths);
	markov_table(paths, &options);
	credit_table(paths, CREDIT_ALL, &default_credit_options);
	transition_table(chain_build(paths, 2));
	orders_table(paths, NULL, 2, 1);
	value_check(paths_transform(paths, &transform), &paths_type);
}

static Text
forged(Text original, size_t length, size_t place, char byte)
{
	Writer out = writer_create();

	write_bytes(&out, original.bytes, length);
	if (place < length)
		out.bytes[place] = byte;
	return text_copy(envelope_seal(&out, &paths_type));
}

static void
test_damage(void)
{
	Text original = sample_paths(7, 4, 12, 5);
	Random random = random_stream(7, 1);
	size_t refused = 0;
	size_t accepted = 0;
	size_t faults = 0;
	ProblemKind kind;

	check(!raises(check_value, &original, &kind), "a whole value is accepted");
	for (size_t length = 0; length < original.length; length++)
	{
		Text cut = length < ENVELOPE_SIZE ? (Text){original.bytes, length}
										  : forged(original, length, length, 0);

		refused += raises(check_value, &cut, &kind) && kind == PROBLEM_DAMAGED_VALUE;
	}
	check(refused == original.length, "every truncation is refused");

	for (int i = 0; i < MUTATIONS; i++)
	{
		size_t place = ENVELOPE_SIZE + random_below(&random, original.length - ENVELOPE_SIZE);
		Text value =
			forged(original, original.length, place, (char) random_below(&random, i % 2 ? 8 : 256));

		if (raises(check_value, &value, &kind))
			faults += kind != PROBLEM_DAMAGED_VALUE;
		else
		{
			accepted++;
			faults += raises(read_everything, &value, &kind) && kind == PROBLEM_INTERNAL;
		}
	}
	check(faults == 0 && accepted > MUTATIONS / 10 && accepted < MUTATIONS * 9 / 10,
		  "a forged value is refused, or is safe to read");
}

static void
test_event_size(void)
{
	EventFormat format = event_format_create(default_journey_rules, 8, (NameOrder){0}, 0);
	uint32_t channel = channels_code(format.channels, TEXT("email"));
	EventLog *log = NEW(EventLog);

	event_log_start(log, &format);
	for (uint64_t i = 0; i < EVENTS; i++)
		event_log_add(log, &format, (uint64_t[]){hash_mix(i / 4), 0}, (Instant) i, channel,
					  i % 20 == 0, 9.5);
	check(test_row_arena_size() <= (size_t) 24 * EVENTS && test_file_size() == 0,
		  "with integer keys an event takes at most 24 bytes");
}

static PathSet *
new_set(void)
{
	PathSet *set = NEW(PathSet);

	path_set_start(set, channels_create(dictionary_create(), (NameOrder){0}));
	return set;
}

/* Each part lacks another channel.  Half of the paths are too long for a sort key. */
static void
test_merging(size_t part_count, const char *description)
{
	PathSet *whole = new_set();
	PathSet *merged = new_set();
	Random random = random_stream(part_count, 1);

	for (size_t part = 0; part < part_count; part++)
	{
		PathSet *set = new_set();

		for (int i = part == 1 ? 11900 : 0; i < 12000; i++)
		{
			char text[60];
			size_t length = 2 * random_below(&random, COUNT_OF(text) / 2);
			Tally tally = {i % 3, i % 3 * 5, 1};

			for (size_t at = 0; at < length; at += 2)
			{
				size_t channel = at < 36 && length > 40 ? 0 : random_below(&random, 5);

				text[at] = (char) ('a' + channel + (channel > part % 5));
				text[at + 1] = '>';
			}
			path_set_add_text(set, (Text){text, length}, TEXT(">"), tally);
			path_set_add_text(whole, (Text){text, length}, TEXT(">"), tally);
		}
		path_set_merge(merged, paths_open(path_set_finish(set)));
	}

	Text value = path_set_finish(merged);

	check_value(&value);
	check(merged->aside_count > 1 && text_equal(value, path_set_finish(whole)), description);
}

int
main(void)
{
	test_damage();
	test_event_size();
	test_merging(4, "large summaries merge to the bytes of the whole");
	test_merging(11, "also when there are too many to set aside");
	return checks_done();
}
