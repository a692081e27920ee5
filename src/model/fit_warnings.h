/*
 * fit_warnings.h
 *		A model of any kind holds the warnings of its fit.
 */
#ifndef ATTRIB_MODEL_FIT_WARNINGS_H
#define ATTRIB_MODEL_FIT_WARNINGS_H

#include "base/warnings.h"
#include "model/model.h"

extern Text model_encode_with_warnings(Model *model, const Table *warnings);
extern Table *model_warnings(const Model *model);

#endif
