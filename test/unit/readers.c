/*
 * readers.c
 *		What any call may do, whatever its input.
 */
#include "readers.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "check.h"

#define PATIENCE 0.25 /* seconds */

/* Inputs are small, so a larger request comes from a size that nothing checked. */
#define LARGEST_ALLOCATION ((size_t) 512 << 20)

typedef struct Candidate
{
	Text value;
	const ValueType *type;
} Candidate;

static double deadline;
static bool may_be_damaged;
static bool must_finish;

static double
now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double) time.tv_sec + 1e-9 * (double) time.tv_nsec;
}

void
insist(bool holds, const char *fault)
{
	if (holds)
		return;
	(void) fprintf(stderr, "Fault: %s\n", fault);
	abort();
}

void
insist_on_text(Text text)
{
	insist(text_is_valid(text), "a text is not UTF-8");
}

void
insist_on_table(const Table *table)
{
	for (size_t i = 0; table && i < table->row_count * table->column_count; i++)
	{
		ColumnType type = table->columns[i % table->column_count].type;

		if (type == COLUMN_TEXT && table->cells[i].text.bytes)
			insist_on_text(table->cells[i].text);
		for (size_t item = 0; type == COLUMN_TEXT_LIST && item < table->cells[i].list.count; item++)
			insist_on_text(table->cells[i].list.items[item]);
	}
}

static void
judge_problem(ProblemKind kind, Problem problem)
{
	const char *all = formatted("%s. %s %s", problem.message, problem.detail ? problem.detail : "",
								problem.hint ? problem.hint : "");

	insist(kind != PROBLEM_INTERNAL && kind != PROBLEM_OUT_OF_MEMORY, all);
	insist(kind != PROBLEM_DAMAGED_VALUE || may_be_damaged, all);
	insist_on_text(text_of(all));
}

/* A loop that never checks for interrupts is left to run into the fuzzer's timeout. */
static void
cancel_if_late(void)
{
	if (!must_finish && now() > deadline)
		FAIL(PROBLEM_PAST_LIMIT, "cancelled");
}

bool
attempt(void (*body)(void *), void *argument)
{
	bool is_outermost = !test_on_problem;
	ProblemKind kind;

	test_largest_allocation = LARGEST_ALLOCATION;
	test_on_problem = judge_problem;
	test_on_interrupt_check = cancel_if_late;
	deadline = now() + PATIENCE;

	bool failed = raises(body, argument, &kind);

	deadline = now() + PATIENCE;
	if (is_outermost)
	{
		test_on_problem = NULL;
		test_on_interrupt_check = NULL;
	}
	return !failed;
}

bool
attempt_on_forgery(void (*body)(void *), void *argument)
{
	may_be_damaged = true;

	bool finished = attempt(body, argument);

	may_be_damaged = false;
	return finished;
}

static void
check_candidate(void *argument)
{
	const Candidate *candidate = argument;

	value_check(candidate->value, candidate->type);
}

bool
is_accepted(Text value, const ValueType *type)
{
	must_finish = true;

	bool accepted = attempt_on_forgery(check_candidate, &(Candidate){value, type});

	must_finish = false;
	return accepted;
}
