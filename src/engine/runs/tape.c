/*
 * tape.c
 *	  Byte streams within one temporary file.
 */
#include "postgres.h"

#include "engine/runs/tape.h"

#define LINK_SIZE ((int64) sizeof(RunsortExtent))

void
runsort_tapes_close(RunsortTapes *tapes)
{
	runsort_file_close(&tapes->file);
	runsort_holes_forget(&tapes->holes);
	tapes->writing = false;
}

static void
add_hole(RunsortTapes *tapes, RunsortExtent hole)
{
	runsort_holes_add(&tapes->holes, hole, tapes->file.job->context);
}

/* Record the last extent of the tape being written, now that it is known. */
static void
close_extent(RunsortTapes *tapes)
{
	if (tapes->link_offset < 0)
		tapes->tape.extent = tapes->extent;
	else
		runsort_file_write(&tapes->file, tapes->link_offset, &tapes->extent,
						   LINK_SIZE);
}

/* Go on writing in a hole, or at the end of the file if there is none. */
static void
open_extent(RunsortTapes *tapes, const RunsortExtent *hole)
{
	if (tapes->extent.length > 0)
	{
		close_extent(tapes);
		tapes->link_offset = tapes->extent.offset + tapes->extent.length;

		/* Claim the link's place, should it be past the end. */
		if (tapes->room < 0)
			runsort_file_write(&tapes->file, tapes->link_offset, &tapes->extent,
							   LINK_SIZE);
	}

	tapes->extent.length = 0;
	tapes->extent.offset = hole != NULL ? hole->offset : tapes->file.size;
	tapes->room = hole != NULL ? hole->length - LINK_SIZE : -1;
}

void
runsort_tape_begin(RunsortTapes *tapes)
{
	Assert(!tapes->writing);
	tapes->writing = true;
	tapes->tape.length = 0;
	tapes->extent = (RunsortExtent) {tapes->file.size, 0};
	tapes->link_offset = -1;
	tapes->room = -1;
}

void
runsort_tape_write(RunsortTapes *tapes, const void *data, Size size)
{
	const char *from = data;

	Assert(tapes->writing);
	tapes->tape.length += (int64) size;
	while (size > 0)
	{
		int64 part = (int64) size;

		if (tapes->room <= 0)
		{
			RunsortExtent hole;

			if (runsort_holes_take(&tapes->holes, &hole))
				open_extent(tapes, &hole);
			else if (tapes->room == 0)
				open_extent(tapes, NULL);
		}
		if (tapes->room > 0)
		{
			part = Min(part, tapes->room);
			tapes->room -= part;
		}
		runsort_file_write(&tapes->file,
						   tapes->extent.offset + tapes->extent.length, from,
						   part);
		tapes->extent.length += part;
		from += part;
		size -= part;
	}
}

RunsortTapePlace
runsort_tape_tell(const RunsortTapes *tapes)
{
	return (RunsortTapePlace) {tapes->link_offset, tapes->extent.length};
}

RunsortTape
runsort_tape_end(RunsortTapes *tapes)
{
	Assert(tapes->writing);
	tapes->writing = false;
	close_extent(tapes);
	if (tapes->room >= 0)
		add_hole(tapes,
				 (RunsortExtent) {tapes->extent.offset + tapes->extent.length,
								  tapes->room + LINK_SIZE});
	return tapes->tape;
}

RunsortTape
runsort_tape_seek(RunsortTapes *tapes, RunsortTape whole,
				  RunsortTapePlace place, int64 length)
{
	RunsortTape rest = {whole.extent, length};

	if (place.link_offset >= 0)
		runsort_file_read(&tapes->file, place.link_offset, &rest.extent,
						  LINK_SIZE);
	rest.extent.offset += place.in_extent;
	rest.extent.length -= place.in_extent;
	return rest;
}

void
runsort_tape_read(RunsortTapes *tapes, RunsortTape *tape, void *data, Size size,
				  bool give_back)
{
	char *to = data;

	if ((int64) size > tape->length)
		elog(ERROR, "cannot read past the end of a tape");

	while (size > 0)
	{
		RunsortExtent done = {tape->extent.offset,
							  Min((int64) size, tape->extent.length)};

		if (to != NULL)
		{
			runsort_file_read(&tapes->file, done.offset, to, done.length);
			to += done.length;
		}
		size -= done.length;
		tape->length -= done.length;
		tape->extent.offset += done.length;
		tape->extent.length -= done.length;

		if (tape->extent.length == 0 && tape->length > 0)
		{
			runsort_file_read(&tapes->file, tape->extent.offset, &tape->extent,
							  LINK_SIZE);
			done.length += LINK_SIZE;
		}
		if (give_back)
			add_hole(tapes, done);
	}
}
