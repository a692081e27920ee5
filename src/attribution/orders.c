/*
 * orders.c
 *		Scores the chains of each order on journeys that they were not trained on.
 *
 * A step leads to one of m channels, Conversion or Null.  With a = m + 2, each
 * order's probabilities are smoothed toward those of the order below:
 *
 *		p_k(e) = (count(state, e) + a p_(k-1)(e)) / (count(state) + a),   p_(-1) = 1 / a
 *
 * Each fold is one lane of the counts, and is scored by the others' sum.
 */
#include "attribution/markov.h"

#include "base/sort.h"
#include "journey/path_set.h"
#include "numeric/random.h"

#define FOLDS 5
#define TIE_TOLERANCE 1e-12
#define SCORE_STEPS 1e12 /* scores closer than one such step tie in the AUC */

typedef struct Folds
{
	size_t count;
	size_t scored; /* the first so many */
	int64_t seed;
	const Paths *held_out;
	PathCursor next_held_out;
	bool has_next;
} Folds;

/* For each fold, the probability of each step and of each state's endings. */
typedef struct Order
{
	const Chain *chain;
	LaneCounts chance;
	Arena *arena;
} Order;

typedef struct Score
{
	double states;
	double log_likelihood;
	double auc;
} Score;

/* Whole journeys go to folds at random, and so does a last fraction of one. */
static void
deal_count(Random *random, double count, double *folds)
{
	double left = floor(count);

	memset(folds, 0, FOLDS * sizeof *folds);
	if (left > FOLDS)
		for (int fold = 0; fold < FOLDS; left -= folds[fold++])
			folds[fold] =
				fold < FOLDS - 1 ? random_binomial(random, left, 1.0 / (FOLDS - fold)) : left;
	for (int i = 0; i < (int) left; i++)
		folds[random_below(random, FOLDS)]++;
	folds[random_below(random, FOLDS)] += count - floor(count);
}

static void
deal_path(const PathCursor *path, double *conversions, double *non_conversions, void *context)
{
	Random random = {path_stream(path, ((const Folds *) context)->seed)};

	deal_count(&random, path->tally.conversions, conversions);
	deal_count(&random, path->tally.non_conversions, non_conversions);
}

static bool
is_same_path(const PathCursor *a, const PathCursor *b)
{
	size_t i = 0;

	while (a->length == b->length && i < a->length &&
		   text_equal(a->paths->channels.items[a->steps[i]], b->paths->channels.items[b->steps[i]]))
		i++;
	return a->length == b->length && i == a->length;
}

/* The held-out paths are among all paths, and in the same order. */
static void
split_path(const PathCursor *path, double *conversions, double *non_conversions, void *context)
{
	Folds *folds = context;
	Tally held = {0};

	if (folds->has_next && is_same_path(path, &folds->next_held_out))
	{
		held = folds->next_held_out.tally;
		folds->has_next = path_next(&folds->next_held_out);
	}
	conversions[0] = held.conversions;
	conversions[1] = path->tally.conversions - held.conversions;
	non_conversions[0] = held.non_conversions;
	non_conversions[1] = path->tally.non_conversions - held.non_conversions;
}

static LaneCounts
count_folds(const Chain *chain, Folds *folds)
{
	if (!folds->held_out)
		return chain_count_lanes(chain, folds->count, deal_path, folds);
	folds->next_held_out = paths_cursor(folds->held_out);
	folds->has_next = path_next(&folds->next_held_out);
	return chain_count_lanes(chain, folds->count, split_path, folds);
}

static double
sum_of_others(const double *lanes, size_t width, size_t own)
{
	double sum = 0;

	for (size_t lane = 0; lane < width; lane++)
		sum += lane == own ? 0 : lanes[lane];
	return sum;
}

/* One outcome of one state.  Fills in its chance, and returns its held-out log-likelihood. */
static double
smooth(const Folds *folds, double a, const double *counts, const double *leaving,
	   const double *chance_below, double *chance)
{
	double log_likelihood = 0;

	for (size_t fold = 0; fold < folds->scored; fold++)
	{
		double prior = chance_below ? a * chance_below[fold] : 1;

		chance[fold] = (sum_of_others(counts, folds->count, fold) + prior) /
					   (sum_of_others(leaving, folds->count, fold) + a);
		if (counts[fold] > 0)
			log_likelihood += counts[fold] * log(chance[fold]);
	}
	host_check_interrupts();
	return log_likelihood;
}

static double *
count_leaving(const Chain *chain, const LaneCounts *counts)
{
	size_t width = counts->width;
	double *leaving = NEW_ARRAY(double, chain->states->count *width);

	for (size_t i = 0; i < chain->states->count * width; i++)
		leaving[i] = counts->conversions[i] + counts->non_conversions[i];
	for (size_t step = 0; step < chain->step_count; step++)
		for (size_t lane = 0; lane < width; lane++)
			leaving[chain->steps[step].from * width + lane] += counts->steps[step * width + lane];
	return leaving;
}

