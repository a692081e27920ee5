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

/* Borrows nothing from the design, which is a model's.  Adds the fields that it needs to a list. */
extern Coder *coder_create(const Design *design, FieldList *fields, bool unseen_is_null);

/* Takes a row.  An unseen level gives an error, or false if NULL was asked for. */
extern bool coder_load(Coder *coder, const FieldValue *values);

/* Of that row: x . b, and the sum of its offsets. */
extern double coder_times(const Coder *coder, const double *b);
extern double coder_offset(const Coder *coder);

/* Takes a row, and returns it in `block`, which is of the same design, or NULL.  This is slower. */
extern const Block *coder_read(Coder *coder, const FieldValue *values, Block *block);

#endif
