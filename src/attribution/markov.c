/*
 * markov.c
 *		Turns removal effects into credit.
 *
 * A channel's removal effect is the part of the conversions that the chain
 * loses without it.  The effects add up to 1 or more, so credit is shared in
 * proportion to them.  Value has its own effects.
 */
#include "attribution/markov.h"

#include "base/sort.h"
#include "journey/channels.h"

#define MOST_RESAMPLES 100000

/* Credit may pass the converting journeys by this part, from rounding alone. */
#define EXCESS_TOLERANCE 1e-9

/* Gains and refunds that differ by no more than this part leave no net value. */
#define CANCELLED 1e-12

const MarkovOptions default_markov_options = {.memory = 1, .confidence = 0.95, .seed = 1};

const OptionSpec markov_options[] = {
	OPTION(MarkovOptions, memory, OPTION_INTEGER, 1, CHAIN_MAX_MEMORY),
	OPTION(MarkovOptions, resamples, OPTION_INTEGER, 0, MOST_RESAMPLES),
	OPTION(MarkovOptions, confidence, OPTION_NUMBER, 0, 1),
	OPTION(MarkovOptions, seed, OPTION_INTEGER, (double) INT64_MIN, (double) INT64_MAX),
	{NULL},
};

size_t
require_memory(const char *what, int64_t memory)
{
	return (size_t) require_range(what, (double) memory, 1, CHAIN_MAX_MEMORY);
}

static inline bool
earns_more(const uint32_t *a, const uint32_t *b, const Credit *credit)
{
	/* As floats, so that equal credits keep their order whatever their last bits. */
	return (float) credit[*a].conversions > (float) credit[*b].conversions;
}

DEFINE_SORT(sort_by_credit, uint32_t, earns_more)

uint32_t *
rank_by_credit(const Credit *credit, size_t count)
{
	uint32_t *order = NEW_ARRAY(uint32_t, count);

	for (uint32_t i = 0; i < count; i++)
		order[i] = i;
	sort_by_credit(order, count, credit);
	return order;
}

/* NULL where the whole is zero. */
static double
part_of(double amount, double whole)
{
	return whole != 0 ? amount / whole : NAN;
}

static double
net_value(Stakes stakes)
{
	return stakes.of[STAKE_GAINS] - stakes.of[STAKE_REFUNDS];
}

/* Rounding may take a loss just outside what can be lost. */
static void
solve_within_bounds(Removal *removal, Stakes total, Stakes *lost)
{
	removal_solve(removal, &removal->chain->counts, lost);
	for (size_t i = 0; i < removal->group_count; i++)
		for (Stake stake = 0; stake < STAKE_COUNT; stake++)
			lost[i].of[stake] = fmin(fmax(lost[i].of[stake], 0), total.of[stake]);
}

static Credit *
share_out(const Stakes *lost, size_t count, Stakes total)
{
	Credit *credit = NEW_ARRAY(Credit, count);
	Stakes sum = {0};

	for (size_t i = 0; i < count; i++)
		for (Stake stake = 0; stake < STAKE_COUNT; stake++)
			sum.of[stake] += lost[i].of[stake];
	for (size_t i = 0; i < count; i++)
	{
		Stakes won = {0};

		for (Stake stake = 0; stake < STAKE_COUNT; stake++)
			if (sum.of[stake] > 0)
				won.of[stake] = total.of[stake] * (lost[i].of[stake] / sum.of[stake]);
		credit[i] = (Credit){won.of[STAKE_CONVERSIONS], net_value(won)};
	}
	return credit;
}

static void
warn_about_excess(const Markov *markov, const Paths *paths, size_t memory)
{
	size_t worst = SIZE_MAX;
	double most = 0;

	for (size_t i = 0; i < paths->channels.count; i++)
	{
		double excess =
			markov->credit[i].conversions - (1 + EXCESS_TOLERANCE) * markov->reach[i].conversions;

		if (excess > most)
		{
			most = excess;
			worst = i;
		}
	}
	if (worst != SIZE_MAX)
		WARN(formatted("channel %s earns more conversions than it took part in",
					   quoted(paths->channels.items[worst])),
			 formatted("It earns %s and is in %s converting journeys, so the chain of order %zu "
					   "mixes unlike journeys.",
					   number_for_people(markov->credit[worst].conversions, 4),
					   number_for_people(markov->reach[worst].conversions, 4), memory),
			 "See whether attrib.markov_orders() prefers a higher memory.");
}

