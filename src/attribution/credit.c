/*
 * credit.c
 *		The attribution models side by side, and the rules that weight touches.
 */
#include "attribution/credit.h"

#include "attribution/markov.h"
#include "attribution/shapley.h"

#define RULE_COUNT (CREDIT_POSITION + 1)

const char *const credit_model_names[] = {"first",  "last",     "last_non_direct",
										  "linear", "position", "time_decay",
										  "markov", "shapley",  NULL};

static const Text usual_direct[] = {{"direct", 6}, {"(direct)", 8}, {"(none)", 6}};
static const double usual_position[] = {0.4, 0.2, 0.4};

const CreditOptions default_credit_options = {
	.direct = {usual_direct, COUNT_OF(usual_direct)},
	.position = {usual_position, COUNT_OF(usual_position)},
	.memory = 1,
	.permutations = 2000,
	.seed = 1};

const OptionSpec credit_options[] = {
	OPTION(CreditOptions, direct, OPTION_TEXT_LIST),
	OPTION(CreditOptions, position, OPTION_NUMBER_LIST, 0, 100),
	OPTION(CreditOptions, memory, OPTION_INTEGER, 1, CHAIN_MAX_MEMORY),
	OPTION(CreditOptions, permutations, OPTION_INTEGER, 1, 1e7),
	OPTION(CreditOptions, seed, OPTION_INTEGER, (double) INT64_MIN, (double) INT64_MAX),
	{NULL},
};

Rules
rules_create(const CreditOptions *options)
{
	const double *position = options->position.items;
	double sum = options->position.count == 3 ? position[0] + position[1] + position[2] : 0;
	Text *direct = NEW_ARRAY(Text, options->direct.count);

	if (!(sum > 0))
		FAIL(PROBLEM_BAD_ARGUMENT, "option \"position\" needs three weights, not all zero",
			 .hint = "Give those of the first touch, of all middle ones and of the last, such as "
					 "[0.4, 0.2, 0.4].");
	for (size_t i = 0; i < options->direct.count; i++)
		direct[i] = host_lower_case(text_trim(options->direct.items[i]));
	return (Rules){position[0] / sum, position[1] / sum, position[2] / sum,
				   (TextList){direct, options->direct.count}, NEW_ARRAY(bool, 0)};
}

void
rules_meet_channels(Rules *rules, TextList channels)
{
	RESERVE(rules->is_direct, rules->capacity, channels.count);
	for (; rules->channel_count < channels.count; rules->channel_count++)
	{
		Text name = host_lower_case(channels.items[rules->channel_count]);
		bool is_direct = false;

		for (size_t i = 0; i < rules->direct.count; i++)
			is_direct |= text_equal(name, rules->direct.items[i]);
		rules->is_direct[rules->channel_count] = is_direct;
		host_check_interrupts();
	}
}

void
rule_weights(const Rules *rules, CreditModel rule, const uint32_t *steps, size_t length,
			 double *weights)
{
	double ends = rules->first + rules->last;
	size_t chosen = rule == CREDIT_FIRST ? 0 : length - 1;

	if (rule == CREDIT_LINEAR || (rule == CREDIT_POSITION && length == 2 && ends == 0))
	{
		for (size_t i = 0; i < length; i++)
			weights[i] = 1 / (double) length;
		return;
	}
	if (rule == CREDIT_POSITION && length > 1)
	{
		for (size_t i = 1; i < length - 1; i++)
			weights[i] = rules->middle / (double) (length - 2);
		weights[0] = length == 2 ? rules->first / ends : rules->first;
		weights[length - 1] = length == 2 ? rules->last / ends : rules->last;
		return;
	}
	for (size_t i = 0; i < length; i++)
	{
		weights[i] = 0;
		if (rule == CREDIT_LAST_NON_DIRECT && !rules->is_direct[steps[i]])
			chosen = i;
	}
	weights[chosen] = 1;
}

