/*
 * collect.c
 *		The part of an aggregate that collects columns of a record into a store.
 */
#include "pg/collect.h"

Collector
collector_create(void (*plan)(Collector *self, Layout *layout))
{
	return (Collector){.plan = plan, .arena = arena_current()};
}

static void
plan_layout(Collector *collector, Text columns, const AggregateCall *call)
{
	Arena *outer = arena_enter(collector->arena);

	collector->columns = text_copy(columns);

	Layout *layout = layout_create(decode_columns(collector->columns));

	collector->plan(collector, layout);
	layout_seal(layout, call->identity);
	layout->format->is_exported = call->is_partial;
	collector->reader = record_reader_create(layout->fields.items, layout->fields.count);
	collector->layout = layout;
	arena_enter(outer);
}

/* `columns` is needed only if the collector has no layout yet. */
static void
start_collection(CollectState *state, Text columns)
{
	Collector *collector = state->base.call->setup;

	if (!collector->layout)
		plan_layout(collector, columns, state->base.call);

	Arena *outer = arena_enter(state->arena);

	collection_start(&state->collection, collector->layout);
	state->collection.dropped_rows = state->null_records;
	state->null_records = 0;
	arena_enter(outer);
}

static void
add_null_records(CollectState *state, uint64_t count)
{
	*(state->collection.layout ? &state->collection.dropped_rows : &state->null_records) += count;
}

Datum
collect_row(FunctionCallInfo fcinfo, const AggregateKind *kind, int input)
{
	CollectState *state = aggregate_state(fcinfo, kind);
	const Collector *collector = state->base.call->setup;
	Datum record = PG_GETARG_DATUM(input + 1);

	if (UNLIKELY(PG_ARGISNULL(input + 1)))
	{
		add_null_records(state, 1);
		PG_RETURN_POINTER(state);
	}
	if (UNLIKELY(!state->collection.layout))
		start_collection(state,
						 collector->layout ? NO_TEXT : encode_columns(record_columns(record)));
	collection_add(&state->collection, record_read(collector->reader, record));
	PG_RETURN_POINTER(state);
}

void
collect_start(void *state, void *setup)
{
	((CollectState *) state)->arena = arena_current();
}

void
collect_export(void *state, Writer *out)
{
	CollectState *ours = state;
	const Collector *collector = ours->base.call->setup;

	write_varint(out, ours->null_records);
	write_text(out, ours->collection.layout ? collector->columns : TEXT(""));
	if (ours->collection.layout)
		collection_export(&ours->collection, out);
}

void
collect_import(void *state, Reader *in)
{
	CollectState *ours = state;
	const Collector *collector = ours->base.call->setup;

	add_null_records(ours, read_varint(in));

	Text columns = read_text(in);

	if (columns.length == 0)
		return;
	if (!ours->collection.layout)
		start_collection(ours, columns);
	if (!text_equal(columns, collector->columns))
		FAIL(PROBLEM_WRONG_TYPE, "the input rows do not all have the same columns",
			 .hint = "Pass the alias of one table or subquery.");
	collection_import(&ours->collection, in);
}
