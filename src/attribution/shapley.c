/*
 * shapley.c
 *		Shapley credit in the game of conversion rates.
 *
 * The observed sets form a trie, so that those within a set are found without
 * trying all others.
 */
#include "attribution/shapley.h"

#include "attribution/shapley_values.h"
#include "base/sort.h"
#include "store/dictionary.h"

/*
 * A sampled set with less than this part of their conversions gets fewer permutations,
 * in proportion.  The errors of many sets cancel, so a channel's share of them all is
 * still more precise than that of one set by itself.
 */
#define FULLY_SAMPLED_PART 0.05

#define SEEK_COST 16 /* in children tried */
#define ROOT 0

/* A set: its parent's channels, and one greater than those. */
typedef struct SetNode
{
	uint32_t parent;
	uint32_t channel;
	Tally tally;
	double *parts; /* once computed; in the order of its channels */
} SetNode;

/* The summary's nodes again, laid out for searching: siblings are side by side, by channel. */
typedef struct Branch
{
	Rate rate;
	uint32_t channel;
	uint32_t first_child;
	uint32_t child_count;
} Branch;

/* A branch within the set at hand, whose children have yet to be tried. */
typedef struct Visit
{
	const Branch *branch;
	uint32_t member; /* the place of its last channel in the set */
	uint32_t size;
} Visit;

struct Shapley
{
	size_t channel_count;
	size_t permutations;
	int64_t seed;
	double sampled_conversions;
	Arena *arena;
	Dictionary *links; /* (parent, channel), whose code is the node */
	SetNode *nodes;
	size_t node_capacity;
	Branch *branches;

	uint32_t *set; /* the set at hand, ascending */
	uint32_t size;
	uint32_t *member_of; /* by channel: its place in the set, or NO_CODE */
	Coalition within;
	size_t subset_capacity;
	Visit *pending;
	size_t pending_count;
	size_t pending_capacity;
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

static Branch *
lay_out_branches(const SetNode *nodes, uint32_t count)
{
	KeyedIndex *order = NEW_ARRAY(KeyedIndex, count);
	uint32_t *places = NEW_ZEROS(uint32_t, count);
	Branch *branches = NEW_ZEROS(Branch, count);

	for (uint32_t node = 1; node < count; node++)
		order[node] = (KeyedIndex){(uint64_t) nodes[node].parent << 32 | nodes[node].channel, node};
	sort_by_key(order + 1, count - 1);

	/* A parent is older than its children, so it has its place before they come. */
	for (uint32_t place = 1; place < count; place++)
	{
		const SetNode *node = &nodes[order[place].index];
		Branch *parent = &branches[places[node->parent]];

		places[order[place].index] = place;
		branches[place] =
			(Branch){{node->tally.conversions, tally_journeys(node->tally)}, node->channel};
		if (parent->child_count++ == 0)
			parent->first_child = place;
	}
	host_free(order);
	host_free(places);
	return branches;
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
				  .within.subsets = NEW_ARRAY(Subset, 0),
				  .pending = NEW_ARRAY(Visit, 0)};
	bool has_rates = paths->channels.count < 2;

	child_node(game, NO_CODE, NO_CODE);
	for (PathCursor path = paths_cursor(paths); path_next(&path);)
	{
		take_set(game, path.steps, path.length);

		uint32_t node = node_of_set(game);

		tally_add(&game->nodes[node].tally, path.tally);
		if (game->size > MOST_EXACT_MEMBERS)
			game->sampled_conversions += path.tally.conversions;
		has_rates |= path.tally.non_conversions > 0;
	}
	game->branches = lay_out_branches(game->nodes, game->links->count);
	if (!has_rates)
		WARN("Shapley credit means little without non-conversions",
			 "It compares conversion rates, and every rate in these paths is 1.",
			 "Include the journeys that did not convert, or use another model.");
	return game;
}

/* The first of some siblings whose channel is not below `channel`. */
static inline const Branch *
seek_channel(const Branch *first, const Branch *end, uint32_t channel)
{
	while (first < end)
	{
		const Branch *middle = first + (end - first) / 2;

		if (middle->channel < channel)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}

static inline void
plan_visit(Shapley *game, const Branch *branch, uint32_t size)
{
	uint32_t member = game->member_of[branch->channel];

	game->pending[game->pending_count] = (Visit){branch, member, size};
	game->pending_count += member != NO_CODE;
	__builtin_prefetch(&game->branches[branch->first_child]);
}

/* Tries all children, or only the set's members from `later` on if those are far fewer. */
static inline void
plan_children(Shapley *game, const Branch *parent, uint32_t later, uint32_t size)
{
	const Branch *child = game->branches + parent->first_child;
	const Branch *end = child + parent->child_count;

	RESERVE(game->pending, game->pending_capacity, game->pending_count + game->size + 1);
	if (parent->child_count <= SEEK_COST * (game->size - later))
		for (; child < end; child++)
			plan_visit(game, child, size);
	else
		for (; later < game->size; later++)
		{
			child = seek_channel(child, end, game->set[later]);
			if (child < end && child->channel == game->set[later])
				plan_visit(game, child, size);
		}
}

/* Depth first, as a Coalition needs them. */
static void
find_subsets(Shapley *game)
{
	Coalition *within = &game->within;

	within->size = game->size;
	within->subset_count = game->pending_count = 0;
	for (plan_children(game, &game->branches[ROOT], 0, 1); game->pending_count > 0;)
	{
		Visit visit = game->pending[--game->pending_count];

		RESERVE(within->subsets, game->subset_capacity, within->subset_count + 1);
		within->subsets[within->subset_count++] =
			(Subset){visit.branch->rate, visit.member, visit.size};
		plan_children(game, visit.branch, visit.member + 1, visit.size + 1);
		if (within->subset_count % 1024 == 1)
			host_check_interrupts();
	}
}

static size_t
permutations_for(const Shapley *game, double conversions)
{
	double enough = FULLY_SAMPLED_PART * game->sampled_conversions;
	double part = conversions < enough ? conversions / enough : 1;

	return GREATER((size_t) (part * (double) game->permutations), 1);
}

/* The parts of the set at hand, whose node is `node`. */
static const double *
parts_of_set(Shapley *game, uint32_t node)
{
	if (game->nodes[node].parts)
		return game->nodes[node].parts;
	if (game->size > MOST_SAMPLED_MEMBERS)
		FAIL(PROBLEM_PAST_LIMIT, "a path has too many distinct channels for Shapley credit",
			 formatted("It has %u, and the limit is %d.", game->size, MOST_SAMPLED_MEMBERS),
			 "Pool rare channels or cut long paths with attrib.transform().");

	Arena *outer = arena_enter(game->arena);
	double *parts = NEW_ZEROS(double, game->size);
	Tally tally = game->nodes[node].tally;
	double sum = 0;

	arena_enter(outer);
	find_subsets(game);
	if (game->size <= MOST_EXACT_MEMBERS)
		add_exact_values(&game->within, parts);
	else
		add_sampled_values(
			&game->within, permutations_for(game, tally.conversions),
			XXH3_64bits_withSeed(game->set, game->size * sizeof *game->set, (uint64_t) game->seed),
			parts);
	for (uint32_t member = 0; member < game->size; member++)
		sum += parts[member];

	/* Only a path from outside the summary can have a set that is worth nothing. */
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
