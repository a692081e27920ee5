/*
 * group_fit.h
 *		The final function of an aggregate that fits a model to the rows it collected.
 */
#ifndef ATTRIB_PG_GROUP_FIT_H
#define ATTRIB_PG_GROUP_FIT_H

#include "pg/collect.h"

#include "model/model.h"

typedef Model *(*GroupFit)(const void *setup, Collection *collection);

/* Fits in `scratch`, which it then empties.  With `may_fail`, bad data give a warning and NULL. */
extern Datum return_group_model(FunctionCallInfo fcinfo, GroupFit fit, Arena *scratch,
								bool may_fail);

#endif
