/*
 * sample_paths.h
 *		Seeded summaries for the C tests.
 */
#ifndef ATTRIB_TEST_SAMPLE_PATHS_H
#define ATTRIB_TEST_SAMPLE_PATHS_H

#include "journey/paths.h"

/* An attrib.paths value with skewed channels, fractional counts and some negative values. */
extern Text sample_paths(uint64_t seed, uint32_t channel_count, size_t path_count,
						 uint32_t longest);

#endif
