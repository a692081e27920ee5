/*
 * grid.c
 *		The scan, its peaks and the grid.  Each walks both ways along phi at once.
 */
#include "treatment/grid.h"

#include "base/sort.h"

#define WIDEST_SPACING 0.25
#define SPACING_IN_SDS 0.75
#define MOST_NODES_EACH_WAY 100

/* What lies this far below the top of the log posterior does not count. */
#define NEGLIGIBLE_DROP 8.0

/* Where no more nodes can be found, the posterior must have fallen this far. */
#define TOLERABLE_DROP 4.0

#define WAYS 2 /* down and up */

static const double scanned_taus[WAYS][8] = {{-0.05, -0.1, -0.15, -0.2, -0.25, -0.3, -0.45, -0.6},
											 {0.05, 0.1, 0.2, 0.3, 0.45, 0.6, NAN, NAN}};

/* The head of a walk. */
typedef struct Walker
{
	const Node *node; /* the last that it tried */
	double phi;       /* of the next; NAN once it has stopped */
} Walker;

static NodeList
node_list_create(void)
{
	return (NodeList){NEW_ARRAY(const Node *, 0)};
}

static void
node_list_add(NodeList *list, const Node *node)
{
	RESERVE(list->items, list->capacity, list->count + 1);
	list->items[list->count++] = node;
}

static double
phi_of(const Node *node)
{
	return node->point[node->factor.rows - 1];
}

typedef const Node *NodePointer;

static inline bool
has_lower_phi(const NodePointer *a, const NodePointer *b, const void *context)
{
	return phi_of(*a) < phi_of(*b);
}

static inline bool
is_higher(const NodePointer *a, const NodePointer *b, const void *assumptions)
{
	return node_merit(*a, *(const Assumptions *) assumptions) >
		   node_merit(*b, *(const Assumptions *) assumptions);
}

DEFINE_SORT(sort_by_phi, NodePointer, has_lower_phi)
DEFINE_SORT(sort_by_merit, NodePointer, is_higher)

/* Moves each walker that has not stopped to its phi.  Returns whether there was one. */
static bool
advance(Crew crew, Assumptions assumptions, Goal goal, Walker *walkers, size_t count)
{
	Climb *climbs[MOST_JOBS];
	size_t jobs = 0;

	for (size_t i = 0; i < count; i++)
		if (!isnan(walkers[i].phi))
		{
			climbs[jobs] = (Climb *) crew_job(crew, jobs, JOB_CLIMB, assumptions)->data;
			climb_request(crew.rows, climbs[jobs++], goal, walkers[i].node, walkers[i].phi);
		}
	if (jobs > 0)
		team_run(crew.team, jobs);
	for (size_t i = 0, job = 0; i < count && job < jobs; i++)
		if (!isnan(walkers[i].phi))
			walkers[i].node = climb_result(crew.rows, climbs[job++]);
	return jobs > 0;
}

const Node *
climb_to(Crew crew, Assumptions assumptions, Goal goal, const Node *from, double phi)
{
	Walker walker = {from, phi};

	advance(crew, assumptions, goal, &walker, 1);
	return walker.node;
}

const Node *
find_independence(Crew crew, Assumptions assumptions, const Node *independent)
{
	assumptions.theta = NAN;
	return climb_to(crew, assumptions, GOAL_NODE, independent,
					phi_of_tau((Posterior){crew.rows, assumptions}, 0));
}

NodeList
scan_dependence(Crew crew, Assumptions assumptions, const Node *independent)
{
	NodeList scan = node_list_create();
	const Node *independence = find_independence(crew, assumptions, independent);
	const Node *heads[WAYS] = {independence, independence};

	assumptions.theta = NAN;
	if (independence->is_found)
		node_list_add(&scan, independence);
	for (size_t step = 0; step < COUNT_OF(scanned_taus[0]); step++)
	{
		Walker walkers[WAYS];

		/* A tau outside the copula's range gives a phi of NAN. */
		for (int way = 0; way < WAYS; way++)
			walkers[way] = (Walker){heads[way], phi_of_tau((Posterior){crew.rows, assumptions},
														   scanned_taus[way][step])};
		advance(crew, assumptions, GOAL_NODE, walkers, WAYS);
		for (int way = 0; way < WAYS; way++)
			if (!isnan(walkers[way].phi) && walkers[way].node->is_found)
				node_list_add(&scan, heads[way] = walkers[way].node);
	}
	sort_by_phi(scan.items, scan.count, NULL);
	return scan;
}

/* Goes most of the way to a fixed theta with phi as a parameter, which allows short steps. */
static const Node *
approach_theta(Crew crew, Assumptions assumptions, NodeList scan)
{
	double lowest = copula_lowest_tau(assumptions.family, crew.rows->equations);
	double tau = copula_tau(assumptions.family, assumptions.theta);
	double phi = phi_of_tau((Posterior){crew.rows, assumptions},
							fmin(fmax(tau, lowest + 1e-6), HIGHEST_TAU - 1e-6));
	const Node *nearest = scan.items[0];

	for (size_t i = 1; i < scan.count; i++)
		if (fabs(phi_of(scan.items[i]) - phi) < fabs(phi_of(nearest) - phi))
			nearest = scan.items[i];
	assumptions.theta = NAN;
	return climb_to(crew, assumptions, GOAL_NODE, nearest, phi);
}

