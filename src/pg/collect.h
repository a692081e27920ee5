/*
 * collect.h
 *		The part of an aggregate that collects columns of a record into a store.
 *
 * Such an aggregate has a setup that starts with a Collector, and takes the rest
 * of its AggregateKind from COLLECTING_AGGREGATE:
 *
 *		static const AggregateKind kind = {"logit_agg", {"formula", "input", "options"}, 1 | 4,
 *										   .create_setup = create_setup, COLLECTING_AGGREGATE};
 *
 * Its transition function returns collect_row(fcinfo, &kind, 1), and its final
 * function passes the state's collection to frame_create().
 */
#ifndef ATTRIB_PG_COLLECT_H
#define ATTRIB_PG_COLLECT_H

#include "pg/aggregate.h"

#include "design/frame.h"
#include "pg/record.h"

typedef struct Collector Collector;

/* The row's columns are known only from the first row, which a parallel leader may never see. */
struct Collector
{
	void (*plan)(Collector *self, Layout *layout); /* runs once, in the setup's arena */
	Arena *arena;
	Layout *layout;
	Text columns; /* the input, encoded for the leader */
	RecordReader *reader;
};

typedef struct CollectState
{
	AggregateState base;
	Collection collection; /* its layout is NULL while every record has been NULL */
	uint64_t null_records;
	Arena *arena;
} CollectState;

extern Collector collector_create(void (*plan)(Collector *self, Layout *layout));

/* `input` counts from 0 without the state, as AggregateKind's roles do. */
extern Datum collect_row(FunctionCallInfo fcinfo, const AggregateKind *kind, int input);

extern void collect_start(void *state, void *setup);
extern void collect_export(void *state, Writer *out);
extern void collect_import(void *state, Reader *in);

#define COLLECTING_AGGREGATE                                                                       \
	.state_size = sizeof(CollectState), .start = collect_start, .export = collect_export,          \
	.import = collect_import

#endif
