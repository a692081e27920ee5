/*
 * temp_file.c
 *		The temporary files of spilled rows.
 *
 * Each process appends to one file, named after the leader of its parallel
 * group.  A worker's file must outlive the worker, and under a LIMIT or an
 * error the leader may never hear of it.  So the leader removes files by name,
 * when its last query that uses attrib ends, or else with the transaction.
 * After a crash the server removes them, as it does all "pgsql_tmp" files.
 */
#include "pg/pg.h"

#include <fcntl.h>

#include "access/parallel.h"
#include "access/xact.h"
#include "catalog/pg_tablespace.h"
#include "commands/tablespace.h"
#include "common/file_utils.h"
#include "common/pg_prng.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/proc.h"
#include "utils/memutils.h"
#include "utils/resowner.h"
#include "utils/wait_event.h"

#define BUFFER_SIZE ((size_t) 256 * 1024)

typedef struct OpenFile
{
	struct OpenFile *next;
	FilePlace end; /* of our own file: of what has left the buffer */
	File file;
} OpenFile;

static OpenFile *open_files;
static OpenFile *own_file;
static char *buffer;
static size_t buffered;
static bool published;

static int keepers;
static bool may_have_files;

static void
name_prefix(char *prefix)
{
	int leader = IsParallelWorker() ? MyProc->lockGroupLeader->pid : MyProcPid;

	snprintf(prefix, MAXPGPATH, "%s%d.attrib.", PG_TEMP_FILE_PREFIX, leader);
}

static void
file_path(char *path, FilePlace place)
{
	char directory[MAXPGPATH];
	char prefix[MAXPGPATH];

	TempTablespacePath(directory, (Oid) place.volume);
	name_prefix(prefix);
	snprintf(path, MAXPGPATH, "%s/%s" UINT64_FORMAT, directory, prefix, place.file);
}

/* The transaction owns the file, since it serves other queries than the current one. */
static OpenFile *
open_file(FilePlace place, bool create)
{
	OpenFile *opened = MemoryContextAlloc(TopTransactionContext, sizeof *opened);
	ResourceOwner owner = CurrentResourceOwner;
	char path[MAXPGPATH];

	file_path(path, place);
	may_have_files = true;
	CurrentResourceOwner = TopTransactionResourceOwner;
	*opened = (OpenFile){open_files, place,
						 create ? PathNameCreateTemporaryFile(path, true)
								: PathNameOpenTemporaryFile(path, O_RDONLY)};
	CurrentResourceOwner = owner;
	if (opened->file <= 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not open temporary file \"%s\": %m", path));
	open_files = opened;
	return opened;
}

static void
create_own_file(void)
{
	char directory[MAXPGPATH];

	PrepareTempTablespaces();

	Oid tablespace = GetNextTempTableSpace();
	FilePlace place = {.volume = OidIsValid(tablespace) ? tablespace : MyDatabaseTableSpace,
					   .file = pg_prng_uint64(&pg_global_prng_state)};

	TempTablespacePath(directory, (Oid) place.volume);
	(void) MakePGDirectory(directory); /* it may exist; any other failure shows in open_file */
	buffer = MemoryContextAlloc(TopTransactionContext, BUFFER_SIZE);
	own_file = open_file(place, true);
}

static void
flush_buffer(void)
{
	if (buffered == 0)
		return;
	if (FileWrite(own_file->file, buffer, (int) buffered, (off_t) own_file->end.offset,
				  WAIT_EVENT_BUFFILE_WRITE) != (int) buffered)
		ereport(
			ERROR, errcode_for_file_access(),
			errmsg("could not write to temporary file \"%s\": %m", FilePathName(own_file->file)));
	own_file->end.offset += buffered;
	buffered = 0;
	CHECK_FOR_INTERRUPTS();
}

FilePlace
host_file_end(void)
{
	if (!own_file)
		create_own_file();

	FilePlace end = own_file->end;

	end.offset += buffered;
	return end;
}

void
host_file_append(const void *bytes, size_t size)
{
	for (size_t done = 0, part; done < size; done += part)
	{
		if (buffered == BUFFER_SIZE)
			flush_buffer();
		part = Min(size - done, BUFFER_SIZE - buffered);
		memcpy(buffer + buffered, (const char *) bytes + done, part);
		buffered += part;
	}
}

