/*
 * runs.c
 *	  The list of runs: closing them, sorting them, and writing them to tape.
 *
 * A run is not sorted until it is written or the input ends.  Until then its
 * boundaries are provisional, unless run_size asked for them: neighbours that
 * go to tape together, or stay in memory together, become one run.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/state.h"

#define FIRST_RUNS 4

/*
 * Keeping every key word saves reading the rows twice.  Past this many, that
 * is worth the fresh memory only if the rows are at least so wide.
 */
#define CHEAP_SCRATCH_WORDS 65536
#define WIDE_ROW 24

static inline Size
size_of(const RunsortRun *run)
{
	return runsort_size_with_entries(run->tape.length, run->rows);
}

/* The open run, as it would be if closed now. */
RunsortRun
runsort_runs_open(const Runsort *sort)
{
	int64 length = (int64) (sort->top - sort->open_start);

	return (RunsortRun) {
		.rows = sort->open_rows,
		.widest = sort->open_widest,
		.tape = {{(int64) sort->open_start, length}, length},
	};
}

/* Add a run at the end of the list.  No run may be open. */
void
runsort_runs_append(Runsort *sort, RunsortRun run)
{
	if (sort->runs == NULL)
	{
		sort->runs =
			MemoryContextAlloc(sort->context, FIRST_RUNS * sizeof(RunsortRun));
		sort->runs_allocated = FIRST_RUNS;
	}
	else if (sort->nruns == sort->runs_allocated)
	{
		sort->runs_allocated = Min(sort->nruns * 4, sort->budget.max_runs);
		sort->runs =
			repalloc(sort->runs, sort->runs_allocated * sizeof(RunsortRun));
	}
	sort->runs[sort->nruns++] = run;
	sort->closed_size += (double) size_of(&run);

	if (sort->nruns >= sort->budget.max_runs)
		runsort_passes_shorten_list(sort);
}

void
runsort_runs_close_open(Runsort *sort)
{
	RunsortRun run = runsort_runs_open(sort);

	if (run.rows == 0)
		return;
	sort->closed_rows += run.rows;
	sort->residents_sorted = false;
	sort->open_start = sort->top;
	sort->open_rows = 0;
	sort->open_widest = 0;
	runsort_runs_append(sort, run);
}

static void
remove_run(Runsort *sort, int position)
{
	sort->nruns--;
	memmove(&sort->runs[position], &sort->runs[position + 1],
			(sort->nruns - position) * sizeof(RunsortRun));
}

/* Join a run in memory to the one before it, if that is in memory too. */
static bool
join_to_previous(Runsort *sort, int position)
{
	RunsortRun *run = &sort->runs[position];

	if (position == 0 || !runsort_run_in_memory(run) ||
		!runsort_run_in_memory(run - 1))
		return false;
	run[-1].rows += run->rows;
	run[-1].widest = Max(run[-1].widest, run->widest);
	run[-1].tape.extent.length += run->tape.length;
	run[-1].tape.length += run->tape.length;
	remove_run(sort, position);
	sort->residents_sorted = false;
	return true;
}

/* Join neighbours in memory into runs of about this size. */
void
runsort_runs_coalesce(Runsort *sort, Size run_size)
{
	for (int i = sort->nruns - 1; i > 0; i--)
	{
		if (size_of(&sort->runs[i]) + size_of(&sort->runs[i - 1]) / 2 <=
			run_size)
			(void) join_to_previous(sort, i);
	}
}

/*
 * Sort a run that is in memory, as far as runsort_order_sort() does for "from"
 * and "to".  The arena must be free from "entries" on.
 */
RunsortBatch
runsort_runs_sort(Runsort *sort, RunsortRun *run, RunsortEntry *entries,
				  Size from, Size to)
{
	RunsortScratch scratch = {entries + run->rows};
	RunsortBatch batch;

	scratch.length = (sort->arena + sort->arena_size - (char *) scratch.words) /
					 sizeof(uint64);
	scratch.length = Min(scratch.length, (Size) run->rows);
	if (run->tape.length < run->rows * WIDE_ROW)
		scratch.length = Min(scratch.length, CHEAP_SCRATCH_WORDS);

	runsort_arena_touch(sort, (char *) entries,
						(char *) (scratch.words + scratch.length));
	runsort_batch_list(&batch, &sort->order.layout,
					   sort->arena + run->tape.extent.offset, run->tape.length,
					   entries);
	Assert(batch.count == (Size) run->rows);
	sort->order.nkeys = sort->nkeys - sort->options.presorted_keys;
	runsort_order_sort(&sort->order, &batch, from, to, scratch);

	runsort_arena_note_use(sort, scratch.words + scratch.length);
	MemoryContextReset(sort->order.call_context);
	batch.count = to;
	return batch;
}

/* Sort the topmost run in memory, and move it to tape. */
static void
write_run(Runsort *sort, int position)
{
	RunsortRun *run = &sort->runs[position];
	RunsortBatch batch =
		runsort_runs_sort(sort, run, runsort_arena_above_rows(sort), 0,
						  runsort_rows_wanted(sort, run->rows));
	RunsortRowWriter writer;

	if (runsort_is_bounded(sort))
		runsort_cutoff_add_run(&sort->cutoff, &sort->order, &batch,
							   sort->options.bound, sort->budget.fences,
							   sort->context);
	sort->top = sort->open_start = run->tape.extent.offset;
	sort->closed_rows -= run->rows;
	sort->residents_sorted = false;
	sort->stats.runs++;
	if (batch.count == 0)
	{
		remove_run(sort, position);
		return;
	}

	writer =
		runsort_row_writer_begin(sort, runsort_row_writer_file(sort), false);
	runsort_row_writer_add(&writer, batch);
	run->tape = runsort_row_writer_end(&writer);
	run->file = sort->file;
	run->rows = (int64) batch.count;
	runsort_trace(sort, "wrote run %lld, of %lld rows",
				  (long long) sort->stats.runs, (long long) run->rows);
}

/*
 * Write runs until those in memory take at most "keep" bytes with their
 * entries.  No run may be open.
 */
void
runsort_runs_spill(Runsort *sort, Size keep)
{
	int position = sort->nruns;
	Size size;

	Assert(sort->open_rows == 0);
	while ((size = runsort_size_with_entries(sort->top, sort->closed_rows)) >
		   keep)
	{
		RunsortRun *run;

		do
			run = &sort->runs[--position];
		while (!runsort_run_in_memory(run));

		while (sort->options.run_size_kb == 0 && size - size_of(run) > keep &&
			   join_to_previous(sort, position))
			run = &sort->runs[--position];
		write_run(sort, position);
	}
}
