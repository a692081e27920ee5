/*
 * coder.h
 *		Keeps a design in a model, and codes one new row with it.
 */
#ifndef ATTRIB_DESIGN_CODER_H
#define ATTRIB_DESIGN_CODER_H

#include "design/block.h"
#include "model/model.h"

/* Uses a section of this name.  Getting a design checks it in full. */
extern void model_put_design(Model *model, const char *name, const Design *design);
extern Design *model_design(const Model *model, const char *name);

typedef struct Coder Coder;

/* For a design from model_design().  Adds the fields that it needs to a predictor's list. */
extern Coder *coder_create(const Design *design, FieldList *fields, bool unseen_is_null);

/* The row as a block of one.  An unseen level gives an error, or NULL if that was asked for. */
extern const Block *coder_read(Coder *coder, const FieldValue *values);

#endif
