/*
 * fuzz.h
 *		What the fuzzers share.
 */
#ifndef ATTRIB_TEST_FUZZ_H
#define ATTRIB_TEST_FUZZ_H

#include "../unit/readers.h"
#include "numeric/random.h"

/* Each fuzzer defines this.  It may raise an error that is meant for users. */
extern void fuzz(Text input);

/* Cuts off and returns what precedes the separator, or all that is left. */
extern Text take_until(Text *text, char separator);

/* Cuts off the first byte, as a choice among `count`.  The digit 0 is the first. */
extern size_t take_choice(Text *text, size_t count);

/* PostgreSQL passes on no other text. */
extern Text require_utf8(Text text);

/* Cuts off one argument of a call: text up to "#". */
extern Text take_part(Text *call);

extern void apply_option_text(Text text, const OptionGroup *groups, size_t group_count);

/* APPLY_OPTIONS(text, {rule_specs, &rules}, {chain_specs, &chain}) */
#define APPLY_OPTIONS(text, ...)                                                                   \
	apply_option_text(text, (OptionGroup[]){__VA_ARGS__},                                          \
					  sizeof((OptionGroup[]){__VA_ARGS__}) / sizeof(OptionGroup))

extern void fuzz_mixture(Text text);
extern void fuzz_treatment(Text call);

extern double odd_number(Random *random);

/* A value from its binary form or its text, with the digest that a forger would give it. */
extern Text forged_value(Text input, const ValueType *type);

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
extern size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
extern size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

#endif
