/*
 * readers.h
 *		Gives a value to every reader, as the fuzzers and the tests of forged values do.
 *
 * A reader may raise an error that is meant for users, or be cancelled for being
 * slow.  Any other fault ends the program.
 */
#ifndef ATTRIB_TEST_READERS_H
#define ATTRIB_TEST_READERS_H

#include "model/model.h"

/* Runs `body` under those rules.  Returns whether it finished. */
extern bool attempt(void (*body)(void *), void *argument);

/* The same, but it may also call its input damaged. */
extern bool attempt_on_forgery(void (*body)(void *), void *argument);

/* Each ends the program unless the thing is so. */
extern void insist(bool holds, const char *fault);
extern void insist_on_text(Text text);
extern void insist_on_table(const Table *table);

/* Whether the type's input accepts the value. */
extern bool is_accepted(Text value, const ValueType *type);

/* These take values that must be accepted. */
extern void read_paths_every_way(Text value);
extern void read_model_every_way(Text value);
extern void read_budgets(Model *model); /* a part of that */

#endif