Markov
markov_solve(const Paths *paths, size_t memory)
{
	uint32_t count = (uint32_t) paths->channels.count;
	const Chain *chain = chain_build(paths, memory);
	Markov markov = {.removal = removal_create(chain, NULL, count),
					 .total = chain_total(chain, &chain->counts),
					 .lost = NEW_ARRAY(Stakes, count),
					 .reach = paths_reach(paths)};

	solve_within_bounds(markov.removal, markov.total, markov.lost);
	markov.credit = share_out(markov.lost, count, markov.total);
	warn_about_excess(&markov, paths, memory);
	return markov;
}

static void
check_options(const MarkovOptions *options)
{
	require_memory("memory", options->memory);
	require_range("resamples", (double) options->resamples, 0, MOST_RESAMPLES);
	if (!(options->confidence > 0 && options->confidence < 1))
		FAIL(PROBLEM_BAD_ARGUMENT, "confidence must lie between 0 and 1",
			 formatted("Its value is %g.", options->confidence), "For a 95% interval, give 0.95.");
}

Table *
markov_table(const Paths *paths, const MarkovOptions *options)
{
	static const Column columns[] = {
		{"channel", COLUMN_TEXT},           {"conversions", COLUMN_NUMBER},
		{"value", COLUMN_NUMBER},           {"share", COLUMN_NUMBER},
		{"removal_effect", COLUMN_NUMBER},  {"value_removal_effect", COLUMN_NUMBER},
		{"conversions_low", COLUMN_NUMBER}, {"conversions_high", COLUMN_NUMBER},
		{"journeys", COLUMN_NUMBER},        {"converting_journeys", COLUMN_NUMBER}};

	check_options(options);

	Table *table = TABLE_NEW(columns);
	Markov markov = markov_solve(paths, (size_t) options->memory);
	const ShareInterval *intervals = bootstrap_shares(markov.removal, options);
	Tally rest = paths_unattributed(paths, markov.credit);
	const uint32_t *order = rank_by_credit(markov.credit, paths->channels.count);
	double attributed = markov.total.of[STAKE_CONVERSIONS];
	double all = attributed + paths->empty.conversions;
	double net = net_value(markov.total);

	if (fabs(net) <= CANCELLED * markov.total.of[STAKE_GAINS])
		net = 0;
	for (const uint32_t *i = order; i < order + paths->channels.count; i++)
		TABLE_ADD(
			table, {.text = paths->channels.items[*i]}, {.number = markov.credit[*i].conversions},
			{.number = markov.credit[*i].value},
			{.number = part_of(markov.credit[*i].conversions, all)},
			{.number = part_of(markov.lost[*i].of[STAKE_CONVERSIONS], attributed)},
			{.number = part_of(net_value(markov.lost[*i]), net)},
			{.number = intervals[*i].low * attributed}, {.number = intervals[*i].high * attributed},
			{.number = tally_journeys(markov.reach[*i])}, {.number = markov.reach[*i].conversions});
	if (rest.conversions > 0)
		TABLE_ADD(table, {.text = UNATTRIBUTED}, {.number = paths->empty.conversions},
				  {.number = paths->empty.value}, {.number = paths->empty.conversions / all},
				  {.number = NAN}, {.number = NAN}, {.number = NAN}, {.number = NAN},
				  {.number = tally_journeys(paths->empty)}, {.number = paths->empty.conversions});
	return table;
}

Table *
what_if_table(const Paths *paths, TextList without, size_t memory)
{
	static const Column columns[] = {{"conversions", COLUMN_NUMBER},
									 {"value", COLUMN_NUMBER},
									 {"lost_conversions", COLUMN_NUMBER},
									 {"lost_value", COLUMN_NUMBER}};
	const NameFinder *finder = name_finder_create(paths->channels);
	uint32_t *groups = NEW_ARRAY(uint32_t, paths->channels.count);

	for (size_t i = 0; i < paths->channels.count; i++)
		groups[i] = NO_CODE;
	for (const Text *name = without.items; name < without.items + without.count; name++)
	{
		if (text_trim(*name).length == 0)
			continue;

		uint32_t channel = name_find(finder, *name);

		if (channel == NO_CODE)
			FAIL(PROBLEM_BAD_ARGUMENT,
				 formatted("argument \"without\" names %s, which is not a channel of these paths",
						   quoted(*name)),
				 .hint = name_hint(finder, *name));
		groups[channel] = 0;
	}

	const Chain *chain = chain_build(paths, memory);
	Stakes total = chain_total(chain, &chain->counts);
	Table *table = TABLE_NEW(columns);
	Stakes lost;

	solve_within_bounds(removal_create(chain, groups, 1), total, &lost);
	TABLE_ADD(table,
			  {.number = total.of[STAKE_CONVERSIONS] - lost.of[STAKE_CONVERSIONS] +
						 paths->empty.conversions},
			  {.number = net_value(total) - net_value(lost) + paths->empty.value},
			  {.number = lost.of[STAKE_CONVERSIONS]}, {.number = net_value(lost)});
	return table;
}
