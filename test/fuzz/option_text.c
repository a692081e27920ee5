/*
 * option_text.c
 *		Options, spelt more simply than in JSON, which it is PostgreSQL's job to parse.
 *
 * They are written as "a=1;b=x,y;c=key:x,y/other:z".  A key of one character
 * chooses among the function's options, so that new ones need no seeds.
 */
#include "fuzz.h"

static Json
parse_value(Text text)
{
	bool is_object = memchr(text.bytes, ':', text.length);
	Json *items = NEW_ARRAY(Json, text.length);
	size_t count = 0;

	if (!is_object && !memchr(text.bytes, ',', text.length))
		return (Json){text_equal(text, TEXT("null")) ? JSON_NULL : JSON_SCALAR,
					  .text = text_copy(text)};
	while (text.length > 0)
	{
		Text item = take_until(&text, is_object ? '/' : ',');
		Text key = is_object ? take_until(&item, ':') : NO_TEXT;

		items[count] = parse_value(item);
		items[count++].key = key;
	}
	return (Json){is_object ? JSON_OBJECT : JSON_ARRAY, .items = items, .count = count};
}

static Text
option_name(Text key, const OptionGroup *groups, size_t group_count)
{
	const char *names[UINT8_MAX];
	size_t count = 0;

	for (size_t i = 0; i < group_count; i++)
		for (const OptionSpec *spec = groups[i].specs; spec->name; spec++)
			names[count++] = spec->name;
	return key.length == 1 && count > 0 ? text_of(names[take_choice(&key, count)]) : key;
}

void
apply_option_text(Text text, const OptionGroup *groups, size_t group_count)
{
	Json *items = NEW_ARRAY(Json, text.length);
	size_t count = 0;

	require_utf8(text);
	while (text.length > 0)
	{
		Text item = take_until(&text, ';');
		Text key = take_until(&item, '=');

		items[count] = parse_value(item);
		items[count++].key = option_name(key, groups, group_count);
	}
	options_apply(&(Json){JSON_OBJECT, .items = items, .count = count}, groups, group_count);
}
