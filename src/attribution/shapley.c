/*
 * shapley.c
 *		Shapley credit in the game of conversion rates.
 *
 * The observed sets form a trie, so that those within a set T are found without
 * trying all others.  The exact values then take |T| 2^|T| steps, whatever the
 * number of channels; a sampled permutation takes one step for each subset found.
 */
#include "attribution/shapley.h"

#include "base/sort.h"
#include "numeric/random.h"
#include "store/dictionary.h"

#define MOST_EXACT_CHANNELS 16
#define MOST_SET_CHANNELS 10000
#define ROOT 0

/* A set: its parent's channels, and one greater than those. */
typedef struct SetNode
{
	uint32_t parent;
	uint32_t channel;
	uint32_t child_count;
	uint32_t first_child;
	uint32_t next_sibling;
	Tally tally;
	double *parts; /* once computed; in the order of its channels */
} SetNode;

/* A node within the set at hand. */
typedef struct Subset
{
	uint32_t node;
	uint32_t parent; /* in the list of subsets */
	uint32_t member; /* the place of its last channel in the set */
	uint32_t size;
} Subset;

typedef struct Rate
{
	double conversions;
	double journeys;
} Rate;

struct Shapley
{
	size_t channel_count;
	size_t permutations;
	int64_t seed;
	Arena *arena;
	Dictionary *links; /* (parent, channel), whose code is the node */
	SetNode *nodes;
	size_t node_capacity;

	uint32_t *set; /* the set at hand, ascending */
	uint32_t size;
	uint32_t *member_of; /* by channel: its place in the set, or NO_CODE */
	Subset *subsets;
	size_t subset_count;
	size_t subset_capacity;
};

static inline bool
is_lower(const uint32_t *a, const uint32_t *b, const void *unused)
{
	return *a < *b;
}

DEFINE_SORT(sort_channels, uint32_t, is_lower)

static void
take_set(Shapley *game, const uint32_t *steps, size_t length)
{
	while (game->size > 0)
		game->member_of[game->set[--game->size]] = NO_CODE;
	for (size_t i = 0; i < length; i++)
		if (game->member_of[steps[i]] == NO_CODE)
		{
			game->member_of[steps[i]] = 0;
			game->set[game->size++] = steps[i];
		}
	sort_channels(game->set, game->size, NULL);
	for (uint32_t member = 0; member < game->size; member++)
		game->member_of[game->set[member]] = member;
}

static uint32_t
child_node(Shapley *game, uint32_t parent, uint32_t channel)
{
	uint32_t link[] = {parent, channel};
	uint32_t known = game->links->count;
	uint32_t node = dictionary_code(game->links, (Text){(const char *) link, sizeof link});

	if (node < known)
		return node;
	RESERVE(game->nodes, game->node_capacity, known + 1);
	game->nodes[node] = (SetNode){.parent = parent, .channel = channel};
	if (node != ROOT)
	{
		game->nodes[node].next_sibling = game->nodes[parent].first_child;
		game->nodes[parent].first_child = node;
		game->nodes[parent].child_count++;
	}
	return node;
}

static uint32_t
node_of_set(Shapley *game)
{
	uint32_t node = ROOT;

	for (uint32_t member = 0; member < game->size; member++)
		node = child_node(game, node, game->set[member]);
	return node;
}

Shapley *
shapley_create(const Paths *paths, size_t permutations, int64_t seed)
{
	size_t count = paths->channels.count;
	Shapley *game = NEW(Shapley);

	*game =
		(Shapley){.channel_count = count,
				  .permutations = permutations,
				  .seed = seed,
				  .arena = arena_current(),
				  .links = dictionary_create(),
				  .nodes = NEW_ARRAY(SetNode, 0),
				  .set = NEW_ARRAY(uint32_t, count),
				  .member_of = memset(NEW_ARRAY(uint32_t, count), 0xFF, count * sizeof(uint32_t)),
				  .subsets = NEW_ARRAY(Subset, 0)};
	bool has_rates = paths->channels.count < 2;

	child_node(game, NO_CODE, NO_CODE);
	for (PathCursor path = paths_cursor(paths); path_next(&path);)
	{
		take_set(game, path.steps, path.length);

		uint32_t node = node_of_set(game);

		tally_add(&game->nodes[node].tally, path.tally);
		has_rates |= path.tally.non_conversions > 0;
	}
	if (!has_rates)
		WARN("Shapley credit means little without non-conversions",
			 "It compares conversion rates, and every rate in these paths is 1.",
			 "Include the journeys that did not convert, or use another model.");
	return game;
}

