/*
 * paths_fuzzer.c
 *		The binary and text input of attrib.paths.
 */
#include "fuzz.h"

#include "journey/paths.h"

void
fuzz(Text input)
{
	Text value = forged_value(input, &paths_type);

	if (is_accepted(value, &paths_type))
		read_paths_every_way(value);
}
