/*
 * residents.c
 *	  Sorting the runs that are in memory, and moving them to tape.
 *
 * Residents are cut from the arena's rows like frames of a stack, and it is the
 * topmost that goes to tape when room is needed.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "engine/runs/residents.h"

/*
 * Keeping every key word saves reading the rows twice.  Past this many, that
 * is worth the fresh memory only if the rows are at least so wide, or if
 * the words are guesses, which are slow to make.
 */
#define CHEAP_SCRATCH_WORDS 65536
#define WIDE_ROW 24

RunsortBatch
runsort_resident_sort(RunsortRunList *list, const RunsortRun *run,
					  RunsortEntry *entries, Size from, Size to)
{
	RunsortArena *arena = list->arena;
	RunsortOrder *order = list->own_order;
	RunsortScratch scratch = {entries + run->rows};
	const char *end = arena->base + arena->size;
	RunsortBatch batch;

	Assert(runsort_run_is_resident(run));
	Assert(entries >= runsort_arena_above_rows(arena) &&
		   (char *) scratch.words < end);

	scratch.length = (end - (char *) scratch.words) / sizeof(uint64);
	scratch.length = Min(scratch.length, (Size) run->rows);
	if (run->bytes < (Size) run->rows * WIDE_ROW &&
		order->keys[0].key.kind != RUNSORT_KEY_GUESSED)
		scratch.length = Min(scratch.length, CHEAP_SCRATCH_WORDS);

	scratch.memory_held =
		runsort_arena_note_use(arena, scratch.words + scratch.length);

	runsort_batch_list(&batch, &order->layout,
					   arena->base + run->in.memory.offset, run->bytes,
					   entries);
	Assert(batch.count == (Size) run->rows);
	runsort_order_sort(order, &batch, from, to, scratch);

	MemoryContextReset(order->call_context);
	batch.count = to;
	return batch;
}

/* Sort as many of a run's rows as the caller may want. */
static RunsortBatch
sort_wanted(RunsortRunList *list, const RunsortRun *run, RunsortEntry *entries)
{
	return runsort_resident_sort(list, run, entries, 0,
								 runsort_rows_wanted(list->job, run->rows));
}

char *
runsort_residents_sort(RunsortRunList *list)
{
	RunsortEntry *entries = runsort_arena_above_rows(list->arena);

	for (int i = 0; i < list->count; i++)
	{
		RunsortRun *run = &list->runs[i];

		if (!runsort_run_is_resident(run))
			continue;
		run->in.memory.entries = entries;
		if (!list->residents_sorted)
			run->rows = (int64) sort_wanted(list, run, entries).count;
		entries += run->rows;
	}
	list->residents_sorted = true;
	return (char *) entries;
}

/* Sort the topmost resident, and move it to tape. */
static void
write_run(RunsortRunList *list, int position)
{
	RunsortJob *job = list->job;
	RunsortRun *run = &list->runs[position];
	RunsortBatch batch =
		sort_wanted(list, run, runsort_arena_above_rows(list->arena));

	if (runsort_is_bounded(job))
		runsort_cutoff_add_run(&list->cutoff, list->own_order, &batch,
							   job->options.bound, job->budget.fences,
							   job->context);
	if (runsort_has_quota(job))
	{
		runsort_tally_begin(&list->tally, job->options.quota, false);
		runsort_tally_all(&list->tally, &batch);
	}

	Assert(run->in.memory.offset + run->bytes == list->arena->top);
	runsort_arena_truncate(list->arena, run->in.memory.offset);
	list->resident_rows -= run->rows;
	list->residents_sorted = false;
	job->stats.runs++;
	if (batch.count == 0)
	{
		runsort_run_list_remove(list, position, 1);
		return;
	}

	runsort_row_writer_begin_tape(&list->writer, run->widest, false);
	runsort_row_writer_add(&list->writer, batch);
	runsort_row_writer_end_tape(&list->writer, run);
	runsort_trace(job, "wrote run %lld, of %lld rows",
				  (long long) job->stats.runs, (long long) run->rows);
}

void
runsort_residents_spill(RunsortRunList *list, Size keep)
{
	int position = list->count;
	Size size;

	while ((size = runsort_residents_size(list)) > keep)
	{
		do
		{
			Assert(position > 0);
			position--;
		} while (!runsort_run_is_resident(&list->runs[position]));

		while (list->job->options.run_size_kb == 0 &&
			   size - runsort_run_size(&list->runs[position]) > keep &&
			   runsort_run_list_join(list, position))
			position--;
		write_run(list, position);
	}
}
