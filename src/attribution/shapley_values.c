/*
 * shapley_values.c
 *		The Shapley values of one set's members, from the observed sets within it.
 *
 * The exact values of n members take n 2^n steps.  A sampled permutation takes
 * one step for each subset and member, with many side by side in vector lanes.
 */
#include "attribution/shapley_values.h"

#include "numeric/random.h"

#define LANES 32

/* A number below MOST_SAMPLED_MEMBERS for each permutation. */
typedef struct Turns
{
	int16_t of[LANES];
} Turns;

/* What the members up to one turn have, in each permutation. */
typedef struct Prefix
{
	Rate arriving[LANES]; /* the subsets that this turn completes */
	Rate exact[LANES];    /* the one of them that has all of those members */
	double gain[LANES];
} Prefix;

typedef struct Sampling
{
	const Coalition *set;
	Turns *turns;       /* by member: when it joins */
	Turns *complete_at; /* by size, for the latest subset of that size */
	Prefix *prefixes;   /* by turn */
} Sampling;

static inline void
rate_add(Rate *sum, Rate more)
{
	sum->conversions += more.conversions;
	sum->journeys += more.journeys;
}

static inline double
worth(Rate exact, Rate within)
{
	double conversions = exact.journeys > 0 ? exact.conversions : within.conversions;
	double journeys = exact.journeys > 0 ? exact.journeys : within.journeys;

	return conversions / (journeys > 0 ? journeys : 1);
}

/* The worth of every subset, indexed by a bit for each member. */
VECTORIZED static void
find_worths(const Coalition *set, double *worths)
{
	size_t count = (size_t) 1 << set->size;
	Rate *within = NEW_ZEROS(Rate, count);
	uint32_t *masks = NEW_ARRAY(uint32_t, set->subset_count);
	uint32_t latest[MOST_EXACT_MEMBERS + 1] = {0};

	for (size_t i = 0; i < set->subset_count; i++)
	{
		const Subset *subset = &set->subsets[i];

		masks[i] = latest[subset->size] = latest[subset->size - 1] | 1U << subset->member;
		within[masks[i]] = subset->rate;
	}
	for (size_t bit = 1; bit < count; bit *= 2)
		for (size_t block = 0; block < count; block += 2 * bit)
#pragma omp simd
			for (size_t mask = block; mask < block + bit; mask++)
				rate_add(&within[mask + bit], within[mask]);
#pragma omp simd
	for (size_t mask = 0; mask < count; mask++)
		worths[mask] = worth(within[mask], within[mask]);
	for (size_t i = 0; i < set->subset_count; i++)
		worths[masks[i]] = worth(set->subsets[i].rate, within[masks[i]]);
	host_free(within);
	host_free(masks);
}

/*
 * phi[x] = sum over A without x of |A|! (n - |A| - 1)! / n! (w(A + x) - w(A))
 *
 * With p(k) = k! (n - k - 1)! / n!, that is the sum over A with x of
 * (p(|A| - 1) + p(|A|)) w(A), less the sum over all A of p(|A|) w(A).
 */
VECTORIZED static void
weigh_worths(size_t n, double *worths, double *values)
{
	double p[MOST_EXACT_MEMBERS + 1] = {1.0 / (double) n};
	double common = 0;

	for (size_t size = 1; size < n; size++)
		p[size] = p[size - 1] * (double) size / (double) (n - size);
	for (size_t mask = 1; mask < (size_t) 1 << n; mask++)
	{
		int size = __builtin_popcountll(mask);

		common += p[size] * worths[mask];
		worths[mask] *= p[size - 1] + p[size];
	}

	/* The upper half has the last member.  Folding it onto the lower half sums that one out. */
	for (size_t member = n; member-- > 0;)
	{
		size_t half = (size_t) 1 << member;
		double sum = 0;

#pragma omp simd reduction(+ : sum)
		for (size_t mask = 0; mask < half; mask++)
		{
			sum += worths[half + mask];
			worths[mask] += worths[half + mask];
		}
		values[member] += sum - common;
	}
}

