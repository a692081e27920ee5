/*
 * contents.h
 *		What a model consists of.  Private to model/, and to tests that forge models.
 */
#ifndef ATTRIB_MODEL_CONTENTS_H
#define ATTRIB_MODEL_CONTENTS_H

#include "model/model.h"

/* Names are looked up one by one, so their number is bounded. */
#define MOST_ARRAYS 4096

typedef enum ItemType
{
	ITEMS_NUMBERS,
	ITEMS_INTEGERS,
	ITEMS_TEXTS
} ItemType;

static inline size_t
item_size(ItemType type)
{
	return type == ITEMS_TEXTS ? sizeof(Text) : sizeof(double);
}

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

extern void model_put(Model *model, Text name, ItemType type, const void *items, size_t count);
extern const ModelKind *kind_named(Text name);

#endif
