/*
 * events.h
 *		Reads the time, channel, conversion and value of a row.
 *
 * journey_agg, session_agg and the window functions share these, so they accept
 * the same types and refuse the same input.
 */
#ifndef ATTRIB_PG_EVENTS_H
#define ATTRIB_PG_EVENTS_H

#include "pg/convert.h"
#include "pg/options.h"

#include "journey/journey.h"

static inline NameOrder
name_order_of(NameReader *reader)
{
	return reader->is_loose ? (NameOrder){name_order, reader} : (NameOrder){0};
}

static ALWAYS_INLINE uint32_t
read_channel(Channels *channels, NameReader *reader, NullableDatum datum)
{
	return datum.isnull ? NO_CHANNEL : channels_code(channels, read_name(reader, datum.value));
}

static inline Instant
read_optional_instant(const Argument *argument, NullableDatum datum)
{
	return datum.isnull ? NO_INSTANT : read_instant(argument, datum.value);
}

static inline bool
read_optional_flag(const Argument *argument, NullableDatum datum)
{
	return !datum.isnull && read_flag(argument, datum.value);
}

/* A value or a count: any number, also as money or as text. */
typedef struct AmountReader
{
	Converter converter;
	bool is_quoted; /* a literal without a type, which arrives as a C string */
} AmountReader;

#define AMOUNT_HINT "A number comes here, before any model or options. Pass NULL to skip it."

/* An argument that the overload lacks has no type. */
static inline AmountReader
amount_reader_create(Argument argument)
{
	bool is_quoted = argument.type == UNKNOWNOID;

	if (is_quoted || !OidIsValid(argument.type))
		argument.type = TEXTOID;

	InputType input = input_type(argument.type);

	if (input != INPUT_INTEGER && input != INPUT_NUMBER && input != INPUT_BOOLEAN &&
		input != INPUT_TEXT)
		reject_type(&argument, AMOUNT_HINT);
	return (AmountReader){converter_create(argument, (Field){.type = FIELD_NUMBER}), is_quoted};
}

/* A quoted literal that is no number was probably meant for a later argument. */
static inline Datum
quoted_amount(const AmountReader *reader, Datum literal)
{
	Text text = text_of(DatumGetCString(literal));
	Text trimmed = text_trim(from_server(text));
	double number;

	if (trimmed.length > 0 && !text_as_number(trimmed, &number))
		FAIL(PROBLEM_WRONG_TYPE, formatted("%s must be a number", reader->converter.argument.label),
			 formatted("It is %s.", quoted(trimmed)), AMOUNT_HINT);
	return bytes_datum(text);
}

/* NULL and blank are 0. */
static ALWAYS_INLINE double
read_amount(const AmountReader *reader, NullableDatum datum)
{
	FieldValue value;

	if (LIKELY(reader->converter.conversion == FROM_FLOAT8) || datum.isnull)
		return read_finite(&reader->converter.argument, datum);
	if (reader->is_quoted)
		datum.value = quoted_amount(reader, datum.value);
	if (is_missing_value(&reader->converter, datum))
		return 0;
	convert(&reader->converter, datum.value, &value);
	return value.number;
}

/* Reads the journey options, and with them those of `more` unless its specs are NULL. */
static inline JourneyRules
read_journey_rules(NullableDatum options, const Argument *at, OptionGroup more)
{
	JourneyRules rules = default_journey_rules;
	OptionGroup groups[] = {{journey_options, &rules, at->type != TIMESTAMPTZOID}, more};

	options_read(options, groups, more.specs ? 2 : 1);
	journey_rules_check(&rules);
	return rules;
}

#endif
