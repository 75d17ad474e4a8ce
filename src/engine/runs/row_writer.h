/*
 * row_writer.h
 *	  Writing batches of rows to a tape or a stream, in their entries' order.
 */
#ifndef RUNSORT_RUNS_ROW_WRITER_H
#define RUNSORT_RUNS_ROW_WRITER_H

#include "engine/runs/run.h"

/* For random access, rows are written in frames that each start with this. */
typedef struct RunsortFrameHeader
{
	RunsortTapePlace previous;
	uint32 previous_size;
	uint32 size; /* of the packed rows, which are whole */
} RunsortFrameHeader;

/* The most rows' bytes in a frame, unless it holds a single row. */
static inline Size
runsort_frame_size(const RunsortJob *job)
{
	return Min(job->budget.write_buffer, 2 * BLCKSZ) -
		   sizeof(RunsortFrameHeader);
}

/* Set the first three fields and zero the rest. */
typedef struct RunsortRowWriter
{
	RunsortJob *job;
	const RunsortLayout *layout;
	RunsortTapes *tapes;
	char *buffer; /* allocated when first needed */
	Size buffered;
	int64 rows; /* since the beginning */
	Size bytes; /* of those that have left the buffer, before packing */
	RunsortStream *stream; /* if the rows go there, and not to a tape */
	bool framed;
	bool packing;
	RunsortFrameHeader next_header;
} RunsortRowWriter;

/*
 * One of these comes before the rows, and its partner after them.  The end of a
 * tape makes "run" describe it.
 */
extern void runsort_row_writer_begin_tape(RunsortRowWriter *writer, Size widest,
										  bool framed);
extern void runsort_row_writer_end_tape(RunsortRowWriter *writer,
										RunsortRun *run);
extern void runsort_row_writer_begin_stream(RunsortRowWriter *writer,
											RunsortStream *stream);
extern void runsort_row_writer_end_stream(RunsortRowWriter *writer);

/* This may pack a row where it lies, so the rows must not be read again. */
extern void runsort_row_writer_add(RunsortRowWriter *writer,
								   RunsortBatch batch);

/* Free the buffer.  The writer may be used again. */
extern void runsort_row_writer_release(RunsortRowWriter *writer);

#endif /* RUNSORT_RUNS_ROW_WRITER_H */
