/*
 * options.h
 *		Reads a jsonb object into the structs that OptionSpec tables describe.
 */
#ifndef ATTRIB_PG_OPTIONS_H
#define ATTRIB_PG_OPTIONS_H

#include "pg/pg.h"

#include "base/bytes.h"
#include "base/options.h"

/* A struct that already holds its defaults. */
typedef struct OptionGroup
{
	const OptionSpec *specs;
	void *values;
	bool times_as_written; /* read instants as timestamp, not as timestamptz */
} OptionGroup;

/* A key in none of the groups is an error.  Texts and lists go to the current context. */
extern void options_read(NullableDatum options, const OptionGroup *groups, size_t group_count);

/* OPTIONS_READ(options, {rule_specs, &rules}, {chain_specs, &chain}) */
#define OPTIONS_READ(options, ...)                                                                 \
	options_read(options, (OptionGroup[]){__VA_ARGS__},                                            \
				 sizeof((OptionGroup[]){__VA_ARGS__}) / sizeof(OptionGroup))

/* For the same things as plain arguments.  A day counts as 24 hours, and a month as 30 days. */
extern Duration duration_from_interval(const char *what, Datum interval);
extern const Zone *zone_named(const char *what, Text name);

#endif