void
host_file_publish(void)
{
	flush_buffer();
	published = true;
}

/* A published file may be named by a state that is still on its way. */
void
host_file_unused(void)
{
	if (own_file && !published)
		own_file->end.offset = buffered = 0;
}

void
host_file_read(FilePlace place, void *bytes, size_t size)
{
	OpenFile *opened = open_files;

	while (opened && opened->end.file != place.file)
		opened = opened->next;
	if (!opened)
		opened = open_file(place, false);
	if (opened == own_file && place.offset + size > own_file->end.offset)
		flush_buffer();
	for (size_t done = 0; done < size;)
	{
		ssize_t got = FileRead(opened->file, (char *) bytes + done, (int) Min(size - done, 1 << 24),
							   (off_t) (place.offset + done), WAIT_EVENT_BUFFILE_READ);

		if (got == 0)
			errno = EIO;
		if (got <= 0)
			ereport(ERROR, errcode_for_file_access(),
					errmsg("could not read temporary file \"%s\": %m", FilePathName(opened->file)));
		done += (size_t) got;
	}
}

static void
close_files(void)
{
	while (open_files)
	{
		OpenFile *opened = open_files;

		open_files = opened->next;
		FileClose(opened->file);
		pfree(opened);
	}
	if (own_file)
		pfree(buffer);
	own_file = NULL;
	buffered = 0;
	published = false;
}

/* This runs during abort too, so it only logs its failures. */
static void
remove_files_in(Oid tablespace)
{
	char directory[MAXPGPATH];
	char prefix[MAXPGPATH];
	char path[2 * MAXPGPATH];

	TempTablespacePath(directory, tablespace);
	name_prefix(prefix);

	DIR *entries = AllocateDir(directory);

	if (!entries)
		return;
	for (struct dirent *entry; (entry = ReadDirExtended(entries, directory, LOG));)
		if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0)
		{
			snprintf(path, sizeof path, "%s/%s", directory, entry->d_name);
			PathNameDeleteTemporaryFile(path, false);
		}
	FreeDir(entries);
}

static void
remove_files_of_group(void)
{
	close_files();
	may_have_files = false;
	remove_files_in(DEFAULTTABLESPACE_OID);

	DIR *tablespaces = AllocateDir("pg_tblspc");

	for (struct dirent *entry; (entry = ReadDirExtended(tablespaces, "pg_tblspc", LOG));)
		if (OidIsValid(atooid(entry->d_name)))
			remove_files_in(atooid(entry->d_name));
	FreeDir(tablespaces);
}

static void
end_worker(bool failed)
{
	char path[MAXPGPATH];
	bool remove = own_file && (failed || !published);

	if (remove)
		file_path(path, own_file->end);
	close_files();
	if (remove)
		PathNameDeleteTemporaryFile(path, false);
}

/* The workers have all exited by the time the leader gets here. */
static void
end_transaction(XactEvent event, void *unused)
{
	if (event == XACT_EVENT_PARALLEL_COMMIT || event == XACT_EVENT_PARALLEL_ABORT)
		end_worker(event == XACT_EVENT_PARALLEL_ABORT);
	else if (event == XACT_EVENT_ABORT ||
			 (may_have_files && (event == XACT_EVENT_COMMIT || event == XACT_EVENT_PREPARE)))
		remove_files_of_group();
}

/* Workers may have left files before this process saw a single row. */
static void
end_subtransaction(SubXactEvent event, SubTransactionId own, SubTransactionId parent, void *unused)
{
	may_have_files |= event == SUBXACT_EVENT_ABORT_SUB;
}

static void
release_keeper(void *unused)
{
	if (--keepers == 0 && may_have_files && !IsInParallelMode() && !IsParallelWorker())
		remove_files_of_group();
}

void
temp_files_keep(MemoryContext context)
{
	MemoryContext outer = MemoryContextSwitchTo(context);

	arena_on_release(release_keeper, NULL);
	MemoryContextSwitchTo(outer);
	keepers++;
	may_have_files |= IsInParallelMode();
}

void
temp_files_register_cleanup(void)
{
	RegisterXactCallback(end_transaction, NULL);
	RegisterSubXactCallback(end_subtransaction, NULL);
}
