/*
 * keywords.h
 *		What a keyword says about its ad: its length, and the kinds of word that it has.
 */
#ifndef ATTRIB_TVC_KEYWORDS_H
#define ATTRIB_TVC_KEYWORDS_H

#include "base/host.h"

typedef enum WordList
{
	WORDS_RETAILERS,
	WORDS_BRANDS,
	WORDS_HOLIDAYS,
	WORD_LISTS
} WordList;

typedef struct Keyword
{
	double length; /* in words, as spaces part them */
	bool has[WORD_LISTS];
} Keyword;

typedef struct KeywordMatcher KeywordMatcher;

/* An entry is a word or a phrase.  It matches whole words, in any letter case. */
extern KeywordMatcher *keyword_matcher_create(const TextList lists[WORD_LISTS]);
extern Keyword keyword_describe(const KeywordMatcher *matcher, Text keyword);

#endif
