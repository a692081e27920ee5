/*
 * model.c
 *		The type attrib.model, and the readers that every kind shares.
 */
#include "pg/model.h"

#include "pg/rows.h"
#include "pg/value.h"

#include "model/fit_warnings.h"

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
DEFINE_MODEL_READER(posterior)

PG_FUNCTION_INFO_V1(attrib_model_warnings);
Datum
attrib_model_warnings(PG_FUNCTION_ARGS)
{
	return return_rows(fcinfo, model_warnings(model_from_datum(PG_GETARG_DATUM(0))));
}

PG_FUNCTION_INFO_V1(attrib_model_summary);
Datum
attrib_model_summary(PG_FUNCTION_ARGS)
{
	return text_datum(model_summary(model_from_datum(PG_GETARG_DATUM(0))));
}