static void
add_subset(Shapley *game, uint32_t node, size_t parent, uint32_t member)
{
	if (node == NO_CODE || member == NO_CODE)
		return;
	RESERVE(game->subsets, game->subset_capacity, game->subset_count + 1);
	game->subsets[game->subset_count++] = (Subset){
		node, (uint32_t) parent, member, node == ROOT ? 0 : game->subsets[parent].size + 1};
}

/* Tries each node's children or the set's later channels, whichever are fewer. */
static void
find_subsets(Shapley *game)
{
	game->subset_count = 0;
	add_subset(game, ROOT, 0, 0);
	for (size_t i = 0; i < game->subset_count; i++)
	{
		uint32_t node = game->subsets[i].node;
		uint32_t later = node == ROOT ? 0 : game->subsets[i].member + 1;

		if (game->nodes[node].child_count <= game->size - later)
			for (uint32_t child = game->nodes[node].first_child; child != ROOT;
				 child = game->nodes[child].next_sibling)
				add_subset(game, child, i, game->member_of[game->nodes[child].channel]);
		else
			for (; later < game->size; later++)
			{
				uint32_t link[] = {node, game->set[later]};

				add_subset(game,
						   dictionary_find(game->links, (Text){(const char *) link, sizeof link}),
						   i, later);
			}
		host_check_interrupts();
	}
}

static Rate
rate_of(const Shapley *game, size_t subset)
{
	Tally tally = game->nodes[game->subsets[subset].node].tally;

	return (Rate){tally.conversions, tally_journeys(tally)};
}

static inline void
rate_add(Rate *sum, Rate more)
{
	sum->conversions += more.conversions;
	sum->journeys += more.journeys;
}

static inline double
worth(Rate exact, Rate within)
{
	Rate rate = exact.journeys > 0 ? exact : within;

	return rate.journeys > 0 ? rate.conversions / rate.journeys : 0;
}

/* The worth of every subset, indexed by a bit for each member. */
static double *
all_worths(const Shapley *game)
{
	size_t count = (size_t) 1 << game->size;
	Rate *within = NEW_ZEROS(Rate, count);
	uint32_t *masks = NEW_ZEROS(uint32_t, game->subset_count);
	double *worths = NEW_ARRAY(double, count);

	for (size_t i = 1; i < game->subset_count; i++)
	{
		masks[i] = masks[game->subsets[i].parent] | 1U << game->subsets[i].member;
		within[masks[i]] = rate_of(game, i);
	}
	for (size_t bit = 1; bit < count; bit *= 2)
		for (size_t block = 0; block < count; block += 2 * bit)
			for (size_t mask = block; mask < block + bit; mask++)
				rate_add(&within[mask + bit], within[mask]);
	for (size_t mask = 0; mask < count; mask++)
		worths[mask] = worth((Rate){0}, within[mask]);
	for (size_t i = 1; i < game->subset_count; i++)
		worths[masks[i]] = worth(rate_of(game, i), within[masks[i]]);
	host_free(within);
	host_free(masks);
	return worths;
}

/* phi[x] = sum over A without x of |A|! (n - |A| - 1)! / n! (w(A + x) - w(A)) */
static void
exact_values(const Shapley *game, double *values)
{
	size_t n = game->size;
	size_t count = (size_t) 1 << n;
	double *worths = all_worths(game);
	double *weights = NEW_ARRAY(double, count);
	double by_size[MOST_EXACT_CHANNELS + 1] = {1.0 / (double) n};

	for (size_t size = 1; size < n; size++)
		by_size[size] = by_size[size - 1] * (double) size / (double) (n - size);
	for (size_t mask = 0; mask < count; mask++)
		weights[mask] = by_size[__builtin_popcountll(mask)];
	for (size_t member = 0, bit = 1; member < n; member++, bit *= 2)
	{
		double sum = 0;

		for (size_t block = 0; block < count; block += 2 * bit)
#pragma omp simd reduction(+ : sum)
			for (size_t mask = block; mask < block + bit; mask++)
				sum += weights[mask] * (worths[mask + bit] - worths[mask]);
		values[member] = sum;
	}
	host_free(worths);
	host_free(weights);
}

