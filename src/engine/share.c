/*
 * share.c
 *	  Passing one process's sorted rows to another, for a parallel sort.
 *
 * A stream has a header, flags that say which columns have NULLs, and the
 * rows.  Only the same build of the library can read it.
 */
#include "postgres.h"

#include "engine/share.h"

/* Rows to send between checks that they are still wanted. */
#define ROWS_PER_SEND 4096

typedef struct Header
{
	RunsortRun run;
	RunsortStats stats;
	bool tuples;
} Header;

/* Of tuples, only the keys' NULLs are noted. */
static inline int
count_flags(const RunsortLayout *layout)
{
	return layout->tuples ? layout->nkeys : (int) runsort_layout_width(layout);
}

static inline bool *
flag(const RunsortLayout *layout, int i)
{
	return &(layout->tuples ? layout->keys[i] : &layout->columns[i])->has_nulls;
}

void
runsort_share_send(RunsortOutput *output, RunsortStream *stream)
{
	RunsortRunList *list = output->list;
	const RunsortLayout *layout = output->layout;
	Header header = {.run.kind = RUNSORT_RUN_IN_STREAM,
					 .stats = list->job->stats,
					 .tuples = layout->tuples};
	RunsortRun *whole = &header.run;
	RunsortBatch batch;

	/* The header promises every row of every run. */
	runsort_output_forgo_tally(output);

	/* The merge that feeds the stream is no extra pass over the disk. */
	for (int i = 0; i < list->count; i++)
	{
		whole->rows += list->runs[i].rows;
		whole->bytes += list->runs[i].bytes;
		whole->merges = Max(whole->merges, list->runs[i].merges);
	}
	whole->widest = runsort_run_list_widest(list);
	stream->transfer(stream, (char *) &header, sizeof(header));
	for (int i = 0; i < count_flags(layout); i++)
		stream->transfer(stream, (char *) flag(layout, i), sizeof(bool));

	runsort_row_writer_begin_stream(&list->writer, stream);
	while (!stream->closed &&
		   (batch = runsort_output_take(output, ROWS_PER_SEND)).count > 0)
		runsort_row_writer_add(&list->writer, batch);
	runsort_row_writer_end_stream(&list->writer);
}

void
runsort_share_receive(RunsortInput *input, RunsortStream *stream)
{
	const RunsortLayout *layout = &input->list->own_order->layout;
	RunsortStats *stats = &input->list->job->stats;
	Header header;

	stream->transfer(stream, (char *) &header, sizeof(header));
	if (header.tuples != layout->tuples)
		elog(ERROR, "parallel worker sent rows of another form");
	for (int i = 0; i < count_flags(layout); i++)
	{
		bool has_nulls;

		stream->transfer(stream, (char *) &has_nulls, sizeof(bool));
		*flag(layout, i) |= has_nulls;
	}
	Assert(header.run.kind == RUNSORT_RUN_IN_STREAM);
	if (header.run.rows == 0)
		return;

	stats->rows += header.stats.rows;
	stats->runs += header.stats.runs;
	stats->temp_bytes += header.stats.temp_bytes;
	stats->bytes_written += header.stats.bytes_written;
	stats->bytes_read += header.stats.bytes_written; /* by the end */
	stats->repaired_rows += header.stats.repaired_rows;

	header.run.in.stream = stream;
	runsort_input_close_run(input);
	runsort_input_add_run(input, header.run);
}
