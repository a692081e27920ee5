/*
 * progress.c
 *		Shows how far a fit has come: to its client in notices, and to other
 *		connections as its application_name in pg_stat_activity.
 *
 * The list of pg_stat_progress views is fixed, and shared memory of our own
 * would need preloading.  The view attrib.progress parses the name again.
 */
#include "pg/progress.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/backend_status.h"
#include "utils/guc.h"
#include "utils/timestamp.h"

#define REFRESH_MS 100

typedef struct Progress
{
	struct Progress *outer; /* a fit's source may call another fit */
	const char *fit;
	const char *stage;
	uint64_t steps;
	uint64_t done; /* apart from those in `shared_steps` */
	TimestampTz stage_began;
	TimestampTz refreshed;
	TimestampTz notified;
} Progress;

static Progress *current; /* NULL in a worker */
static pg_atomic_uint64 *shared_steps;

void
progress_end(void)
{
	current = current->outer;
	shared_steps = NULL;
	pgstat_report_appname(application_name);
}

void
progress_begin(const char *fit)
{
	Progress *progress = NEW(Progress);

	*progress = (Progress){.outer = current, .fit = fit, .notified = GetCurrentTimestamp()};
	progress->stage = "starting";
	current = progress;
}

static void
collect_shared_steps(void)
{
	if (current && shared_steps)
		current->done += pg_atomic_exchange_u64(shared_steps, 0);
}

void
progress_share(pg_atomic_uint64 *counter)
{
	collect_shared_steps();
	shared_steps = counter;
}

/* The number of steps may be an estimate, so a stage that overruns it stays at 99%. */
static void
describe(char *line, size_t size, TimestampTz now)
{
	double part = current->steps ? fmin((double) current->done / (double) current->steps, 0.99) : 0;
	double seconds = (double) (now - current->stage_began) / USECS_PER_SEC;

	if (part > 0)
		snprintf(line, size, "%s: %s, %d%%, %.0f s left", current->fit, current->stage,
				 (int) (100 * part), ceil(seconds * (1 - part) / part));
	else
		snprintf(line, size, "%s: %s", current->fit, current->stage);
}

static void
refresh(TimestampTz now)
{
	char name[2 * NAMEDATALEN] = "attrib ";
	char *line = name + strlen(name);

	collect_shared_steps();
	describe(line, sizeof name - strlen(name), now);
	pgstat_report_appname(name);
	current->refreshed = now;
	if (attrib_progress_interval > 0 &&
		TimestampDifferenceExceeds(current->notified, now, attrib_progress_interval))
	{
		current->notified = now;
		ereport(NOTICE, errmsg_internal("%s", line), errhidecontext(true));
	}
}

void
progress_stage(const char *name, uint64_t steps)
{
	if (!current)
		return;
	collect_shared_steps();
	current->stage = name;
	current->steps = steps;
	current->done = 0;
	current->stage_began = GetCurrentTimestamp();
	refresh(current->stage_began);
}

void
progress_rename(const char *name)
{
	if (!current)
		return;
	current->stage = name;
	refresh(GetCurrentTimestamp());
}

void
progress_expect(uint64_t steps)
{
	if (current)
		current->steps = steps;
}

void
progress_add(uint64_t steps)
{
	CHECK_FOR_INTERRUPTS();
	if (current)
	{
		TimestampTz now = GetCurrentTimestamp();

		current->done += steps;
		if (TimestampDifferenceExceeds(current->refreshed, now, REFRESH_MS))
			refresh(now);
	}
	else if (shared_steps)
		pg_atomic_fetch_add_u64(shared_steps, (int64) steps);
}
