/*
 * journey_predict.c
 *		Scores the rows of journey_covariates().
 *
 * They may come from other events than the fit's, with other channels, so their
 * counts are matched to the model's channels by name.
 */
#include "journey/touch_log.h"
#include "mixture/bidder.h"
#include "mixture/journey_model.h"

/* The first fields are one for each ChannelGroup, and then the names of the channels. */
#define AT_CHANNELS CHANNEL_GROUPS

typedef struct JourneyPredictor
{
	Predictor base;
	JourneyModel journeys;
	Bidder *bidder;
	bool unseen_is_null;
	size_t fields[PLAIN_COVARIATES]; /* 0 for one without a coefficient */
} JourneyPredictor;

/* Counts are whole, which shows whether a row has them on the model's scale. */
static double
plain_count(const JourneyFacts *facts, ChannelGroup group, double value)
{
	bool is_logged = facts->rules.counts == COUNTS_LOG1P;
	double count = is_logged ? expm1(value) : value;

	if (!(count >= 0 && fabs(count - rint(count)) < 1e-3))
		FAIL(PROBLEM_BAD_DATA,
			 formatted("column \"%s\" does not hold %s", channel_group_names[group],
					   is_logged ? "the logarithms of counts" : "counts"),
			 formatted("One row has the value %g.", value),
			 "Give journey_covariates() the options that the model was fitted with.");
	return rint(count);
}

/* The row's pool must not hide a channel that the model tells apart. */
static void
require_own_channels(const JourneyFacts *facts, const FieldValue *names)
{
	for (size_t c = 0; c < facts->channels.count; c++)
	{
		bool is_named = false;

		for (size_t i = 0; i < names->list.count; i++)
			is_named |= text_equal_ignoring_ascii_case(names->list.items[i].label,
													   facts->channels.items[c]);
		if (!is_named)
			FAIL(PROBLEM_BAD_DATA,
				 formatted("the row may have pooled channel %s as %s",
						   quoted(facts->channels.items[c]), quoted(POOLED_CHANNEL)),
				 "The model tells that channel apart.",
				 "Raise the option \"max_channels\" of journey_covariates().");
	}
}

/* Returns false if the user has touched a channel that the model lacks. */
static bool
add_counts(const JourneyPredictor *predictor, const FieldValue *values, ChannelGroup group,
		   double *columns)
{
	const JourneyFacts *facts = &predictor->journeys.facts;
	const FieldValue *names = &values[AT_CHANNELS], *counts = &values[group];
	double *sums = columns + group * facts->channels.count;

	if (counts->list.count != names->list.count)
		FAIL(PROBLEM_BAD_DATA,
			 formatted("column \"%s\" must have a count for each of \"channels\"",
					   channel_group_names[group]),
			 .hint = "Pass the rows of journey_covariates() as they are.");
	for (size_t i = 0; i < names->list.count; i++)
	{
		Text name = names->list.items[i].label;

		if (counts->list.items[i].number == 0)
			continue;
		if (text_equal(name, POOLED_CHANNEL))
			require_own_channels(facts, names);

		uint32_t channel = journey_channel(&predictor->journeys, name, predictor->unseen_is_null);

		if (channel == NO_CODE)
			return false;
		sums[channel] += plain_count(facts, group, counts->list.items[i].number);
		host_check_interrupts();
	}
	for (size_t c = 0; facts->rules.counts == COUNTS_LOG1P && c < facts->channels.count; c++)
		sums[c] = log1p(sums[c]);
	return true;
}

static double
predict(Predictor *self, const FieldValue *values)
{
	const JourneyPredictor *predictor = (JourneyPredictor *) self;
	uint32_t channel = journey_channel(&predictor->journeys, values[CHANNEL_INDICATORS].label,
									   predictor->unseen_is_null);
	double columns[MOST_COVARIATES] = {0};
	double *plain = columns + CHANNEL_GROUPS * predictor->journeys.facts.channels.count;

	if (channel == NO_CODE || !add_counts(predictor, values, X_CHANNELS, columns) ||
		!add_counts(predictor, values, Y_CHANNELS, columns))
		return NAN;
	columns[channel] = 1;
	for (Covariate i = 0; i < PLAIN_COVARIATES; i++)
		if (predictor->fields[i] > 0)
			plain[i] = values[predictor->fields[i]].number;
	return bidder_score(predictor->bidder, values, 0, columns);
}

static void
require_covariates(InputRow input)
{
	Text wanted = text_of(channel_group_names[X_CHANNELS]);

	for (size_t i = 0; i < input.count; i++)
		if (text_equal(input.columns[i].name, wanted))
			return;
	FAIL(PROBLEM_UNKNOWN_COLUMN, formatted("the input row has no column %s", quoted(wanted)),
		 .hint = "A model of journeys scores the rows of journey_covariates(). For a click to "
				 "come, use next_click().");
}

Predictor *
journey_predictor_create(const Model *model, PredictRequest request)
{
	JourneyPredictor *predictor = NEW(JourneyPredictor);
	FieldList fields = field_list_create();

	require_covariates(request.input);
	predictor->journeys = journey_model_open(model);
	predictor->unseen_is_null = request.unseen_is_null;
	for (ChannelGroup group = 0; group < CHANNEL_GROUPS; group++)
		field_list_add(&fields, (Field){text_of(channel_group_names[group]),
										group == CHANNEL_INDICATORS ? FIELD_LABEL : FIELD_NUMBERS});
	field_list_add(&fields, (Field){TEXT("channels"), FIELD_LABELS});
	for (Covariate i = 0; i < PLAIN_COVARIATES; i++)
		if (journey_model_uses(&predictor->journeys, i))
			predictor->fields[i] =
				field_list_add(&fields, (Field){text_of(covariate_names[i]), FIELD_NUMBER});
	predictor->bidder =
		bidder_create(model, &predictor->journeys.mixture, request, TEXT("user_id"), &fields);
	predictor->base = (Predictor){fields.items, fields.count, predict};
	return &predictor->base;
}
