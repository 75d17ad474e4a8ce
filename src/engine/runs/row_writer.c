/*
 * row_writer.c
 *	  Writing batches of rows to a tape or a stream, in their entries' order.
 *
 * A tape is normally just rows, back to back.  For random access each write
 * is a frame instead: its header leads to the frame before it, so the tape can
 * be read in either direction with no index in memory.  Frames are small, as
 * a merge join that restores across a boundary reads two of them each time.
 */
#include "postgres.h"

#include "engine/row/packing.h"
#include "engine/runs/row_writer.h"

static void
begin(RunsortRowWriter *writer, RunsortStream *stream, bool framed)
{
	if (writer->buffer == NULL)
		writer->buffer = MemoryContextAlloc(writer->job->context,
											writer->job->budget.write_buffer);
	writer->buffered = 0;
	writer->rows = 0;
	writer->bytes = 0;
	writer->stream = stream;
	writer->framed = framed;
	writer->next_header = (RunsortFrameHeader) {0};
}

void
runsort_row_writer_begin_tape(RunsortRowWriter *writer, Size widest,
							  bool framed)
{
	begin(writer, NULL, framed);
	writer->packing = runsort_packing_is_needed(writer->layout, widest);
	runsort_tape_begin(writer->tapes);
}

void
runsort_row_writer_begin_stream(RunsortRowWriter *writer, RunsortStream *stream)
{
	begin(writer, stream, false);
	writer->packing = false;
}

static void
write_bytes(RunsortRowWriter *writer, char *data, Size size)
{
	if (writer->stream != NULL)
		writer->stream->transfer(writer->stream, data, size);
	else
		runsort_tape_write(writer->tapes, data, size);
}

static inline Size
header_size(const RunsortRowWriter *writer)
{
	return writer->framed ? sizeof(RunsortFrameHeader) : 0;
}

/* Write out some rows, which it spoils: those of the buffer, or a large one. */
static void
flush(RunsortRowWriter *writer, char *rows, Size size)
{
	writer->bytes += size;
	if (writer->packing)
		size = runsort_pack(writer->layout, rows, size);

	if (writer->framed)
	{
		RunsortFrameHeader *header = &writer->next_header;

		header->size = size;
		memcpy(writer->buffer, header, sizeof(*header));
		header->previous = runsort_tape_tell(writer->tapes);
		header->previous_size = size;
	}
	if (writer->buffered > 0)
		write_bytes(writer, writer->buffer, header_size(writer) + size);
	else
	{
		write_bytes(writer, writer->buffer, header_size(writer));
		write_bytes(writer, rows, size);
	}
	writer->buffered = 0;
}

static void
flush_buffer(RunsortRowWriter *writer)
{
	if (writer->buffered > 0)
		flush(writer, writer->buffer + header_size(writer), writer->buffered);
}

void
runsort_row_writer_add(RunsortRowWriter *writer, RunsortBatch batch)
{
	const RunsortLayout *layout = writer->layout;
	char *rows = writer->buffer + header_size(writer);
	Size room = writer->framed ? runsort_frame_size(writer->job) :
								 writer->job->budget.write_buffer;

	writer->rows += (int64) batch.count;
	for (;;)
	{
		writer->buffered += runsort_batch_copy(
			&batch, layout, rows + writer->buffered, room - writer->buffered);
		if (batch.count == 0)
			return;

		if (writer->buffered > 0)
			flush_buffer(writer);
		else
		{
			/* A row larger than the buffer goes from where it lies. */
			const char *row = runsort_batch_row(&batch, *batch.entries++);

			batch.count--;
			flush(writer, unconstify(char *, row),
				  runsort_row_size(layout, row));
		}
	}
}

void
runsort_row_writer_end_tape(RunsortRowWriter *writer, RunsortRun *run)
{
	Assert(writer->stream == NULL);
	flush_buffer(writer);
	run->kind = RUNSORT_RUN_ON_TAPE;
	run->packed = writer->packing;
	run->rows = writer->rows;
	run->bytes = writer->bytes;
	run->in.tape = runsort_tape_end(writer->tapes);
}

void
runsort_row_writer_end_stream(RunsortRowWriter *writer)
{
	Assert(writer->stream != NULL);
	flush_buffer(writer);
}

void
runsort_row_writer_release(RunsortRowWriter *writer)
{
	if (writer->buffer != NULL)
		pfree(writer->buffer);
	writer->buffer = NULL;
}
