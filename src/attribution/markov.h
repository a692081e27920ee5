/*
 * markov.h
 *		Markov attribution: credit, its intervals, what-if, and the choice of order.
 */
#ifndef ATTRIB_ATTRIBUTION_MARKOV_H
#define ATTRIB_ATTRIBUTION_MARKOV_H

#include "attribution/removal.h"
#include "base/options.h"

typedef struct MarkovOptions
{
	int64_t memory;
	int64_t resamples;
	double confidence;
	int64_t seed;
} MarkovOptions;

extern const MarkovOptions default_markov_options;
extern const OptionSpec markov_options[];

/* Returns its argument, or raises an error that names `what`. */
extern size_t require_memory(const char *what, int64_t memory);

/* Each array is by channel. */
typedef struct Markov
{
	Removal *removal;
	Stakes total;
	Stakes *lost;
	Credit *credit;
	Tally *reach;
} Markov;

extern Markov markov_solve(const Paths *paths, size_t memory);

/* The rows of attrib.markov(), attrib.what_if() and attrib.markov_orders(). */
extern Table *markov_table(const Paths *paths, const MarkovOptions *options);
extern Table *what_if_table(const Paths *paths, TextList without, size_t memory);

/* Scores on `held_out` if that is not NULL, and else by cross-validation. */
extern Table *orders_table(const Paths *paths, const Paths *held_out, size_t max_memory,
						   int64_t seed);

/* Bootstrap limits of each channel's share of the attributed conversions; NAN if there are none. */
typedef struct ShareInterval
{
	double low;
	double high;
} ShareInterval;

extern ShareInterval *bootstrap_shares(Removal *removal, const MarkovOptions *options);

/* The channels from the most credit to the least. */
extern uint32_t *rank_by_credit(const Credit *credit, size_t count);

#endif
