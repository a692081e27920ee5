/*
 * ad_curves.h
 *		The curves of an ad-response model, with those that follow from them.
 */
#ifndef ATTRIB_TVC_AD_CURVES_H
#define ATTRIB_TVC_AD_CURVES_H

#include "model/model.h"

extern Table *read_ad_curves(const Model *model, const ReaderArguments *arguments);

#endif
