/*
 * posterior.h
 *		The table that posterior() returns, and the rule for fits that did not converge.
 *
 * A kind of model offers the table as a TableReader named "posterior".
 */
#ifndef ATTRIB_BAYES_POSTERIOR_H
#define ATTRIB_BAYES_POSTERIOR_H

#include "base/table.h"
#include "bayes/diagnostics.h"

#define NO_BOUNDS ((Bounds){NAN, NAN})

typedef struct PosteriorRow
{
	Text part;
	int component; /* from 1; 0 for none */
	Text term;
	Text level;
	DrawSummary summary; /* of all draws; an importance sampler has an ESS but no R-hat */
	Bounds interval;
	Bounds prior;   /* the prior's interval */
	bool converged; /* the fit as a whole */
} PosteriorRow;

extern Table *posterior_new(void);
extern void posterior_add(Table *posterior, const PosteriorRow *row);

/* For messages: "x", or "g" level "b". */
extern const char *describe_term(Text term, Text level);

/*
 * Rows that say `converged` = false may be shown, with a warning.  A model that
 * is kept must be asked for: without the option allow_unconverged this is an
 * error, so that a scheduled job fails visibly.  `detail` names the worst
 * quantity, and `hint` says what may help.
 */
extern void report_unconverged(bool returns_model, bool allow_unconverged, const char *detail,
							   const char *hint);

#endif
