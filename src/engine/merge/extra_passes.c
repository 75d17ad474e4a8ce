/*
 * extra_passes.c
 *	  Merging runs into longer ones, when there are too many for one merge.
 */
#include "postgres.h"

#include "engine/merge/extra_passes.h"
#include "engine/merge/pass.h"
#include "engine/runs/residents.h"

/* Replace some runs, none in memory, by their merger. */
static void
merge_to_tape(RunsortRunList *list, RunsortStretch stretch)
{
	RunsortRun *runs = list->runs + stretch.first;
	RunsortRun merged = {0};
	RunsortMerge merge;

	for (int i = 0; i < stretch.count; i++)
	{
		Assert(!runsort_run_is_resident(&runs[i]));
		merged.widest = Max(merged.widest, runs[i].widest);
		merged.merges = Max(merged.merges, runs[i].merges + 1);
	}

	runsort_row_writer_begin_tape(&list->writer, merged.widest, false);
	runsort_pass_begin(&merge, list, stretch, list->arena->base, true);
	runsort_pass_write(&merge, list);
	runsort_row_writer_end_tape(&list->writer, &merged);

	runs[0] = merged;
	runsort_run_list_remove(list, stretch.first + 1, stretch.count - 1);
	runsort_trace(list->job, "merged %d runs into one, of %lld rows",
				  stretch.count, (long long) merged.rows);
}

/* A stream may be as long as all our runs, so it goes to tape last. */
static inline int
merge_rank(const RunsortRun *run)
{
	return run->kind == RUNSORT_RUN_IN_STREAM ? INT_MAX - 1 : run->merges;
}

/*
 * Choose neighbours to merge: those whose rows have been merged least, and as
 * many as the pool holds, but no more than it takes to free "excess" bytes of
 * reservations.
 */
static RunsortStretch
choose_stretch(const RunsortRunList *list, Size excess)
{
	const RunsortRun *runs = list->runs;
	RunsortStretch stretch = {0, 1};
	int merges = INT_MAX;
	Size total;
	Size largest;

	for (int i = 0; i + 1 < list->count; i++)
	{
		int rank = Max(merge_rank(&runs[i]), merge_rank(&runs[i + 1]));

		if (rank < merges)
		{
			merges = rank;
			stretch.first = i;
		}
	}

	total = largest = runsort_pass_reservation(list, &runs[stretch.first]);
	for (int i = stretch.first + 1; i < list->count && total - largest < excess;
		 i++)
	{
		Size size = runsort_pass_reservation(list, &runs[i]);

		if (merge_rank(&runs[i]) > merges || total + size > list->arena->size)
			break;
		total += size;
		largest = Max(largest, size);
		stretch.count++;
	}
	Assert(stretch.count > 1);
	return stretch;
}

/*
 * The list of runs is full.  It is longer than any one merge is wide, so these
 * runs would have had to be merged at the end anyway.
 */
void
runsort_extra_passes_shorten_list(RunsortRunList *list)
{
	runsort_residents_spill(list, 0);
	runsort_pass_take_arena(list);
	while (list->count > list->job->budget.max_runs / 2)
		merge_to_tape(list, choose_stretch(list, SIZE_MAX));
}

/*
 * Merge until the pool can hold all runs.  If that takes several passes, the
 * first goes only as far as leaves every later merge at full width.
 */
void
runsort_extra_passes_fit_pool(RunsortRunList *list)
{
	Size usual = runsort_pass_tape_reservation(list, 0);
	Size fan_in = Max(list->arena->size / usual, 2);
	Size total;

	while ((total = runsort_pass_total_reservation(list)) > list->arena->size)
	{
		Size goal = list->arena->size;

		for (Size width = fan_in * fan_in * usual; width < total;
			 width *= fan_in)
			goal = width;
		merge_to_tape(list, choose_stretch(list, total - goal));
	}
}
