/*
 * forge.c
 *		Changes the arrays of a decoded model.
 */
#include "forge.h"

Cell
array_item(const Array *array, size_t place)
{
	Cell item = {0};

	memcpy(&item, (const char *) array->items + place * item_size(array->type),
		   item_size(array->type));
	return item;
}

void
array_set(Array *array, size_t place, Cell item)
{
	for (size_t i = 0; i < array->count; i++)
		if (place == i || place == EVERY_ITEM)
			memcpy((char *) array->items + i * item_size(array->type), &item,
				   item_size(array->type));
}

void
array_resize(Array *array, size_t count)
{
	size_t size = item_size(array->type);
	char *items = host_alloc_zeroed(count, size);

	for (size_t i = 0; i < count && array->count > 0; i++)
		memcpy(items + i * size, (const char *) array->items + i % array->count * size, size);
	array->items = items;
	array->count = count;
}
