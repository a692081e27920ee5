/*
 * tasks.c
 *		Runs a fit's tasks in the workers of a ParallelContext.
 *
 * The leader opens a round by raising the number of unclaimed tasks.  Everyone,
 * the leader too, then claims tasks until none is left, so a round ends even if
 * no worker ever starts.  PostgreSQL passes on errors and cancels, and on abort
 * ends the workers and removes the segment and the file.
 *
 * The input and the slots lie in the segment if they are small.  Otherwise all
 * processes map one temporary file, since a container's /dev/shm is often 64 MB.
 */
#include "pg/progress.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "access/parallel.h"
#include "access/xact.h"
#include "commands/tablespace.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "storage/condition_variable.h"
#include "storage/fd.h"
#include "storage/spin.h"
#include "utils/backend_status.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "pg/tasks.h"

#define BOARD_KEY 1
#define LARGEST_AREA_IN_SEGMENT ((size_t) 8 << 20)
#define WRITE_SIZE ((size_t) 1 << 20)
#define WAIT_MS 100

/* What the processes share.  The area of the input and the slots follows, unless it has a path. */
typedef struct Board
{
	char kind[NAMEDATALEN];
	char path[MAXPGPATH];
	size_t input_size;
	size_t slot_stride;
	size_t area_size;
	pg_atomic_uint64 steps;
	ConditionVariable round_opened;
	ConditionVariable round_done;

	slock_t mutex; /* for the rest */
	size_t task_count;
	size_t claimed;
	size_t finished;
	bool is_stopped;
} Board;

struct Team
{
	const TaskKind *kind;
	Board *board;
	char *area;
	size_t mapped_size;
	void *context;
	bool is_prepared;
	MemoryContext memory;
	MemoryContext scratch;
	ParallelContext *parallel; /* NULL without workers */
	File file;
};

extern PGDLLEXPORT void attrib_worker_main(dsm_segment *segment, shm_toc *contents);

static size_t
aligned(size_t size)
{
	return TYPEALIGN(TASK_ALIGNMENT, size);
}

/* Segments are mapped at page boundaries, so every process rounds to the same place. */
static char *
area_after(Board *board)
{
	return (char *) aligned((uintptr_t) (board + 1));
}

static Team *
team_create(const TaskKind *kind)
{
	MemoryContext memory = (MemoryContext) arena_create();
	Team *team = MemoryContextAllocZero(memory, sizeof *team);

	team->kind = kind;
	team->memory = memory;
	team->scratch = AllocSetContextCreate(memory, "attrib task", ALLOCSET_DEFAULT_SIZES);
	return team;
}

void *
team_slot(Team *team, size_t task)
{
	return team->area + aligned(team->board->input_size) + task * team->board->slot_stride;
}

static void
unmap_area(void *team)
{
	munmap(((Team *) team)->area, ((Team *) team)->mapped_size);
}

static void
map_area(Team *team)
{
	const Board *board = team->board;
	int descriptor = OpenTransientFile(board->path, O_RDWR | PG_BINARY);
	void *area = descriptor < 0 ? MAP_FAILED
								: mmap(NULL, board->area_size, PROT_READ | PROT_WRITE, MAP_SHARED,
									   descriptor, 0);

	if (area == MAP_FAILED)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not map temporary file \"%s\": %m", board->path));
	team->area = area;
	team->mapped_size = board->area_size;

	MemoryContext outer = MemoryContextSwitchTo(team->memory);

	arena_on_release(unmap_area, team);
	MemoryContextSwitchTo(outer);
	CloseTransientFile(descriptor);
}

static void
write_part(File file, const char *bytes, size_t size, size_t offset)
{
	CHECK_FOR_INTERRUPTS();
	if (FileWrite(file, (char *) bytes, (int) size, (off_t) offset, WAIT_EVENT_BUFFILE_WRITE) !=
		(int) size)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not write to temporary file \"%s\": %m", FilePathName(file)));
}

/* Writing every byte turns a full disk into an error here, instead of a signal later. */
static void
create_area_file(Team *team, Text input)
{
	Board *board = team->board;
	char *zeros = NEW_ZEROS(char, WRITE_SIZE);

	PrepareTempTablespaces();
	team->file = OpenTemporaryFile(false);
	for (size_t at = 0; at < input.length; at += WRITE_SIZE)
		write_part(team->file, input.bytes + at, Min(WRITE_SIZE, input.length - at), at);
	for (size_t at = input.length; at < board->area_size; at += WRITE_SIZE)
		write_part(team->file, zeros, Min(WRITE_SIZE, board->area_size - at), at);
	host_free(zeros);
	strlcpy(board->path, FilePathName(team->file), sizeof board->path);
	map_area(team);
}

static int
workers_for(size_t task_count)
{
	int wanted = attrib_workers >= 0 ? attrib_workers : max_parallel_workers_per_gather;

	if (task_count == 0 || IsInParallelMode())
		return 0;
	return (int) Min((size_t) wanted, task_count - 1);
}