void
add_exact_values(const Coalition *set, double *values)
{
	double *worths = NEW_ARRAY(double, (size_t) 1 << set->size);

	find_worths(set, worths);
	weigh_worths(set->size, worths, values);
	host_free(worths);
}

VECTORIZED static void
place_subsets(const Sampling *job)
{
	const Subset *end = job->set->subsets + job->set->subset_count;

	memset(job->prefixes, 0, job->set->size * sizeof(Prefix));
	for (const Subset *subset = job->set->subsets; subset < end; subset++)
	{
		const int16_t *joins = job->turns[subset->member].of;
		const int16_t *rest = job->complete_at[subset->size - 1].of;
		int16_t *turns = job->complete_at[subset->size].of;
		int16_t soonest = (int16_t) (subset->size - 1);
		int16_t is_a_prefix = false;
		Rate rate = subset->rate;

#pragma omp simd reduction(| : is_a_prefix)
		for (size_t lane = 0; lane < LANES; lane++)
		{
			turns[lane] = (int16_t) GREATER(joins[lane], rest[lane]);
			is_a_prefix = (int16_t) (is_a_prefix | (turns[lane] == soonest));
		}
		if (rate.journeys == 0)
			continue;
#pragma GCC unroll 8
		for (size_t lane = 0; lane < LANES; lane++)
			rate_add(&job->prefixes[turns[lane]].arriving[lane], rate);
		for (size_t lane = 0; is_a_prefix && lane < LANES; lane++)
			if (turns[lane] == soonest)
				job->prefixes[soonest].exact[lane] = rate;
	}
}

/* Adds what each member brings on joining, in the first `lanes` permutations. */
VECTORIZED static void
add_gains(const Sampling *job, size_t lanes, double *values)
{
	Rate within[LANES] = {0};
	double before[LANES] = {0};

	for (Prefix *prefix = job->prefixes; prefix < job->prefixes + job->set->size; prefix++)
#pragma omp simd
		for (size_t lane = 0; lane < LANES; lane++)
		{
			rate_add(&within[lane], prefix->arriving[lane]);

			double now = worth(prefix->exact[lane], within[lane]);

			prefix->gain[lane] = now - before[lane];
			before[lane] = now;
		}
	for (size_t lane = 0; lane < lanes; lane++)
		for (uint32_t member = 0; member < job->set->size; member++)
			values[member] += job->prefixes[job->turns[member].of[lane]].gain[lane];
}

/* Each shuffle is used in all its rotations, so that every member joins first and last as often. */
void
add_sampled_values(const Coalition *set, size_t permutations, uint64_t seed, double *values)
{
	uint32_t n = set->size;
	size_t total = (permutations + n - 1) / n * n;
	Sampling job = {set, NEW_ZEROS(Turns, n), NEW_ZEROS(Turns, n + 1), NEW_ARRAY(Prefix, n)};
	uint32_t *turns = NEW_ARRAY(uint32_t, n);
	Random random = {seed};

	for (uint32_t member = 0; member < n; member++)
		turns[member] = member;
	for (size_t done = 0; done < total; done++)
	{
		size_t lane = done % LANES;

		if (done % n == 0)
			random_shuffle(&random, turns, n);
		for (uint32_t member = 0; member < n; member++)
		{
			turns[member] = turns[member] + 1 < n ? turns[member] + 1 : 0;
			job.turns[member].of[lane] = (int16_t) turns[member];
		}
		if (lane == LANES - 1 || done == total - 1)
		{
			place_subsets(&job);
			add_gains(&job, lane + 1, values);
			host_check_interrupts();
		}
	}
	host_free(job.turns);
	host_free(job.complete_at);
	host_free(job.prefixes);
	host_free(turns);
}
