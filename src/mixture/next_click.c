/*
 * next_click.c
 *		Scores one more touch in each channel.
 *
 * The history counts twice: it gives the covariates of the next touch, and its
 * outcomes tell what this user's coefficients are.
 */
#include "mixture/next_click.h"

static const Column click_columns[] = {{"channel", COLUMN_TEXT}, {"probability", COLUMN_NUMBER}};

ClickScorer *
click_scorer_create(const Model *model)
{
	ClickScorer *scorer = NEW(ClickScorer);

	if (model_kind(model) != &journey_model_kind)
		model_reject_reader(model, "next_click");
	scorer->journeys = journey_model_open(model);
	scorer->draws = draw_lanes(scorer->journeys.mixture.draws, kernels_up_to(MOST_LANES));
	return scorer;
}

static void
code_touch(const Basis *basis, History *history, Touch touch, double sign, float *row)
{
	double covariates[MOST_COEFFICIENTS];

	history_advance(history, &touch, covariates);
	basis_code(basis, 0, covariates, sign, row);
}

Table *
next_click_table(const ClickScorer *scorer, Touch *events, size_t count, Touch next)
{
	const JourneyFacts *facts = &scorer->journeys.facts;
	const Basis *basis = &scorer->journeys.mixture.basis;
	size_t channels = facts->channels.count, length = 1 + basis->width;
	History history = history_start(&facts->rules, channels);
	double chances[MOST_JOURNEY_CHANNELS];
	uint64_t lost = 0;

	count = touches_arrange(events, count, 0, &lost);
	if (count > MOST_USER_ROWS)
		FAIL(PROBLEM_PAST_LIMIT, "too many events for one user",
			 formatted("There are %zu, and the limit is %d.", count, MOST_USER_ROWS),
			 "Group the events by user.");

	float *rows = NEW_ARRAY(float, (count + channels) * length);
	Table *table = TABLE_NEW(click_columns);

	for (size_t i = 0; i < count; i++)
		code_touch(basis, &history, events[i], events[i].converted ? 1 : -1, rows + i * length);
	for (next.channel = 0; next.channel < channels; next.channel++)
	{
		History so_far = history;

		code_touch(basis, &so_far, next, 1, rows + (count + next.channel) * length);
	}
	score_history(scorer->draws, rows, count, channels, chances);
	for (size_t channel = 0; channel < channels; channel++)
		TABLE_ADD(table, {.text = facts->channels.items[channel]}, {.number = chances[channel]});
	return table;
}
