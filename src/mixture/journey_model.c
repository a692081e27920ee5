/*
 * journey_model.c
 *		Keeps a fit to journeys, and reads each channel's success from it.
 */
#include "mixture/journey_model.h"

static const Column success_columns[] = {
	{"channel", COLUMN_TEXT},
	{"predicted_rate", COLUMN_NUMBER},
	{"low", COLUMN_NUMBER},
	{"high", COLUMN_NUMBER},
	{"conversion_rate", COLUMN_NUMBER},
	{"asp", COLUMN_NUMBER},
	{"asp_share", COLUMN_NUMBER},
	{"conversion_share", COLUMN_NUMBER},
	{"converged", COLUMN_BOOLEAN},
	{"predicted_share", COLUMN_NUMBER},
	{"touches", COLUMN_NUMBER},
	{"conversions", COLUMN_NUMBER},
};

void
model_put_journeys(Model *model, const JourneyFacts *facts, size_t draws)
{
	size_t count = facts->channels.count;

	model_put_integer(model, "session_gap", facts->rules.session_gap);
	model_put_integer(model, "onsite", facts->rules.onsite);
	model_put_integer(model, "counts", facts->rules.counts);
	model_put_texts(model, "channels", facts->channels.items, count);
	model_put_integer(model, "is_pooled", facts->is_pooled);
	model_put_numbers(model, "touches", facts->touches, count);
	model_put_numbers(model, "conversions", facts->conversions, count);
	model_put_numbers(model, "rates", facts->rates, count * draws);
	model_put_numbers(model, "asps", facts->asps, count * draws);
}

JourneyModel
journey_model_open(const Model *model)
{
	TextList channels = model_names(model, "channels", ANY_COUNT);
	size_t count = channels.count;

	model_require(count > 0 && count <= MOST_JOURNEY_CHANNELS, "channels");

	Mixture mixture = mixture_open(model, covariate_count(count));
	CovariateRules rules = {model_integer(model, "session_gap", 0, FOREVER),
							(Onsite) model_integer(model, "onsite", 0, ONSITE_CURRENT),
							(Counts) model_integer(model, "counts", 0, COUNTS_LOG1P)};
	JourneyFacts facts = {rules,
						  channels,
						  model_integer(model, "is_pooled", 0, 1) == 1,
						  model_numbers(model, "touches", count).items,
						  model_numbers(model, "conversions", count).items,
						  model_numbers(model, "rates", count * mixture.draws.count).items,
						  model_numbers(model, "asps", count * mixture.draws.count).items};

	return (JourneyModel){facts, mixture, name_finder_create(channels)};
}

static void
check_journeys(const Model *model)
{
	journey_model_open(model);
	mixture_check(model, ANY_COUNT);
}

bool
journey_model_uses(const JourneyModel *journeys, Covariate covariate)
{
	const Basis *basis = &journeys->mixture.basis;
	int64_t first = CHANNEL_GROUPS * (int64_t) journeys->facts.channels.count;

	for (size_t t = 0; t < basis->term_count; t++)
		if (basis->term_columns[t] == first + covariate)
			return true;
	return false;
}

uint32_t
journey_channel(const JourneyModel *journeys, Text name, bool may_be_unknown)
{
	uint32_t channel = name_find(journeys->finder, name);

	if (channel == NO_CODE && journeys->facts.is_pooled)
		return (uint32_t) journeys->facts.channels.count - 1;
	if (channel == NO_CODE && !may_be_unknown)
		FAIL(PROBLEM_BAD_DATA,
			 formatted("channel %s was not seen when the model was fitted", quoted(name)),
			 .hint = name_hint(journeys->finder, name));
	return channel;
}

/* Each channel's mean over its draws.  Returns their sum, weighted by touches. */
static double
average_draws(const JourneyFacts *facts, const double *draws, size_t count, double *means)
{
	double total = 0;

	for (size_t channel = 0; channel < facts->channels.count; channel++)
	{
		means[channel] = 0;
		for (size_t i = 0; i < count; i++)
			means[channel] += draws[channel * count + i] / (double) count;
		if (!isnan(means[channel]))
			total += means[channel] * facts->touches[channel];
	}
	return total;
}

static Table *
read_success(const Model *model, const ReaderArguments *arguments)
{
	JourneyModel journeys = journey_model_open(model);
	const JourneyFacts *facts = &journeys.facts;
	double rates[MOST_JOURNEY_CHANNELS], asps[MOST_JOURNEY_CHANNELS];
	size_t draws = journeys.mixture.draws.count;
	double predicted = average_draws(facts, facts->rates, draws, rates);
	double asp_total = average_draws(facts, facts->asps, draws, asps);
	double conversions = metrics_get(model_metrics(model, "metrics"), "conversions");
	Table *table = TABLE_NEW(success_columns);

	for (size_t c = 0; c < facts->channels.count; c++)
	{
		Bounds interval = central_interval(facts->rates + c * draws, draws, arguments->confidence);
		double touches = facts->touches[c];

		TABLE_ADD(table, {.text = facts->channels.items[c]}, {.number = rates[c]},
				  {.number = interval.low}, {.number = interval.high},
				  {.number = facts->conversions[c] / touches}, {.number = asps[c]},
				  {.number = asps[c] * touches / asp_total},
				  {.number = facts->conversions[c] / conversions},
				  {.integer = journeys.mixture.converged},
				  {.number = rates[c] * touches / predicted}, {.number = touches},
				  {.number = facts->conversions[c]});
	}
	return table;
}

static void
summarize(const Model *model, Writer *out)
{
	static const char *const shown[] = {
		"channel", "touches", "predicted_rate", "low", "high", "conversion_rate", "asp", NULL};

	write_string(out, "Mixture logit on journeys\n");
	summarize_mixture(model, out);
	write_string(out, "\n");
	table_print(out, read_success(model, &(ReaderArguments){0.95}), shown, MOST_JOURNEY_CHANNELS);
}

static const TableReader readers[] = {{"success", read_success}, MIXTURE_READERS, {0}};
const ModelKind journey_model_kind = {"journey", check_journeys, readers, summarize,
									  journey_predictor_create};
REGISTER_MODEL_KIND(journey_model_kind)
