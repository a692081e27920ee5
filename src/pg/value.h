/*
 * value.h
 *		Input, output and caching for the types whose values have an envelope.
 *
 * The binary form is the stored bytes, and the text form their base64.
 */
#ifndef ATTRIB_PG_VALUE_H
#define ATTRIB_PG_VALUE_H

#include "pg/pg.h"

#include "access/detoast.h"

#include "base/envelope.h"

/* The bodies of a type's input and receive functions.  All types share the other two. */
extern Datum value_input(FunctionCallInfo fcinfo, const ValueType *type);
extern Datum value_receive(FunctionCallInfo fcinfo, const ValueType *type);

/* What was derived from a large value that arrives on every row.  Starts zeroed. */
typedef struct ValueCache
{
	void *derived;
	MemoryContext context;
	char toast_pointer[TOAST_POINTER_SIZE];
	char envelope[ENVELOPE_SIZE];
} ValueCache;

/*
 * Returns derive(bytes, argument), which runs only when the value is another
 * than last time, in a child of the context `parent` that also holds the bytes.
 */
extern void *value_cached(ValueCache *cache, MemoryContext parent, Datum value,
						  void *(*derive)(Text bytes, void *argument), void *argument);

#endif
