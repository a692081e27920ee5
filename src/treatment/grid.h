/*
 * grid.h
 *		Maps a treatment model's posterior along phi.
 *
 * Once phi is fixed the posterior is nearly normal, but along phi it can be skewed
 * or have two peaks, of which the one nearer to independence is often false.
 */
#ifndef ATTRIB_TREATMENT_GRID_H
#define ATTRIB_TREATMENT_GRID_H

#include "treatment/jobs.h"
#include "treatment/node.h"

typedef struct NodeList
{
	const Node **items;
	size_t count;
	size_t capacity;
} NodeList;

/* In each list the highest comes first. */
typedef struct Peaks
{
	NodeList found;
	NodeList stranded; /* nodes from which a climb failed */
} Peaks;

typedef struct Grid
{
	NodeList nodes; /* by phi; each stands for the half spacing on either side */
	double spacing;
	bool is_whole; /* it ends only where the posterior has become negligible */
} Grid;

/* One climb, from a node of any assumptions. */
extern const Node *climb_to(Crew crew, Assumptions assumptions, Goal goal, const Node *from,
							double phi);

/* The node at tau = 0, from the peak under a theta that is fixed at 0. */
extern const Node *find_independence(Crew crew, Assumptions assumptions, const Node *independent);

/* Nodes at set values of tau, in order, but for those that cannot be found. */
extern NodeList scan_dependence(Crew crew, Assumptions assumptions, const Node *independent);

/* Climbs from the scan's tops, or to a fixed theta, and from `start` unless it is NULL. */
extern Peaks find_peaks(Crew crew, Assumptions assumptions, NodeList scan, const Node *start);

/* A stranded node that is too high to overlook beside the peaks that were found, or NULL. */
extern const Node *missed_peak(Peaks peaks, Assumptions assumptions);

/* How many of them are not negligible beside the first. */
extern size_t rival_peaks(NodeList peaks, Assumptions assumptions);

extern Grid lay_grid(Crew crew, Assumptions assumptions, NodeList peaks);

/* With a delta, one phi can have two modes, in which the treatment's effect has opposite signs. */
extern bool share_place(const Grid *grid, const Node *a, const Node *b);

#endif
