/*
 * journey_fit.c
 *		Touches as a source of users, and each channel's success.
 *
 * A channel's predicted rate is the mean chance of its touches, each under its
 * own user's coefficients.  A stranger's score would not do: the covariates hold
 * past outcomes, so the users who have a given row are no random sample.
 *
 * Its ASP, Nottorf's "average success probability", is sigma of the population
 * means of its three covariates, times those covariates' means over all rows.
 */
#include "mixture/journey_fit.h"

#include "mixture/journey_model.h"
#include "numeric/vector.h"

typedef struct Findings
{
	TouchCounts counts;
	bool has_follow_ups; /* touches that come after the start of their session */
} Findings;

typedef struct JourneySource
{
	UserSource base;
	const JourneyData *data;
	TouchChannels channels;
	Findings *found; /* by the latest scan */
} JourneySource;

typedef struct JourneyScan
{
	const JourneySource *source;
	UserVisitor visit;
	void *context;
	double *rows;
	size_t capacity;
} JourneyScan;

typedef struct Totals
{
	size_t channels;
	double rows;
	double *sums; /* of the groups of covariates for each channel */
	double *conversions;
} Totals;

static void
visit_touches(const uint64_t key[2], const Touch *touches, size_t count, void *context)
{
	JourneyScan *scan = context;
	const JourneySource *source = scan->source;
	size_t length = ROW_COLUMNS + source->base.column_count;
	History history = history_start(&source->data->rules, source->channels.names.count);

	require_few_rows(source->base.roster, key, count);
	RESERVE(scan->rows, scan->capacity, count * length);
	for (size_t i = 0; i < count; i++)
	{
		double *row = scan->rows + i * length;

		row[ROW_OUTCOME] = touches[i].converted;
		row[ROW_OFFSET] = 0;
		history_advance(&history, &touches[i], row + ROW_COLUMNS);
		source->found->has_follow_ups |= touches[i].at != history.sessions.started;
	}
	scan->visit(&(UserRows){{key[0], key[1]}, count, scan->rows}, scan->context);
}

static void
scan_users(const UserSource *self, UserVisitor visit, void *context)
{
	const JourneySource *source = (const JourneySource *) self;
	JourneyScan scan = {source, visit, context, NEW_ARRAY(double, 0)};

	source->found->counts = touch_log_scan(source->data->log, &source->channels,
										   &source->data->rules, visit_touches, &scan);
}

static ColumnName *
name_columns(const JourneySource *source)
{
	const JourneyData *data = source->data;
	TextList channels = source->channels.names;
	size_t first_plain = CHANNEL_GROUPS * channels.count;
	ColumnName *names = NEW_ARRAY(ColumnName, covariate_count(channels.count));
	ColumnName *plain = names + first_plain;

	for (size_t i = 0; i < first_plain; i++)
		names[i] = (ColumnName){text_of(channel_group_names[i / channels.count]),
								channels.items[i % channels.count]};
	for (size_t i = 0; i < PLAIN_COVARIATES; i++)
		plain[i] = (ColumnName){text_of(covariate_names[i])};
	plain[X_CLICKS].is_unused = plain[Y_CLICKS].is_unused = !data->has_clicks;
	plain[X_TIME].is_unused = plain[Y_TIME].is_unused = !data->has_seconds;
	plain[X_BRAND].is_unused = plain[Y_BRAND].is_unused = plain[BRAND].is_unused = !data->has_brand;

	/* Without follow-ups, as with dates, a session's counts only repeat the touch's own flags. */
	for (size_t channel = 0; channel < channels.count; channel++)
		names[X_CHANNELS * channels.count + channel].is_unused = !source->found->has_follow_ups;
	plain[X_BRAND].is_unused |= !source->found->has_follow_ups;
	return names;
}

