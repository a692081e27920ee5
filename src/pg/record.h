/*
 * record.h
 *		Reads fields, by name, from a value of type record.
 */
#ifndef ATTRIB_PG_RECORD_H
#define ATTRIB_PG_RECORD_H

#include "pg/argument.h"

#include "model/field.h"

typedef struct RecordReader RecordReader;

extern InputRow record_columns(Datum record);

/* It lives in the current context, and looks for the fields anew when the row's type changes. */
extern RecordReader *record_reader_create(const Field *fields, size_t count);

/* The fields' values, or NULL if one is missing.  They go with the datum, or the next call. */
extern const FieldValue *record_read(RecordReader *reader, Datum record);

/* The same for a row that arrives as separate columns, whose type is first bound. */
extern InputRow row_columns(TupleDesc row);
extern void record_reader_bind(RecordReader *reader, TupleDesc type);
extern const FieldValue *record_read_columns(RecordReader *reader, const NullableDatum *columns);

#endif
