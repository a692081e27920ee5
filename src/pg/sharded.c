/*
 * sharded.c
 *		Both ends of a pass over shards: the coordinator's request, and attrib.shard_agg.
 *
 *		request		format | kind | arguments, as text | the source's columns | history
 *		result		digest of the shard's rows | answer
 *
 * Citus takes a new snapshot for each pass, so the digests must not change.
 */
#include "pg/sharded.h"

#include "utils/lsyscache.h"

#include "base/tasks.h"
#include "pg/collect.h"
#include "pg/shard_query.h"

#define REQUEST_FORMAT 1
#define REQUEST_NAME "shard request"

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

typedef struct Job
{
	const ShardedPlan *plan;
	Collection *collection;
	Model *model;

	/* The rest is the coordinator's. */
	const ShardQuery *query;
	Text request; /* without the history */
	uint64_t passes;
	uint64_t digest;
	Arena *answers; /* of the last pass */
} Job;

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

typedef struct Digest
{
	const Layout *layout;
	uint64_t sum;
} Digest;

static ShardedPlan
plan_create(const ShardedKind *kind, FunctionCallInfo fcinfo, InputRow input, uint64_t identity)
{
	ShardedPlan plan = {kind};

	plan.setup = kind->plan(fcinfo, input, &plan.layout);
	layout_seal(plan.layout, identity);
	plan.columns = columns_read_by(plan.layout, &plan.column_count);
	return plan;
}

static void
run_job(void *context, Shards *shards)
{
	Job *job = context;

	job->collection->shards = shards;
	job->model = job->plan->kind->fit(job->plan->setup, job->collection);
}

static Text
write_request(const ShardedKind *kind, FunctionCallInfo fcinfo, InputRow input)
{
	Writer out = writer_create();

	write_varint(&out, REQUEST_FORMAT);
	write_text(&out, text_of(kind->name));
	for (int i = 0; i < MOST_FIT_ARGUMENTS && kind->argument_types[i]; i++)
	{
		Oid output;
		bool is_varlena;

		getTypeOutputInfo(kind->argument_types[i], &output, &is_varlena);
		write_varint(&out, PG_ARGISNULL(i + 1));
		if (!PG_ARGISNULL(i + 1))
			write_text(&out,
					   from_server(text_of(OidOutputFunctionCall(output, PG_GETARG_DATUM(i + 1)))));
	}
	write_text(&out, encode_columns(input));
	return writer_text(&out);
}

static TextList
ask_shards(void *context, Text history)
{
	Job *job = context;

	if (job->answers)
		arena_destroy(job->answers);
	job->answers = arena_create();

	Arena *outer = arena_enter(job->answers);
	Writer request = writer_create();
	uint64_t digest = 0;

	progress_stage(formatted("pass %d on shards", (int) job->passes + 1), 0);
	write_bytes(&request, job->request.bytes, job->request.length);
	write_bytes(&request, history.bytes, history.length);

	TextList results = shard_query_run(job->query, writer_text(&request));
	Text *answers = NEW_ARRAY(Text, results.count);

	arena_enter(outer);
	for (size_t i = 0; i < results.count; i++)
	{
		Reader in = reader_of(results.items[i], "shard message");

		digest += read_fixed(&in);
		answers[i] = (Text){(const char *) in.next, reader_remaining(&in)};
	}
	if (job->passes++ > 0 && digest != job->digest)
		reject_changed_rows();
	job->digest = digest;
	return (TextList){answers, results.count};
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
	Job job = {&plan, NEW(Collection), .query = query,
			   .request = write_request(kind, fcinfo, source->input)};

	/* A column of the wrong type fails here, before any shard is asked. */
	record_reader_bind(record_reader_create(layout->fields.items, layout->fields.count),
					   source->columns);
	if (!shard_query_prepare(query, plan.columns, plan.column_count, key))
		return NULL;
	collection_start(job.collection, layout);
	shards_coordinate(run_job, ask_shards, &job);
	return job.model;
}

static const ShardedKind *
read_kind(Reader *in)
{
	Text name = read_varint(in) == REQUEST_FORMAT ? read_text(in) : NO_TEXT;

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (text_equal(name, text_of(kinds[i]->name)))
			return kinds[i];
	FAIL(PROBLEM_UNSUPPORTED, "shard_agg does not know this request",
		 .hint = "Only fits call it. Install the same version of attrib on every server.");
}

static FunctionCallInfo
read_arguments(Reader *in, const ShardedKind *kind)
{
	FunctionCallInfo call = palloc0(SizeForFunctionCallInfo(1 + MOST_FIT_ARGUMENTS));

	call->args[call->nargs++].isnull = true;
	for (int i = 0; i < MOST_FIT_ARGUMENTS && kind->argument_types[i]; i++)
	{
		NullableDatum *argument = &call->args[call->nargs++];
		Oid input, parameter;

		argument->isnull = read_varint(in) != 0;
		if (argument->isnull)
			continue;

		Text text = read_text(in);

		if (!text_is_valid(text))
			reader_reject(in, "An argument is not UTF-8.");
		getTypeInputInfo(kind->argument_types[i], &input, &parameter);
		argument->value = OidInputFunctionCall(input, to_server(text), parameter, -1);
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
	Reader in = reader_of(call->constants[0].isnull ? TEXT("") : bytes_of(call->constants[0].value),
						  REQUEST_NAME);
	const ShardedKind *kind = read_kind(&in);
	FunctionCallInfo arguments = read_arguments(&in, kind);

	setup->plan = plan_create(kind, arguments, decode_columns(read_text(&in)), call->identity);
	setup->history = (Text){(const char *) in.next, reader_remaining(&in)};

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

/* Codes depend on the order of arrival, so labels count by their text. */
static void
digest_rows(const char *row, size_t count, void *context)
{
	Digest *digest = context;
	const Layout *layout = digest->layout;

	for (; count > 0; count--, row += layout->format->row_size)
	{
		uint64_t hash = hash_text((Text){row, code_offset(layout, 0)});

		for (size_t i = 0; i < layout->labels.count; i++)
			hash = hash_mix(hash) ^
				   hash_text(layout->format->dictionaries[i]->entries[row_code(layout, row, i)]);
		digest->sum += hash_mix(hash);
	}
}

PG_FUNCTION_INFO_V1(attrib_shard_final);
Datum
attrib_shard_final(PG_FUNCTION_ARGS)
{
	ShardState *state = (ShardState *) PG_GETARG_POINTER(0);
	const ShardSetup *setup = state->base.call->setup;
	Job job = {&setup->plan, &state->collection};
	Digest digest = {setup->plan.layout, state->collection.dropped_rows};
	Writer result = writer_create();

	store_scan(&state->collection.store, digest_rows, &digest);
	write_fixed(&result, digest.sum);

	Text answer = shards_answer(run_job, setup->history, &job);

	write_bytes(&result, answer.bytes, answer.length);
	return bytes_datum(writer_text(&result));
}
