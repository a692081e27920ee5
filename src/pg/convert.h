/*
 * convert.h
 *		Turns a datum into the value of a field.
 */
#ifndef ATTRIB_PG_CONVERT_H
#define ATTRIB_PG_CONVERT_H

#include "pg/key.h"

#include "utils/typcache.h"

#include "model/field.h"

typedef enum Conversion
{
	FROM_FLOAT8,
	FROM_INT4,
	FROM_NAME,
	FROM_OTHER_NUMBER,
	FROM_TEXT_NUMBER,
	FROM_TIME,
	FROM_LOOSE_NAME, /* citext, or a nondeterministic collation */
	FROM_BOOLEAN_NAME,
	FROM_PRINTED_NAME, /* a float, money or date, whose output function depends on settings */
	FROM_KEY,
	FROM_ARRAY
} Conversion;

typedef struct Converter
{
	Conversion conversion;
	bool may_be_blank;
	Argument argument;
	NameReader *names;
	KeyReader keys;
	struct Converter *element; /* of an array */
	const TypeCacheEntry *element_type;
} Converter;

extern InputType input_type(Oid type); /* of a type that is no domain */

/* Raises an error if the argument's type cannot supply the field. */
extern Converter converter_create(Argument argument, Field field);

extern bool is_blank_value(const Converter *converter, Datum datum);

/* Blank text is no number and no key. */
static inline bool
is_missing_value(const Converter *converter, NullableDatum datum)
{
	return datum.isnull || (converter->may_be_blank && is_blank_value(converter, datum.value));
}

extern void convert_unusual(const Converter *converter, Datum datum, FieldValue *value);

static ALWAYS_INLINE void
convert(const Converter *converter, Datum datum, FieldValue *value)
{
	if (LIKELY(converter->conversion == FROM_FLOAT8))
		value->number = read_finite(&converter->argument, (NullableDatum){datum});
	else if (converter->conversion == FROM_NAME)
		value->label = read_name(converter->names, datum);
	else if (converter->conversion == FROM_INT4)
		value->number = DatumGetInt32(datum);
	else
		convert_unusual(converter, datum, value);
}

#endif