static void
add_to_totals(const UserRows *user, void *context)
{
	Totals *totals = context;

	for (size_t i = 0; i < user->count; i++)
	{
		const double *row = user->rows + i * (ROW_COLUMNS + covariate_count(totals->channels));

		add_scaled(totals->sums, 1, row + ROW_COLUMNS, CHANNEL_GROUPS * totals->channels);
		add_scaled(totals->conversions, row[ROW_OUTCOME], row + ROW_COLUMNS, totals->channels);
	}
	totals->rows += (double) user->count;
}

static Totals
total_channels(const JourneySource *source)
{
	size_t channels = source->channels.names.count;
	Totals totals = {channels, 0, NEW_ZEROS(double, CHANNEL_GROUPS *channels),
					 NEW_ZEROS(double, channels)};

	scan_users(&source->base, add_to_totals, &totals);
	if (totals.rows == 0)
		FAIL(PROBLEM_BAD_DATA, "no touches are left to fit",
			 source->found->counts.short_users
				 ? "No user has as many as the option \"min_touches\" asks."
				 : "No row has a user, a time and a channel.",
			 "Check the source, and the columns that the arguments name.");
	return totals;
}

static Probe *
asp_probes(const Totals *totals, TextList channels)
{
	Probe *probes = NEW_ARRAY(Probe, channels.count);

	for (size_t channel = 0; channel < channels.count; channel++)
	{
		double *weights = NEW_ZEROS(double, covariate_count(channels.count));

		for (size_t at = channel; at < CHANNEL_GROUPS * channels.count; at += channels.count)
			weights[at] = totals->sums[at] / totals->rows;
		probes[channel] =
			(Probe){formatted("the ASP of %s", quoted(channels.items[channel])), weights};
	}
	return probes;
}

/* By channel and draw. */
static double *
draws_of_asp(const Mixture *mixture, const Probe *probes, size_t channels)
{
	size_t draws = mixture->draws.count;
	Matrix quantities = mixture_quantities(mixture);
	double *asps = NEW_ARRAY(double, channels *draws);

	for (size_t i = 0; i < channels * draws; i++)
		asps[i] = 1 / (1 + exp(-probe_value(probes[i / draws], &mixture->basis,
											matrix_row(quantities, i % draws))));
	return asps;
}

static Table *
start_metrics(const JourneySource *source)
{
	const TouchLog *log = source->data->log;
	Table *metrics = metrics_new();

	metrics_add(metrics, "skipped_rows", (double) log->skipped_rows);
	metrics_add(metrics, "skipped_conversions",
				(double) (log->skipped_conversions + source->found->counts.lost_conversions));
	metrics_add(metrics, "skipped_users", (double) source->found->counts.short_users);
	metrics_add(metrics, "channels", (double) source->channels.names.count);
	return metrics;
}

Model *
fit_journey_mixture(const JourneyData *data, const MixtureOptions *options)
{
	TouchChannels channels = touch_log_channels(data->log, &data->rules);
	size_t count = channels.names.count, columns = covariate_count(count);
	JourneySource source = {{columns, NULL, count, data->roster, data->outcome,
							 "Leave out robots, or set the option \"counts\" to \"log1p\".",
							 scan_users},
							data,
							channels,
							NEW(Findings)};
	Totals totals = total_channels(&source);
	const Probe *probes = asp_probes(&totals, channels.names);
	Model *model = model_new(&journey_model_kind);

	source.base.names = name_columns(&source);
	if (data->rules.onsite == ONSITE_CURRENT && (data->has_clicks || data->has_seconds))
		WARN("a touch's own on-site activity leaks its outcome",
			 "Its clicks and seconds include the checkout, and are unknown at the time of a bid.",
			 "Leave the option \"onsite\" at \"lagged\", except to repeat the paper.");

	MixtureFit fit =
		mixture_fit(model, &source.base, options, probes, count, start_metrics(&source));

	model_put_journeys(model,
					   &(JourneyFacts){data->rules, channels.names, channels.is_pooled, totals.sums,
									   totals.conversions, fit.rates,
									   draws_of_asp(&fit.mixture, probes, count)},
					   fit.mixture.draws.count);
	return model;
}
