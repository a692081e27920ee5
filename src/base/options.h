/*
 * options.h
 *		Static descriptions of the options that a function takes.
 *
 * A module declares a struct, a value of it that holds the defaults, and a
 * table of OptionSpec that ends with an empty entry.  options_apply() overwrites
 * the fields that a JSON object names, and checks each against its range.
 */
#ifndef ATTRIB_BASE_OPTIONS_H
#define ATTRIB_BASE_OPTIONS_H

#include "base/host.h"

typedef struct NumberList
{
	const double *items;
	size_t count;
} NumberList;

/* An object's entries.  A key whose value is a list appears once for each item. */
typedef struct TextPairs
{
	const Text *keys;
	const Text *values;
	size_t count;
} TextPairs;

/* Beside each kind stands the type of its field. */
typedef enum OptionKind
{
	OPTION_BOOLEAN,     /* bool */
	OPTION_INTEGER,     /* int64_t, from low to high */
	OPTION_NUMBER,      /* double, from low to high */
	OPTION_DURATION,    /* Duration, at least low */
	OPTION_INSTANT,     /* Instant */
	OPTION_ZONE,        /* const Zone * */
	OPTION_CHOICE,      /* int or an enum: an index into choices */
	OPTION_TEXT,        /* Text */
	OPTION_TEXT_LIST,   /* TextList; one text counts as a list */
	OPTION_NUMBER_LIST, /* NumberList, each from low to high */
	OPTION_TEXT_PAIRS   /* TextPairs */
} OptionKind;

typedef struct OptionSpec
{
	const char *name;
	size_t offset;
	OptionKind kind;
	double low;
	double high;
	const char *const *choices; /* ends with NULL */
} OptionSpec;

/* An option takes the name of its field: OPTION(Rules, folds, OPTION_INTEGER, 2, 100). */
#define OPTION(Struct, field, ...)                                                                 \
	{                                                                                              \
#field, offsetof(Struct, field), __VA_ARGS__                                               \
	}

/* A struct that already holds its defaults. */
typedef struct OptionGroup
{
	const OptionSpec *specs;
	void *values;
	bool times_as_written; /* read instants as timestamp, not as timestamptz */
} OptionGroup;

typedef enum JsonType
{
	JSON_NULL,
	JSON_SCALAR, /* a string, number or boolean */
	JSON_ARRAY,
	JSON_OBJECT
} JsonType;

typedef struct Json
{
	JsonType type;
	Text key;  /* within an object */
	Text text; /* of a scalar */
	const struct Json *items;
	size_t count;
} Json;

/* A key in none of the groups is an error.  Texts are borrowed from `object`. */
extern void options_apply(const Json *object, const OptionGroup *groups, size_t group_count);

/* The index of `text` in `choices`, in any letter case; else an error that lists them. */
extern int choose(const char *what, Text text, const char *const *choices);

/* Returns `value`, or raises an error that gives the range. */
extern double require_range(const char *what, double value, double low, double high);

extern Duration require_duration(const char *what, Duration duration); /* not negative */
extern const Zone *zone_named(const char *what, Text name);

#endif
