/*
 * model.c
 *		The arrays of a model, and their bytes.
 *
 * After the envelope come the kind's name and the number of arrays.  Each array
 * is its name, its type, its length and its items.  Integers are zigzag varints,
 * and a text's length is stored plus one, so that 0 can mean a missing text.
 */
#include "model/fit_warnings.h"
#include "model/kinds.h"

/* Names are looked up one by one, so their number is bounded. */
#define MOST_ARRAYS 4096

typedef enum ItemType
{
	ITEMS_NUMBERS,
	ITEMS_INTEGERS,
	ITEMS_TEXTS
} ItemType;

typedef struct Array
{
	Text section; /* empty once decoded, when the name is whole */
	Text name;
	ItemType type;
	size_t count;
	const void *items;
} Array;

typedef struct Contents
{
	const ModelKind *kind;
	Array *arrays;
	size_t count;
	size_t capacity;
} Contents;

struct Model
{
	Contents *contents;
	Text section; /* with its final dot */
};

static void
check_value(Text value)
{
	const Model *model = model_decode(value);

	model_kind(model)->check(model);
	model_warnings(model);
}

const ValueType model_type = {"attrib.model", 'M', 1, check_value};

Model *
model_new(const ModelKind *kind)
{
	Model *model = NEW(Model);

	*model = (Model){NEW(Contents), TEXT("")};
	*model->contents = (Contents){kind, NEW_ARRAY(Array, 32), 0, 32};
	return model;
}

const ModelKind *
model_kind(const Model *model)
{
	return model->contents->kind;
}

Model *
model_section(const Model *model, const char *section)
{
	Model *view = NEW(Model);
	size_t outer = model->section.length;
	size_t inner = strlen(section);
	char *prefix = NEW_ARRAY(char, outer + inner + 1);

	memcpy(prefix, model->section.bytes, outer);
	memcpy(prefix + outer, section, inner + 1);
	prefix[outer + inner] = '.';
	*view = (Model){model->contents, {prefix, outer + inner + 1}};
	return view;
}

static void
put(Model *model, Text name, ItemType type, const void *items, size_t count)
{
	Contents *contents = model->contents;

	if (contents->count == MOST_ARRAYS)
		FAIL(PROBLEM_INTERNAL, "model has too many arrays");
	RESERVE(contents->arrays, contents->capacity, contents->count + 1);
	contents->arrays[contents->count++] = (Array){model->section, name, type, count, items};
}

void
model_put_numbers(Model *model, const char *name, const double *items, size_t count)
{
	put(model, text_of(name), ITEMS_NUMBERS, items, count);
}

void
model_put_integers(Model *model, const char *name, const int64_t *items, size_t count)
{
	put(model, text_of(name), ITEMS_INTEGERS, items, count);
}

void
model_put_texts(Model *model, const char *name, const Text *items, size_t count)
{
	put(model, text_of(name), ITEMS_TEXTS, items, count);
}

void
model_put_number(Model *model, const char *name, double value)
{
	model_put_numbers(model, name, memcpy(NEW(double), &value, sizeof value), 1);
}

void
model_put_integer(Model *model, const char *name, int64_t value)
{
	model_put_integers(model, name, memcpy(NEW(int64_t), &value, sizeof value), 1);
}

void
model_put_text(Model *model, const char *name, Text value)
{
	model_put_texts(model, name, memcpy(NEW(Text), &value, sizeof value), 1);
}

static void
write_item(Writer *out, const Array *array, size_t i)
{
	if (array->type == ITEMS_NUMBERS)
	{
		double value = ((const double *) array->items)[i];

		write_double(out, isnan(value) ? NAN : value);
	}
	else if (array->type == ITEMS_INTEGERS)
	{
		int64_t value = ((const int64_t *) array->items)[i];

		write_varint(out, (uint64_t) value << 1 ^ (value < 0 ? UINT64_MAX : 0));
	}
	else
	{
		Text text = ((const Text *) array->items)[i];

		write_varint(out, text.bytes ? text.length + 1 : 0);
		write_bytes(out, text.bytes, text.bytes ? text.length : 0);
	}
}

Text
model_encode(const Model *model)
{
	const Contents *contents = model->contents;
	Writer out = envelope_begin(&model_type);

	write_text(&out, text_of(contents->kind->name));
	write_varint(&out, contents->count);
	for (const Array *array = contents->arrays; array < contents->arrays + contents->count; array++)
	{
		write_varint(&out, array->section.length + array->name.length);
		write_bytes(&out, array->section.bytes, array->section.length);
		write_bytes(&out, array->name.bytes, array->name.length);
		write_varint(&out, array->type);
		write_varint(&out, array->count);
		for (size_t i = 0; i < array->count; i++)
			write_item(&out, array, i);
		host_check_interrupts();
	}
	return envelope_seal(&out, &model_type);
}

