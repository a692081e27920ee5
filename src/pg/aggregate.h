/*
 * aggregate.h
 *		The plumbing that every aggregate shares.
 *
 * An aggregate describes itself in an AggregateKind, and writes three short
 * SQL functions: its transition function calls aggregate_state(), its combine
 * function aggregate_combine(), and its final function reads the state.  All
 * use attrib.state_serialize and attrib.state_deserialize.
 *
 * Whatever does not depend on the group (parsed options, dictionaries) is the
 * aggregate's *setup*.  Groups with the same constant arguments usually share
 * one.  It lasts at least as long as their states.
 */
#ifndef ATTRIB_PG_AGGREGATE_H
#define ATTRIB_PG_AGGREGATE_H

#include "pg/argument.h"

#include "base/bytes.h"

#define MOST_AGGREGATE_ARGUMENTS 8

typedef struct AggregateCall AggregateCall;

typedef struct AggregateKind
{
	const char *name;
	const char *roles[MOST_AGGREGATE_ARGUMENTS]; /* the names of the arguments */
	size_t constants;  /* bit n: argument n must not change within a group */
	size_t state_size; /* of a struct that starts with an AggregateState */

	void *(*create_setup)(const AggregateCall *call);
	void (*start)(void *state, void *setup); /* the state is zeroed; runs in its context */
	void (*export)(void *state, Writer *out);
	void (*import)(void *state, Reader *in); /* adds to a started state */

	bool is_per_user; /* its groups are too many for the cache, so a state stays beside its key */
} AggregateKind;

/* Arguments count from 0, without the state.  Those that an overload lacks are NULL. */
struct AggregateCall
{
	const AggregateKind *kind;
	void *setup;
	bool is_partial;   /* its states will be exported */
	uint64_t identity; /* differs in each process of a query */
	int argument_count;
	Argument *arguments; /* a variadic aggregate may have more than those with roles */
	NullableDatum constants[MOST_AGGREGATE_ARGUMENTS];
	int16 constant_lengths[MOST_AGGREGATE_ARGUMENTS]; /* of their types */
	Text signature; /* the types and constants, from which the leader makes the same setup */
};

typedef struct AggregateState
{
	const AggregateCall *call;
} AggregateState;

/* The start of a transition function's fn_extra. */
typedef struct CallSiteHead
{
	const AggregateCall *call; /* of the current row */
	bool is_fixed;             /* the constant arguments are literals, so need no check */
} CallSiteHead;

extern void *aggregate_state_slowly(FunctionCallInfo fcinfo, const AggregateKind *kind);

/* After aggregate_state(): the state's call, without touching a state that is out of the cache. */
static inline const AggregateCall *
aggregate_call(FunctionCallInfo fcinfo)
{
	return ((const CallSiteHead *) fcinfo->flinfo->fn_extra)->call;
}

/* The group's state, started if this is its first row. */
static inline void *
aggregate_state(FunctionCallInfo fcinfo, const AggregateKind *kind)
{
	if (LIKELY(!PG_ARGISNULL(0) && ((const CallSiteHead *) fcinfo->flinfo->fn_extra)->is_fixed))
		return PG_GETARG_POINTER(0);
	return aggregate_state_slowly(fcinfo, kind);
}

extern Datum aggregate_combine(FunctionCallInfo fcinfo, const AggregateKind *kind);

#endif
