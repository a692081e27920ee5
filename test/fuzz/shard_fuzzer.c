/*
 * shard_fuzzer.c
 *		The requests that shard_agg takes, and the replies that a coordinator takes.
 *
 * The input is a digit that chooses one of these, and then:
 *
 *		0	a call, which a coordinator fits on a shard that has the sample rows
 *		1	a request to that shard
 *		2	a call, and the replies to its first passes, each after a BOUNDARY
 *
 * A call is a digit that chooses a regression or curves, and then as in sample_calls.h.
 * With $SEED_FOLDER set, the first kind of input writes its messages there as the other two.
 */
#include <stdio.h>
#include <stdlib.h>

#include "sample_calls.h"

#include "../unit/check.h"
#include "../unit/sample_rows.h"
#include "base/hash.h"
#include "design/shard_pass.h"

#define BOUNDARY "\xFFpass"
#define ROWS 48

typedef struct Conversation
{
	Text forged;       /* the replies that are left */
	Writer transcript; /* as an input */
} Conversation;

static Model *
fit_study(const void *study, Collection *collection)
{
	return study_fit(study, collection);
}

static Model *
fit_curves(const void *setup, Collection *collection)
{
	return tvc_fit_rows(setup, collection);
}

static ShardJob
job_of(const ShardRequest *request, size_t rows)
{
	Text call = request->arguments[0];

	if (!call.bytes)
		reject_unknown_request();
	if (take_choice(&call, 2) == 0)
	{
		Study *study = parse_study_call(call, METHOD_LASSO);
		Layout *layout = layout_create(request->input);

		study_plan(study, layout);
		return (ShardJob){fit_study, study, sample_collection(layout, rows)};
	}

	TvcSetup *setup = NEW(TvcSetup);

	*setup = tvc_setup(parse_tvc_call(call), request->input);
	return (ShardJob){fit_curves, setup, sample_units(setup->layout, rows)};
}

static Text
answer(Text bytes)
{
	ShardRequest request = shard_request_decode(bytes);

	return shard_reply(job_of(&request, ROWS), request.history);
}

/* With no room to spare, so that the sanitizer sees a read past the end. */
static Text
take_message(Text *input)
{
	const char *found = memmem(input->bytes, input->length, BOUNDARY, strlen(BOUNDARY));
	size_t length = found ? (size_t) (found - input->bytes) : input->length;
	size_t taken = length + (found ? strlen(BOUNDARY) : 0);
	Text message = {memcpy(NEW_ARRAY(char, length), input->bytes, length), length};

	*input = (Text){input->bytes + taken, input->length - taken};
	return message;
}

static void
plant(char choice, Text seed)
{
	const char *folder = getenv("SEED_FOLDER");

	if (!folder)
		return;

	FILE *file = fopen(formatted("%s/%c-%zx", folder, choice, (size_t) hash_text(seed)), "w");

	insist(file && fputc(choice, file) != EOF && fwrite(seed.bytes, seed.length, 1, file) == 1 &&
			   fclose(file) == 0,
		   "a seed cannot be written");
}

static TextList
send_request(void *context, Text request)
{
	Conversation *conversation = context;
	Text *reply = NEW(Text);

	*reply =
		conversation->forged.length > 0 ? take_message(&conversation->forged) : answer(request);
	write_string(&conversation->transcript, BOUNDARY);
	write_bytes(&conversation->transcript, reply->bytes, reply->length);
	plant('1', request);
	plant('2', writer_text(&conversation->transcript));
	return (TextList){reply, 1};
}

static void
coordinate(void *input)
{
	Conversation conversation = {*(Text *) input, writer_create()};
	Text call = require_utf8(take_message(&conversation.forged));
	ShardRequest request = {TEXT("sample"), {call}, sample_input};

	write_bytes(&conversation.transcript, call.bytes, call.length);
	coordinate_fit(job_of(&request, 0), &request, send_request, &conversation);
}

/* A reply that depends on what fresh memory holds would show the server's to the caller. */
static void
serve(void *request)
{
	test_fresh_byte = 0x3F;

	Text reply = answer(*(Text *) request);

	test_fresh_byte = 0x40;
	insist(text_equal(reply, answer(*(Text *) request)), "a reply depends on fresh memory");
}

void
fuzz(Text input)
{
	size_t choice = take_choice(&input, 3);

	test_fresh_byte = 0;
	if (choice == 0)
		coordinate(&(Text){input.bytes, take_message(&(Text){input.bytes, input.length}).length});
	else
		attempt_on_forgery(choice == 1 ? serve : coordinate, &input);
}

/* Most of a message is numbers, which changing bytes rarely turns into odd ones. */
size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	Random random = random_stream(seed, 0);

	if (seed % 2 == 0 || size <= NUMBER_MAX_SIZE || size + NUMBER_MAX_SIZE > room)
		return LLVMFuzzerMutate(data, size, room);

	/* A number is one byte, or a zero and then a float. */
	size_t at = random_below(&random, size);
	uint8_t *zero = memrchr(data + at - LESSER(at, 8), 0, LESSER(at, 8) + 1);
	bool is_float = zero && zero + NUMBER_MAX_SIZE <= data + size;
	uint8_t *old = is_float ? zero : data + at;
	size_t old_size = is_float ? NUMBER_MAX_SIZE : 1;
	char odd[VARINT_MAX_SIZE];
	size_t odd_size = (size_t) (put_double(put_varint(odd, 0), odd_number(&random)) - odd);

	memmove(old + odd_size, old + old_size, (size_t) (data + size - old) - old_size);
	memcpy(old, odd, odd_size);
	return size + odd_size - old_size;
}
