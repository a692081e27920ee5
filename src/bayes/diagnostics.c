/*
 * diagnostics.c
 *		R-hat, effective sample sizes and quantiles of draws.
 *
 * Each chain is split in halves, so that drift shows as disagreement.  With W
 * the mean variance within the halves, of n draws each, and B the variance of
 * their means,
 *
 *		var+ = W (n - 1) / n + B		R-hat = sqrt(var+ / W)
 *		rho(t) = 1 - (W - mean autocovariance at lag t) / var+
 *
 * Only the lags that the sum of rho needs are computed, which are few in a
 * chain that mixes.
 */
#include "bayes/diagnostics.h"

#include "base/sort.h"
#include "numeric/distributions.h"
#include "numeric/vector.h"

#define SHORTEST_HALF 6

/* Half chains, each less its own mean. */
typedef struct Halves
{
	double *values;
	size_t count;
	size_t length;
	double within; /* W */
	double pooled; /* var+ */
} Halves;

static double
mean_of(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum / (double) count;
}

static double
variance_of(const double *values, size_t count)
{
	double mean = mean_of(values, count);
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += (values[i] - mean) * (values[i] - mean);
	return count > 1 ? sum / (double) (count - 1) : NAN;
}

static bool
all_finite(const double *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!isfinite(values[i]))
			return false;
	return true;
}

static bool
has_stuck_chain(Draws draws)
{
	for (size_t chain = 0; chain < draws.chains; chain++)
	{
		const double *values = draws.values + chain * draws.length;
		size_t same = 1;

		while (same < draws.length && values[same] == values[0])
			same++;
		if (same == draws.length)
			return true;
	}
	return false;
}

static double *
sorted_copy(const double *values, size_t count)
{
	double *copy = memcpy(NEW_ARRAY(double, count), values, count * sizeof(double));

	sort_doubles(copy, count);
	return copy;
}

double
sorted_quantile(const double *sorted, size_t count, double chance)
{
	double place = chance * (double) (count - 1);
	size_t below = (size_t) place;
	size_t above = LESSER(below + 1, count - 1);

	return sorted[below] + (place - (double) below) * (sorted[above] - sorted[below]);
}

Bounds
central_interval(const double *values, size_t count, double confidence)
{
	if (count == 0 || !all_finite(values, count))
		return (Bounds){NAN, NAN};

	double *sorted = sorted_copy(values, count);
	Bounds interval = {sorted_quantile(sorted, count, (1 - confidence) / 2),
					   sorted_quantile(sorted, count, (1 + confidence) / 2)};

	host_free(sorted);
	return interval;
}

/* A chain of odd length loses its middle draw. */
static Halves
split_chains(Draws draws)
{
	size_t length = draws.length / 2;
	Halves halves = {NEW_ARRAY(double, 2 * draws.chains * length), 2 * draws.chains, length};

	for (size_t half = 0; half < halves.count; half++)
		memcpy(halves.values + half * length,
			   draws.values + half / 2 * draws.length + half % 2 * (draws.length - length),
			   length * sizeof(double));
	return halves;
}

static void
centre(Halves *halves)
{
	size_t n = halves->length;
	double *means = NEW_ARRAY(double, halves->count);

	for (size_t half = 0; half < halves->count; half++)
	{
		double *values = halves->values + half * n;

		means[half] = mean_of(values, n);
		for (size_t i = 0; i < n; i++)
			values[i] -= means[half];
	}
	halves->within =
		dot(halves->values, halves->values, halves->count * n) / (double) (halves->count * (n - 1));
	halves->pooled =
		halves->within * (double) (n - 1) / (double) n + variance_of(means, halves->count);
}

