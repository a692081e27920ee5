/*
 * next_click.h
 *		The chance that a user's next click converts, for each channel.
 */
#ifndef ATTRIB_MIXTURE_NEXT_CLICK_H
#define ATTRIB_MIXTURE_NEXT_CLICK_H

#include "mixture/journey_model.h"
#include "mixture/score.h"

typedef struct ClickScorer
{
	JourneyModel journeys;
	DrawLanes draws;
} ClickScorer;

extern ClickScorer *click_scorer_create(const Model *model);

/* channel, probability.  `events` are in any order, and get sorted.  `next` lacks a channel. */
extern Table *next_click_table(const ClickScorer *scorer, Touch *events, size_t count, Touch next);

#endif