static Text
read_valid_text(Reader *in, size_t length)
{
	Text text = {read_bytes(in, length), length};

	if (!text_is_valid(text))
		reader_reject(in, "A text is not valid UTF-8.");
	return text;
}

static const void *
read_items(Reader *in, ItemType type, size_t count)
{
	void *items = host_alloc(count, type == ITEMS_TEXTS ? sizeof(Text) : sizeof(double));

	for (size_t i = 0; i < count; i++)
	{
		uint64_t coded = type == ITEMS_NUMBERS ? 0 : read_varint(in);

		if (type == ITEMS_NUMBERS)
			((double *) items)[i] = read_double(in);
		else if (type == ITEMS_INTEGERS)
			((int64_t *) items)[i] = (int64_t) (coded >> 1 ^ (coded & 1 ? UINT64_MAX : 0));
		else
			((Text *) items)[i] = coded ? read_valid_text(in, coded - 1) : NO_TEXT;
		if (i % 65536 == 65535)
			host_check_interrupts();
	}
	return items;
}

Model *
model_decode(Text value)
{
	Reader in = envelope_open(value, &model_type);
	Model *model = model_new(kind_named(read_valid_text(&in, read_varint(&in))));
	uint64_t arrays = read_varint(&in);

	if (arrays > MOST_ARRAYS)
		reader_reject(&in, "It has too many arrays.");
	while (arrays-- > 0)
	{
		Text name = read_text(&in);
		uint64_t type = read_varint(&in);
		size_t count = read_count(&in, type == ITEMS_NUMBERS ? sizeof(double) : 1);

		if (type > ITEMS_TEXTS)
			reader_reject(&in, "An array has an unknown type.");
		put(model, name, (ItemType) type, read_items(&in, (ItemType) type, count), count);
	}
	if (reader_remaining(&in) > 0)
		reader_reject(&in, "Bytes follow its end.");
	return model;
}

void
model_reject_array(const char *name)
{
	Reader in = {.type_name = model_type.name};

	reader_reject(&in, formatted("Its array \"%s\" is missing or invalid.", name));
}

static char
name_byte(Text section, Text name, size_t i)
{
	return (char) (i < section.length ? section.bytes[i] : name.bytes[i - section.length]);
}

static const Array *
find(const Model *model, const char *name)
{
	const Contents *contents = model->contents;
	Text wanted = text_of(name);
	size_t length = model->section.length + wanted.length;

	for (const Array *array = contents->arrays; array < contents->arrays + contents->count; array++)
	{
		size_t left = length;

		if (array->section.length + array->name.length != length)
			continue;
		while (left > 0 && name_byte(array->section, array->name, left - 1) ==
							   name_byte(model->section, wanted, left - 1))
			left--;
		if (left == 0)
			return array;
	}
	return NULL;
}

bool
model_has(const Model *model, const char *name)
{
	return find(model, name) != NULL;
}

static Array
get(const Model *model, const char *name, ItemType type, size_t count)
{
	const Array *array = find(model, name);

	if (!array || array->type != type || (count != ANY_COUNT && array->count != count))
		model_reject_array(name);
	return *array;
}

NumberList
model_numbers(const Model *model, const char *name, size_t count)
{
	Array array = get(model, name, ITEMS_NUMBERS, count);

	return (NumberList){array.items, array.count};
}

IntegerList
model_integers(const Model *model, const char *name, size_t count, int64_t low, int64_t high)
{
	Array array = get(model, name, ITEMS_INTEGERS, count);
	IntegerList list = {array.items, array.count};

	for (size_t i = 0; i < list.count; i++)
		model_require(list.items[i] >= low && list.items[i] <= high, name);
	return list;
}

TextList
model_texts(const Model *model, const char *name, size_t count)
{
	Array array = get(model, name, ITEMS_TEXTS, count);

	return (TextList){array.items, array.count};
}

TextList
model_names(const Model *model, const char *name, size_t count)
{
	TextList list = model_texts(model, name, count);

	for (size_t i = 0; i < list.count; i++)
		model_require(list.items[i].bytes != NULL, name);
	return list;
}

double
model_number(const Model *model, const char *name)
{
	return model_numbers(model, name, 1).items[0];
}

int64_t
model_integer(const Model *model, const char *name, int64_t low, int64_t high)
{
	return model_integers(model, name, 1, low, high).items[0];
}

Text
model_text(const Model *model, const char *name)
{
	return model_names(model, name, 1).items[0];
}
