/*
 * tvc.h
 *		The arguments that fit_tvc and fit_ad_response share.
 */
#ifndef ATTRIB_PG_TVC_H
#define ATTRIB_PG_TVC_H

#include "pg/pg.h"

#include "tvc/plan.h"

/* Reads knots, degree and penalty_order from argument `first` on.  NULL changes nothing. */
extern void read_spline_arguments(FunctionCallInfo fcinfo, int first, CurveOptions *options);

#endif
