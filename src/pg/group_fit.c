/*
 * group_fit.c
 *		Fits one group's model, and returns it.
 */
#include "pg/group_fit.h"

#include "utils/memutils.h"

#include "model/fit_warnings.h"

/*
 * Turns an error in the group's data into a warning and NULL.  Such errors come
 * only from the core, between scans, so no subtransaction is needed.
 */
static Model *
fit_or_warn(GroupFit fit, CollectState *state)
{
	MemoryContext context = CurrentMemoryContext;
	Model *volatile model = NULL;

	PG_TRY();
	{
		model = fit(state->base.call->setup, &state->collection);
	}
	PG_CATCH();
	{
		if (geterrcode() != ERRCODE_DATA_EXCEPTION &&
			geterrcode() != ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);

		const ErrorData *error = CopyErrorData();

		FlushErrorState();
		WARN(formatted("a group has no model: %s",
					   text_copy(from_server(text_of(error->message))).bytes));
	}
	PG_END_TRY();
	return model;
}

Datum
return_group_model(FunctionCallInfo fcinfo, GroupFit fit, Arena *scratch, bool may_fail)
{
	CollectState *state = (CollectState *) PG_GETARG_POINTER(0);

	if (!state->collection.layout)
		PG_RETURN_NULL();

	Arena *outer = arena_enter(scratch);
	const Table *warnings = warnings_keep();
	Model *model =
		may_fail ? fit_or_warn(fit, state) : fit(state->base.call->setup, &state->collection);
	Text bytes = model ? model_encode_with_warnings(model, warnings) : NO_TEXT;

	arena_enter(outer);
	fcinfo->isnull = !model;

	Datum result = bytes_datum(bytes);

	MemoryContextReset((MemoryContext) scratch);
	return result;
}
