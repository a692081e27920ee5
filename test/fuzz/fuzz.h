/*
 * fuzz.h
 *		What the fuzzers share.
 */
#ifndef ATTRIB_TEST_FUZZ_H
#define ATTRIB_TEST_FUZZ_H

#include "../unit/readers.h"

/* Each fuzzer defines this.  It may raise an error that is meant for users. */
extern void fuzz(Text input);

/* Cuts off and returns what precedes the separator, or all that is left. */
extern Text take_until(Text *text, char separator);

/* Cuts off the first byte, as a choice among `count`.  The digit 0 is the first. */
extern size_t take_choice(Text *text, size_t count);

/* PostgreSQL passes on no other text. */
extern Text require_utf8(Text text);

extern void apply_option_text(Text text, const OptionSpec *const *tables, size_t table_count,
							  void *values);

/* A value from its binary form or its text, with the digest that a forger would give it. */
extern Text forged_value(Text input, const ValueType *type);

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
extern size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
extern size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

#endif
