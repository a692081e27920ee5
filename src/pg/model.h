/*
 * model.h
 *		Models as SQL values.
 */
#ifndef ATTRIB_PG_MODEL_H
#define ATTRIB_PG_MODEL_H

#include "pg/pg.h"

#include "model/model.h"

#define DEFAULT_CONFIDENCE 0.95

extern Model *model_from_datum(Datum datum);
extern double confidence_argument(FunctionCallInfo fcinfo, int n);

/* The body of a reader (model [, confidence]) that each kind lists in its TableReaders. */
extern Datum return_model_rows(FunctionCallInfo fcinfo, const char *reader);

/* Defines the C function attrib_model_NAME for such a reader, which must not be STRICT. */
#define DEFINE_MODEL_READER(name)                                                                  \
	PG_FUNCTION_INFO_V1(attrib_model_##name);                                                      \
	Datum attrib_model_##name(PG_FUNCTION_ARGS)                                                    \
	{                                                                                              \
		return return_model_rows(fcinfo, #name);                                                   \
	}

#endif
