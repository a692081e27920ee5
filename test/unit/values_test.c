/*
 * values_test.c
 *		The text of a value, and a model that is forged in each of its arrays.
 */
#include "check.h"
#include "forge.h"
#include "readers.h"
#include "sample_rows.h"

static void
decode(void *text)
{
	value_from_text(*(Text *) text, &model_type);
}

/* The first cases are those of RFC 4648. */
static void
test_base64(void)
{
	static const char *const pairs[][2] = {{"", ""},
										   {"Zg==", "f"},
										   {"Zm8=", "fo"},
										   {"Zm9vYmFy", "foobar"},
										   {" Z\tm9v\r\nYg= =\n", "foob"},
										   {"+/+/", "\xFB\xFF\xBF"}};
	static const char *const faulty[] = {
		"Zg", "Zg=", "Z===", "Zg==Zg==", "Zm9v====", "Zm-v", "Zé="};
	ProblemKind kind;

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		check(text_equal(value_from_text(text_of(pairs[i][0]), &model_type), text_of(pairs[i][1])),
			  "base64 is decoded");
	for (size_t i = 0; i < COUNT_OF(faulty); i++)
		check(raises(decode, &(Text){faulty[i], strlen(faulty[i])}, &kind) &&
				  kind == PROBLEM_BAD_LITERAL,
			  formatted("%s is refused", faulty[i]));
}

static Text
forged(Text original, size_t index, bool is_emptied)
{
	static const Cell items[] = {[ITEMS_NUMBERS] = {.number = 1e300},
								 [ITEMS_INTEGERS] = {.integer = 1},
								 [ITEMS_TEXTS] = {NO_TEXT}};
	const Model *model = model_decode(original);
	Array *array = &model->contents->arrays[index];

	if (is_emptied)
		array_resize(array, 0);
	array_set(array, EVERY_ITEM, items[array->type]);
	return model_encode(model);
}

/* A reader that finds damage in an accepted model ends the program. */
static void
test_forgeries(void)
{
	Text original = sample_model();
	size_t count = 2 * model_decode(original)->contents->count;
	size_t accepted = 0;

	for (size_t i = 0; i < count; i++)
	{
		Text value = forged(original, i / 2, i % 2);

		if (is_accepted(value, &model_type))
		{
			accepted++;
			read_model_every_way(value);
		}
	}
	check(accepted > 0 && accepted < count,
		  "a forged model is refused on input, or else by no reader");
}

int
main(void)
{
	test_base64();
	test_forgeries();
	return checks_done();
}
