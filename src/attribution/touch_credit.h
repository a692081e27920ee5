/*
 * touch_credit.h
 *		Shares each of a user's conversions among that user's rows.
 */
#ifndef ATTRIB_ATTRIBUTION_TOUCH_CREDIT_H
#define ATTRIB_ATTRIBUTION_TOUCH_CREDIT_H

#include "attribution/credit.h"
#include "journey/journey.h"

/* What Markov or Shapley credit learns from a summary of all users. */
typedef struct ChannelParts ChannelParts;

extern ChannelParts *channel_parts_create(const Paths *paths, CreditModel model,
										  const CreditOptions *options);

typedef struct TouchModel
{
	CreditModel model;
	Rules rules;
	ChannelParts *parts; /* for Markov and Shapley */
	double *weights;
	size_t capacity;
} TouchModel;

extern TouchModel touch_model_create(CreditModel model, const CreditOptions *options);

/*
 * Finishes a started walk, and adds each event's credit to credit[event->row].
 * A conversion without touches keeps its own value.
 */
extern void credit_touches(TouchModel *model, JourneyWalk *walk, double *credit);

#endif
