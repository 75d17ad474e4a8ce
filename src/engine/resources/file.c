/*
 * file.c
 *	  A sort's temporary file.
 *
 * BufFile and LogicalTape move 8 kB at a time through buffers of their own.
 * Here the callers' buffers go straight to the server's file layer, which
 * still enforces temp_file_limit and removes the file after an error.
 *
 * Like a BufFile, the file is made of segments, each of which goes to the next
 * of the temporary tablespaces.
 */
#include "postgres.h"

#include "commands/tablespace.h"
#include "executor/instrument.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/fd.h"
#include "utils/wait_event.h"

#include "engine/resources/file.h"

#define SEGMENT_SIZE (INT64CONST(1) << 30)

/* The most for one system call, so that a cancel is soon noticed. */
#define MAX_TRANSFER ((Size) 8 << 20)

static void
add_segment(RunsortFile *file)
{
	MemoryContext caller_context = MemoryContextSwitchTo(file->job->context);
	ResourceOwner caller_owner = CurrentResourceOwner;

	CurrentResourceOwner = file->job->owner;
	PrepareTempTablespaces();
	file->segments = lappend_int(file->segments, OpenTemporaryFile(false));
	CurrentResourceOwner = caller_owner;
	MemoryContextSwitchTo(caller_context);
}

/* The segment that holds this offset, which is created if need be. */
static File
segment_at(RunsortFile *file, int64 offset)
{
	int number = (int) (offset / SEGMENT_SIZE);

	while (number >= list_length(file->segments))
		add_segment(file);
	return list_nth_int(file->segments, number);
}

/* How much of a transfer one system call should do. */
static int
step_size(int64 offset, Size size)
{
	Size in_segment = SEGMENT_SIZE - offset % SEGMENT_SIZE;

	return (int) Min(Min(size, MAX_TRANSFER), in_segment);
}

/* Count a transfer where EXPLAIN (BUFFERS) and pg_stat_statements look. */
static void
count_transfer(int64 *bytes, int64 *blocks, instr_time *time, int64 size,
			   instr_time start)
{
	*blocks +=
		(*bytes + size + BLCKSZ - 1) / BLCKSZ - (*bytes + BLCKSZ - 1) / BLCKSZ;
	*bytes += size;
	if (track_io_timing)
	{
		instr_time now;

		INSTR_TIME_SET_CURRENT(now);
		INSTR_TIME_ACCUM_DIFF(*time, now, start);
	}
}

static instr_time
start_transfer(void)
{
	instr_time start;

	CHECK_FOR_INTERRUPTS();
	if (track_io_timing)
		INSTR_TIME_SET_CURRENT(start);
	else
		INSTR_TIME_SET_ZERO(start);
	return start;
}

void
runsort_file_write(RunsortFile *file, int64 offset, const void *from, Size size)
{
	const char *data = from;

	Assert(offset >= 0 && offset <= file->size);
	while (size > 0)
	{
		File segment = segment_at(file, offset);
		instr_time start = start_transfer();
		int64 done = FileWrite(segment, unconstify(char *, data),
							   step_size(offset, size), offset % SEGMENT_SIZE,
							   WAIT_EVENT_BUFFILE_WRITE);

		if (done <= 0)
			ereport(ERROR, errcode_for_file_access(),
					errmsg("could not write to file \"%s\": %m",
						   FilePathName(segment)));
		count_transfer(&file->job->stats.bytes_written,
					   &pgBufferUsage.temp_blks_written,
					   &pgBufferUsage.temp_blk_write_time, done, start);
		offset += done;
		data += done;
		size -= done;
	}
	if (offset > file->size)
	{
		file->job->stats.temp_bytes += offset - file->size;
		file->size = offset;
	}
}

void
runsort_file_read(RunsortFile *file, int64 offset, void *to, Size size)
{
	char *data = to;

	Assert(offset >= 0 && offset + (int64) size <= file->size);
	while (size > 0)
	{
		File segment = segment_at(file, offset);
		instr_time start = start_transfer();
		int64 done = FileRead(segment, data, step_size(offset, size),
							  offset % SEGMENT_SIZE, WAIT_EVENT_BUFFILE_READ);

		if (done < 0)
			ereport(ERROR, errcode_for_file_access(),
					errmsg("could not read file \"%s\": %m",
						   FilePathName(segment)));
		if (done == 0)
			ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
					errmsg("unexpected end of temporary file \"%s\"",
						   FilePathName(segment)));
		count_transfer(&file->job->stats.bytes_read,
					   &pgBufferUsage.temp_blks_read,
					   &pgBufferUsage.temp_blk_read_time, done, start);
		offset += done;
		data += done;
		size -= done;
	}
}

void
runsort_file_close(RunsortFile *file)
{
	ListCell *cell;

	foreach(cell, file->segments)
		FileClose(lfirst_int(cell));
	list_free(file->segments);
	file->segments = NIL;
	file->size = 0;
}
