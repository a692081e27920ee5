/*
 * shard_pass.c
 *		Both ends of a pass over shards.
 *
 * Citus takes a new snapshot for each pass, so the digests must not change.
 */
#include "design/shard_pass.h"

#include "base/tasks.h"

#define REQUEST_FORMAT 1

typedef struct RunningJob
{
	ShardJob job;
	Model *model;

	/* The rest is the coordinator's. */
	const ShardRequest *request;
	RequestSender send;
	void *context;
	uint64_t passes;
	uint64_t digest;
	Arena *replies; /* of the last pass */
} RunningJob;

typedef struct Digest
{
	const Layout *layout;
	uint64_t sum;
} Digest;

static Text
encode_request(const ShardRequest *request, Text history)
{
	Writer out = writer_create();

	write_varint(&out, REQUEST_FORMAT);
	write_text(&out, request->kind);
	for (const Text *text = request->arguments; text < request->arguments + MOST_FIT_ARGUMENTS;
		 text++)
	{
		write_varint(&out, text->bytes == NULL);
		if (text->bytes)
			write_text(&out, *text);
	}
	write_text(&out, encode_columns(request->input));
	write_bytes(&out, history.bytes, history.length);
	return writer_text(&out);
}

void
reject_unknown_request(void)
{
	FAIL(PROBLEM_UNSUPPORTED, "shard_agg does not know this request",
		 .hint = "Only fits call it. Install the same version of attrib on every server.");
}

static Text
read_rest(Reader *in)
{
	size_t length = reader_remaining(in);

	return (Text){read_bytes(in, length), length};
}

ShardRequest
shard_request_decode(Text bytes)
{
	Reader in = reader_of(bytes, "shard request");

	if (read_varint(&in) != REQUEST_FORMAT)
		reject_unknown_request();

	ShardRequest request = {read_text(&in)};

	for (Text *text = request.arguments; text < request.arguments + MOST_FIT_ARGUMENTS; text++)
	{
		*text = read_varint(&in) == 0 ? read_text(&in) : NO_TEXT;
		if (text->bytes && !text_is_valid(*text))
			reader_reject(&in, "An argument is not UTF-8.");
	}
	request.input = decode_columns(read_text(&in));
	request.history = read_rest(&in);
	return request;
}

static void
run_job(void *context, Shards *shards)
{
	RunningJob *running = context;
	ShardJob job = running->job;

	job.collection->shards = shards;
	running->model = job.fit(job.setup, job.collection);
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

Text
shard_reply(ShardJob job, Text history)
{
	Digest digest = {job.collection->layout, job.collection->dropped_rows};
	Writer reply = writer_create();

	store_scan(&job.collection->store, digest_rows, &digest);
	write_fixed(&reply, digest.sum);

	Text answer = shards_answer(run_job, history, &(RunningJob){job});

	write_bytes(&reply, answer.bytes, answer.length);
	return writer_text(&reply);
}

static TextList
ask_shards(void *context, Text history)
{
	RunningJob *running = context;

	if (running->replies)
		arena_destroy(running->replies);
	running->replies = arena_create();

	Arena *outer = arena_enter(running->replies);

	progress_stage(formatted("pass %d on shards", (int) running->passes + 1), 0);

	TextList replies = running->send(running->context, encode_request(running->request, history));
	Text *answers = NEW_ARRAY(Text, replies.count);
	uint64_t digest = 0;

	arena_enter(outer);
	for (size_t i = 0; i < replies.count; i++)
	{
		Reader in = reader_of(replies.items[i], "shard message");

		digest += read_fixed(&in);
		answers[i] = read_rest(&in);
	}
	if (running->passes++ > 0 && digest != running->digest)
		reject_changed_rows();
	running->digest = digest;
	return (TextList){answers, replies.count};
}

Model *
coordinate_fit(ShardJob job, const ShardRequest *request, RequestSender send, void *context)
{
	RunningJob running = {job, .request = request, .send = send, .context = context};

	shards_coordinate(run_job, ask_shards, &running);

	/* Readers trust a model, and this one rests on what other servers said. */
	value_check(model_encode(running.model), &model_type);
	return running.model;
}
