/*
 * sales.h
 *		Expected sales, from which all contributions, returns and budgets follow.
 *
 *		E sales = exp(eta + ln k) - shift
 *
 * Where every day sells well, eta is the fit of ln(1 + sales), the shift is 1, and
 * k undoes the bias of the logarithm.  Elsewhere that would credit an ad that never
 * sells with a part of the 1.  So there eta comes from a quasi-Poisson fit of sales
 * on the same terms, with no shift, and such an ad has the effect -infinity.
 */
#ifndef ATTRIB_TVC_SALES_H
#define ATTRIB_TVC_SALES_H

#include "tvc/ad_panel.h"
#include "tvc/curves.h"

typedef struct SalesModel
{
	AdColumns *columns;
	AdTerms terms;
	const Scaling *scalings; /* by term */
	TextList ads;
	Surface surface;
	double shift;
	double log_smear;          /* ln k */
	const double *lag_offsets; /* by ad: see settle() */
} SalesModel;

/* Each ad's daily sales at the last date, once a daily cost c has lasted: A c^b - shift. */
typedef struct Responses
{
	TextList ads;
	double shift;
	double elasticity; /* on the same day */
	double carryover;
	const double *recent_costs;
	const double *log_scales; /* ln A; NAN for an ad without fitted rows */
	const double *exponents;  /* b; NAN where sales never settle */
	const double *idle_sales; /* at no cost; NAN where the fit saw no such day */
} Responses;

/* The quasi-Poisson fit, on the terms of the main plan. */
extern const Estimate *estimate_sales(const CurvePlan *main, const AdTerms *terms,
									  const AdPanel *rows, bool with_first_stage);

/* `estimate` is the main one, or the quasi-Poisson one. */
extern void put_sales_model(Model *model, Table *metrics, const AdTerms *terms, const AdPanel *rows,
							const Estimate *estimate, UnitEffects effects);

/* These raise an error, which names `reader`, for a model that has no expected sales. */
extern SalesModel model_sales(const Model *model, const char *reader);
extern const Responses *model_responses(const Model *model, const char *reader);

/* Whether the effect of spending nothing is known. */
extern bool knows_no_spend(const SalesModel *sales);

typedef struct Outlook
{
	double level;     /* expected sales + shift */
	double carryover; /* the part of a relative change that is left the next day */
} Outlook;

/*
 * Without the previous day's sales, this takes them to have been the same.  `x` is
 * scratch, with a place for each curve.
 */
extern Outlook sales_outlook(const SalesModel *sales, uint32_t ad, const AdDay *day, double *x);

static inline double
expected_sales(double level, double shift)
{
	return level < shift ? 0 : level - shift;
}

#endif
