/*
 * argument.h
 *		Reads times, flags, numbers and names from arguments of many types.
 *
 * Each reader has a check of the type, to call once, and a conversion for
 * every row.  Errors name the user's column where the argument is one.
 */
#ifndef ATTRIB_PG_ARGUMENT_H
#define ATTRIB_PG_ARGUMENT_H

#include "pg/pg.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "nodes/execnodes.h"
#include "utils/date.h"

#include "store/dictionary.h"

typedef struct Argument
{
	const char *label; /* column "revenue", or else argument "value" */
	Oid type;          /* beneath any domain */
	Oid collation;
	bool is_literal; /* cannot change from row to row */
} Argument;

/* `role` is the parameter's name.  Without `estate`, columns are not looked up. */
extern Argument argument_describe(const char *role, Node *expression, const EState *estate);
extern _Noreturn void reject_type(const Argument *argument, const char *hint);
extern _Noreturn void reject_non_finite(const Argument *argument, const char *value);

/* A timestamp or date is taken as written, as if it were in UTC. */
extern void require_time_type(const Argument *argument);
extern Instant read_unusual_instant(const Argument *argument, Datum datum);

static inline Instant
read_instant(const Argument *argument, Datum datum)
{
	if (LIKELY(argument->type == TIMESTAMPTZOID || argument->type == TIMESTAMPOID) &&
		!TIMESTAMP_NOT_FINITE(DatumGetInt64(datum)))
		return DatumGetInt64(datum);
	return read_unusual_instant(argument, datum);
}

/* A boolean, a number that is 0 or 1, or text that spells one of them. */
extern void require_flag_type(const Argument *argument);
extern bool read_unusual_flag(const Argument *argument, Datum datum);

static inline bool
read_flag(const Argument *argument, Datum datum)
{
	return argument->type == BOOLOID ? DatumGetBool(datum) : read_unusual_flag(argument, datum);
}

/* A float8; NULL is 0. */
static inline double
read_finite(const Argument *argument, NullableDatum datum)
{
	double value = datum.isnull ? 0 : DatumGetFloat8(datum.value);

	if (UNLIKELY(!isfinite(value)))
		reject_non_finite(argument, isnan(value) ? "NaN" : "infinity");
	return value;
}

/* Whether it is text whose equality is not that of bytes, as with citext. */
extern bool is_loose_type(Oid type, Oid collation);

/* Names of things, from text, enums, whole numbers and the like. */
typedef struct NameReader
{
	Argument argument;
	bool is_utf8_text;
	bool is_loose;
	int16 type_length;
	bool by_value;
	FmgrInfo output;
	Dictionary *seen; /* the bytes of the datums met so far */
	Text *names;      /* by their code */
	size_t capacity;
} NameReader;

extern NameReader *name_reader_create(const Argument *argument);
extern Text read_unusual_name(NameReader *reader, Datum datum);

/* In UTF-8 and trimmed.  It lives at least as long as the datum. */
static inline Text
read_name(NameReader *reader, Datum datum)
{
	return reader->is_utf8_text ? text_trim(bytes_of(datum)) : read_unusual_name(reader, datum);
}

/* Orders two names as their type and collation do.  `reader` is a NameReader. */
extern int name_order(Text a, Text b, void *reader);

/* The bytes that a datum consists of.  `datum` must outlive them. */
extern Text datum_bytes(const Datum *datum, int16 type_length, bool by_value);

#endif
