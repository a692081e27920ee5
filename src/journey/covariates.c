/*
 * covariates.c
 *		Running sums over a user's touches.
 */
#include "journey/covariates.h"

#include <math.h>

#include "base/hash.h"
#include "base/sort.h"

#define ONE_HOUR (60 * ONE_MINUTE)

/* Sums of these stay far from overflow. */
#define MOST_ACTIVITY 1e15

static const char *const onsite_names[] = {"lagged", "current", NULL};
static const char *const counts_names[] = {"raw", "log1p", NULL};

const CovariateRules default_covariate_rules = {ONE_HOUR, ONSITE_LAGGED, COUNTS_RAW, 1, 8};

const OptionSpec covariate_options[] = {
	OPTION(CovariateRules, session_gap, OPTION_DURATION, 0),
	OPTION(CovariateRules, onsite, OPTION_CHOICE, .choices = onsite_names),
	OPTION(CovariateRules, counts, OPTION_CHOICE, .choices = counts_names),
	OPTION(CovariateRules, min_touches, OPTION_INTEGER, 1, 1000),
	OPTION(CovariateRules, max_channels, OPTION_INTEGER, 2, MOST_JOURNEY_CHANNELS),
	{0},
};

const char *const channel_group_names[CHANNEL_GROUPS] = {"channel", "x_channel", "y_channel"};

const char *const covariate_names[PLAIN_COVARIATES] = {
	"x_con",   "x_clicks", "x_time", "x_brand", "y_con", "y_clicks", "y_time",
	"y_brand", "con_prev", "tlcon",  "brand",   "ist",   "session",
};

static bool
touch_precedes(const Touch *a, const Touch *b, const void *context)
{
	if (a->at != b->at)
		return a->at < b->at;
	if (a->converted != b->converted)
		return b->converted;
	if (a->channel != b->channel)
		return a->channel < b->channel;
	if (a->clicks != b->clicks)
		return a->clicks < b->clicks;
	return a->seconds != b->seconds ? a->seconds < b->seconds : a->brand < b->brand;
}

DEFINE_SORT(sort_touches, Touch, touch_precedes)

size_t
touches_arrange(Touch *events, size_t count, uint64_t seed, uint64_t *lost)
{
	size_t kept = 0, first = 0;
	size_t open = 0; /* from `first` on: the touches at the latest time that have not converted */

	sort_touches(events, count, NULL);
	for (size_t i = 0; i < count; i++)
		if (events[i].channel != NOT_A_TOUCH)
		{
			if (kept == 0 || events[i].at != events[first].at)
			{
				first = kept;
				open = 0;
			}
			open += !events[i].converted;
			events[kept++] = events[i];
		}
		else if (open > 0)
		{
			Touch *drawn = &events[first + hash_mix(seed + hash_mix(i + 1)) % open];
			Touch marked = *drawn;

			marked.converted = true;
			*drawn = events[first + --open];
			events[first + open] = marked;
		}
		else
			++*lost;
	return kept;
}

History
history_start(const CovariateRules *rules, size_t channels)
{
	return (History){rules, channels};
}

static double
log_hours(Instant from, Instant to)
{
	return log1p((double) ((uint64_t) to - (uint64_t) from) / ONE_HOUR);
}

static void
move_sums(double *from, double *to, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		to[i] += from[i];
		from[i] = 0;
	}
}

static void
follow_session(History *history, Instant at, double *plain)
{
	SessionRules rules = default_session_rules;
	Instant previous = history->sessions.previous;
	size_t channels = history->channels;

	rules.gap = history->rules->session_gap;
	if (!session_advance(&history->sessions, &rules, at, NO_CHANNEL))
		return;
	move_sums(history->sums + X_CHANNELS * channels, history->sums + Y_CHANNELS * channels,
			  channels);
	move_sums(plain + X_CON, plain + Y_CON, Y_CON - X_CON);
	plain[CON_PREV] = 0;
	plain[SESSION] = (double) history->sessions.number;
	plain[IST] = history->sessions.number > 1 ? log_hours(previous, at) : 0;
}

/* Moves on to a later time, from which all touches so far are visible. */
static void
follow_time(History *history, Instant at)
{
	double *plain = history->sums + CHANNEL_GROUPS * history->channels;

	follow_session(history, at, plain);
	plain[TLCON] = history->has_converted ? log_hours(history->converted_at, at) : 0;
	memcpy(history->earlier, history->sums, covariate_count(history->channels) * sizeof(double));
	plain[CON_PREV] = 0;
}

static void
add_touch(double *row, size_t channels, const Touch *touch, bool with_activity)
{
	double *plain = row + CHANNEL_GROUPS * channels;

	row[X_CHANNELS * channels + touch->channel]++;
	plain[X_BRAND] += touch->brand;
	if (with_activity)
	{
		plain[X_CLICKS] += touch->clicks;
		plain[X_TIME] += log1p(touch->seconds / 60);
	}
}

static void
take_logs(double *covariates, size_t channels)
{
	double *plain = covariates + CHANNEL_GROUPS * channels;

	for (double *sum = covariates + X_CHANNELS * channels; sum <= plain + Y_BRAND; sum++)
		*sum = log1p(*sum);
	plain[SESSION] = log1p(plain[SESSION]);
}

void
history_advance(History *history, const Touch *touch, double *covariates)
{
	size_t channels = history->channels;
	double *plain = history->sums + CHANNEL_GROUPS * channels;

	if (history->sessions.number == 0 || touch->at != history->sessions.previous)
		follow_time(history, touch->at);

	memcpy(covariates, history->earlier, covariate_count(channels) * sizeof(double));
	covariates[CHANNEL_INDICATORS * channels + touch->channel] = 1;
	covariates[CHANNEL_GROUPS * channels + BRAND] = touch->brand;
	add_touch(covariates, channels, touch, history->rules->onsite == ONSITE_CURRENT);
	if (history->rules->counts == COUNTS_LOG1P)
		take_logs(covariates, channels);

	add_touch(history->sums, channels, touch, true);
	if (touch->converted)
	{
		plain[X_CON]++;
		plain[CON_PREV] = 1;
		history->converted_at = touch->at;
		history->has_converted = true;
	}
}

double
require_activity(double value, const char *label)
{
	if (!(value >= 0 && value <= MOST_ACTIVITY))
		FAIL(PROBLEM_OUT_OF_RANGE, formatted("%s must lie between 0 and %g", label, MOST_ACTIVITY),
			 formatted("One row has the value %g.", value),
			 "Turn a code for a missing value into NULL with nullif().");
	return value;
}
