/*
 * relabel.c
 *		Undoes label switching, by clustering the draws' components.
 *
 * The posterior is the same under any order of the components, so chains differ
 * in theirs, and may change it.  Each draw takes the order that brings its
 * (logit pi, mu) nearest to the segments' centres, which are then found anew,
 * until nothing changes (Celeux, 1998).
 */
#include "mixture/relabel.h"

#include "base/host.h"
#include "numeric/vector.h"

#define MOST_ROUNDS 50

typedef struct Clusters
{
	size_t segments;
	size_t length; /* of one component's features */
	size_t count;
	double *points; /* the features, with logit pi */
	Labels *labels;
	double *centres;
	double *variances;
} Clusters;

typedef struct Search
{
	double costs[MOST_COMPONENTS][MOST_COMPONENTS]; /* by segment and component */
	Labels trial;
	Labels best;
	double least;
} Search;

static const double *
point_of(const Clusters *clusters, size_t draw, size_t component)
{
	return clusters->points + (draw * clusters->segments + component) * clusters->length;
}

static void
try_orders(Search *search, size_t segments, size_t segment, unsigned taken, double cost)
{
	if (!(cost < search->least))
		return;
	if (segment == segments)
	{
		search->best = search->trial;
		search->least = cost;
		return;
	}
	for (size_t k = 0; k < segments; k++)
		if (!(taken >> k & 1))
		{
			search->trial.components[segment] = (uint8_t) k;
			try_orders(search, segments, segment + 1, taken | 1U << k,
					   cost + search->costs[segment][k]);
		}
}

static Labels
nearest_order(const Clusters *clusters, size_t draw)
{
	Search search = {.best = clusters->labels[draw], .least = INFINITY};

	search.trial = search.best;
	for (size_t segment = 0; segment < clusters->segments; segment++)
		for (size_t k = 0; k < clusters->segments; k++)
			for (size_t j = 0; j < clusters->length; j++)
			{
				size_t at = segment * clusters->length + j;
				double distance = point_of(clusters, draw, k)[j] - clusters->centres[at];

				search.costs[segment][k] += distance * distance / clusters->variances[at];
			}
	try_orders(&search, clusters->segments, 0, 0, 0);
	return search.best;
}

/* With `pooled`, every segment gets the mean and variance of all components. */
static void
find_centres(Clusters *clusters, bool pooled)
{
	size_t segments = clusters->segments, length = clusters->length;
	size_t members = pooled ? segments : 1;
	double count = (double) (clusters->count * members);

	for (size_t at = 0; at < segments * length; at++)
	{
		double sum = 0, squares = 0;

		for (size_t draw = 0; draw < clusters->count; draw++)
			for (size_t member = 0; member < members; member++)
			{
				size_t k = clusters->labels[draw].components[pooled ? member : at / length];
				double value = point_of(clusters, draw, k)[at % length];

				sum += value;
				squares += value * value;
			}
		clusters->centres[at] = sum / count;
		clusters->variances[at] = fmax(squares / count - pow(sum / count, 2), 1e-12);
		host_check_interrupts();
	}
}

static bool
reassign(Clusters *clusters)
{
	bool changed = false;

	for (size_t draw = 0; draw < clusters->count; draw++)
	{
		Labels labels = nearest_order(clusters, draw);

		changed |= memcmp(&labels, &clusters->labels[draw], sizeof labels) != 0;
		clusters->labels[draw] = labels;
		host_check_interrupts();
	}
	return changed;
}

static void
number_by_size(Clusters *clusters, const double *features)
{
	size_t segments = clusters->segments;
	double sizes[MOST_COMPONENTS] = {0};
	size_t ranks[MOST_COMPONENTS] = {0};

	for (size_t draw = 0; draw < clusters->count; draw++)
		for (size_t s = 0; s < segments; s++)
			sizes[s] += features[(draw * segments + clusters->labels[draw].components[s]) *
								 clusters->length];
	for (size_t s = 0; s < segments; s++)
		for (size_t other = 0; other < s; other++)
			ranks[sizes[other] < sizes[s] ? other : s]++;
	for (size_t draw = 0; draw < clusters->count; draw++)
	{
		Labels old = clusters->labels[draw];

		for (size_t s = 0; s < segments; s++)
			clusters->labels[draw].components[ranks[s]] = old.components[s];
	}
}

Labels *
relabel(MixtureShape shape, const double *features, size_t count, size_t start)
{
	size_t length = at_factor(shape), each = shape.components * length;
	Labels *labels = NEW_ARRAY(Labels, count);

	for (size_t draw = 0; draw < count; draw++)
		for (uint8_t k = 0; k < MOST_COMPONENTS; k++)
			labels[draw].components[k] = k;
	if (shape.components == 1)
		return labels;

	double *points =
		memcpy(NEW_ARRAY(double, count *each), features, count * each * sizeof(double));
	Clusters clusters = {
		shape.components,       length, count, points, labels, NEW_ARRAY(double, each),
		NEW_ARRAY(double, each)};

	for (double *size = points; size < points + count * each; size += length)
		*size = log(*size / (1 - *size));
	find_centres(&clusters, true);
	memcpy(clusters.centres, point_of(&clusters, start, 0), each * sizeof(double));
	for (int round = 0; round < MOST_ROUNDS && (reassign(&clusters) || round == 0); round++)
		find_centres(&clusters, false);
	number_by_size(&clusters, features);
	host_free(points);
	return labels;
}
