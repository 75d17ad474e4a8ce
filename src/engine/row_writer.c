/*
 * row_writer.c
 *	  Writing batches of rows to tape, in the order of their entries.
 *
 * A tape is normally just rows, back to back.  For random access each write is
 * a frame instead: its header leads to the frame before it, so the tape can be
 * read in either direction with no index in memory.  Frames are small because
 * a merge join that restores across a boundary reads two of them each time.
 */
#include "postgres.h"

#include "engine/state.h"

/* The sort's own temporary file, which is created when first needed. */
RunsortFile *
runsort_row_writer_file(Runsort *sort)
{
	if (sort->file == NULL)
	{
		MemoryContext caller_context = MemoryContextSwitchTo(sort->context);

		sort->file = runsort_file_create(sort->owner, &sort->stats);
		MemoryContextSwitchTo(caller_context);
	}
	return sort->file;
}

RunsortRowWriter
runsort_row_writer_begin(Runsort *sort, RunsortFile *file, bool framed)
{
	if (sort->write_buffer == NULL)
		sort->write_buffer =
			MemoryContextAlloc(sort->context, sort->budget.write_buffer);
	runsort_tape_begin(file);
	return (RunsortRowWriter) {.sort = sort, .file = file, .framed = framed};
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
	Runsort *sort = writer->sort;

	if (writer->framed)
	{
		RunsortFrameHeader *header = &writer->next_header;

		header->size = frame_size;
		memcpy(sort->write_buffer, header, sizeof(*header));
		header->previous = runsort_tape_tell(writer->file);
		header->previous_size = frame_size;
	}
	runsort_tape_write(writer->file, sort->write_buffer,
					   header_size(writer) + writer->buffered);
	writer->buffered = 0;
}

void
runsort_row_writer_add(RunsortRowWriter *writer, RunsortBatch batch)
{
	Runsort *sort = writer->sort;
	const RunsortLayout *layout = &sort->order.layout;
	char *rows = sort->write_buffer + header_size(writer);
	Size room =
		writer->framed ? RUNSORT_FRAME_SIZE(sort) : sort->budget.write_buffer;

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
			runsort_tape_write(writer->file, row, size);
		}
	}
}

RunsortTape
runsort_row_writer_end(RunsortRowWriter *writer)
{
	if (writer->buffered > 0)
		flush(writer, writer->buffered);
	return runsort_tape_end(writer->file);
}