static double
fit_order(Order *order, const Order *below, const LaneCounts *counts, const Folds *folds)
{
	const Chain *chain = order->chain;
	size_t width = counts->width;
	size_t state_count = chain->states->count;
	double a = (double) chain->paths->channels.count + 2;
	const double *leaving = count_leaving(chain, counts);
	uint32_t *shortened = NEW_ZEROS(uint32_t, state_count);
	LaneCounts *chance = &order->chance;
	double log_likelihood = 0;

	*chance =
		(LaneCounts){width, NEW_ARRAY(double, chain->step_count *width),
					 NEW_ARRAY(double, state_count *width), NEW_ARRAY(double, state_count *width)};
	for (uint32_t state = 0; state < state_count; state++)
	{
		size_t at = state * width;

		if (below)
			shortened[state] = chain_shorten_state(chain, state, below->chain);
		log_likelihood +=
			smooth(folds, a, counts->conversions + at, leaving + at,
				   below ? below->chance.conversions + shortened[state] * width : NULL,
				   chance->conversions + at);
		log_likelihood +=
			smooth(folds, a, counts->non_conversions + at, leaving + at,
				   below ? below->chance.non_conversions + shortened[state] * width : NULL,
				   chance->non_conversions + at);
	}
	for (size_t i = 0; i < chain->step_count; i++)
	{
		Step step = chain->steps[i];
		const double *chance_below =
			below ? below->chance.steps +
						chain_find_step(below->chain, shortened[step.from], step.channel) * width
				  : NULL;

		log_likelihood += smooth(folds, a, counts->steps + i * width, leaving + step.from * width,
								 chance_below, chance->steps + i * width);
	}
	return log_likelihood;
}

/* How well the last state tells conversions from non-conversions.  Ties count half. */
static double
ending_auc(const Order *order, const LaneCounts *counts, const Folds *folds)
{
	size_t cells = order->chain->states->count * counts->width;
	KeyedIndex *by_score = NEW_ARRAY(KeyedIndex, cells);
	size_t count = 0;
	double pairs = 0;
	double won = 0;
	double lost = 0;

	for (size_t i = 0; i < cells; i++)
		if (i % counts->width < folds->scored &&
			counts->conversions[i] + counts->non_conversions[i] > 0)
		{
			double odds = order->chance.non_conversions[i] / order->chance.conversions[i];

			by_score[count++] = (KeyedIndex){(uint64_t) llrint(SCORE_STEPS / (1 + odds)), i};
		}
	sort_by_key(by_score, count);
	for (size_t first = 0, i = 0; first < count; first = i)
	{
		double tied_won = 0;
		double tied_lost = 0;

		for (; i < count && by_score[i].key == by_score[first].key; i++)
		{
			tied_won += counts->conversions[by_score[i].index];
			tied_lost += counts->non_conversions[by_score[i].index];
		}
		pairs += tied_won * (lost + tied_lost / 2);
		won += tied_won;
		lost += tied_lost;
	}
	return won > 0 && lost > 0 ? pairs / (won * lost) : NAN;
}

static Score *
score_orders(const Paths *paths, size_t max_memory, Folds *folds)
{
	Score *scores = NEW_ARRAY(Score, max_memory + 1);
	Order below = {0};

	for (size_t memory = 0; memory <= max_memory; memory++)
	{
		Order order = {.arena = arena_create()};
		Arena *outer = arena_enter(order.arena);

		order.chain = chain_build(paths, memory);

		LaneCounts counts = count_folds(order.chain, folds);

		scores[memory].states = order.chain->states->count - 1;
		scores[memory].log_likelihood = fit_order(&order, memory ? &below : NULL, &counts, folds);
		scores[memory].auc = ending_auc(&order, &counts, folds);
		arena_enter(outer);
		if (memory > 0)
			arena_destroy(below.arena);
		below = order;
	}
	return scores;
}

static const Paths *
merged(const Paths *a, const Paths *b)
{
	PathSet set;

	path_set_start(&set, channels_create(dictionary_create(), (NameOrder){0}));
	path_set_merge(&set, a);
	path_set_merge(&set, b);
	return paths_open(path_set_finish(&set));
}

Table *
orders_table(const Paths *paths, const Paths *held_out, size_t max_memory, int64_t seed)
{
	static const Column columns[] = {{"memory", COLUMN_INTEGER},
									 {"states", COLUMN_INTEGER},
									 {"log_likelihood", COLUMN_NUMBER},
									 {"auc", COLUMN_NUMBER},
									 {"best", COLUMN_BOOLEAN}};
	Folds folds = held_out ? (Folds){2, 1, .held_out = held_out} : (Folds){FOLDS, FOLDS, seed};
	const Score *scores =
		score_orders(held_out ? merged(paths, held_out) : paths, max_memory, &folds);
	Table *table = TABLE_NEW(columns);
	size_t best = 1;

	/* An order that adds no state is the chain below, only smoothed less. */
	for (size_t memory = 2; memory <= max_memory; memory++)
		if (scores[memory].states > scores[memory - 1].states &&
			scores[memory].log_likelihood > scores[best].log_likelihood * (1 - TIE_TOLERANCE))
			best = memory;
	for (size_t memory = 1; memory <= max_memory; memory++)
		TABLE_ADD(table, {.integer = (int64_t) memory},
				  {.integer = (int64_t) scores[memory].states},
				  {.number = scores[memory].log_likelihood}, {.number = scores[memory].auc},
				  {.integer = memory == best});
	return table;
}
