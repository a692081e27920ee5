/*
 * order.h
 *		All that a worker or a shard must be told to make one pass over its rows.
 */
#ifndef ATTRIB_TVC_ORDER_H
#define ATTRIB_TVC_ORDER_H

#include "tvc/pass.h"

typedef enum PassKind
{
	PASS_SUMS,
	PASS_SCORES,
	PASS_EFFECTS,
	PASS_TIMES /* only for shards */
} PassKind;

typedef struct Order
{
	PassKind kind;
	size_t count;
	const Candidate *candidates;
	const Candidate *first_stage; /* or NULL */
	Wanted wanted;
} Order;

extern void order_write(Writer *out, const Order *order);

/* Checks it against a panel of this width, since anyone can send one to a shard. */
extern Order order_read(Reader *in, size_t width);

/* The length of a unit's scores under all the candidates. */
extern size_t order_score_size(const Order *order);

#endif
