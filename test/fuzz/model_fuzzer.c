/*
 * model_fuzzer.c
 *		The binary and text input of attrib.model.
 *
 * Changing bytes rarely changes the length of an array without spoiling the rest,
 * so most mutations work on the decoded arrays.
 */
#include "fuzz.h"

#include "../unit/check.h"
#include "../unit/forge.h"

typedef struct Mutation
{
	uint8_t *data;
	size_t size;
	size_t room;
	Random random;
} Mutation;

#define PICK(random, items) (items)[random_below(random, COUNT_OF(items))]

static Cell
odd_item(Random *random, const Array *array, size_t place)
{
	static const int64_t integers[] = {0,  1,  2,    3,     4,         5,         7,
									   -1, 64, 1000, 65536, INT32_MAX, INT64_MAX, INT64_MIN};
	static const Text texts[] = {
		NO_TEXT,
		TEXT(""),
		TEXT(" "),
		TEXT("x"),
		TEXT("<é&\"%s"),
		TEXT("検索"),
		TEXT("éééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé")};
	size_t way = random_below(random, 4);

	if (way == 0)
		return array_item(array, random_below(random, array->count));
	if (array->type == ITEMS_TEXTS)
		return (Cell){.text = PICK(random, texts)};
	if (array->type == ITEMS_INTEGERS)
		return (Cell){.integer =
						  way == 1 ? array_item(array, place).integer ^ 1 : PICK(random, integers)};
	return (Cell){.number = odd_number(random) * (way == 1 ? array_item(array, place).number : 1)};
}

/* Arrays that belong together have equal lengths or multiples, and often a section. */
static void
resize_alike(Contents *contents, Random *random, Array chosen)
{
	size_t counts[] = {0, 1, 2, chosen.count - 1, chosen.count + 1, 2 * chosen.count, 40, 600};
	size_t count = PICK(random, counts);
	bool takes_multiples = random_below(random, 2);
	size_t prefix = random_below(random, 2)
						? take_until(&(Text){chosen.name.bytes, chosen.name.length}, '.').length
						: 0;

	for (Array *array = contents->arrays; array < contents->arrays + contents->count; array++)
	{
		bool is_alike =
			takes_multiples ? array->count % chosen.count == 0 : array->count == chosen.count;

		if (is_alike && array->name.length >= prefix &&
			memcmp(array->name.bytes, chosen.name.bytes, prefix) == 0)
			array_resize(array, array->count / chosen.count * count);
	}
}

static void
change_array(Contents *contents, Random *random)
{
	Array *array = &contents->arrays[random_below(random, contents->count)];
	size_t way = random_below(random, 12);

	if (way == 0)
		*array = contents->arrays[--contents->count];
	else if (way == 1 || array->count == 0)
		array_resize(array, random_below(random, array->count + 3));
	else if (way < 4)
		resize_alike(contents, random, *array);
	else
	{
		size_t place = random_below(random, array->count);

		array_set(array, way < 6 ? EVERY_ITEM : place, odd_item(random, array, place));
	}
}

static void
mutate_arrays(void *argument)
{
	Mutation *mutation = argument;
	const Model *model = model_decode((Text){(const char *) mutation->data, mutation->size});

	if (model->contents->count == 0)
		return;
	change_array(model->contents, &mutation->random);

	Text value = model_encode(model);

	if (value.length <= mutation->room)
		memcpy(mutation->data, value.bytes, mutation->size = value.length);
}

size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	Mutation mutation = {data, size, room, random_stream(seed, 0)};
	ProblemKind kind;

	if (seed % 4 == 0 || raises(mutate_arrays, &mutation, &kind))
		return LLVMFuzzerMutate(data, size, room);
	return mutation.size;
}

void
fuzz(Text input)
{
	Text value = forged_value(input, &model_type);

	if (is_accepted(value, &model_type))
		read_model_every_way(value);
}
