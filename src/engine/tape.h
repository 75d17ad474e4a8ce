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
#ifndef RUNSORT_TAPE_H
#define RUNSORT_TAPE_H

#include "utils/resowner.h"

#include "engine/runsort.h"

typedef struct RunsortFile RunsortFile;

typedef struct RunsortExtent
{
	int64 offset;
	int64 length;
} RunsortExtent;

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

/* The file counts what it does in "stats". */
extern RunsortFile *runsort_file_create(ResourceOwner owner,
										RunsortStats *stats);

/* A stand-in for a file, through which one tape passes from start to end. */
extern RunsortFile *runsort_file_for_stream(RunsortStream *stream);

/* The stream that "file" stands for.  NULL if it is a real file, or is NULL. */
extern RunsortStream *runsort_file_stream(const RunsortFile *file);

extern void runsort_file_close(RunsortFile *file);

extern void runsort_tape_begin(RunsortFile *file);
extern void runsort_tape_write(RunsortFile *file, const void *data, Size size);
extern RunsortTapePlace runsort_tape_tell(const RunsortFile *file);
extern RunsortTape runsort_tape_end(RunsortFile *file);

/* What there is to read of a whole tape from a place with "length" to go. */
extern RunsortTape runsort_tape_seek(RunsortFile *file, RunsortTape whole,
									 RunsortTapePlace place, int64 length);

/* With "give_back", the bytes read may be overwritten by the next write. */
extern void runsort_tape_read(RunsortFile *file, RunsortTape *tape, void *data,
							  Size size, bool give_back);

#endif /* RUNSORT_TAPE_H */
