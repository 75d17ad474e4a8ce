/*
 * share.c
 *	  Passing one process's runs to another, for a parallel sort.
 *
 * An exported file ends with a tape that lists its runs, and a trailer that
 * leads to that tape.  A stream starts with the description of its one run.
 * Only the same build of the library can read either.
 */
#include "postgres.h"

#include "engine/state.h"

/* Rows to send between checks that they are still wanted. */
#define ROWS_PER_SEND 4096

typedef struct Trailer
{
	RunsortTape run_list;
	RunsortStats stats;
} Trailer;

void
runsort_export(Runsort *sort)
{
	MemoryContext caller_context = MemoryContextSwitchTo(sort->call_context);
	RunsortFile *file = runsort_row_writer_file(sort);
	Trailer trailer = {0};

	Assert(sort->options.fileset != NULL && sort->imported_files == NIL);
	runsort_runs_close_open(sort);
	runsort_runs_spill(sort, 0);

	runsort_tape_begin(file);
	runsort_tape_write(file, sort->runs, sort->nruns * sizeof(RunsortRun));
	trailer.run_list = runsort_tape_end(file);
	trailer.stats = *runsort_stats(sort);
	runsort_file_write_trailer(file, &trailer, sizeof(trailer));

	MemoryContextSwitchTo(caller_context);
	runsort_add_time(sort, sort->start_time);
}

void
runsort_prepare_import(Runsort *sort)
{
	MemoryContext caller_context = MemoryContextSwitchTo(sort->call_context);

	runsort_runs_close_open(sort);
	runsort_passes_sort_early(sort);
	MemoryContextSwitchTo(caller_context);
}

/* Take on another process's file, and switch to the context for calls. */
static void
adopt_file(Runsort *sort, RunsortFile *file)
{
	sort->imported_files = lappend(sort->imported_files, file);
	MemoryContextSwitchTo(sort->call_context);
	runsort_runs_close_open(sort);

	/* We have not seen which columns of its rows have NULLs. */
	runsort_layout_set_nulls(&sort->order.layout, true);
}

void
runsort_import(Runsort *sort, FileSet *fileset, int participant)
{
	MemoryContext caller_context = MemoryContextSwitchTo(sort->context);
	RunsortFile *file;
	Trailer trailer;

	file = runsort_file_open(fileset, participant, sort->owner, &sort->stats);
	adopt_file(sort, file);

	runsort_file_read_trailer(file, &trailer, sizeof(trailer));
	sort->stats.rows += trailer.stats.rows;
	sort->stats.runs += trailer.stats.runs;
	sort->stats.bytes_written += trailer.stats.bytes_written;
	sort->order.repaired_rows += trailer.stats.repaired_rows;

	while (trailer.run_list.length > 0)
	{
		RunsortRun run;

		runsort_tape_read(file, &trailer.run_list, &run, sizeof(run), false);
		run.file = file;
		runsort_runs_append(sort, run);
	}
	MemoryContextSwitchTo(caller_context);
}

void
runsort_send(Runsort *sort, RunsortStream *stream)
{
	RunsortFile *file = runsort_file_for_stream(stream);
	RunsortRun whole = {0};
	RunsortRowWriter writer;
	RunsortBatch batch;

	Assert(!runsort_is_bounded(sort));
	for (int i = 0; i < sort->nruns; i++)
	{
		whole.rows += sort->runs[i].rows;
		whole.widest = Max(whole.widest, sort->runs[i].widest);
		whole.tape.length += sort->runs[i].tape.length;
	}
	whole.tape.extent.length = whole.tape.length;
	stream->transfer(stream, (char *) &whole, sizeof(whole));

	writer = runsort_row_writer_begin(sort, file, false);
	while (!stream->closed &&
		   (batch = runsort_output_take(sort, ROWS_PER_SEND)).count > 0)
		runsort_row_writer_add(&writer, batch);
	(void) runsort_row_writer_end(&writer);
	runsort_file_close(file);
}

void
runsort_receive(Runsort *sort, RunsortStream *stream)
{
	MemoryContext caller_context = MemoryContextSwitchTo(sort->context);
	RunsortRun run;

	stream->transfer(stream, (char *) &run, sizeof(run));
	if (run.rows > 0)
	{
		run.file = runsort_file_for_stream(stream);
		adopt_file(sort, run.file);
		sort->stats.rows += run.rows;
		sort->stats.runs++;
		runsort_runs_append(sort, run);
	}
	MemoryContextSwitchTo(caller_context);
}
