/*
 * ad_panel.h
 *		The panel of an ad-response fit, and what a budget needs to know of each ad.
 */
#ifndef ATTRIB_TVC_AD_PANEL_H
#define ATTRIB_TVC_AD_PANEL_H

#include "tvc/ad_days.h"
#include "tvc/equation.h"
#include "tvc/panel.h"

/* The terms but the intercept follow these, and then the instruments. */
enum
{
	RESPONSE_COLUMN = TIME_COLUMN + 1,
	SALES_COLUMN
};

static inline size_t
term_column(size_t term)
{
	return term == TERM_INTERCEPT ? ALL_ONES : SALES_COLUMN + term;
}

typedef struct AdProfile
{
	double recent_cost; /* a day's mean, over the table's last days */
	bool never_sells;   /* on its fitted rows, of which it has some */

	/* These describe the ad's own last rows, or of them those with spend. */
	AdDay typical;
	double lag_gap; /* the mean of ln(1 + sales), less its value at the mean sales */
	double lag_variance;
} AdProfile;

typedef struct AdPanel
{
	Panel *panel;
	const AdProfile *profiles; /* by unit */
	const bool *is_zero;       /* by term: it is 0 on every row */
	double least_sales;
	double least_positive_sales;
	uint64_t selling_rows;
	double unpaid_sales; /* on days without spend */
	uint64_t null_rows;
	uint64_t zero_rows; /* that the paper's model cannot take */
	uint64_t unlagged_rows;
	uint64_t late_rows; /* see ad_calendar.h */
} AdPanel;

extern AdPanel ad_panel_create(const AdTable *table, const AdTerms *terms, Collection *collection,
							   const Frame *frame, size_t recent_days);

#endif