/* An integer that sorts as the number does. */
static uint64_t
sorting_key(double value)
{
	uint64_t bits;

	value += 0.0; /* makes -0 equal to 0 */
	memcpy(&bits, &value, sizeof bits);
	return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

/* The normal score of each whole or half rank.  A fit asks for the same ones many times. */
static double
normal_score(double *scores, size_t twice_rank, size_t count)
{
	size_t mirrored = 2 * (count + 1) - twice_rank;

	if (mirrored < twice_rank)
		return -normal_score(scores, mirrored, count);
	if (scores[twice_rank] == 0)
		scores[twice_rank] =
			normal_quantile(((double) twice_rank / 2 - 0.375) / ((double) count + 0.25));
	return scores[twice_rank];
}

/* Replaces each draw by the normal score of its rank, which ties share. */
static Halves
normalized_halves(Draws draws, double *scores)
{
	Halves halves = split_chains(draws);
	size_t count = halves.count * halves.length;
	KeyedIndex *order = NEW_ARRAY(KeyedIndex, count);

	for (size_t i = 0; i < count; i++)
		order[i] = (KeyedIndex){sorting_key(halves.values[i]), i};
	sort_by_key(order, count);
	for (size_t first = 0, end = 0; first < count; first = end)
	{
		while (end < count && order[end].key == order[first].key)
			end++;
		for (size_t i = first; i < end; i++)
			halves.values[order[i].index] = normal_score(scores, first + 1 + end, count);
	}
	centre(&halves);
	return halves;
}

static double
rhat_of(Halves halves)
{
	return sqrt(halves.pooled / halves.within);
}

VECTORIZED static double
autocorrelation(const Halves *halves, size_t lag)
{
	double sum = 0;

	host_check_interrupts();
	for (size_t half = 0; half < halves->count; half++)
	{
		const double *values = halves->values + half * halves->length;

		sum += dot(values, values + lag, halves->length - lag);
	}
	return 1 - (halves->within - sum / (double) (halves->count * halves->length)) / halves->pooled;
}

/* Sums pairs of lags while they are positive, and never lets them rise (Geyer, 1992). */
static double
ess_of(Halves halves)
{
	if (!(halves.pooled > 0))
		return NAN;

	double total = (double) (halves.count * halves.length);
	double even = 1;
	double pair = even + autocorrelation(&halves, 1);
	double ceiling = pair;
	double sum = 0;

	for (size_t lag = 2; lag + 3 < halves.length && pair > 0; lag += 2)
	{
		ceiling = fmin(ceiling, pair);
		sum += ceiling;
		even = autocorrelation(&halves, lag);
		pair = even + autocorrelation(&halves, lag + 1);
	}

	/* Half of the last pair lowers the variance of the estimate when draws alternate. */
	double last = even > 0 || pair >= 0 ? even : 0;

	return total / fmax(2 * sum - 1 + last, 1 / log10(total));
}

static double
ess_of_quantile(Draws draws, double quantile)
{
	Halves halves = split_chains(draws);

	for (size_t i = 0; i < halves.count * halves.length; i++)
		halves.values[i] = halves.values[i] <= quantile;
	centre(&halves);
	return ess_of(halves);
}

/* Unlike fmax, this keeps a NAN. */
static double
worse(double a, double b)
{
	return a > b || isnan(a) ? a : b;
}

static void
diagnose(Draws draws, DrawSummary *summary)
{
	size_t count = draws.chains * draws.length;
	double *scores = NEW_ZEROS(double, count + 2);
	double *sorted = sorted_copy(draws.values, count);
	double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
	double *distances = NEW_ARRAY(double, count);
	Halves bulk = normalized_halves(draws, scores);

	for (size_t i = 0; i < count; i++)
		distances[i] = fabs(draws.values[i] - median);

	Halves folded = normalized_halves((Draws){distances, draws.chains, draws.length}, scores);

	summary->rhat = worse(rhat_of(bulk), rhat_of(folded));
	summary->ess = ess_of(bulk);
	summary->ess_tail = -worse(-ess_of_quantile(draws, sorted_quantile(sorted, count, 0.05)),
							   -ess_of_quantile(draws, sorted_quantile(sorted, count, 0.95)));
}

DrawSummary
summarize_draws(Draws draws)
{
	size_t count = draws.chains * draws.length;
	DrawSummary summary = {mean_of(draws.values, count), sqrt(variance_of(draws.values, count)),
						   NAN, NAN, NAN};

	if (draws.length / 2 >= SHORTEST_HALF && all_finite(draws.values, count) &&
		!has_stuck_chain(draws))
	{
		Arena *scratch = arena_create();
		Arena *outer = arena_enter(scratch);

		diagnose(draws, &summary);
		arena_enter(outer);
		arena_destroy(scratch);
	}
	return summary;
}

/* R-hat less 1 falls in proportion to the length of the chains, as the sizes rise. */
double
convergence_shortfall(DrawSummary summary, double least_ess)
{
	double shortfall = worse((summary.rhat - 1) / (GOOD_RHAT - 1),
							 worse(least_ess / summary.ess, least_ess / summary.ess_tail));

	return isnan(shortfall) ? INFINITY : shortfall;
}

const char *
describe_convergence(DrawSummary summary)
{
	if (isnan(summary.rhat + summary.ess + summary.ess_tail))
		return "no R-hat or ESS, since a chain is stuck or too short";
	return formatted("R-hat %.3f, bulk ESS %.0f and tail ESS %.0f", summary.rhat, summary.ess,
					 summary.ess_tail);
}
