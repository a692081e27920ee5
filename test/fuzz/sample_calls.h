/*
 * sample_calls.h
 *		Calls of fits, spelt as text.  Parts end with "#", and the options come last.
 */
#ifndef ATTRIB_TEST_SAMPLE_CALLS_H
#define ATTRIB_TEST_SAMPLE_CALLS_H

#include "fuzz.h"

#include "regression/study.h"
#include "tvc/tvc.h"

/* A digit for each of the family, knots, degree and penalty; then formula, time and unit. */
extern TvcRequest *parse_tvc_call(Text call);

/* A digit for one of the first `methods`; then the formula. */
extern Study *parse_study_call(Text call, size_t methods);

#endif
