/*
 * model.c
 *		The type attrib.model, and the readers that every kind shares.
 */
#include "pg/model.h"

#include "pg/record.h"
#include "pg/rows.h"
#include "pg/value.h"

/* The fn_extra of predict. */
typedef struct PredictSite
{
	ValueCache cache;
	Text kind; /* the arguments as they were given */
	Text unseen;
	Datum row; /* the current one */
} PredictSite;

typedef struct Scorer
{
	Predictor *predictor;
	RecordReader *reader;
} Scorer;

Datum
model_datum(const Model *model)
{
	return bytes_datum(model_encode(model));
}

Model *
model_from_datum(Datum datum)
{
	return model_decode(bytes_of(datum));
}

PG_FUNCTION_INFO_V1(attrib_model_in);
Datum
attrib_model_in(PG_FUNCTION_ARGS)
{
	return value_input(fcinfo, &model_type);
}

PG_FUNCTION_INFO_V1(attrib_model_recv);
Datum
attrib_model_recv(PG_FUNCTION_ARGS)
{
	return value_receive(fcinfo, &model_type);
}

double
confidence_argument(FunctionCallInfo fcinfo, int n)
{
	double confidence = ARG_IS_DEFAULT(n) ? DEFAULT_CONFIDENCE : PG_GETARG_FLOAT8(n);

	if (!(confidence > 0 && confidence < 1))
		FAIL(PROBLEM_BAD_ARGUMENT, "confidence must lie between 0 and 1",
			 formatted("Its value is %g.", confidence), "Give 0.95 for 95%.");
	return confidence;
}

Datum
return_model_rows(FunctionCallInfo fcinfo, const char *reader)
{
	ReaderArguments arguments = {confidence_argument(fcinfo, 1)};

	return return_rows(fcinfo, PG_ARGISNULL(0) ? NULL
											   : model_read(model_from_datum(PG_GETARG_DATUM(0)),
															reader, &arguments));
}

DEFINE_MODEL_READER(coefficients)
DEFINE_MODEL_READER(effects)
DEFINE_MODEL_READER(metrics)

PG_FUNCTION_INFO_V1(attrib_model_summary);
Datum
attrib_model_summary(PG_FUNCTION_ARGS)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	Writer out = writer_create();

	model_kind(model)->summarize(model, &out);
	while (out.length > 0 && out.bytes[out.length - 1] == '\n')
		out.length--;
	return text_datum(writer_text(&out));
}

static void *
create_scorer(Text bytes, void *argument)
{
	static const char *const unseen_choices[] = {"error", "null", NULL};
	const PredictSite *site = argument;
	PredictRequest request = {
		from_server(site->kind),
		choose("choice for unseen levels:", from_server(site->unseen), unseen_choices) == 1,
		record_columns(site->row)};
	Scorer *scorer = NEW(Scorer);

	scorer->predictor = model_predictor(model_decode(bytes), request);
	scorer->reader =
		record_reader_create(scorer->predictor->fields, scorer->predictor->field_count);
	return scorer;
}

/* Keeps a copy of a text argument, and forgets the scorer when that changes. */
static inline void
follow_argument(FunctionCallInfo fcinfo, int n, Text fallback, Text *known)
{
	Text given = ARG_IS_DEFAULT(n) ? fallback : bytes_of(PG_GETARG_DATUM(n));

	if (LIKELY(known->bytes && text_equal(given, *known)))
		return;

	MemoryContext outer = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	Text old = *known;

	((PredictSite *) fcinfo->flinfo->fn_extra)->cache.derived = NULL;
	*known = text_copy(given);
	if (old.bytes)
		pfree((void *) old.bytes);
	MemoryContextSwitchTo(outer);
}

PG_FUNCTION_INFO_V1(attrib_predict);
Datum
attrib_predict(PG_FUNCTION_ARGS)
{
	FmgrInfo *function = fcinfo->flinfo;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();
	if (!function->fn_extra)
		function->fn_extra = MemoryContextAllocZero(function->fn_mcxt, sizeof(PredictSite));

	PredictSite *site = function->fn_extra;

	follow_argument(fcinfo, 2, TEXT("response"), &site->kind);
	follow_argument(fcinfo, 3, TEXT("error"), &site->unseen);
	site->row = PG_GETARG_DATUM(1);

	const Scorer *scorer =
		value_cached(&site->cache, function->fn_mcxt, PG_GETARG_DATUM(0), create_scorer, site);
	const FieldValue *values = record_read(scorer->reader, PG_GETARG_DATUM(1));
	double prediction = values ? scorer->predictor->predict(scorer->predictor, values) : NAN;

	if (isnan(prediction))
		PG_RETURN_NULL();
	PG_RETURN_FLOAT8(prediction);
}