static NodeList
scan_tops(NodeList scan, Assumptions assumptions)
{
	NodeList tops = node_list_create();

	for (size_t i = 0; i < scan.count; i++)
		if ((i == 0 || !is_higher(&scan.items[i - 1], &scan.items[i], &assumptions)) &&
			(i + 1 == scan.count || !is_higher(&scan.items[i + 1], &scan.items[i], &assumptions)))
			node_list_add(&tops, scan.items[i]);
	return tops;
}

/* Whether one of the nodes is within `reach` of this one along phi, and has the same mode. */
static bool
is_known(NodeList nodes, const Node *node, double reach)
{
	size_t count = node->factor.rows;
	double *scores = NEW_ARRAY(double, count);

	for (size_t i = 0; i < nodes.count; i++)
	{
		if (fabs(phi_of(nodes.items[i]) - phi_of(node)) > reach)
			continue;
		node_scores(nodes.items[i], node->point, scores);
		if (dot(scores, scores, count) < 1)
			return true;
	}
	return false;
}

Peaks
find_peaks(Crew crew, Assumptions assumptions, NodeList scan, const Node *start)
{
	bool is_fixed = !isnan(assumptions.theta);
	NodeList starts = is_fixed ? node_list_create() : scan_tops(scan, assumptions);
	Peaks peaks = {node_list_create(), node_list_create()};
	Walker walkers[MOST_JOBS];

	if (is_fixed && scan.count > 0)
		node_list_add(&starts, approach_theta(crew, assumptions, scan));

	size_t own = starts.count;

	if (start)
		node_list_add(&starts, start);

	/* A fixed theta leaves phi without meaning, and all its peaks get the same. */
	for (size_t i = 0; i < starts.count; i++)
		walkers[i] = (Walker){starts.items[i], phi_of(starts.items[is_fixed ? 0 : i])};
	advance(crew, assumptions, GOAL_PEAK, walkers, starts.count);
	for (size_t i = 0; i < starts.count; i++)
	{
		const Node *peak = walkers[i].node;

		if (peak->is_found && isfinite(peak->phi_sd))
		{
			if (!is_known(peaks.found, peak, 0.01 * peak->phi_sd))
				node_list_add(&peaks.found, peak);
		}
		else if (i < own && starts.items[i]->is_found)
			node_list_add(&peaks.stranded, starts.items[i]);
	}
	sort_by_merit(peaks.found.items, peaks.found.count, &assumptions);
	sort_by_merit(peaks.stranded.items, peaks.stranded.count, &assumptions);
	return peaks;
}

const Node *
missed_peak(Peaks peaks, Assumptions assumptions)
{
	double least = node_merit(peaks.found.items[0], assumptions) -
				   (assumptions.has_priors ? TOLERABLE_DROP : 0);

	return peaks.stranded.count > 0 && node_merit(peaks.stranded.items[0], assumptions) > least
			   ? peaks.stranded.items[0]
			   : NULL;
}

size_t
rival_peaks(NodeList peaks, Assumptions assumptions)
{
	double least = node_merit(peaks.items[0], assumptions) - NEGLIGIBLE_DROP;

	while (node_merit(peaks.items[peaks.count - 1], assumptions) < least)
		peaks.count--;
	return peaks.count;
}

bool
share_place(const Grid *grid, const Node *a, const Node *b)
{
	return fabs(phi_of(a) - phi_of(b)) <= grid->spacing / 2;
}

/* From the place of the lattice that is nearest to a peak.  Keeps `*top` the greatest height. */
static void
walk_from_peak(Crew crew, Assumptions assumptions, const Node *peak, double phi, Grid *grid,
			   double *top)
{
	Walker walkers[WAYS] = {{peak, phi - grid->spacing}, {peak, phi}};
	double heights[WAYS] = {peak->height, peak->height};

	for (int step = 1; advance(crew, assumptions, GOAL_NODE, walkers, WAYS); step++)
		for (int way = 0; way < WAYS; way++)
		{
			Walker *walker = &walkers[way];

			if (isnan(walker->phi))
				continue;
			walker->phi += way ? grid->spacing : -grid->spacing;
			if (!walker->node->is_found || step > MOST_NODES_EACH_WAY)
			{
				grid->is_whole &= heights[way] < *top - TOLERABLE_DROP;
				walker->phi = NAN;
				continue;
			}
			heights[way] = walker->node->height;
			*top = fmax(*top, heights[way]);

			/* The walk from another peak may have been here. */
			bool is_new = !is_known(grid->nodes, walker->node, grid->spacing / 2);

			if (is_new)
				node_list_add(&grid->nodes, walker->node);
			if (!is_new || heights[way] < *top - NEGLIGIBLE_DROP)
				walker->phi = NAN;
		}
}

Grid
lay_grid(Crew crew, Assumptions assumptions, NodeList peaks)
{
	Grid grid = {node_list_create(), WIDEST_SPACING, true};
	double top = peaks.items[0]->height, origin = phi_of(peaks.items[0]);

	peaks.count = rival_peaks(peaks, assumptions);
	for (size_t i = 0; i < peaks.count; i++)
		grid.spacing = fmin(grid.spacing, SPACING_IN_SDS * peaks.items[i]->phi_sd);
	for (size_t i = 0; i < peaks.count && grid.spacing > 0; i++)
	{
		double place = round((phi_of(peaks.items[i]) - origin) / grid.spacing);

		walk_from_peak(crew, assumptions, peaks.items[i], origin + place * grid.spacing, &grid,
					   &top);
	}
	if (grid.nodes.count == 0)
		for (size_t i = 0; i < peaks.count; i++)
			node_list_add(&grid.nodes, peaks.items[i]);
	sort_by_phi(grid.nodes.items, grid.nodes.count, NULL);
	return grid;
}
