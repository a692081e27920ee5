/*
 * score.c
 *		The aggregate score_agg.
 */
#include "pg/aggregate.h"

#include "pg/rows.h"
#include "regression/score.h"

enum
{
	ACTUAL,
	PREDICTED
};

typedef struct ScoreState
{
	AggregateState base;
	Store store;
	uint64_t dropped_rows;
} ScoreState;

static void *
create_setup(const AggregateCall *call)
{
	require_flag_type(&call->arguments[ACTUAL]);
	return scored_format_create(call->identity);
}

static void
start(void *state, void *format)
{
	store_start(&((ScoreState *) state)->store, format);
}

static void
export_state(void *state, Writer *out)
{
	write_varint(out, ((ScoreState *) state)->dropped_rows);
	store_export(&((ScoreState *) state)->store, out);
}

static void
import_state(void *state, Reader *in)
{
	((ScoreState *) state)->dropped_rows += read_varint(in);
	store_import(&((ScoreState *) state)->store, in);
}

static const AggregateKind kind = {
	"score_agg", {"actual", "predicted"}, 0, sizeof(ScoreState), create_setup, start, export_state,
	import_state};

static inline bool
is_missing_flag(const Argument *argument, NullableDatum datum)
{
	Oid type = argument->type;

	return datum.isnull || ((type == TEXTOID || type == VARCHAROID || type == BPCHAROID) &&
							text_trim(text_from_datum(datum.value)).length == 0);
}

PG_FUNCTION_INFO_V1(attrib_score_add);
Datum
attrib_score_add(PG_FUNCTION_ARGS)
{
	ScoreState *state = aggregate_state(fcinfo, &kind);
	const Argument *arguments = state->base.call->arguments;

	if (is_missing_flag(&arguments[ACTUAL], fcinfo->args[1 + ACTUAL]) ||
		PG_ARGISNULL(1 + PREDICTED))
	{
		state->dropped_rows++;
		PG_RETURN_POINTER(state);
	}

	Scored row = {read_finite(&arguments[PREDICTED], fcinfo->args[1 + PREDICTED]),
				  read_flag(&arguments[ACTUAL], PG_GETARG_DATUM(1 + ACTUAL)) ? 1 : -1};

	if (row.score < 0 || row.score > 1)
		FAIL(PROBLEM_OUT_OF_RANGE,
			 formatted("%s must lie between 0 and 1", arguments[PREDICTED].label),
			 formatted("One row has the value %g.", row.score),
			 "Pass a probability, such as predict() gives for the kind 'response'.");
	memcpy(store_add(&state->store, sizeof row), &row, sizeof row);
	PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(attrib_score_combine);
Datum
attrib_score_combine(PG_FUNCTION_ARGS)
{
	return aggregate_combine(fcinfo, &kind);
}

PG_FUNCTION_INFO_V1(attrib_score_final);
Datum
attrib_score_final(PG_FUNCTION_ARGS)
{
	ScoreState *state = (ScoreState *) PG_GETARG_POINTER(0);

	if (store_row_count(&state->store) == 0)
		PG_RETURN_NULL();

	Score score = score_rows(&state->store, state->dropped_rows);

	return return_nested_row(fcinfo, score.totals, score.calibration);
}
