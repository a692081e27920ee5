/*
 * aggregate.c
 *		The plumbing that every aggregate shares.
 *
 * A state of type internal reaches a combine function only by way of the
 * serial and deserial functions.  So the latter passes the bytes through, and
 * combining imports them straight into the group's state, with no copy between.
 */
#include "pg/aggregate.h"

#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

/* Past this many distinct options, a setup is its group's own and counts toward work_mem. */
#define MOST_SHARED_CALLS 1000

/* The fn_extra of a transition or combine function. */
typedef struct CallSite
{
	CallSiteHead head;
	AggregateCall described; /* without constants or setup */
	int16 lengths[FUNC_MAX_ARGS];
	Dictionary *signatures;
	AggregateCall **calls; /* by the code of their signature */
	size_t capacity;
	Arena *hashed_states;
} CallSite;

static bool
is_constant(const AggregateKind *kind, int argument)
{
	return argument < MOST_AGGREGATE_ARGUMENTS && kind->constants >> argument & 1;
}

static const char *
role_of(const AggregateKind *kind, int argument)
{
	return argument < MOST_AGGREGATE_ARGUMENTS && kind->roles[argument] ? kind->roles[argument]
																		: "columns";
}

static void
describe_arguments(CallSite *site, FunctionCallInfo fcinfo)
{
	AggregateCall *call = &site->described;
	const Aggref *aggregate = AggGetAggref(fcinfo); /* NULL in a window */
	const EState *estate = aggregate ? ((PlanState *) fcinfo->context)->state : NULL;

	call->argument_count = PG_NARGS() - 1;
	call->arguments = NEW_ZEROS(Argument, call->argument_count);
	site->head.is_fixed = true;
	call->is_partial = aggregate && DO_AGGSPLIT_SERIALIZE(aggregate->aggsplit);
	for (int i = 0; i < call->argument_count; i++)
	{
		Node *expression = aggregate
							   ? (Node *) list_nth_node(TargetEntry, aggregate->args, i)->expr
							   : list_nth(castNode(FuncExpr, fcinfo->flinfo->fn_expr)->args, i + 1);

		call->arguments[i] = argument_describe(role_of(call->kind, i), expression, estate);
		site->lengths[i] = get_typlen(call->arguments[i].type);
		site->head.is_fixed &= !is_constant(call->kind, i) || call->arguments[i].is_literal;
	}
}

/* In a window, all arguments show the call's one collation, whichever of them it came from. */
static void
require_clear_collations(const AggregateCall *call)
{
	int loose = 0;

	for (const Argument *argument = call->arguments;
		 argument < call->arguments + call->argument_count; argument++)
		loose += OidIsValid(argument->collation) && type_is_collatable(argument->type) &&
				 !get_collation_isdeterministic(argument->collation);
	if (loose > 1)
		FAIL(PROBLEM_UNSUPPORTED,
			 formatted("%s as a window function cannot tell which argument has the "
					   "nondeterministic collation",
					   call->kind->name),
			 .hint = "Use GROUP BY, or pass lower(...) COLLATE \"default\".");
}

static CallSite *
call_site(FunctionCallInfo fcinfo, const AggregateKind *kind, bool has_arguments)
{
	FmgrInfo *function = fcinfo->flinfo;

	if (function->fn_extra)
		return function->fn_extra;

	MemoryContext outer = MemoryContextSwitchTo(function->fn_mcxt);
	CallSite *site = NEW(CallSite);

	site->described.kind = kind;
	site->signatures = dictionary_create();
	site->calls = NEW_ARRAY(AggregateCall *, 0);
	if (has_arguments)
		describe_arguments(site, fcinfo);
	if (has_arguments && !AggGetAggref(fcinfo))
		require_clear_collations(&site->described);
	temp_files_keep(function->fn_mcxt);
	MemoryContextSwitchTo(outer);
	return function->fn_extra = site;
}