static Board *
create_shared_board(Team *team, int workers, size_t size)
{
	EnterParallelMode();
	team->parallel = CreateParallelContext("$libdir/attrib", "attrib_worker_main", workers);
	shm_toc_estimate_chunk(&team->parallel->estimator, size);
	shm_toc_estimate_keys(&team->parallel->estimator, 1);
	InitializeParallelDSM(team->parallel);

	Board *board = shm_toc_allocate(team->parallel->toc, size);

	shm_toc_insert(team->parallel->toc, BOARD_KEY, board);
	return memset(board, 0, size);
}

Team *
team_start(const TaskKind *kind, Text input, size_t slot_count, size_t slot_size)
{
	Team *team = team_create(task_kind_named(kind->name));
	MemoryContext outer = MemoryContextSwitchTo(team->memory);
	int workers = workers_for(slot_count);
	size_t area_size = add_size(aligned(input.length), mul_size(slot_count, aligned(slot_size)));
	bool in_file = workers > 0 && area_size > LARGEST_AREA_IN_SEGMENT;
	size_t size = sizeof(Board) + (in_file ? 0 : TASK_ALIGNMENT + area_size);
	Board *board =
		workers > 0 ? create_shared_board(team, workers, size) : host_alloc_zeroed(size, 1);

	team->board = board;
	strlcpy(board->kind, kind->name, sizeof board->kind);
	board->input_size = input.length;
	board->slot_stride = aligned(slot_size);
	board->area_size = area_size;
	pg_atomic_init_u64(&board->steps, 0);
	ConditionVariableInit(&board->round_opened);
	ConditionVariableInit(&board->round_done);
	SpinLockInit(&board->mutex);

	if (in_file)
		create_area_file(team, input);
	else
	{
		team->area = area_after(board);
		if (input.length > 0)
			memcpy(team->area, input.bytes, input.length);
	}
	if (team->parallel)
		LaunchParallelWorkers(team->parallel);
	MemoryContextSwitchTo(outer);
	return team;
}

static void
run_task(Team *team, size_t task)
{
	MemoryContext outer = MemoryContextSwitchTo(team->memory);

	CHECK_FOR_INTERRUPTS();
	if (!team->is_prepared)
		team->context = team->kind->prepare((Text){team->area, team->board->input_size});
	team->is_prepared = true;
	MemoryContextSwitchTo(team->scratch);
	team->kind->run(team->context, task, team_slot(team, task));
	MemoryContextSwitchTo(outer);
	MemoryContextReset(team->scratch);
}

/* Runs tasks until none is unclaimed.  Returns whether the team goes on. */
static bool
run_unclaimed_tasks(Team *team)
{
	Board *board = team->board;

	for (bool ran = false;; ran = true)
	{
		SpinLockAcquire(&board->mutex);
		board->finished += ran;

		size_t task = board->claimed;
		bool found = task < board->task_count;
		bool is_last = ran && board->finished == board->task_count;
		bool goes_on = !board->is_stopped;

		board->claimed += found;
		SpinLockRelease(&board->mutex);
		if (is_last)
			ConditionVariableSignal(&board->round_done);
		if (!found)
			return goes_on;
		run_task(team, task);
	}
}

static bool
round_is_done(Board *board)
{
	SpinLockAcquire(&board->mutex);

	bool is_done = board->finished == board->task_count;

	SpinLockRelease(&board->mutex);
	return is_done;
}

static void
open_round(Board *board, size_t task_count, bool is_stopped)
{
	SpinLockAcquire(&board->mutex);
	board->task_count = task_count;
	board->claimed = board->finished = 0;
	board->is_stopped = is_stopped;
	SpinLockRelease(&board->mutex);
	ConditionVariableBroadcast(&board->round_opened);
}

void
team_run(Team *team, size_t count)
{
	Board *board = team->board;

	progress_share(&board->steps);
	open_round(board, count, false);
	run_unclaimed_tasks(team);
	while (!round_is_done(board))
	{
		ConditionVariableTimedSleep(&board->round_done, WAIT_MS, PG_WAIT_EXTENSION);
		progress_add(0);
	}
	ConditionVariableCancelSleep();
	progress_share(NULL);
}

void
team_stop(Team *team)
{
	if (team->parallel)
	{
		open_round(team->board, 0, true);
		WaitForParallelWorkersToFinish(team->parallel);
		DestroyParallelContext(team->parallel);
		ExitParallelMode();
	}
	if (team->file > 0)
		FileClose(team->file);
	MemoryContextDelete(team->memory);
}

void
attrib_worker_main(dsm_segment *segment, shm_toc *contents)
{
	Board *board = shm_toc_lookup(contents, BOARD_KEY, false);
	Team *team = team_create(task_kind_named(board->kind));

	team->board = board;
	if (board->path[0])
		map_area(team);
	else
		team->area = area_after(board);
	pgstat_report_appname("attrib worker");
	pgstat_report_activity(STATE_RUNNING, board->kind);
	progress_share(&board->steps);
	while (run_unclaimed_tasks(team))
		ConditionVariableSleep(&board->round_opened, PG_WAIT_EXTENSION);
	ConditionVariableCancelSleep();
}
