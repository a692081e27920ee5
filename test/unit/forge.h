/*
 * forge.h
 *		Changes the arrays of a decoded model.
 */
#ifndef ATTRIB_TEST_FORGE_H
#define ATTRIB_TEST_FORGE_H

#include "model/contents.h"

#define EVERY_ITEM SIZE_MAX

extern Cell array_item(const Array *array, size_t place);
extern void array_set(Array *array, size_t place, Cell item);

/* New items repeat the old ones, or are zeros. */
extern void array_resize(Array *array, size_t count);

#endif
