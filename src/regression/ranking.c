/*
 * ranking.c
 *		Sorts scored rows within the store's memory, and walks through them.
 *
 * Many rows are dealt by value into smaller stores, which spill like any other,
 * until one fits in the cache.  That one is dealt again, into buckets of a few rows.
 */
#include "regression/ranking.h"

#include "base/sort.h"

#define SORTED_AT_ONCE 65536
#define STORES 32
#define FEWEST_DEALT 24
#define MOST_DEALINGS 4
#define MOST_ROC_STEPS 100

/* Forgives the rounding of weights that are shares of a count. */
#define POSITION_SLACK 1e-6

typedef struct Walk
{
	const Family *family;
	double weight;
	size_t groups;    /* that were asked for */
	size_t cut;       /* that ends the current group */
	double next_cut;  /* its position */
	double roc_step;  /* the weight between two points of the curve */
	double next_stop; /* the lesser of the next cut and the next such point */
	Ranking ranking;

	double score; /* of the current tie */
	double tied_successes;
	double tied_failures;
	double successes; /* below it */
	double failures;
	double concordant;

	Scored *gathered;
	Scored *spare;
	size_t gathered_count;
} Walk;

typedef struct Range
{
	double low;
	double high;
} Range;

typedef struct Dealer
{
	Range range;
	Store *stores;
} Dealer;

StoreFormat *
scored_format_create(uint64_t identity)
{
	return store_format_create(sizeof(Scored), 0, 0, 0, identity);
}

Store *
scored_store_create(void)
{
	Store *store = NEW(Store);

	store_start(store, scored_format_create(0));
	return store;
}

void
scored_add(Store *store, const double *scores, const double *y, const double *w, size_t count)
{
	Scored items[2 * BLOCK_ROWS];
	size_t used = 0;

	for (size_t i = 0; i < count; i++)
	{
		double score = LESSER(GREATER(scores[i], -CERTAIN), CERTAIN);
		double successes = w[i] * y[i];

		items[used] = (Scored){score, successes};
		used += successes > 0;
		items[used] = (Scored){score, successes - w[i]};
		used += successes < w[i];
	}
	if (used > 0)
		memcpy(store_add(store, used * sizeof(Scored)), items, used * sizeof(Scored));
}

static ALWAYS_INLINE void
end_tie(Walk *walk)
{
	walk->concordant += walk->tied_successes * (walk->failures + walk->tied_failures / 2);
	walk->successes += walk->tied_successes;
	walk->failures += walk->tied_failures;
	walk->tied_successes = walk->tied_failures = 0;
}

/* Cut j is the score at position 1 + floor((n - 1) j / groups), counted by weight. */
static double
cut_position(const Walk *walk, size_t cut)
{
	if (cut >= walk->groups)
		return INFINITY;
	return 1 + floor((walk->weight - 1) * (double) cut / (double) walk->groups) - POSITION_SLACK;
}

static void
start_group(Walk *walk, double position)
{
	while (position >= walk->next_cut)
		walk->next_cut = cut_position(walk, ++walk->cut);
	walk->ranking.groups[walk->ranking.group_count++].number = walk->cut;
}

static void
stop_at(Walk *walk, double position)
{
	Ranking *ranking = &walk->ranking;

	if (position >= walk->next_cut)
		start_group(walk, position);
	if (position >= (double) ranking->below_count * walk->roc_step &&
		ranking->below_count < MOST_ROC_STEPS)
		ranking->below[ranking->below_count++] = (Below){walk->successes, walk->failures};
	walk->next_stop = fmin(walk->next_cut, (double) ranking->below_count * walk->roc_step);
}

static void
walk_block(Walk *shared, const Scored *items, size_t count)
{
	double scores[BLOCK_ROWS], means[BLOCK_ROWS], slopes[BLOCK_ROWS];
	Walk walk = *shared;
	bool has_groups = walk.groups > 0;

	for (size_t i = 0; i < count; i++)
		scores[i] = items[i].score;
	if (has_groups)
		walk.family->mean(scores, count, means, slopes);
	for (size_t i = 0; i < count; i++)
	{
		double weight = fabs(items[i].weight);
		double successes = (weight + items[i].weight) / 2;

		if (scores[i] != walk.score)
		{
			end_tie(&walk);
			walk.score = scores[i];
			if (UNLIKELY(walk.successes + walk.failures >= walk.next_stop))
			{
				*shared = walk;
				stop_at(shared, walk.successes + walk.failures);
				walk = *shared;
			}
		}
		walk.tied_successes += successes;
		walk.tied_failures += weight - successes;
		if (!has_groups)
			continue;

		CalibrationGroup *group = &walk.ranking.groups[walk.ranking.group_count - 1];

		group->weight += weight;
		group->observed += successes;
		group->expected += weight * means[i];
	}
	*shared = walk;
}

