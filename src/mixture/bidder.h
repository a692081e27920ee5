/*
 * bidder.h
 *		The part of predict() that both kinds of mixture share: finding the user.
 */
#ifndef ATTRIB_MIXTURE_BIDDER_H
#define ATTRIB_MIXTURE_BIDDER_H

#include "design/layout.h"
#include "mixture/mixture_model.h"

typedef struct Bidder Bidder;

/* Adds to `fields` those of the user, unless the request or the model has no use for them. */
extern Bidder *bidder_create(const Model *model, const Mixture *mixture, PredictRequest request,
							 Text user_column, FieldList *fields);

/* For a row with the source's `columns`.  An unknown or NULL user is a stranger. */
extern double bidder_score(const Bidder *bidder, const FieldValue *values, double offset,
						   const double *columns);

#endif
