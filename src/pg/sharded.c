/*
 * sharded.c
 *		Sends a fit's requests to the shards, where attrib.shard_agg replies.
 */
#include "pg/sharded.h"

#include "utils/lsyscache.h"

#include "pg/aggregate.h"
#include "pg/shard_query.h"

static const ShardedKind *const kinds[] = {&sharded_regression, &sharded_tvc};

/* What the coordinator and each shard derive alike from a fit's arguments. */
typedef struct ShardedPlan
{
	const ShardedKind *kind;
	void *setup;
	Layout *layout;
	size_t *columns; /* the source's that are read, in order */
	size_t column_count;
} ShardedPlan;

typedef struct ShardSetup
{
	ShardedPlan plan;
	RecordReader *reader;
	Text history;
} ShardSetup;

typedef struct ShardState
{
	AggregateState base;
	Collection collection;
} ShardState;

static ShardedPlan
plan_create(const ShardedKind *kind, FunctionCallInfo fcinfo, InputRow input, uint64_t identity)
{
	ShardedPlan plan = {kind};

	plan.setup = kind->plan(fcinfo, input, &plan.layout);
	layout_seal(plan.layout, identity);
	plan.columns = columns_read_by(plan.layout, &plan.column_count);
	return plan;
}

static ShardRequest
request_of(const ShardedKind *kind, FunctionCallInfo fcinfo, InputRow input)
{
	ShardRequest request = {text_of(kind->name), .input = input};

	for (int i = 0; i < MOST_FIT_ARGUMENTS && kind->argument_types[i]; i++)
	{
		Oid output;
		bool is_varlena;

		getTypeOutputInfo(kind->argument_types[i], &output, &is_varlena);
		if (!PG_ARGISNULL(i + 1))
			request.arguments[i] =
				from_server(text_of(OidOutputFunctionCall(output, PG_GETARG_DATUM(i + 1))));
	}
	return request;
}

static TextList
send_request(void *query, Text request)
{
	return shard_query_run(query, request);
}

Model *
fit_on_shards(const ShardedKind *kind, FunctionCallInfo fcinfo, const Source *source)
{
	ShardQuery *query = shard_query_open(source);

	if (!query)
		return NULL;

	ShardedPlan plan = plan_create(kind, fcinfo, source->input, 0);
	const Layout *layout = plan.layout;
	size_t key = layout->key_field == NO_SLOT
					 ? NO_SLOT
					 : input_find(source->input, layout->fields.items[layout->key_field].column);
	ShardRequest request = request_of(kind, fcinfo, source->input);
	ShardJob job = {kind->fit, plan.setup, NEW(Collection)};

	/* A column of the wrong type fails here, before any shard is asked. */
	record_reader_bind(record_reader_create(layout->fields.items, layout->fields.count),
					   source->columns);
	if (!shard_query_prepare(query, plan.columns, plan.column_count, key))
		return NULL;
	collection_start(job.collection, layout);
	return coordinate_fit(job, &request, send_request, query);
}

static const ShardedKind *
kind_named(Text name)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (text_equal(name, text_of(kinds[i]->name)))
			return kinds[i];
	reject_unknown_request();
}

static FunctionCallInfo
call_of(const ShardedKind *kind, const Text *arguments)
{
	FunctionCallInfo call = palloc0(SizeForFunctionCallInfo(1 + MOST_FIT_ARGUMENTS));

	call->args[call->nargs++].isnull = true;
	for (int i = 0; i < MOST_FIT_ARGUMENTS && kind->argument_types[i]; i++)
	{
		NullableDatum *argument = &call->args[call->nargs++];
		Oid input, parameter;

		getTypeInputInfo(kind->argument_types[i], &input, &parameter);
		argument->isnull = !arguments[i].bytes;
		if (!argument->isnull)
			argument->value = OidInputFunctionCall(input, to_server(arguments[i]), parameter, -1);
	}
	return call;
}

/* The aggregate's arguments, under the names that the source gave them. */
static TupleDesc
passed_columns(const AggregateCall *call, const ShardedPlan *plan)
{
	if (plan->column_count + 1 != (size_t) call->argument_count)
		FAIL(PROBLEM_BAD_ARGUMENT, "the columns of shard_agg do not match its request",
			 .hint = "Only fits call it.");

	TupleDesc row = CreateTemplateTupleDesc(call->argument_count - 1);

	for (int i = 1; i < call->argument_count; i++)
	{
		TupleDescInitEntry(row, (AttrNumber) i,
						   to_server(plan->layout->input.columns[plan->columns[i - 1]].name),
						   call->arguments[i].type, -1, 0);
		TupleDescInitEntryCollation(row, (AttrNumber) i, call->arguments[i].collation);
	}
	return row;
}

static void *
create_setup(const AggregateCall *call)
{
	ShardSetup *setup = NEW(ShardSetup);
	ShardRequest request = shard_request_decode(
		call->constants[0].isnull ? TEXT("") : bytes_of(call->constants[0].value));
	const ShardedKind *kind = kind_named(request.kind);

	setup->plan =
		plan_create(kind, call_of(kind, request.arguments), request.input, call->identity);
	setup->history = request.history;

	const Layout *layout = setup->plan.layout;

	layout->format->is_exported = call->is_partial;
	setup->reader = record_reader_create(layout->fields.items, layout->fields.count);
	record_reader_bind(setup->reader, passed_columns(call, &setup->plan));
	return setup;
}

static void
start_state(void *state, void *setup)
{
	collection_start(&((ShardState *) state)->collection, ((ShardSetup *) setup)->plan.layout);
}

static void
export_state(void *state, Writer *out)
{
	collection_export(&((ShardState *) state)->collection, out);
}

static void
import_state(void *state, Reader *in)
{
	collection_import(&((ShardState *) state)->collection, in);
}

static const AggregateKind shard_agg = {"shard_agg",        {"request"},  1,
										sizeof(ShardState), create_setup, start_state,
										export_state,       import_state};

PG_FUNCTION_INFO_V1(attrib_shard_add);
Datum
attrib_shard_add(PG_FUNCTION_ARGS)
{
	ShardState *state = aggregate_state(fcinfo, &shard_agg);
	const ShardSetup *setup = state->base.call->setup;

	setup->plan.kind->add(&state->collection, record_read_columns(setup->reader, fcinfo->args + 2));
	PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(attrib_shard_combine);
Datum
attrib_shard_combine(PG_FUNCTION_ARGS)
{
	return aggregate_combine(fcinfo, &shard_agg);
}

PG_FUNCTION_INFO_V1(attrib_shard_final);
Datum
attrib_shard_final(PG_FUNCTION_ARGS)
{
	ShardState *state = (ShardState *) PG_GETARG_POINTER(0);
	const ShardSetup *setup = state->base.call->setup;
	ShardJob job = {setup->plan.kind->fit, setup->plan.setup, &state->collection};

	return bytes_datum(shard_reply(job, setup->history));
}