static void
walk_sorted(const char *rows, size_t count, void *walk)
{
	for (size_t first = 0; first < count; first += BLOCK_ROWS)
		walk_block(walk, (const Scored *) rows + first, LESSER(BLOCK_ROWS, count - first));
}

static void
widen_range(const char *rows, size_t count, void *context)
{
	const Scored *items = (const Scored *) rows;
	Range range = *(Range *) context;

	for (size_t i = 0; i < count; i++)
		range = (Range){LESSER(range.low, items[i].score), GREATER(range.high, items[i].score)};
	*(Range *) context = range;
}

/*
 * A bucket never falls as the score rises, and the range's ends are parted.  Finding
 * all first keeps the loops that use them from waiting for each division.
 */
VECTORIZED static void
find_buckets(const Scored *items, size_t count, Range range, size_t buckets, uint32_t *places)
{
	double last = (double) (buckets - 1);

#pragma omp simd
	for (size_t i = 0; i < count; i++)
		places[i] =
			(uint32_t) (int32_t) ((items[i].score - range.low) / (range.high - range.low) * last);
}

static bool
scores_less(const Scored *a, const Scored *b, const void *context)
{
	return a->score < b->score;
}

DEFINE_SORT(sort_scored, Scored, scores_less)

static void
sort_by_dealing(Scored *items, size_t count, Scored *spare, int dealings)
{
	Range range = {INFINITY, -INFINITY};

	widen_range((const char *) items, count, &range);
	if (range.low == range.high)
		return;
	if (count < FEWEST_DEALT || dealings == MOST_DEALINGS)
	{
		sort_scored(items, count, NULL);
		return;
	}

	size_t buckets = 2 * count;
	uint32_t *ends = NEW_ZEROS(uint32_t, buckets + 1 + count), *places = ends + buckets + 1;

	find_buckets(items, count, range, buckets, places);
	for (size_t i = 0; i < count; i++)
		ends[places[i] + 1]++;
	for (uint32_t b = 1, sum = 0; b < buckets; b++)
		ends[b] = sum += ends[b];
	memcpy(spare, items, count * sizeof(Scored));
	for (size_t i = 0; i < count; i++)
		places[i] = ends[places[i]]++;
	for (size_t i = 0; i < count; i++)
		items[places[i]] = spare[i];
	for (size_t b = 0, first = 0; b < buckets; first = ends[b++])
		if (UNLIKELY(ends[b] - first >= FEWEST_DEALT))
			sort_by_dealing(items + first, ends[b] - first, spare, dealings + 1);
	host_free(ends);
	sort_scored_by_insertion(items, count, NULL);
}

static ALWAYS_INLINE bool
is_mixed(Below bucket)
{
	return (bucket.successes > 0) & (bucket.failures > 0);
}

/*
 * The AUC alone needs no order among scores of one class.  So pairs are counted bucket
 * against bucket, and only the rows of the few buckets with both classes are sorted.
 */
VECTORIZED static void
count_pairs(Walk *walk, Scored *items, size_t count, Range range)
{
	Below *buckets = NEW_ZEROS(Below, count);
	uint32_t *places = (uint32_t *) walk->spare;
	Walk mixed = {.score = NAN, .next_stop = INFINITY};
	size_t kept = 0;

	find_buckets(items, count, range, count, places);
	for (size_t i = 0; i < count; i++)
	{
		double weight = fabs(items[i].weight);

		buckets[places[i]].successes += (weight + items[i].weight) / 2;
		buckets[places[i]].failures += (weight - items[i].weight) / 2;
	}
	for (size_t i = 0; i < count; i++)
		places[i] = is_mixed(buckets[places[i]]);
	for (size_t i = 0; i < count; i++)
	{
		items[kept] = items[i];
		kept += places[i];
	}
	sort_by_dealing(items, kept, walk->spare, 0);
	walk_sorted((const char *) items, kept, &mixed);
	end_tie(&mixed);
	end_tie(walk);

	double concordant = mixed.concordant, successes = 0, failures = walk->failures, counted = 0;

	for (const Below *bucket = buckets; bucket < buckets + count; bucket++)
	{
		double is_counted = is_mixed(*bucket);

		concordant += bucket->successes * (failures - is_counted * counted);
		counted += is_counted * bucket->failures;
		successes += bucket->successes;
		failures += bucket->failures;
	}
	walk->concordant += concordant;
	walk->successes += successes;
	walk->failures = failures;
	host_free(buckets);
}

