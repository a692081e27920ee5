/*
 * journey_fit.h
 *		Fits the mixture logit to the covariates of users' touches.
 */
#ifndef ATTRIB_MIXTURE_JOURNEY_FIT_H
#define ATTRIB_MIXTURE_JOURNEY_FIT_H

#include "journey/touch_log.h"
#include "mixture/mixture_fit.h"

typedef struct JourneyData
{
	TouchLog *log;
	const Roster *roster;
	CovariateRules rules;
	const char *outcome; /* for messages */
	bool has_clicks;
	bool has_seconds;
	bool has_brand;
} JourneyData;

extern Model *fit_journey_mixture(const JourneyData *data, const MixtureOptions *options);

#endif
