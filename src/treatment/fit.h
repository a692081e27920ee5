/*
 * fit.h
 *		The steps of a treatment fit.  Private to treatment/.
 */
#ifndef ATTRIB_TREATMENT_FIT_H
#define ATTRIB_TREATMENT_FIT_H

#include "treatment/design.h"
#include "treatment/model.h"
#include "treatment/sample.h"

typedef struct TreatmentFit
{
	const TreatmentOptions *options;
	const TreatmentDesign *design;
	Crew crew;
	Results *results;
} TreatmentFit;

/* checks.c: each warns, or raises an error. */

extern void require_instruments(const TreatmentDesign *design);

/* The peak without selection, under the priors unless the method has none. */
extern const Node *fit_without_selection(const TreatmentFit *fit);

extern void judge_instruments(const TreatmentFit *fit, Posterior posterior, const Node *peak);
extern void judge_peaks(const TreatmentFit *fit, Posterior posterior, NodeList peaks);
extern void judge_direct_effects(const TreatmentFit *fit, Posterior posterior, Sample sample);

/* summaries.c: each adds to the results. */

/* How a set of points stands for a distribution. */
typedef struct Spread
{
	Sample sample;
	bool is_normal; /* the points are a peak and short steps along the axes of its normal */
} Spread;

extern Spread spread_around(Posterior posterior, const Node *peak);

/* Returns the summary of the parameter that has converged least, and names that. */
extern DrawSummary add_parameters(const TreatmentFit *fit, Posterior posterior, Spread spread,
								  const char **worst);

/* All effects, or only the overall ATE and ATT.  Fills the ATE of each outcome. */
extern void add_effects(const TreatmentFit *fit, Assumptions assumptions, Spread spread,
						const char *method, bool is_main, double *ates);

extern void add_sensitivity(const TreatmentFit *fit, Assumptions assumptions, NodeList scan);

/* The estimators that assume selection on the covariates alone, where the arms overlap. */
extern void add_comparisons(const TreatmentFit *fit, const Frame *frame);

#endif
