/*
 * layout.h
 *		Says which columns of the user's row a fit keeps, and packs them.
 *
 * A fit plans its layout once the row's columns are known: first the columns
 * that its options name, then its formulas, so that "." leaves the former out.
 * Each addition returns a slot, and equal additions share one.  A packed row is
 *
 *		key (0, 8 or 16 bytes) | numbers, already transformed | codes of labels
 */
#ifndef ATTRIB_DESIGN_LAYOUT_H
#define ATTRIB_DESIGN_LAYOUT_H

#include "design/formula.h"
#include "store/store.h"

#define NO_SLOT SIZE_MAX

/* A store aligns its rows to four bytes only. */
typedef double PackedNumber __attribute__((aligned(4), may_alias));

typedef struct Slot
{
	Variable variable;
	size_t field;
	bool is_term; /* a label of a formula, whose levels are limited */
} Slot;

typedef struct SlotList
{
	Slot *items;
	size_t count;
	size_t capacity;
} SlotList;

typedef struct FieldList
{
	Field *items;
	size_t count;
	size_t capacity;
} FieldList;

typedef struct Layout
{
	InputRow input;
	bool *taken; /* for each input column: an option names it */
	FieldList fields;
	SlotList numbers;
	SlotList labels;
	size_t weight_slot; /* among the numbers, or NO_SLOT */
	size_t key_field;   /* or NO_SLOT */
	size_t key_size;
	size_t trials_slot; /* or NO_SLOT; a row without trials or successes is dropped */
	size_t successes_slot;
	StoreFormat *format; /* once it is sealed */
} Layout;

extern FieldList field_list_create(void);
extern size_t field_list_add(FieldList *list, Field field); /* its index; no field is there twice */

extern Layout *layout_create(InputRow input);

/* These take a column's name as an option or argument gives it. */
extern InputColumn layout_column(const Layout *layout, Text name);
extern size_t layout_add_number(Layout *layout, Text name);
extern size_t layout_add_time(Layout *layout, Text name); /* a number: see FIELD_TIME */
extern size_t layout_add_label(Layout *layout, Text name);
extern void layout_set_key(Layout *layout, Text name);     /* for store_scan_keys() */
extern void layout_set_weights(Layout *layout, Text name); /* rows of weight 0 are dropped */

/* Parses a formula, and gives a slot to its response and to each variable that it uses. */
extern Formula *layout_add_formula(Layout *layout, Text text, size_t most_parts);

extern void layout_seal(Layout *layout, uint64_t identity); /* as for store_format_create() */

/* Fills a row from the values of the fields.  Returns how many new levels of terms it brought. */
extern size_t layout_pack(const Layout *layout, const FieldValue *values, char *row);

static inline size_t
number_offset(const Layout *layout, size_t slot)
{
	return layout->key_size + slot * sizeof(double);
}

static inline size_t
code_offset(const Layout *layout, size_t slot)
{
	return number_offset(layout, layout->numbers.count) + slot * sizeof(uint32_t);
}

static inline double
row_number(const Layout *layout, const char *row, size_t slot)
{
	return *(const PackedNumber *) (row + number_offset(layout, slot));
}

static inline uint32_t
row_code(const Layout *layout, const char *row, size_t slot)
{
	return *(const uint32_t *) (row + code_offset(layout, slot));
}

static inline double
row_weight(const Layout *layout, const char *row)
{
	return layout->weight_slot == NO_SLOT ? 1 : row_number(layout, row, layout->weight_slot);
}

#endif
