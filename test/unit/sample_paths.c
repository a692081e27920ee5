/*
 * sample_paths.c
 *		Seeded summaries for the C tests.
 */
#include "sample_paths.h"

#include "journey/path_set.h"
#include "numeric/random.h"

Text
sample_paths(uint64_t seed, uint32_t channel_count, size_t path_count, uint32_t longest)
{
	Random random = random_stream(seed, 0);
	Text *names = NEW_ARRAY(Text, longest);
	PathSet set;

	path_set_start(&set, channels_create(dictionary_create(), (NameOrder){0}));
	for (size_t path = 0; path < path_count; path++)
	{
		size_t length = 1 + random_below(&random, longest);
		Tally tally = {random_below(&random, 4) / 2.0, 0, random_below(&random, 20)};

		for (size_t i = 0; i < length; i++)
			names[i] = text_of(
				formatted("c%u", random_below(&random, 1 + random_below(&random, channel_count))));
		tally.value = tally.conversions * (100 * random_uniform(&random) - 20);
		path_set_add_names(&set, (TextList){names, length}, tally);
	}
	return path_set_finish(&set);
}
