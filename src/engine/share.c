/*
 * share.c
 *	  Passing one process's sorted rows to another, for a parallel sort.
 *
 * A stream has a header, a flag for each column that says whether it has NULLs,
 * and a tape.  Only the same build of the library can read it.
 */
#include "postgres.h"

#include "engine/state.h"

/* Rows to send between checks that they are still wanted. */
#define ROWS_PER_SEND 4096

typedef struct Header
{
	RunsortRun run;
	RunsortStats stats;
} Header;

void
runsort_send(Runsort *sort, RunsortStream *stream)
{
	const RunsortLayout *layout = &sort->order.layout;
	RunsortFile *file = runsort_file_for_stream(stream);
	Header header = {.stats = *runsort_stats(sort)};
	RunsortRun *whole = &header.run;
	RunsortRowWriter writer;
	RunsortBatch batch;

	Assert(!runsort_is_bounded(sort));

	/* The merge that feeds the stream is no extra pass over the disk. */
	for (int i = 0; i < sort->nruns; i++)
	{
		whole->rows += sort->runs[i].rows;
		whole->widest = Max(whole->widest, sort->runs[i].widest);
		whole->merges = Max(whole->merges, sort->runs[i].merges);
		whole->tape.length += sort->runs[i].tape.length;
	}
	whole->tape.extent.length = whole->tape.length;
	stream->transfer(stream, (char *) &header, sizeof(header));
	for (RunsortColumn *column = layout->columns; column < layout->end;
		 column++)
		stream->transfer(stream, (char *) &column->has_nulls, sizeof(bool));

	writer = runsort_row_writer_begin(sort, file, false);
	while (!stream->closed &&
		   (batch = runsort_output_take(sort, ROWS_PER_SEND)).count > 0)
		runsort_row_writer_add(&writer, batch);
	(void) runsort_row_writer_end(&writer);
	runsort_file_close(file);
}

void
runsort_sort_early(Runsort *sort)
{
	MemoryContext caller_context =
		MemoryContextSwitchTo(sort->order.call_context);

	runsort_runs_close_open(sort);
	runsort_passes_sort_early(sort);
	MemoryContextSwitchTo(caller_context);
}

void
runsort_receive(Runsort *sort, RunsortStream *stream)
{
	const RunsortLayout *layout = &sort->order.layout;
	MemoryContext caller_context;
	Header header;

	stream->transfer(stream, (char *) &header, sizeof(header));
	for (RunsortColumn *column = layout->columns; column < layout->end;
		 column++)
	{
		bool has_nulls;

		stream->transfer(stream, (char *) &has_nulls, sizeof(bool));
		column->has_nulls |= has_nulls;
	}
	if (header.run.rows == 0)
		return;

	sort->stats.rows += header.stats.rows;
	sort->stats.runs += header.stats.runs;
	sort->stats.temp_bytes += header.stats.temp_bytes;
	sort->stats.bytes_written += header.stats.bytes_written;
	sort->stats.bytes_read += header.stats.bytes_written; /* by the end */
	sort->order.repaired_rows += header.stats.repaired_rows;

	caller_context = MemoryContextSwitchTo(sort->context);
	header.run.file = runsort_file_for_stream(stream);
	sort->streams = lappend(sort->streams, header.run.file);

	MemoryContextSwitchTo(sort->order.call_context);
	runsort_runs_close_open(sort);
	runsort_runs_append(sort, header.run);
	MemoryContextSwitchTo(caller_context);
}
