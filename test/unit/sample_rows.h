/*
 * sample_rows.h
 *		Seeded rows for the C tests, with the columns that the fixtures were fitted on.
 */
#ifndef ATTRIB_TEST_SAMPLE_ROWS_H
#define ATTRIB_TEST_SAMPLE_ROWS_H

#include "model/field.h"

struct Layout;
struct Study;

extern const InputRow sample_input;

extern FieldValue *sample_row(size_t row, const Field *fields, size_t field_count);

/* Seals the layout, and collects the first rows. */
extern struct Collection *sample_collection(struct Layout *layout, size_t rows);
extern struct Collection *sample_units(struct Layout *layout, size_t rows); /* see tvc/units.h */

/* Values of attrib.model. */
extern Text sample_fit(struct Study *study);
extern Text sample_model(void);

#endif
