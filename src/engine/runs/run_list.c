/*
 * run_list.c
 *	  A sort's closed runs, in the order of their input.
 *
 * A run is not sorted until it is written or the input ends.  Until then its
 * boundaries are provisional, unless run_size asked for them: neighbours that
 * go to tape together, or stay in memory together, become one run.
 */
#include "postgres.h"

#include "engine/runs/run_list.h"

#define FIRST_RUNS 4

void
runsort_run_list_init(RunsortRunList *list, RunsortArena *arena,
					  RunsortOrder *own_order, RunsortOrder *whole_order)
{
	list->job = arena->job;
	list->arena = arena;
	list->own_order = own_order;
	list->whole_order = whole_order;
	list->tally.order = own_order;
	list->tally.context = list->job->context;
	list->tapes.file.job = list->job;
	list->writer.job = list->job;
	list->writer.layout = &own_order->layout;
	list->writer.tapes = &list->tapes;
}

void
runsort_run_list_begin(RunsortRunList *list)
{
	Assert(list->count == 0 && !runsort_run_list_has_spilled(list));
	list->total_size = 0;
	list->run_size =
		runsort_budget_run_size(&list->job->options, &list->job->budget, 0);
	list->resident_rows = 0;
	list->residents_sorted = false;
	list->has_streams = false;
}

void
runsort_run_list_end(RunsortRunList *list)
{
	if (list->writer.buffer != NULL)
	{
		runsort_tapes_close(&list->tapes);
		runsort_row_writer_release(&list->writer);
	}
	runsort_cutoff_forget(&list->cutoff);
	runsort_tally_end(&list->tally);
	list->count = 0;
}

void
runsort_run_list_append(RunsortRunList *list, RunsortRun run)
{
	Assert(run.rows > 0 && !runsort_run_list_is_full(list));
	if (list->runs == NULL)
	{
		list->runs = MemoryContextAlloc(list->job->context,
										FIRST_RUNS * sizeof(RunsortRun));
		list->allocated = FIRST_RUNS;
	}
	else if (list->count == list->allocated)
	{
		list->allocated = Min(list->count * 4, list->job->budget.max_runs);
		list->runs = repalloc(list->runs, list->allocated * sizeof(RunsortRun));
	}
	list->runs[list->count++] = run;
	list->total_size += (double) runsort_run_size(&run);

	if (runsort_run_is_resident(&run))
	{
		Assert(run.in.memory.offset + run.bytes == list->arena->top);
		list->resident_rows += run.rows;
		list->residents_sorted = false;
	}
	list->has_streams |= run.kind == RUNSORT_RUN_IN_STREAM;
}

/* Drop runs whose rows are now another's, or are not wanted. */
void
runsort_run_list_remove(RunsortRunList *list, int first, int count)
{
	Assert(first >= 0 && first + count <= list->count);
	list->count -= count;
	memmove(&list->runs[first], &list->runs[first + count],
			(list->count - first) * sizeof(RunsortRun));
}

/* Take the last run off the list, if it is a resident. */
bool
runsort_run_list_reopen(RunsortRunList *list, RunsortRun *run)
{
	if (list->count == 0 ||
		!runsort_run_is_resident(&list->runs[list->count - 1]))
		return false;

	*run = list->runs[--list->count];
	list->total_size -= (double) runsort_run_size(run);
	list->resident_rows -= run->rows;
	list->residents_sorted = false;
	return true;
}

/* Join a resident to the run before it, if that is one too. */
bool
runsort_run_list_join(RunsortRunList *list, int position)
{
	RunsortRun *run = &list->runs[position];

	if (position == 0 || !runsort_run_is_resident(run) ||
		!runsort_run_is_resident(run - 1))
		return false;

	Assert(run[-1].in.memory.offset + run[-1].bytes == run->in.memory.offset);
	run[-1].rows += run->rows;
	run[-1].bytes += run->bytes;
	run[-1].widest = Max(run[-1].widest, run->widest);
	runsort_run_list_remove(list, position, 1);
	list->residents_sorted = false;
	return true;
}

/* Join neighbouring residents into runs of about this size. */
void
runsort_run_list_coalesce(RunsortRunList *list, Size run_size)
{
	for (int i = list->count - 1; i > 0; i--)
	{
		if (runsort_run_size(&list->runs[i]) +
				runsort_run_size(&list->runs[i - 1]) / 2 <=
			run_size)
			(void) runsort_run_list_join(list, i);
	}
}

/* The size of the largest row. */
uint32
runsort_run_list_widest(const RunsortRunList *list)
{
	uint32 widest = 0;

	for (int i = 0; i < list->count; i++)
		widest = Max(widest, list->runs[i].widest);
	return widest;
}
