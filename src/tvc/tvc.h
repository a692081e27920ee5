/*
 * tvc.h
 *		fit_tvc: any formula, with coefficients that are smooth curves in time.
 */
#ifndef ATTRIB_TVC_TVC_H
#define ATTRIB_TVC_TVC_H

#include "tvc/curves.h"
#include "tvc/pooled.h"

typedef struct TvcRequest
{
	Text formula;
	Text time_column;
	Text unit_column; /* or NO_TEXT */
	CurveFamily family;
	CurveOptions curves;

	Text trials;
	TextPairs reference;
	bool fetch_effects; /* from shards */
} TvcRequest;

extern const OptionSpec tvc_options[];
extern const ModelKind tvc_kind;

/* With the default of everything else. */
extern TvcRequest *tvc_request_create(Text formula, Text time_column, Text unit_column);

/* A request, resolved against the source's columns. */
typedef struct TvcSetup
{
	const TvcRequest *request;
	Layout *layout;
	Formula *formula;
	size_t trials_slot; /* or NO_SLOT */
} TvcSetup;

extern TvcSetup tvc_setup(const TvcRequest *request, InputRow input);

/* Whether a Pooled state holds all that the fit needs. */
extern bool tvc_needs_only_sums(const TvcSetup *setup);

/* The first returns NULL if a regressor is so far from 0 that the rows are needed. */
extern Model *tvc_fit_sums(const TvcSetup *setup, const Pooled *pooled);
extern Model *tvc_fit_rows(const TvcSetup *setup, Collection *collection);

/* The kinds of prediction that both kinds of model have. */
typedef enum CurvePrediction
{
	PREDICT_RESPONSE,
	PREDICT_LINK,
	PREDICT_EXTRAPOLATED,
	PREDICT_UNSEEN
} CurvePrediction;

extern CurvePrediction curve_prediction(PredictRequest request);

#endif
