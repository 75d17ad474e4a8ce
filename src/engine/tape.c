/*
 * tape.c
 *	  Byte streams within one temporary file.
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
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/fd.h"
#include "utils/wait_event.h"

#include "compat.h"
#include "engine/tape.h"

#define SEGMENT_SIZE (INT64CONST(1) << 30)

/* The most for one system call, so that a cancel is soon noticed. */
#define MAX_TRANSFER ((Size) 8 << 20)

/*
 * A merge gives back one growing hole per tape, and its output soon fills
 * them.  If there are more holes than this, the smallest is forgotten.
 */
#define MAX_HOLES 256

/* Smaller holes are not worth a link and a system call. */
#define MIN_HOLE 256

#define LINK_SIZE ((int64) sizeof(RunsortExtent))

struct RunsortFile
{
	List *segments; /* of File */
	ResourceOwner owner;
	RunsortStream *stream; /* if not NULL, there are no segments */
	int64 size;
	RunsortStats *stats;

	RunsortExtent *holes; /* allocated with the first */
	int nholes;

	/* The tape being written. */
	RunsortTape tape;
	RunsortExtent extent; /* its last extent so far */
	int64 link_offset;	  /* where that is to be described; -1 for the first */
	int64 room;			  /* in the hole being filled; -1 at the file's end */
};

RunsortFile *
runsort_file_create(ResourceOwner owner, RunsortStats *stats)
{
	RunsortFile *file = palloc0(sizeof(RunsortFile));

	file->owner = owner;
	file->stats = stats;
	return file;
}

RunsortFile *
runsort_file_for_stream(RunsortStream *stream)
{
	RunsortFile *file = palloc0(sizeof(RunsortFile));

	file->stream = stream;
	return file;
}

RunsortStream *
runsort_file_stream(const RunsortFile *file)
{
	return file != NULL ? file->stream : NULL;
}

void
runsort_file_close(RunsortFile *file)
{
	ListCell *cell;

	foreach(cell, file->segments)
		FileClose(lfirst_int(cell));
	list_free(file->segments);
	if (file->holes != NULL)
		pfree(file->holes);
	pfree(file);
}

static void
add_segment(RunsortFile *file)
{
	MemoryContext caller_context =
		MemoryContextSwitchTo(GetMemoryChunkContext(file));
	ResourceOwner caller_owner = CurrentResourceOwner;

	CurrentResourceOwner = file->owner;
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

static void
write_at(RunsortFile *file, int64 offset, const char *data, Size size)
{
	if (file->stream != NULL)
	{
		file->stream->transfer(file->stream, unconstify(char *, data), size);
		return;
	}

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
		count_transfer(&file->stats->bytes_written,
					   &pgBufferUsage.temp_blks_written,
					   &pgBufferUsage.temp_blk_write_time, done, start);
		offset += done;
		data += done;
		size -= done;
	}
	if (offset > file->size)
	{
		file->stats->temp_bytes += offset - file->size;
		file->size = offset;
	}
}

static void
read_at(RunsortFile *file, int64 offset, char *data, Size size)
{
	if (file->stream != NULL)
	{
		file->stream->transfer(file->stream, data, size);
		return;
	}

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
		count_transfer(&file->stats->bytes_read, &pgBufferUsage.temp_blks_read,
					   &pgBufferUsage.temp_blk_read_time, done, start);
		offset += done;
		data += done;
		size -= done;
	}
}

static void
add_hole(RunsortFile *file, RunsortExtent hole)
{
	int smallest = 0;

	if (file->holes == NULL)
		file->holes = MemoryContextAlloc(GetMemoryChunkContext(file),
										 MAX_HOLES * sizeof(RunsortExtent));

	/* Take in the neighbours on either side. */
	for (int i = file->nholes - 1; i >= 0; i--)
	{
		RunsortExtent other = file->holes[i];

		if (other.offset + other.length == hole.offset ||
			hole.offset + hole.length == other.offset)
		{
			hole.offset = Min(hole.offset, other.offset);
			hole.length += other.length;
			file->holes[i] = file->holes[--file->nholes];
		}
	}

	if (file->nholes < MAX_HOLES)
	{
		file->holes[file->nholes++] = hole;
		return;
	}
	for (int i = 1; i < file->nholes; i++)
	{
		if (file->holes[i].length < file->holes[smallest].length)
			smallest = i;
	}
	if (hole.length > file->holes[smallest].length)
		file->holes[smallest] = hole;
}

