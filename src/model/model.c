/*
 * model.c
 *		Puts named arrays into a model, and finds and checks them again.
 */
#include "model/contents.h"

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

void
model_put(Model *model, Text name, ItemType type, const void *items, size_t count)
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
	model_put(model, text_of(name), ITEMS_NUMBERS, items, count);
}

void
model_put_integers(Model *model, const char *name, const int64_t *items, size_t count)
{
	model_put(model, text_of(name), ITEMS_INTEGERS, items, count);
}

void
model_put_texts(Model *model, const char *name, const Text *items, size_t count)
{
	model_put(model, text_of(name), ITEMS_TEXTS, items, count);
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
