/*
 * regression.h
 *		What the regression aggregates share with fit_regression.
 */
#ifndef ATTRIB_PG_REGRESSION_H
#define ATTRIB_PG_REGRESSION_H

#include "pg/pg.h"

#include "regression/study.h"

extern Study study_from_arguments(Method method, Text formula, NullableDatum options);

#endif
