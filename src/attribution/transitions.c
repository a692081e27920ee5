/*
 * transitions.c
 *		Lists a chain's transitions under names that cannot be confused.
 */
#include "attribution/chain.h"

#include "base/sort.h"

/* In a sort key, the endings stand after the channels. */
#define TO_CONVERSION (UINT32_MAX - 1)
#define TO_NULL UINT32_MAX

static bool
needs_quotes(Text name, size_t memory)
{
	Text bare = name;

	while (bare.length > 0 && bare.bytes[0] == '"')
		bare = (Text){bare.bytes + 1, bare.length - 1};
	while (bare.length > 0 && bare.bytes[bare.length - 1] == '"')
		bare.length--;
	return text_equal(bare, START_NAME) || text_equal(bare, CONVERSION_NAME) ||
		   text_equal(bare, NULL_NAME) ||
		   (memory > 1 && (text_contains(name, TEXT(">")) || name.bytes[0] == '"'));
}

static void
write_quoted(Writer *out, Text name)
{
	write_string(out, "\"");
	for (size_t i = 0; i < name.length; i++)
		write_bytes(out, name.bytes[i] == '"' ? "\"\"" : &name.bytes[i],
					name.bytes[i] == '"' ? 2 : 1);
	write_string(out, "\"");
}

static Text
state_name(const Chain *chain, uint32_t state, Writer *out)
{
	Text channels = chain->states->entries[state];

	out->length = 0;
	for (size_t at = 0; at < channels.length; at += sizeof(uint32_t))
	{
		uint32_t channel;

		memcpy(&channel, channels.bytes + at, sizeof channel);

		Text name = chain->paths->channels.items[channel];

		write_string(out, at ? " > " : "");
		if (needs_quotes(name, chain->memory))
			write_quoted(out, name);
		else
			write_bytes(out, name.bytes, name.length);
	}
	return state == START ? START_NAME : text_copy(writer_text(out));
}

/* Each transition's key is the rank of its state's name, then where it leads. */
static KeyedIndex *
ordered_transitions(const Chain *chain, const Text *names, size_t count)
{
	uint32_t state_count = chain->states->count;
	uint32_t *by_name = NEW_ARRAY(uint32_t, state_count);
	uint64_t *rank = NEW_ARRAY(uint64_t, state_count);
	KeyedIndex *order = NEW_ARRAY(KeyedIndex, count);
	KeyedIndex *next = order;

	for (uint32_t state = 0; state < state_count; state++)
		by_name[state] = state;
	sort_by_text(by_name + 1, state_count - 1, names);
	for (uint64_t i = 0; i < state_count; i++)
	{
		rank[by_name[i]] = i << 32;
		*next++ = (KeyedIndex){i << 32 | TO_CONVERSION, by_name[i]};
		*next++ = (KeyedIndex){i << 32 | TO_NULL, by_name[i]};
	}
	for (uint32_t i = 0; i < chain->step_count; i++)
		*next++ = (KeyedIndex){rank[chain->steps[i].from] | chain->steps[i].channel, i};
	sort_by_key(order, count);
	return order;
}

Table *
transition_table(const Chain *chain)
{
	static const Column columns[] = {{"from_state", COLUMN_TEXT},
									 {"to_state", COLUMN_TEXT},
									 {"count", COLUMN_NUMBER},
									 {"probability", COLUMN_NUMBER}};
	Table *table = TABLE_NEW(columns);
	const Ending *endings = chain->counts.endings;
	size_t state_count = chain->states->count;
	size_t count = chain->step_count + 2 * state_count;
	Text *names = NEW_ARRAY(Text, state_count);
	double *leaving = NEW_ARRAY(double, state_count);
	Writer scratch = writer_create();

	for (uint32_t state = 0; state < state_count; state++)
	{
		names[state] = state_name(chain, state, &scratch);
		leaving[state] =
			endings[state].stakes.of[STAKE_CONVERSIONS] + endings[state].non_conversions;
		host_check_interrupts();
	}
	for (uint32_t i = 0; i < chain->step_count; i++)
		leaving[chain->steps[i].from] += chain->counts.steps[i];

	const KeyedIndex *order = ordered_transitions(chain, names, count);

	for (const KeyedIndex *item = order; item < order + count; item++)
	{
		uint32_t target = (uint32_t) item->key;
		size_t from = target < TO_CONVERSION ? chain->steps[item->index].from : item->index;
		Text to = target == TO_NULL ? NULL_NAME : CONVERSION_NAME;
		double journeys = target == TO_NULL ? endings[from].non_conversions
											: endings[from].stakes.of[STAKE_CONVERSIONS];

		if (target < TO_CONVERSION)
		{
			to = names[chain->steps[item->index].to];
			journeys = chain->counts.steps[item->index];
		}
		if (journeys > 0)
			TABLE_ADD(table, {.text = names[from]}, {.text = to}, {.number = journeys},
					  {.number = journeys / leaving[from]});
		host_check_interrupts();
	}
	return table;
}
