/*
 * profile.h
 *		What a fit keeps of its rows so that it can be drawn: residuals in bins,
 *		the ROC curve, calibration, and the density of a beta response.
 */
#ifndef ATTRIB_REGRESSION_PROFILE_H
#define ATTRIB_REGRESSION_PROFILE_H

#include "model/model.h"
#include "regression/fit.h"
#include "regression/ranking.h"

#define DENSITY_BINS 40

/* Rows whose two predictors are near each other, and so share one beta density. */
typedef struct DensityCell
{
	double weight;
	double eta[MOST_PREDICTORS]; /* weighted sums */
} DensityCell;

typedef struct Profile Profile;

extern Profile *profile_create(const Fit *fit);
extern void profile_add(Profile *profile, const Pass *pass); /* its loaded and predicted rows */
extern void profile_list_sums(Profile *profile, Shards *shards);
extern void model_put_profile(Model *model, const Profile *profile);
extern void model_put_ranking(Model *model, const Ranking *ranking);

extern Table *read_binned_residuals(const Model *model, const ReaderArguments *arguments);
extern Table *read_fitted_density(const Model *model, const ReaderArguments *arguments);
extern Table *read_roc(const Model *model, const ReaderArguments *arguments);
extern Table *read_calibration(const Model *model, const ReaderArguments *arguments);

#endif