/* The credit of the rules from `first` to `last`, in one pass: a row of channels for each rule. */
static Credit *
apply_rules(const Paths *paths, const Rules *rules, CreditModel first, CreditModel last)
{
	Credit *credit = NEW_ZEROS(Credit, RULE_COUNT * paths->channels.count);
	double *weights = NEW_ARRAY(double, paths->longest);

	for (PathCursor path = paths_cursor(paths); first <= last && path_next(&path);)
		for (CreditModel rule = first; rule <= last && path.tally.conversions > 0; rule++)
		{
			Credit *row = credit + rule * paths->channels.count;

			rule_weights(rules, rule, path.steps, path.length, weights);
			for (size_t i = 0; i < path.length; i++)
			{
				row[path.steps[i]].conversions += weights[i] * path.tally.conversions;
				row[path.steps[i]].value += weights[i] * path.tally.value;
			}
		}
	return credit;
}

static _Noreturn void
reject_time_decay(const Paths *paths)
{
	if (paths->facts.flags & PATHS_FROM_COUNTS)
		FAIL(PROBLEM_UNSUPPORTED, "time decay is not available for counted paths",
			 "It needs the time of each touch, and attrib.path_agg() was given none.",
			 "Build the paths from events with attrib.journey_agg().");
	FAIL(PROBLEM_UNSUPPORTED, "time decay is not available for these transformed paths",
		 "It was added up from the times of touches, some of which have since been removed.",
		 "Ask for it before attrib.transform(), or leave out the touches in the query.");
}

static void
add_model(Table *table, const Paths *paths, CreditModel model, const Credit *earned)
{
	size_t size = paths->channels.count * sizeof(Credit);
	Credit *credit = memcpy(host_alloc(size, 1), earned, size);
	Tally rest = paths_unattributed(paths, credit);
	Text name = text_of(credit_model_names[model]);
	const uint32_t *order = rank_by_credit(credit, paths->channels.count);
	double all = rest.conversions;

	for (size_t i = 0; i < paths->channels.count; i++)
		all += credit[i].conversions;
	for (const uint32_t *i = order; i < order + paths->channels.count; i++)
		TABLE_ADD(table, {.text = name}, {.text = paths->channels.items[*i]},
				  {.number = credit[*i].conversions}, {.number = credit[*i].value},
				  {.number = all > 0 ? credit[*i].conversions / all : NAN});
	if (rest.conversions > 0)
		TABLE_ADD(table, {.text = name}, {.text = UNATTRIBUTED},
				  {.number = paths->empty.conversions}, {.number = paths->empty.value},
				  {.number = paths->empty.conversions / all});
}

Table *
credit_range_table(const Paths *paths, CreditModel first, CreditModel last,
				   const CreditOptions *options)
{
	static const Column columns[] = {{"model", COLUMN_TEXT},
									 {"channel", COLUMN_TEXT},
									 {"conversions", COLUMN_NUMBER},
									 {"value", COLUMN_NUMBER},
									 {"share", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);
	Rules rules = rules_create(options);

	if (first == CREDIT_TIME_DECAY && !paths->decay)
		reject_time_decay(paths);
	if (first <= CREDIT_LAST_NON_DIRECT && last >= CREDIT_LAST_NON_DIRECT)
		rules_meet_channels(&rules, paths->channels);

	const Credit *by_rule = apply_rules(paths, &rules, first, LESSER(last, CREDIT_POSITION));

	for (CreditModel each = first; each <= last; each++)
	{
		const Credit *credit = paths->decay;

		if (each <= CREDIT_POSITION)
			credit = by_rule + each * paths->channels.count;
		else if (each == CREDIT_MARKOV)
			credit = markov_solve(paths, (size_t) options->memory).credit;
		else if (each == CREDIT_SHAPLEY)
			credit = shapley_credit(
				shapley_create(paths, (size_t) options->permutations, options->seed));
		if (credit)
			add_model(table, paths, each, credit);
	}
	return table;
}

Table *
credit_table(const Paths *paths, CreditModel model, const CreditOptions *options)
{
	return model == CREDIT_ALL ? credit_range_table(paths, CREDIT_FIRST, CREDIT_SHAPLEY, options)
							   : credit_range_table(paths, model, model, options);
}
