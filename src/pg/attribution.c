/*
 * attribution.c
 *		The readers of attrib.paths.  Each gives no rows for NULL paths.
 */
#include "pg/options.h"
#include "pg/rows.h"

#include "attribution/credit.h"
#include "attribution/describe.h"
#include "attribution/markov.h"
#include "journey/transform.h"

#define DEFAULT_MAX_MEMORY 4

static const Paths *
paths_argument(FunctionCallInfo fcinfo, int n)
{
	return PG_ARGISNULL(n) ? NULL : paths_open(bytes_of(PG_GETARG_DATUM(n)));
}

static size_t
memory_argument(FunctionCallInfo fcinfo, int n)
{
	return require_memory("memory",
						  PG_ARGISNULL(n) ? default_markov_options.memory : PG_GETARG_INT32(n));
}

/* markov(paths, memory, resamples, confidence, seed) */
PG_FUNCTION_INFO_V1(attrib_markov);
Datum
attrib_markov(PG_FUNCTION_ARGS)
{
	const Paths *paths = paths_argument(fcinfo, 0);
	const MarkovOptions *usual = &default_markov_options;
	MarkovOptions options = {.memory = (int64_t) memory_argument(fcinfo, 1),
							 .resamples = PG_ARGISNULL(2) ? usual->resamples : PG_GETARG_INT32(2),
							 .confidence =
								 PG_ARGISNULL(3) ? usual->confidence : PG_GETARG_FLOAT8(3),
							 .seed = PG_ARGISNULL(4) ? usual->seed : PG_GETARG_INT64(4)};

	return return_rows(fcinfo, paths ? markov_table(paths, &options) : NULL);
}

/* credit(paths, model, options) */
PG_FUNCTION_INFO_V1(attrib_credit);
Datum
attrib_credit(PG_FUNCTION_ARGS)
{
	const Paths *paths = paths_argument(fcinfo, 0);
	CreditModel model =
		PG_ARGISNULL(1) ? CREDIT_ALL
						: choose("model", text_from_datum(PG_GETARG_DATUM(1)), credit_model_names);
	CreditOptions options = default_credit_options;

	OPTIONS_READ(fcinfo->args[2], {credit_options, &options});
	return return_rows(fcinfo, paths ? credit_table(paths, model, &options) : NULL);
}

/* transitions(paths, memory) */
PG_FUNCTION_INFO_V1(attrib_transitions);
Datum
attrib_transitions(PG_FUNCTION_ARGS)
{
	const Paths *paths = paths_argument(fcinfo, 0);
	size_t memory = memory_argument(fcinfo, 1);

	return return_rows(fcinfo, paths ? transition_table(chain_build(paths, memory)) : NULL);
}

/* what_if(paths, without, memory) */
PG_FUNCTION_INFO_V1(attrib_what_if);
Datum
attrib_what_if(PG_FUNCTION_ARGS)
{
	const Paths *paths = paths_argument(fcinfo, 0);
	TextList without = PG_ARGISNULL(1) ? (TextList){0} : text_list_from_array(PG_GETARG_DATUM(1));
	size_t memory = memory_argument(fcinfo, 2);

	return return_rows(fcinfo, paths ? what_if_table(paths, without, memory) : NULL);
}

/* markov_orders(paths, max_memory, seed, held_out) */
PG_FUNCTION_INFO_V1(attrib_markov_orders);
Datum
attrib_markov_orders(PG_FUNCTION_ARGS)
{
	const Paths *paths = paths_argument(fcinfo, 0);
	size_t max_memory =
		require_memory("max_memory", PG_ARGISNULL(1) ? DEFAULT_MAX_MEMORY : PG_GETARG_INT32(1));
	int64 seed = PG_ARGISNULL(2) ? default_markov_options.seed : PG_GETARG_INT64(2);

	return return_rows(
		fcinfo, paths ? orders_table(paths, paths_argument(fcinfo, 3), max_memory, seed) : NULL);
}

PG_FUNCTION_INFO_V1(attrib_list_paths);
Datum
attrib_list_paths(PG_FUNCTION_ARGS)
{
	const Paths *paths = paths_argument(fcinfo, 0);

	return return_rows(fcinfo, paths ? path_table(paths) : NULL);
}

PG_FUNCTION_INFO_V1(attrib_paths_metrics);
Datum
attrib_paths_metrics(PG_FUNCTION_ARGS)
{
	const Paths *paths = paths_argument(fcinfo, 0);

	return return_rows(fcinfo, paths ? paths_metrics(paths) : NULL);
}

PG_FUNCTION_INFO_V1(attrib_paths_summary);
Datum
attrib_paths_summary(PG_FUNCTION_ARGS)
{
	return text_datum(paths_summary(paths_argument(fcinfo, 0)));
}

/* transform(paths, options) */
PG_FUNCTION_INFO_V1(attrib_transform);
Datum
attrib_transform(PG_FUNCTION_ARGS)
{
	const Paths *paths = paths_argument(fcinfo, 0);
	Transform transform = {0};

	OPTIONS_READ(fcinfo->args[1], {transform_options, &transform});
	if (!paths)
		PG_RETURN_NULL();
	return bytes_datum(paths_transform(paths, &transform));
}
