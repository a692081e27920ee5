/*
 * journey_model.h
 *		The kind of model "journey": a mixture logit on the covariates of touches.
 */
#ifndef ATTRIB_MIXTURE_JOURNEY_MODEL_H
#define ATTRIB_MIXTURE_JOURNEY_MODEL_H

#include "journey/covariates.h"
#include "mixture/mixture_model.h"

/* What the model holds beside its mixture.  Arrays go by channel. */
typedef struct JourneyFacts
{
	CovariateRules rules;
	TextList channels;
	bool is_pooled; /* the last channel stands for all others */
	const double *touches;
	const double *conversions;
	const double *rates; /* and then by draw, like the next */
	const double *asps;
} JourneyFacts;

extern const ModelKind journey_model_kind;

extern void model_put_journeys(Model *model, const JourneyFacts *facts, size_t draws);

typedef struct JourneyModel
{
	JourneyFacts facts;
	Mixture mixture;
	NameFinder *finder;
} JourneyModel;

extern JourneyModel journey_model_open(const Model *model);

/* Whether the covariate has a coefficient. */
extern bool journey_model_uses(const JourneyModel *journeys, Covariate covariate);

/* The channel's number.  An unknown one is pooled if it can be; else an error, or NO_CODE. */
extern uint32_t journey_channel(const JourneyModel *journeys, Text name, bool may_be_unknown);

/* In journey_predict.c. */
extern Predictor *journey_predictor_create(const Model *model, PredictRequest request);

#endif
