/*
 * field.h
 *		How the core asks for columns of the user's row.
 *
 * The host describes the columns that a row has, the core answers with the
 * fields that it wants, and pg/record.c then reads those from each row.
 */
#ifndef ATTRIB_MODEL_FIELD_H
#define ATTRIB_MODEL_FIELD_H

#include "base/host.h"

typedef enum InputType
{
	INPUT_INTEGER, /* its key needs only key[0] */
	INPUT_NUMBER,
	INPUT_BOOLEAN,
	INPUT_TEXT, /* or an enum or uuid */
	INPUT_DATE,
	INPUT_TIMESTAMP,
	INPUT_TIMESTAMPTZ,
	INPUT_OTHER
} InputType;

typedef struct InputColumn
{
	Text name;
	InputType type;
	bool ignores_case; /* citext, a nondeterministic collation, or boolean: labels are in lower case
						*/
} InputColumn;

typedef struct InputRow
{
	const InputColumn *columns;
	size_t count;
} InputRow;

/* Beside each type stand its member of FieldValue and the columns that can supply it. */
typedef enum FieldType
{
	FIELD_NUMBER,  /* number, finite: a number or boolean, also as text */
	FIELD_TIME,    /* number: days from 2000-01-01 for a date or timestamp; a number as it is */
	FIELD_LABEL,   /* label, trimmed: text, an enum, a boolean, a number or a date */
	FIELD_KEY,     /* key, well mixed: any type with equality */
	FIELD_NUMBERS, /* list: an array of what a FIELD_NUMBER takes; NULL in it is all zeros */
	FIELD_LABELS   /* list: likewise for FIELD_LABEL */
} FieldType;

typedef struct Field
{
	Text column; /* its exact name */
	FieldType type;
	bool may_be_null; /* or blank, for a number or key; its value is then all zeros */
	bool null_is_nan; /* for a number that may be NULL, in place of 0 */
	bool keeps_case;  /* a label, even of a column that ignores case */
} Field;

typedef union FieldValue
{
	double number;
	Text label;
	uint64_t key[2];
	struct
	{
		const union FieldValue *items;
		size_t count;
	} list;
} FieldValue;

/* The index of the one column of this name; else an error that suggests the nearest. */
extern size_t input_find(InputRow input, Text name);

/* Likewise for a name from an option or argument: as it is, or else by SQL's rules. */
extern size_t input_find_named(InputRow input, Text name);

/* For another process.  Decoding trusts nothing, and borrows the names. */
extern Text encode_columns(InputRow input);
extern InputRow decode_columns(Text bytes);

/* SQL's reading of a name: without its double quotes, or else in lower case. */
extern Text name_as_in_sql(Text name);

/* Whether trimmed text is a decimal number, infinity or NaN. */
extern bool text_as_number(Text text, double *number);

#endif
