/*
 * contribution.h
 *		The sales that each ad-day owes to its spend, measured against another path of spend.
 */
#ifndef ATTRIB_TVC_CONTRIBUTION_H
#define ATTRIB_TVC_CONTRIBUTION_H

#include "tvc/sales.h"

typedef struct Contribution
{
	SalesModel sales;
	UnitIndex ads;
	AdTable table;
	double factor; /* the other path is this times the input `basis` */
	size_t basis;
} Contribution;

/* `column` holds the other path's cost; with NO_TEXT that is the actual cost. */
extern Contribution *contribution_plan(const Model *model, InputRow input, double factor,
									   Text column);

/* Takes some rows of the result, which last only for the call. */
typedef void (*TableSink)(const Table *table, void *context);

extern void contribution_scan(const Contribution *plan, Collection *collection, TableSink sink,
							  void *context);

#endif
