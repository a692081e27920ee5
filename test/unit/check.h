/*
 * check.h
 *		What a C test needs: checks that print TAP, and control of the test host.
 */
#ifndef ATTRIB_TEST_CHECK_H
#define ATTRIB_TEST_CHECK_H

#include "base/host.h"

extern bool check(bool passed, const char *description);

/* To a relative tolerance; an expected 0 must be 0. */
extern bool check_near(double have, double want, double tolerance, const char *description);

/* Prints the plan, and returns main's exit status. */
extern int checks_done(void);

/* Runs `body` in an arena of its own.  Returns whether it raised an error, and of what kind. */
extern bool raises(void (*body)(void *), void *argument, ProblemKind *kind);

extern size_t test_row_budget;
extern size_t test_row_arena_size(void); /* the bytes that it holds now */
extern size_t test_file_size(void);
extern size_t test_largest_allocation;
extern int test_warning_count;
extern int test_fresh_byte; /* fills new memory, unless it is 0 */

/* The host calls these, if set.  A warning comes as PROBLEM_BAD_DATA. */
extern void (*test_on_problem)(ProblemKind kind, Problem problem);
extern void (*test_on_interrupt_check)(void);

#endif