static void
walk_gathered(Walk *walk)
{
	Range range = {INFINITY, -INFINITY};
	size_t count = walk->gathered_count;

	if (walk->groups == 0)
		widen_range((const char *) walk->gathered, count, &range);
	if (range.low < range.high)
	{
		count_pairs(walk, walk->gathered, count, range);
		return;
	}
	sort_by_dealing(walk->gathered, count, walk->spare, 0);
	walk_sorted((const char *) walk->gathered, count, walk);
}

static void
gather(const char *rows, size_t count, void *context)
{
	Walk *walk = context;

	memcpy(walk->gathered + walk->gathered_count, rows, count * sizeof(Scored));
	walk->gathered_count += count;
}

static void
deal(const char *rows, size_t count, void *context)
{
	const Dealer dealer = *(Dealer *) context;
	uint32_t places[BLOCK_ROWS];

	for (size_t first = 0; first < count; first += BLOCK_ROWS)
	{
		const Scored *items = (const Scored *) rows + first;
		size_t length = LESSER(BLOCK_ROWS, count - first);

		find_buckets(items, length, dealer.range, STORES, places);
		for (size_t i = 0; i < length; i++)
			memcpy(store_add(&dealer.stores[places[i]], sizeof *items), &items[i], sizeof *items);
	}
}

static void
walk_store(Walk *walk, Store *store)
{
	Dealer dealer = {{INFINITY, -INFINITY}};

	if (store_row_count(store) <= SORTED_AT_ONCE)
	{
		walk->gathered_count = 0;
		store_scan(store, gather, walk);
		walk_gathered(walk);
		return;
	}
	store_scan(store, widen_range, &dealer.range);
	if (dealer.range.low == dealer.range.high)
	{
		store_scan(store, walk_sorted, walk);
		return;
	}

	Arena *arena = arena_create();
	Arena *outer = arena_enter(arena);

	dealer.stores = NEW_ARRAY(Store, STORES);
	for (size_t i = 0; i < STORES; i++)
		store_start(&dealer.stores[i], store->format);
	store_scan(store, deal, &dealer);
	for (size_t i = 0; i < STORES; i++)
		walk_store(walk, &dealer.stores[i]);
	arena_enter(outer);
	arena_destroy(arena);
}

/* Hosmer and Lemeshow (1980).  A group that is certain, and right, adds nothing. */
static double
hosmer_lemeshow(const Ranking *ranking)
{
	double statistic = 0;

	for (size_t i = 0; i < ranking->group_count; i++)
	{
		CalibrationGroup group = ranking->groups[i];
		double error = group.observed - group.expected;

		if (fabs(error) > 1e-12 * group.weight)
			statistic += error * error / (group.expected * (1 - group.expected / group.weight));
	}
	return statistic;
}

Ranking
rank_scores(Store *store, const Family *family, double weight, size_t groups)
{
	size_t room = LESSER(store_row_count(store), SORTED_AT_ONCE);
	Walk walk = {.family = family,
				 .weight = weight,
				 .groups = groups,
				 .next_cut = groups > 0 ? -INFINITY : INFINITY,
				 .ranking.groups = NEW_ZEROS(CalibrationGroup, groups),
				 .roc_step =
					 weight / fmin(3 * sqrt((double) store_row_count(store)), MOST_ROC_STEPS),
				 .ranking.below = NEW_ARRAY(Below, MOST_ROC_STEPS + 1),
				 .score = NAN,
				 .gathered = NEW_ARRAY(Scored, 2 * room)};

	walk.spare = walk.gathered + room;
	walk_store(&walk, store);
	end_tie(&walk);
	walk.ranking.below[walk.ranking.below_count++] = (Below){walk.successes, walk.failures};
	host_free(walk.gathered);
	walk.ranking.auc = walk.concordant / walk.successes / walk.failures;
	walk.ranking.hosmer_lemeshow = hosmer_lemeshow(&walk.ranking);
	return walk.ranking;
}
