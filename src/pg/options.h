/*
 * options.h
 *		Reads a jsonb object into the structs that OptionSpec tables describe.
 */
#ifndef ATTRIB_PG_OPTIONS_H
#define ATTRIB_PG_OPTIONS_H

#include "pg/pg.h"

#include "base/bytes.h"
#include "base/options.h"

/* Texts and lists go to the current context. */
extern void options_read(NullableDatum options, const OptionGroup *groups, size_t group_count);

/* OPTIONS_READ(options, {rule_specs, &rules}, {chain_specs, &chain}) */
#define OPTIONS_READ(options, ...)                                                                 \
	options_read(options, (OptionGroup[]){__VA_ARGS__},                                            \
				 sizeof((OptionGroup[]){__VA_ARGS__}) / sizeof(OptionGroup))

/* For a plain argument.  A day counts as 24 hours, and a month as 30 days. */
extern Duration duration_from_interval(const char *what, Datum interval);

#endif
