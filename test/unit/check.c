/*
 * check.c
 *		Checks that print TAP.
 */
#include "check.h"

#include <math.h>
#include <stdio.h>

static int checked;
static int failed;

bool
check(bool passed, const char *description)
{
	printf("%sok %d - %s\n", passed ? "" : "not ", ++checked, description);
	failed += !passed;
	return passed;
}

bool
check_near(double have, double want, double tolerance, const char *description)
{
	bool passed = check(fabs(have - want) <= tolerance * fabs(want), description);

	if (!passed)
		printf("#     have %.17g\n#     want %.17g\n", have, want);
	return passed;
}

int
checks_done(void)
{
	printf("1..%d\n", checked);
	return failed > 0;
}
