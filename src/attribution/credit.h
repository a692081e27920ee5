/*
 * credit.h
 *		The attribution models side by side, and the rules that weight touches.
 */
#ifndef ATTRIB_ATTRIBUTION_CREDIT_H
#define ATTRIB_ATTRIBUTION_CREDIT_H

#include "base/options.h"
#include "base/table.h"
#include "journey/paths.h"

/* Those up to CREDIT_POSITION are rules, which need only the path. */
typedef enum CreditModel
{
	CREDIT_FIRST,
	CREDIT_LAST,
	CREDIT_LAST_NON_DIRECT,
	CREDIT_LINEAR,
	CREDIT_POSITION,
	CREDIT_TIME_DECAY,
	CREDIT_MARKOV,
	CREDIT_SHAPLEY,
	CREDIT_ALL
} CreditModel;

extern const char *const credit_model_names[];

typedef struct CreditOptions
{
	TextList direct;
	NumberList position; /* first, middle, last */
	int64_t memory;
	int64_t permutations;
	int64_t seed;
} CreditOptions;

extern const CreditOptions default_credit_options;
extern const OptionSpec credit_options[];

/* What the rules need to know of the options and of the channels. */
typedef struct Rules
{
	double first;
	double middle;
	double last;
	TextList direct; /* in lower case */
	bool *is_direct; /* by channel */
	size_t channel_count;
	size_t capacity;
} Rules;

extern Rules rules_create(const CreditOptions *options);

/* Looks at the channels that were added to the list since the last call. */
extern void rules_meet_channels(Rules *rules, TextList channels);

/* The weight of each touch under a rule.  They sum to 1. */
extern void rule_weights(const Rules *rules, CreditModel rule, const uint32_t *steps, size_t length,
						 double *weights);

/* model, channel, conversions, value, share */
extern Table *credit_table(const Paths *paths, CreditModel model, const CreditOptions *options);
extern Table *credit_range_table(const Paths *paths, CreditModel first, CreditModel last,
								 const CreditOptions *options);

#endif
