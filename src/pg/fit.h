/*
 * fit.h
 *		Both SQL forms of a fit, from one function.
 *
 *		static const FitKind tvc_fit = {"fit_tvc", "tvc_model", "curves", fit};
 *		DEFINE_FIT(tvc_fit, attrib_fit_tvc, attrib_tvc_model)
 *
 * Declare both VOLATILE PARALLEL UNSAFE and not STRICT, with the same arguments,
 * of which the first is the source.
 */
#ifndef ATTRIB_PG_FIT_H
#define ATTRIB_PG_FIT_H

#include "pg/source.h"

#include "model/model.h"

typedef struct FitKind
{
	const char *rows_name;
	const char *model_name;
	const char *reader; /* of the rows */

	/*
	 * It runs in an arena of its own, with progress reports on.  `keeps_model`
	 * tells *_model from fit_*, for a sampler that did not converge.
	 */
	Model *(*fit)(FunctionCallInfo fcinfo, const Source *source, bool keeps_model);
} FitKind;

extern Datum fit_return_rows(FunctionCallInfo fcinfo, const FitKind *kind);
extern Datum fit_return_model(FunctionCallInfo fcinfo, const FitKind *kind);

#define DEFINE_FIT(kind, rows_symbol, model_symbol)                                                \
	PG_FUNCTION_INFO_V1(rows_symbol);                                                              \
	PG_FUNCTION_INFO_V1(model_symbol);                                                             \
	Datum rows_symbol(PG_FUNCTION_ARGS)                                                            \
	{                                                                                              \
		return fit_return_rows(fcinfo, &(kind));                                                   \
	}                                                                                              \
	Datum model_symbol(PG_FUNCTION_ARGS)                                                           \
	{                                                                                              \
		return fit_return_model(fcinfo, &(kind));                                                  \
	}

/* Argument `n` as trimmed text.  NULL or a blank gives NO_TEXT, or an error that names it. */
extern Text optional_text(FunctionCallInfo fcinfo, int n);
extern Text required_text(FunctionCallInfo fcinfo, int n, const char *name);

#endif
