/*
 * share.c
 *	  Passing one process's runs to another, for a parallel sort.
 *
 * An exported file ends with a tape that lists its runs, and a trailer that
 * leads to that tape.  Only the same build of the library can read it.
 */
#include "postgres.h"

#include "engine/state.h"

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

void
runsort_import(Runsort *sort, FileSet *fileset, int participant)
{
	MemoryContext caller_context = MemoryContextSwitchTo(sort->context);
	RunsortFile *file;
	Trailer trailer;

	Assert(sort->open_rows == 0);
	file = runsort_file_open(fileset, participant, sort->owner, &sort->stats);
	sort->imported_files = lappend(sort->imported_files, file);
	MemoryContextSwitchTo(sort->call_context);

	runsort_file_read_trailer(file, &trailer, sizeof(trailer));
	sort->stats.rows += trailer.stats.rows;
	sort->stats.runs += trailer.stats.runs;
	sort->stats.bytes_written += trailer.stats.bytes_written;
	sort->order.repaired_rows += trailer.stats.repaired_rows;

	/* We have not seen which columns of those rows have NULLs. */
	runsort_layout_set_nulls(&sort->order.layout, true);

	while (trailer.run_list.length > 0)
	{
		RunsortRun run;

		runsort_tape_read(file, &trailer.run_list, &run, sizeof(run), false);
		run.file = file;
		runsort_runs_append(sort, run);
	}
	MemoryContextSwitchTo(caller_context);
}