/* Constant arguments are never passed by value: they are text, jsonb or intervals. */
static Text
signature_of_row(const CallSite *site, FunctionCallInfo fcinfo)
{
	const AggregateCall *call = &site->described;
	Writer out = writer_create();

	write_varint(&out, call->argument_count);
	for (int i = 0; i < call->argument_count; i++)
	{
		bool has_value = is_constant(call->kind, i) && !PG_ARGISNULL(i + 1);

		write_varint(&out, call->arguments[i].type);
		write_varint(&out, call->arguments[i].collation);
		write_varint(&out, has_value);
		if (has_value)
			write_text(&out, datum_bytes(&fcinfo->args[i + 1].value, site->lengths[i], false));
	}
	return writer_text(&out);
}

/* A call without its identity and setup. */
static AggregateCall *
read_signature(const CallSite *site, Text signature)
{
	Reader in = reader_of(signature, "aggregate state");
	const Argument *described = site->described.arguments; /* NULL in a combine function */
	AggregateCall *call = NEW(AggregateCall);

	*call = site->described;
	call->signature = text_copy(signature);
	call->argument_count = (int) read_varint(&in);
	call->arguments = NEW_ZEROS(Argument, GREATER(call->argument_count, MOST_AGGREGATE_ARGUMENTS));
	for (int i = 0; i < MOST_AGGREGATE_ARGUMENTS; i++)
		call->constants[i].isnull = true;
	for (int i = 0; i < call->argument_count; i++)
	{
		Argument *argument = &call->arguments[i];

		if (described)
			*argument = described[i];
		else
			argument->label = formatted("argument \"%s\"", role_of(call->kind, i));
		argument->type = (Oid) read_varint(&in);
		argument->collation = (Oid) read_varint(&in);
		if (read_varint(&in))
		{
			Text bytes = read_text(&in);

			call->constant_lengths[i] = get_typlen(argument->type);
			call->constants[i] = (NullableDatum){call->constant_lengths[i] == -1
													 ? bytes_datum(bytes)
													 : PointerGetDatum(text_copy(bytes).bytes),
												 false};
		}
	}
	return call;
}

static AggregateCall *
create_call(const CallSite *site, Text signature, Arena *arena)
{
	static uint32_t calls_made;
	Arena *outer = arena_enter(arena);
	AggregateCall *call = read_signature(site, signature);

	call->identity =
		(uint64_t) MyStartTimestamp << 32 ^ hash_mix((uint64_t) MyProcPid << 32 | calls_made++);
	call->setup = call->kind->create_setup(call);
	arena_enter(outer);
	return call;
}

static const AggregateCall *
find_call(CallSite *site, Text signature, Arena *group_arena)
{
	uint32_t code = dictionary_find(site->signatures, signature);

	if (code != NO_CODE)
		return site->calls[code];
	if (site->signatures->count == MOST_SHARED_CALLS)
		return create_call(site, signature, group_arena);

	AggregateCall *call = create_call(site, signature, site->signatures->arena);

	RESERVE(site->calls, site->capacity, site->signatures->count + 1);
	return site->calls[dictionary_code(site->signatures, signature)] = call;
}

static void
require_same_constants(const AggregateCall *call, const NullableDatum *values)
{
	for (int i = 0; i < call->argument_count; i++)
	{
		if (!is_constant(call->kind, i))
			continue;

		const NullableDatum *known = &call->constants[i];
		int16 length = call->constant_lengths[i];

		if (known->isnull != values[i].isnull ||
			(!known->isnull && !text_equal(datum_bytes(&known->value, length, false),
										   datum_bytes(&values[i].value, length, false))))
			FAIL(PROBLEM_BAD_ARGUMENT,
				 formatted("argument \"%s\" of %s changes within a group", call->kind->roles[i],
						   call->kind->name),
				 .hint = "Pass the same value on every row, or add it to GROUP BY.");
	}
}

static void
forget_hashed_states(void *site)
{
	((CallSite *) site)->hashed_states = NULL;
}

/*
 * Hash aggregation reads a group's key for every row.  With our states between
 * them, the keys would take several times as much of the CPU's cache.
 */
