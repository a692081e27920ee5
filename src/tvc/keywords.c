/*
 * keywords.c
 *		Matches keywords against lists of words and phrases.
 *
 * Both become lower-case words, each followed by one space.  Every run of words
 * in a keyword is then looked up, so long lists cost no more than short ones.
 */
#include "tvc/keywords.h"

#include <ctype.h>

#include "base/bytes.h"
#include "store/dictionary.h"

struct KeywordMatcher
{
	Dictionary *phrases[WORD_LISTS];
	size_t longest; /* in bytes */
};

/* The length of the space that starts here, or 0. */
static size_t
space_at(Text text, size_t at)
{
	size_t length = 1;

	while (at + length < text.length && ((unsigned char) text.bytes[at + length] & 0xC0) == 0x80)
		length++;
	return text_trim((Text){text.bytes + at, length}).length == 0 ? length : 0;
}

/* Likewise for anything between words: ASCII's punctuation, and Unicode's dashes and quotes. */
static size_t
separator_at(Text text, size_t at)
{
	unsigned char c = (unsigned char) text.bytes[at];

	if (c < 0x80)
		return !isalnum(c);
	if (text.length - at >= 3 && memcmp(text.bytes + at, "\xE2\x80", 2) == 0)
		return 3;
	return c >= 0xC0 ? space_at(text, at) : 0;
}

static Text
plain_words(Text text)
{
	Text lower = host_lower_case(text);
	Writer out = writer_create();

	for (size_t at = 0, skip; at <= lower.length; at += GREATER(skip, 1))
	{
		skip = at < lower.length ? separator_at(lower, at) : 1;
		if (skip == 0)
			write_bytes(&out, lower.bytes + at, 1);
		else if (out.length > 0 && out.bytes[out.length - 1] != ' ')
			write_string(&out, " ");
	}
	return writer_text(&out);
}

KeywordMatcher *
keyword_matcher_create(const TextList lists[WORD_LISTS])
{
	KeywordMatcher *matcher = NEW(KeywordMatcher);

	for (size_t list = 0; list < WORD_LISTS; list++)
	{
		matcher->phrases[list] = dictionary_create();
		for (size_t i = 0; i < lists[list].count; i++)
		{
			Text phrase = plain_words(lists[list].items[i]);

			dictionary_code(matcher->phrases[list], phrase);
			matcher->longest = GREATER(matcher->longest, phrase.length);
			host_check_interrupts();
		}
	}
	return matcher;
}

static size_t
word_count(Text text)
{
	size_t count = 0;
	bool in_word = false;

	for (size_t at = 0, skip; at < text.length; at += GREATER(skip, 1))
	{
		skip = ((unsigned char) text.bytes[at] & 0xC0) == 0x80 ? 0 : space_at(text, at);
		count += skip == 0 && !in_word;
		in_word = skip == 0;
	}
	return count;
}

Keyword
keyword_describe(const KeywordMatcher *matcher, Text keyword)
{
	Keyword described = {(double) word_count(keyword)};
	Text words = matcher->longest > 0 ? plain_words(keyword) : NO_TEXT;

	for (size_t first = 0; first < words.length; first++)
	{
		if (first > 0 && words.bytes[first - 1] != ' ')
			continue;
		host_check_interrupts();
		for (size_t length = 1; length <= LESSER(matcher->longest, words.length - first); length++)
			for (size_t list = 0; list < WORD_LISTS && words.bytes[first + length - 1] == ' ';
				 list++)
				described.has[list] |=
					dictionary_find(matcher->phrases[list], (Text){words.bytes + first, length}) !=
					NO_CODE;
	}
	return described;
}
