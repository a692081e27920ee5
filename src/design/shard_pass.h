/*
 * shard_pass.h
 *		What a coordinator and its shards send each other in one pass of a fit.
 *
 *		request		format | kind | arguments, as text | the source's columns | history
 *		reply		digest of the shard's rows | answer
 *
 * store/shards.h describes the history and the answer.  Neither end trusts the other.
 */
#ifndef ATTRIB_DESIGN_SHARD_PASS_H
#define ATTRIB_DESIGN_SHARD_PASS_H

#include "design/frame.h"
#include "model/model.h"

#define MOST_FIT_ARGUMENTS 8

typedef struct ShardRequest
{
	Text kind;
	Text arguments[MOST_FIT_ARGUMENTS]; /* NO_TEXT for NULL, and after the last */
	InputRow input;
	Text history;
} ShardRequest;

/* The result borrows from `bytes`.  Its kind is not yet checked. */
extern ShardRequest shard_request_decode(Text bytes);
extern _Noreturn void reject_unknown_request(void);

/* A fit, and the rows of it that are here. */
typedef struct ShardJob
{
	Model *(*fit)(const void *setup, Collection *collection);
	const void *setup;
	Collection *collection;
} ShardJob;

extern Text shard_reply(ShardJob job, Text history);

/* Returns the reply of each shard that has rows. */
typedef TextList (*RequestSender)(void *context, Text request);

/* Runs a job that has no rows, and sends `request` with the history of each pass. */
extern Model *coordinate_fit(ShardJob job, const ShardRequest *request, RequestSender send,
							 void *context);

#endif
