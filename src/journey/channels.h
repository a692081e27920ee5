/*
 * channels.h
 *		Codes for the names of channels or campaigns.
 */
#ifndef ATTRIB_JOURNEY_CHANNELS_H
#define ATTRIB_JOURNEY_CHANNELS_H

#include "store/dictionary.h"

#define NO_CHANNEL 0 /* the code of a blank name */
#define MOST_CHANNELS 1000000

/* Given only where names that differ in their bytes can be equal. */
typedef struct NameOrder
{
	int (*compare)(Text a, Text b, void *context);
	void *context;
} NameOrder;

typedef struct Channels
{
	Dictionary *names;
	NameOrder order;
	uint32_t *same_as;
	uint32_t unified_count;
	uint32_t *distinct; /* one code for each set of equal names, in their order */
	uint32_t distinct_count;
	size_t capacity;
} Channels;

/* `names` is an empty dictionary. */
extern Channels *channels_create(Dictionary *names, NameOrder order);
extern _Noreturn void channels_reject_count(void);

/* `name` is trimmed. */
static ALWAYS_INLINE uint32_t
channels_code(Channels *channels, Text name)
{
	uint32_t code = dictionary_code(channels->names, name);

	if (UNLIKELY(code > MOST_CHANNELS))
		channels_reject_count();
	return code;
}

/* For each code, that of the bytewise first name equal to it; NULL if that is always itself. */
extern const uint32_t *channels_unify(Channels *channels);

/* Looks up the names that users type among distinct names. */
typedef struct NameFinder NameFinder;

extern NameFinder *name_finder_create(TextList names);

/* The index of that name, or of the only one that differs in letter case, or NO_CODE. */
extern uint32_t name_find(const NameFinder *finder, Text typed);
extern const char *name_hint(const NameFinder *finder, Text typed);

/* Names that differ only in letter case may or may not be one channel. */
extern void warn_about_letter_case(TextList names);

#endif
