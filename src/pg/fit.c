/*
 * fit.c
 *		Both SQL forms of a fit, from one function.
 */
#include "pg/fit.h"

#include "pg/model.h"
#include "pg/progress.h"
#include "pg/rows.h"

#include "model/fit_warnings.h"

/* Releasing the fit's arena frees its rows and their files. */
static Text
run_fit(FunctionCallInfo fcinfo, const FitKind *kind, bool keeps_model)
{
	Arena *arena = arena_create();
	Arena *outer = arena_enter(arena);
	Text model;

	progress_begin(keeps_model ? kind->model_name : kind->rows_name);
	PG_TRY();
	{
		const Table *warnings = warnings_keep();

		model = model_encode_with_warnings(
			kind->fit(fcinfo, source_open(fcinfo->args[0]), keeps_model), warnings);
	}
	PG_FINALLY();
	{
		progress_end();
	}
	PG_END_TRY();
	arena_enter(outer);
	model = text_copy(model);
	arena_destroy(arena);
	return model;
}

Datum
fit_return_rows(FunctionCallInfo fcinfo, const FitKind *kind)
{
	const Model *model = model_decode(run_fit(fcinfo, kind, false));

	return return_rows(fcinfo,
					   model_read(model, kind->reader, &(ReaderArguments){DEFAULT_CONFIDENCE}));
}

Datum
fit_return_model(FunctionCallInfo fcinfo, const FitKind *kind)
{
	return bytes_datum(run_fit(fcinfo, kind, true));
}

Text
optional_text(FunctionCallInfo fcinfo, int n)
{
	Text text = ARG_IS_DEFAULT(n) ? NO_TEXT : text_trim(text_from_datum(PG_GETARG_DATUM(n)));

	return text.length > 0 ? text : NO_TEXT;
}

Text
required_text(FunctionCallInfo fcinfo, int n, const char *name)
{
	Text text = optional_text(fcinfo, n);

	if (!text.bytes)
		FAIL(PROBLEM_BAD_ARGUMENT, formatted("argument \"%s\" must not be NULL or blank", name),
			 .hint = "Pass it as a string in single quotes.");
	return text;
}
