/*
 * touch_credit.c
 *		Shares each of a user's conversions among that user's rows.
 *
 * Rules and Shapley give parts that add up to credit()'s totals.  Markov credit
 * has no such split, so a path's channels share by their removal effects.
 */
#include "attribution/touch_credit.h"

#include "attribution/markov.h"
#include "attribution/shapley.h"

/* The arrays are by the summary's channels, but for `steps`. */
struct ChannelParts
{
	const Paths *paths;
	const NameFinder *finder;
	const Stakes *lost; /* for Markov */
	Shapley *game;      /* for Shapley */
	double *parts;
	uint32_t *touch_counts; /* zero between journeys */
	uint32_t *steps;
	size_t capacity;
};

ChannelParts *
channel_parts_create(const Paths *paths, CreditModel model, const CreditOptions *options)
{
	ChannelParts *parts = NEW(ChannelParts);

	*parts = (ChannelParts){.paths = paths,
							.finder = name_finder_create(paths->channels),
							.parts = NEW_ARRAY(double, paths->channels.count),
							.touch_counts = NEW_ZEROS(uint32_t, paths->channels.count),
							.steps = NEW_ARRAY(uint32_t, 0)};
	if (model == CREDIT_MARKOV)
		parts->lost = markov_solve(paths, (size_t) options->memory).lost;
	else
		parts->game = shapley_create(paths, (size_t) options->permutations, options->seed);
	return parts;
}

TouchModel
touch_model_create(CreditModel model, const CreditOptions *options)
{
	return (TouchModel){model, rules_create(options), NULL, NEW_ARRAY(double, 0), 0};
}

static uint32_t
summary_channel(const ChannelParts *parts, const Channels *channels, uint32_t code)
{
	Text name = channels->names->entries[code];
	uint32_t channel = name_find(parts->finder, name);
	TextList known = parts->paths->channels;

	for (uint32_t i = 0; channel == NO_CODE && channels->order.compare && i < known.count; i++)
		if (channels->order.compare(name, known.items[i], channels->order.context) == 0)
			channel = i;
	if (channel == NO_CODE)
		channel = name_find(parts->finder, POOLED);
	if (channel == NO_CODE)
		FAIL(PROBLEM_BAD_ARGUMENT,
			 formatted("channel %s is not in argument \"paths\"", quoted(name)),
			 .hint = "Build the paths from the same events, with the same options.");
	return channel;
}

static void
markov_parts(ChannelParts *parts, size_t length)
{
	double sum = 0;
	double distinct = 0;

	for (size_t i = 0; i < length; i++)
	{
		uint32_t channel = parts->steps[i];

		sum += parts->lost[channel].of[STAKE_CONVERSIONS] / parts->touch_counts[channel];
		distinct += 1.0 / parts->touch_counts[channel];
	}
	for (size_t i = 0; i < length; i++)
		parts->parts[parts->steps[i]] =
			sum > 0 ? parts->lost[parts->steps[i]].of[STAKE_CONVERSIONS] / sum : 1 / distinct;
}

/* A channel's part is split equally among its touches. */
static void
channel_weights(ChannelParts *parts, const JourneyWalk *walk, double *weights)
{
	size_t length = walk->touch_count;

	RESERVE(parts->steps, parts->capacity, length);
	for (size_t i = 0; i < length; i++)
		parts->steps[i] = summary_channel(parts, walk->channels, walk->path[i]);
	for (size_t i = 0; i < length; i++)
		parts->touch_counts[parts->steps[i]]++;
	if (parts->game)
		shapley_parts(parts->game, parts->steps, length, parts->parts);
	else
		markov_parts(parts, length);
	for (size_t i = 0; i < length; i++)
		weights[i] = parts->parts[parts->steps[i]] / parts->touch_counts[parts->steps[i]];
	for (size_t i = 0; i < length; i++)
		parts->touch_counts[parts->steps[i]] = 0;
}

void
credit_touches(TouchModel *model, JourneyWalk *walk, double *credit)
{
	const Dictionary *names = walk->channels->names;

	if (model->model == CREDIT_LAST_NON_DIRECT)
		rules_meet_channels(&model->rules, (TextList){names->entries, names->count});
	while (walk_next(walk))
	{
		if (!walk->last->converted || walk->status != JOURNEY_KEPT)
			continue;
		if (walk->touch_count == 0)
		{
			credit[walk->last->row] += walk->last->value;
			continue;
		}

		double value = walk_take_orders(walk).value;

		RESERVE(model->weights, model->capacity, walk->touch_count);
		if (model->model <= CREDIT_POSITION)
			rule_weights(&model->rules, model->model, walk->path, walk->touch_count,
						 model->weights);
		else if (model->model == CREDIT_TIME_DECAY)
			walk_decay_weights(walk, model->weights);
		else
			channel_weights(model->parts, walk, model->weights);
		for (size_t i = 0; i < walk->touch_count; i++)
			credit[walk->touches[i]->row] += model->weights[i] * value;
		host_check_interrupts();
	}
}