/* The largest hole, if it is worth filling. */
static RunsortExtent *
best_hole(RunsortFile *file)
{
	RunsortExtent *best = NULL;

	for (int i = 0; i < file->nholes; i++)
	{
		if (file->holes[i].length > (best != NULL ? best->length : MIN_HOLE))
			best = &file->holes[i];
	}
	return best;
}

/* Record the last extent of the tape being written, now that it is known. */
static void
close_extent(RunsortFile *file)
{
	if (file->link_offset < 0)
		file->tape.extent = file->extent;
	else
		write_at(file, file->link_offset, (const char *) &file->extent,
				 LINK_SIZE);
}

/* Go on writing in a hole, or at the end of the file if there is none. */
static void
open_extent(RunsortFile *file, RunsortExtent *hole)
{
	if (file->extent.length > 0)
	{
		close_extent(file);
		file->link_offset = file->extent.offset + file->extent.length;

		/* Claim the link's place, should it be past the end. */
		if (file->room < 0)
			write_at(file, file->link_offset, (const char *) &file->extent,
					 LINK_SIZE);
	}

	file->extent.length = 0;
	file->extent.offset = hole != NULL ? hole->offset : file->size;
	file->room = hole != NULL ? hole->length - LINK_SIZE : -1;
	if (hole != NULL)
		*hole = file->holes[--file->nholes];
}

void
runsort_tape_begin(RunsortFile *file)
{
	file->tape.length = 0;
	file->extent = (RunsortExtent) {file->size, 0};
	file->link_offset = -1;
	file->room = -1;
}

void
runsort_tape_write(RunsortFile *file, const void *data, Size size)
{
	const char *from = data;

	file->tape.length += (int64) size;
	while (size > 0)
	{
		int64 part = (int64) size;

		if (file->room <= 0)
		{
			RunsortExtent *hole = best_hole(file);

			if (hole != NULL || file->room == 0)
				open_extent(file, hole);
		}
		if (file->room > 0)
		{
			part = Min(part, file->room);
			file->room -= part;
		}
		write_at(file, file->extent.offset + file->extent.length, from, part);
		file->extent.length += part;
		from += part;
		size -= part;
	}
}

RunsortTapePlace
runsort_tape_tell(const RunsortFile *file)
{
	return (RunsortTapePlace) {file->link_offset, file->extent.length};
}

RunsortTape
runsort_tape_end(RunsortFile *file)
{
	close_extent(file);
	if (file->room >= 0)
		add_hole(file,
				 (RunsortExtent) {file->extent.offset + file->extent.length,
								  file->room + LINK_SIZE});
	return file->tape;
}

RunsortTape
runsort_tape_seek(RunsortFile *file, RunsortTape whole, RunsortTapePlace place,
				  int64 length)
{
	RunsortTape rest = {whole.extent, length};

	if (place.link_offset >= 0)
		read_at(file, place.link_offset, (char *) &rest.extent, LINK_SIZE);
	rest.extent.offset += place.in_extent;
	rest.extent.length -= place.in_extent;
	return rest;
}

void
runsort_tape_read(RunsortFile *file, RunsortTape *tape, void *data, Size size,
				  bool give_back)
{
	char *to = data;

	if ((int64) size > tape->length)
		elog(ERROR, "cannot read past the end of a tape");

	while (size > 0)
	{
		RunsortExtent done = {tape->extent.offset,
							  Min((int64) size, tape->extent.length)};

		read_at(file, done.offset, to, done.length);
		to += done.length;
		size -= done.length;
		tape->length -= done.length;
		tape->extent.offset += done.length;
		tape->extent.length -= done.length;

		if (tape->extent.length == 0 && tape->length > 0)
		{
			read_at(file, tape->extent.offset, (char *) &tape->extent,
					LINK_SIZE);
			done.length += LINK_SIZE;
		}
		if (give_back && file->stream == NULL)
			add_hole(file, done);
	}
}
