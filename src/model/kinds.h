/*
 * kinds.h
 *		The registry of the kinds of model.  Private to model/.
 */
#ifndef ATTRIB_MODEL_KINDS_H
#define ATTRIB_MODEL_KINDS_H

#include "model/model.h"

extern const ModelKind *kind_named(Text name);

#endif
