/*
 * posterior.c
 *		attrib.posterior(model [, confidence]), which each Bayesian kind of model offers.
 */
#include "pg/model.h"

DEFINE_MODEL_READER(posterior)
