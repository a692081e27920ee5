/*
 * codec.c
 *		The bytes of a model.
 *
 * After the envelope come the kind's name and the number of arrays.  Each array
 * is its name, its type, its length and its items.  Integers are zigzag varints,
 * and a text's length is stored plus one, so that 0 can mean a missing text.
 */
#include "model/contents.h"
#include "model/fit_warnings.h"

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
	void *items = host_alloc(count, item_size(type));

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
		model_put(model, name, (ItemType) type, read_items(&in, (ItemType) type, count), count);
	}
	if (reader_remaining(&in) > 0)
		reader_reject(&in, "Bytes follow its end.");
	return model;
}

static void
check_value(Text value)
{
	const Model *model = model_decode(value);

	model_kind(model)->check(model);
	model_warnings(model);
}

const ValueType model_type = {"attrib.model", 'M', 1, check_value};