static Arena *
group_arena(CallSite *site, FunctionCallInfo fcinfo)
{
	MemoryContext context;
	int caller = AggCheckCallContext(fcinfo, &context);

	if (!caller)
		elog(ERROR, "%s called in non-aggregate context", site->described.kind->name);

	const ExprContext *hashed =
		caller == AGG_CONTEXT_AGGREGATE ? ((AggState *) fcinfo->context)->hashcontext : NULL;

	if (!hashed || context != hashed->ecxt_per_tuple_memory || site->described.kind->is_per_user)
		return (Arena *) context;
	if (!site->hashed_states)
	{
		Arena *outer = arena_enter((Arena *) context);

		arena_enter(site->hashed_states = arena_create());
		arena_on_release(forget_hashed_states, site);
		arena_enter(outer);
	}
	return site->hashed_states;
}

static AggregateState *
start_state(const AggregateCall *call, Arena *arena)
{
	Arena *outer = arena_enter(arena);
	AggregateState *state = palloc0(call->kind->state_size);

	state->call = call;
	call->kind->start(state, call->setup);
	arena_enter(outer);
	return state;
}

void *
aggregate_state_slowly(FunctionCallInfo fcinfo, const AggregateKind *kind)
{
	CallSite *site = call_site(fcinfo, kind, true);

	if (!PG_ARGISNULL(0))
	{
		AggregateState *state = (AggregateState *) PG_GETARG_POINTER(0);

		require_same_constants(state->call, fcinfo->args + 1);
		site->head.call = state->call;
		return state;
	}

	Arena *arena = group_arena(site, fcinfo);

	if (!site->head.call || !site->head.is_fixed)
		site->head.call = find_call(site, signature_of_row(site, fcinfo), arena);
	return start_state(site->head.call, arena);
}

/* Among many groups, a state is out of the cache.  This fetches its next lines beside the first. */
static ALWAYS_INLINE void
prefetch_state(const AggregateState *state)
{
	__builtin_prefetch((const char *) state + PG_CACHE_LINE_SIZE / 2);
	__builtin_prefetch((const char *) state + PG_CACHE_LINE_SIZE);
}

PG_FUNCTION_INFO_V1(attrib_state_serialize);
Datum
attrib_state_serialize(PG_FUNCTION_ARGS)
{
	AggregateState *state = (AggregateState *) PG_GETARG_POINTER(0);
	Writer out = writer_create();

	prefetch_state(state);
	write_space(&out, VARHDRSZ);
	write_text(&out, state->call->signature);
	state->call->kind->export(state, &out);
	if (!AllocSizeIsValid(out.length + 1024))
		FAIL(PROBLEM_PAST_LIMIT,
			 formatted("state of %s is too large to leave its worker", state->call->kind->name),
			 .hint = "Run the query with max_parallel_workers_per_gather set to 0.");
	SET_VARSIZE(out.bytes, out.length);
	PG_RETURN_POINTER(out.bytes);
}

PG_FUNCTION_INFO_V1(attrib_state_deserialize);
Datum
attrib_state_deserialize(PG_FUNCTION_ARGS)
{
	PG_RETURN_DATUM(PG_GETARG_DATUM(0));
}

Datum
aggregate_combine(FunctionCallInfo fcinfo, const AggregateKind *kind)
{
	CallSite *site = call_site(fcinfo, kind, false);
	AggregateState *state = PG_ARGISNULL(0) ? NULL : (AggregateState *) PG_GETARG_POINTER(0);

	if (!PG_ARGISNULL(1))
	{
		Reader in = reader_of(bytes_of(PG_GETARG_DATUM(1)), "aggregate state");
		Text signature = read_text(&in);

		if (!state)
		{
			Arena *arena = group_arena(site, fcinfo);

			state = start_state(find_call(site, signature, arena), arena);
		}
		prefetch_state(state);
		if (!text_equal(state->call->signature, signature))
			require_same_constants(state->call, read_signature(site, signature)->constants);
		kind->import(state, &in);
	}
	if (!state)
		PG_RETURN_NULL();
	PG_RETURN_POINTER(state);
}
