/*
 * ad_response.h
 *		fit_ad_response: how sales answer to ad spend, and how that has changed.
 */
#ifndef ATTRIB_TVC_AD_RESPONSE_H
#define ATTRIB_TVC_AD_RESPONSE_H

#include "tvc/ad_days.h"
#include "tvc/curves.h"

typedef enum SalesScale
{
	SALES_AUTO,
	SALES_LOG,
	SALES_COUNTS
} SalesScale;

typedef struct AdRequest
{
	AdColumns columns;
	CurveOptions curves;
	bool compare;
	int sales_model;
	int64_t recent_days;
} AdRequest;

extern const OptionSpec ad_options[];
extern const ModelKind ad_response_kind;
extern const Column comparison_columns[6];

/* Our defaults, or those of the paper's literal model. */
extern AdRequest ad_default_request(bool paper);

extern Model *ad_response_fit(const AdRequest *request, AdTable *table, Collection *collection);

#endif