/* Adds what each member brings when they join in the order that `turns` gives. */
static void
add_marginal_worths(const Shapley *game, const uint32_t *turns, double *values)
{
	uint32_t *complete_at = NEW_ZEROS(uint32_t, game->subset_count);
	Rate *exact = NEW_ZEROS(Rate, game->size);
	Rate *arriving = NEW_ZEROS(Rate, game->size);
	double *gains = NEW_ARRAY(double, game->size);
	Rate within = {0};
	double before = 0;

	for (size_t i = 1; i < game->subset_count; i++)
	{
		Subset subset = game->subsets[i];
		uint32_t turn = complete_at[i] = GREATER(complete_at[subset.parent], turns[subset.member]);

		rate_add(&arriving[turn], rate_of(game, i));
		if (subset.size == turn + 1)
			exact[turn] = rate_of(game, i);
	}
	for (uint32_t turn = 0; turn < game->size; turn++)
	{
		rate_add(&within, arriving[turn]);
		gains[turn] = worth(exact[turn], within) - before;
		before = worth(exact[turn], within);
	}
	for (uint32_t member = 0; member < game->size; member++)
		values[member] += gains[turns[member]];
	host_free(complete_at);
	host_free(exact);
	host_free(arriving);
	host_free(gains);
}

/* Each shuffle is used in all its rotations, so that every member joins first and last as often. */
static void
sampled_values(const Shapley *game, double *values)
{
	uint32_t n = game->size;
	Random random = {XXH3_64bits_withSeed(game->set, n * sizeof *game->set, (uint64_t) game->seed)};
	uint32_t *turns = NEW_ARRAY(uint32_t, n);

	for (uint32_t member = 0; member < n; member++)
		turns[member] = member;
	for (size_t done = 0; done < game->permutations; done += n)
	{
		random_shuffle(&random, turns, n);
		for (uint32_t rotation = 0; rotation < n; rotation++)
		{
			for (uint32_t member = 0; member < n; member++)
				turns[member] = turns[member] + 1 < n ? turns[member] + 1 : 0;
			add_marginal_worths(game, turns, values);
			host_check_interrupts();
		}
	}
	host_free(turns);
}

/* The parts of the set at hand, whose node is `node`. */
static const double *
parts_of_set(Shapley *game, uint32_t node)
{
	if (game->nodes[node].parts)
		return game->nodes[node].parts;
	if (game->size > MOST_SET_CHANNELS)
		FAIL(PROBLEM_PAST_LIMIT, "a path has too many distinct channels for Shapley credit",
			 formatted("It has %u, and the limit is %d.", game->size, MOST_SET_CHANNELS),
			 "Pool rare channels or cut long paths with attrib.transform().");

	Arena *outer = arena_enter(game->arena);
	double *parts = NEW_ZEROS(double, game->size);
	double sum = 0;

	arena_enter(outer);
	find_subsets(game);
	(game->size <= MOST_EXACT_CHANNELS ? exact_values : sampled_values)(game, parts);
	for (uint32_t member = 0; member < game->size; member++)
		sum += parts[member];

	/* Only a path from outside the summary can have a set that is worth nothing. */
	Tally tally = game->nodes[node].tally;
	bool is_worthless = !(sum > 0) || (tally.conversions == 0 && tally.non_conversions > 0);

	for (uint32_t member = 0; member < game->size; member++)
		parts[member] = is_worthless ? 1.0 / game->size : parts[member] / sum;
	return game->nodes[node].parts = parts;
}

void
shapley_parts(Shapley *game, const uint32_t *steps, size_t length, double *parts)
{
	take_set(game, steps, length);

	const double *by_member = parts_of_set(game, node_of_set(game));

	for (uint32_t member = 0; member < game->size; member++)
		parts[game->set[member]] = by_member[member];
}

Credit *
shapley_credit(Shapley *game)
{
	Credit *credit = NEW_ZEROS(Credit, game->channel_count);
	uint32_t *channels = NEW_ARRAY(uint32_t, game->channel_count);

	for (uint32_t node = 0; node < game->links->count; node++)
	{
		Tally tally = game->nodes[node].tally;
		size_t count = 0;

		if (tally.conversions == 0)
			continue;
		for (uint32_t up = node; up != ROOT; up = game->nodes[up].parent)
			channels[count++] = game->nodes[up].channel;
		take_set(game, channels, count);

		const double *parts = parts_of_set(game, node);

		for (uint32_t member = 0; member < game->size; member++)
		{
			credit[game->set[member]].conversions += parts[member] * tally.conversions;
			credit[game->set[member]].value += parts[member] * tally.value;
		}
	}
	return credit;
}
