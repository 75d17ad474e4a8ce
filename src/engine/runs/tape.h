/*
 * tape.h
 *	  Byte streams within one temporary file.
 *
 * A tape is a chain of extents.  The tape itself describes the first; each
 * other is described by a link that follows the extent before it.  So a tape
 * takes a few bytes of memory however long it is.  Tapes are written one at a
 * time.  They go to the end of the file as a single extent, unless a merge is
 * giving back what it reads: then its output fills that space.
 */
#ifndef RUNSORT_RUNS_TAPE_H
#define RUNSORT_RUNS_TAPE_H

#include "engine/resources/file.h"
#include "engine/runs/holes.h"

/* What is left to read of a tape.  A copy serves as a bookmark. */
typedef struct RunsortTape
{
	RunsortExtent extent;
	int64 length;
} RunsortTape;

/* A place in a tape, noted while it is being written. */
typedef struct RunsortTapePlace
{
	int64 link_offset; /* of its extent's description; -1 in the first extent */
	int64 in_extent;
} RunsortTapePlace;

/* All of a sort's tapes.  Set "file.job" and zero the rest. */
typedef struct RunsortTapes
{
	RunsortFile file;
	RunsortHoles holes;

	/* The tape being written. */
	bool writing;
	RunsortTape tape;
	RunsortExtent extent; /* its last extent so far */
	int64 link_offset;	  /* where that is to be described; -1 for the first */
	int64 room;			  /* in the hole being filled; -1 at the file's end */
} RunsortTapes;

/* Discard every tape. */
extern void runsort_tapes_close(RunsortTapes *tapes);

extern void runsort_tape_begin(RunsortTapes *tapes);
extern void runsort_tape_write(RunsortTapes *tapes, const void *data,
							   Size size);
extern RunsortTapePlace runsort_tape_tell(const RunsortTapes *tapes);
extern RunsortTape runsort_tape_end(RunsortTapes *tapes);

/* What there is to read of a whole tape from a place with "length" to go. */
extern RunsortTape runsort_tape_seek(RunsortTapes *tapes, RunsortTape whole,
									 RunsortTapePlace place, int64 length);

/*
 * With no "data", the bytes are only passed over.  With "give_back", they may
 * be overwritten by the next write.
 */
extern void runsort_tape_read(RunsortTapes *tapes, RunsortTape *tape,
							  void *data, Size size, bool give_back);

#endif /* RUNSORT_RUNS_TAPE_H */
