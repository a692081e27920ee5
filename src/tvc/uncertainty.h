/*
 * uncertainty.h
 *		The covariance of an estimate, and the test of whether each curve varies.
 */
#ifndef ATTRIB_TVC_UNCERTAINTY_H
#define ATTRIB_TVC_UNCERTAINTY_H

#include "tvc/estimate.h"

typedef enum BandKind
{
	BANDS_MODEL,
	BANDS_CLUSTER
} BandKind;

extern const char *const band_kind_names[];

typedef struct Uncertainty
{
	BandKind kind;
	Matrix covariance; /* of the reported curves, in the estimate's coordinates */
	Matrix scores;     /* the covariance of the plain fit's raw scores */
} Uncertainty;

/* Only model bands without a first stage need no panel. */
extern Uncertainty estimate_uncertainty(const Panel *panel, const Estimate *estimate,
										BandKind kind);

typedef struct VaryingTest
{
	double statistic;
	double df;
	double p_value;
} VaryingTest;

/* By regressor; all NAN for one without a curve. */
extern VaryingTest *test_varying(const Estimate *estimate, const Uncertainty *uncertainty);

#endif
