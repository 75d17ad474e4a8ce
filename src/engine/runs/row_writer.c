/*
 * row_writer.c
 *	  Writing batches of rows to a tape or a stream, in their entries' order.
 *
 * A tape is normally just rows, back to back.  For random access each write is
 * a frame instead: its header leads to the frame before it, so the tape can be
 * read in either direction with no index in memory.  Frames are small because
 * a merge join that restores across a boundary reads two of them each time.
 */
#include "postgres.h"

#include "engine/runs/row_writer.h"

static void
begin(RunsortRowWriter *writer, RunsortStream *stream, bool framed)
{
	if (writer->buffer == NULL)
		writer->buffer = MemoryContextAlloc(writer->job->context,
											writer->job->budget.write_buffer);
	writer->buffered = 0;
	writer->stream = stream;
	writer->framed = framed;
	writer->next_header = (RunsortFrameHeader) {0};
}

void
runsort_row_writer_begin_tape(RunsortRowWriter *writer, bool framed)
{
	begin(writer, NULL, framed);
	runsort_tape_begin(writer->tapes);
}

void
runsort_row_writer_begin_stream(RunsortRowWriter *writer, RunsortStream *stream)
{
	begin(writer, stream, false);
}

static void
write_bytes(RunsortRowWriter *writer, const char *data, Size size)
{
	if (writer->stream != NULL)
		writer->stream->transfer(writer->stream, unconstify(char *, data),
								 size);
	else
		runsort_tape_write(writer->tapes, data, size);
}

static inline Size
header_size(const RunsortRowWriter *writer)
{
	return writer->framed ? sizeof(RunsortFrameHeader) : 0;
}

/* Write out the buffer, with a header for "frame_size" bytes of rows. */
static void
flush(RunsortRowWriter *writer, Size frame_size)
{
	if (writer->framed)
	{
		RunsortFrameHeader *header = &writer->next_header;

		header->size = frame_size;
		memcpy(writer->buffer, header, sizeof(*header));
		header->previous = runsort_tape_tell(writer->tapes);
		header->previous_size = frame_size;
	}
	write_bytes(writer, writer->buffer, header_size(writer) + writer->buffered);
	writer->buffered = 0;
}

void
runsort_row_writer_add(RunsortRowWriter *writer, RunsortBatch batch)
{
	const RunsortLayout *layout = writer->layout;
	char *rows = writer->buffer + header_size(writer);
	Size room = writer->framed ? runsort_frame_size(writer->job) :
								 writer->job->budget.write_buffer;

	for (;;)
	{
		writer->buffered += runsort_batch_copy(
			&batch, layout, rows + writer->buffered, room - writer->buffered);
		if (batch.count == 0)
			return;

		if (writer->buffered > 0)
			flush(writer, writer->buffered);
		else
		{
			/* A row larger than the buffer goes from where it lies. */
			const char *row = runsort_batch_row(&batch, *batch.entries++);
			Size size = runsort_row_size(layout, row);

			batch.count--;
			flush(writer, size);
			write_bytes(writer, row, size);
		}
	}
}

RunsortTape
runsort_row_writer_end_tape(RunsortRowWriter *writer)
{
	Assert(writer->stream == NULL);
	if (writer->buffered > 0)
		flush(writer, writer->buffered);
	return runsort_tape_end(writer->tapes);
}

void
runsort_row_writer_end_stream(RunsortRowWriter *writer)
{
	Assert(writer->stream != NULL);
	flush(writer, writer->buffered);
}

void
runsort_row_writer_release(RunsortRowWriter *writer)
{
	if (writer->buffer != NULL)
		pfree(writer->buffer);
	writer->buffer = NULL;
}
