/*
 * covariates.h
 *		What a user's earlier touches say at each touch (Nottorf, 2013).
 *
 * A covariate named x_ sums over the touch's session, and one named y_ over all
 * earlier sessions.  Channels and brand count the touch itself.  Conversions and
 * on-site activity do not, since they follow the click.
 *
 * Touches at one time do not see each other.  Their order is unknown, and with
 * dates any rule that put conversions last would reveal the outcome.
 */
#ifndef ATTRIB_JOURNEY_COVARIATES_H
#define ATTRIB_JOURNEY_COVARIATES_H

#include "journey/session.h"

#define MOST_JOURNEY_CHANNELS 28

/* The channel of a conversion that is no touch.  It sorts last. */
#define NOT_A_TOUCH UINT32_MAX

typedef struct Touch
{
	Instant at;
	uint32_t channel; /* from 0 */
	bool converted;
	bool brand;
	double clicks; /* on the site, after the touch */
	double seconds;
} Touch;

typedef enum Onsite
{
	ONSITE_LAGGED,
	ONSITE_CURRENT
} Onsite;

typedef enum Counts
{
	COUNTS_RAW,
	COUNTS_LOG1P
} Counts;

typedef struct CovariateRules
{
	Duration session_gap;
	Onsite onsite;
	Counts counts;
	int64_t min_touches;
	int64_t max_channels;
} CovariateRules;

extern const CovariateRules default_covariate_rules;
extern const OptionSpec covariate_options[];

/* A row starts with these groups, each with a column for every channel. */
typedef enum ChannelGroup
{
	CHANNEL_INDICATORS,
	X_CHANNELS,
	Y_CHANNELS,
	CHANNEL_GROUPS
} ChannelGroup;

/* These follow. */
typedef enum Covariate
{
	X_CON,
	X_CLICKS,
	X_TIME,
	X_BRAND,
	Y_CON,
	Y_CLICKS,
	Y_TIME,
	Y_BRAND,
	CON_PREV,
	TLCON,
	BRAND,
	IST,
	SESSION,
	PLAIN_COVARIATES
} Covariate;

#define MOST_COVARIATES (CHANNEL_GROUPS * MOST_JOURNEY_CHANNELS + PLAIN_COVARIATES)

extern const char *const channel_group_names[CHANNEL_GROUPS];
extern const char *const covariate_names[PLAIN_COVARIATES];

static inline size_t
covariate_count(size_t channels)
{
	return CHANNEL_GROUPS * channels + PLAIN_COVARIATES;
}

/*
 * Sorts one user's events, and moves each conversion that is no touch to the
 * latest touch before it; among several at one time, `seed` draws lots.  Returns
 * the number of touches, and adds to `lost` the conversions that found none, or
 * only ones that had already converted.
 */
extern size_t touches_arrange(Touch *events, size_t count, uint64_t seed, uint64_t *lost);

/* Follows one user's touches in their order. */
typedef struct History
{
	const CovariateRules *rules;
	size_t channels;
	SessionTracker sessions;
	bool has_converted;
	Instant converted_at;
	double sums[MOST_COVARIATES];    /* laid out as a row */
	double earlier[MOST_COVARIATES]; /* the same, without the touches at the latest time */
} History;

extern History history_start(const CovariateRules *rules, size_t channels);

/* Fills in the covariates of the next touch, and adds it to the history. */
extern void history_advance(History *history, const Touch *touch, double *covariates);

/* Raises an error that names the column unless the number can be a count or a duration. */
extern double require_activity(double value, const char *label);

#endif
