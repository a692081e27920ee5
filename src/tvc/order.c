/*
 * order.c
 *		Writes and reads the order of a pass.
 */
#include "tvc/order.h"

static void
write_candidate(Writer *out, const Candidate *candidate)
{
	equation_write(out, candidate->equation);
	write_varint(out, candidate->is_split);
	write_varint(out, candidate->curves != NULL);
	for (size_t k = 0; candidate->curves && k < curves_length(candidate->equation); k++)
		write_double(out, candidate->curves[k]);
}

void
order_write(Writer *out, const Order *order)
{
	write_varint(out, order->kind);
	write_varint(out, order->wanted);
	write_varint(out, order->count);
	write_varint(out, order->first_stage != NULL);
	for (size_t i = 0; i < order->count; i++)
		write_candidate(out, &order->candidates[i]);
	if (order->first_stage)
		write_candidate(out, order->first_stage);
}

static Candidate
read_candidate(Reader *in, size_t width)
{
	const Equation *equation = equation_read(in, width);
	bool is_split = read_varint(in) != 0;
	double *curves = read_varint(in) != 0 ? NEW_ARRAY(double, curves_length(equation)) : NULL;

	for (size_t k = 0; curves && k < curves_length(equation); k++)
		curves[k] = read_double(in);
	return (Candidate){equation, curves, is_split};
}

/* A first stage has residuals only for its own rows. */
static bool
has_same_rows(const Equation *a, const Equation *b)
{
	return a->until == b->until && a->skip == b->skip;
}

Order
order_read(Reader *in, size_t width)
{
	uint64_t kind = read_varint(in);
	uint64_t wanted = read_varint(in);
	uint64_t count = read_varint(in);
	bool has_first_stage = read_varint(in) != 0;
	size_t most = kind == PASS_SCORES ? MOST_CANDIDATES : 1;

	if (kind > PASS_TIMES || wanted > WANT_EXPONENTIALS || count > most ||
		(count == 0) != (kind == PASS_TIMES))
		reader_reject(in, "There is no such pass.");

	Candidate *candidates = NEW_ARRAY(Candidate, count + 1);

	for (size_t i = 0; i < count + has_first_stage; i++)
		candidates[i] = read_candidate(in, width);
	for (size_t i = 0; i < count && has_first_stage; i++)
		if (!has_same_rows(candidates[i].equation, candidates[count].equation))
			reader_reject(in, "The first stage has other rows than the model.");
	return (Order){(PassKind) kind, count, candidates, has_first_stage ? candidates + count : NULL,
				   (Wanted) wanted};
}

size_t
order_score_size(const Order *order)
{
	size_t size = 0;

	for (size_t i = 0; i < order->count; i++)
		size += raw_size(order->candidates[i].equation);
	return size;
}
