/*
 * pass.c
 *	  One merge of some runs of the list, and the memory that it needs.
 */
#include "postgres.h"

#include "engine/merge/pass.h"

/* The part of the pool that a run must be given. */
Size
runsort_pass_reservation(const RunsortRunList *list, const RunsortRun *run)
{
	Size size = list->job->budget.merge_buffer;

	/* There is no reading to amortise. */
	if (runsort_run_is_resident(run))
		size = Min(size, BLCKSZ);
	return runsort_pool_share(&list->own_order->layout, run, size);
}

/* The same for any run on tape whose largest row is this wide. */
Size
runsort_pass_tape_reservation(const RunsortRunList *list, uint32 widest)
{
	return runsort_pool_share(
		&list->own_order->layout,
		&(RunsortRun) {.kind = RUNSORT_RUN_ON_TAPE, .widest = widest},
		list->job->budget.merge_buffer);
}

Size
runsort_pass_total_reservation(const RunsortRunList *list)
{
	Size total = 0;

	for (int i = 0; i < list->count; i++)
		total += runsort_pass_reservation(list, &list->runs[i]);
	return total;
}

/*
 * With every run on tape, give the whole arena to the pool.  It must hold any
 * two runs, and a reasonable number of others beside the widest rows.
 */
void
runsort_pass_take_arena(RunsortRunList *list)
{
	uint32 widest = runsort_run_list_widest(list);
	Size needed;

	Assert(list->resident_rows == 0);

	/* A stream reserves less than the tape that it may be merged into. */
	if (2 * runsort_pass_tape_reservation(list, widest) <=
		runsort_arena_limit(list->arena))
		(void) runsort_arena_grow(list->arena,
								  runsort_pass_total_reservation(list));

	/* Failing to grow lowers the limit. */
	needed = 2 * runsort_pass_tape_reservation(list, widest);
	if (needed > runsort_arena_limit(list->arena))
		runsort_arena_replace(list->arena,
							  needed + list->job->budget.arena / 2);
}

/* Start to merge, with the arena from "space" on as the pool. */
void
runsort_pass_begin(RunsortMerge *merge, RunsortRunList *list,
				   RunsortStretch stretch, char *space, bool to_tape)
{
	RunsortPoolPlan plan = {
		.runs = list->runs + stretch.first,
		.nruns = stretch.count,
		.arena = list->arena->base,
		.tapes = &list->tapes,
		.space = space,
		.space_size = list->arena->base + list->arena->size - space,
		.partition_size = runsort_budget_partition(
			&list->job->options, &list->job->budget, stretch.count),
		.give_back = to_tape,
	};

	Assert(stretch.count > 0 && stretch.first + stretch.count <= list->count);
	runsort_merge_begin(merge,
						list->has_streams ? list->whole_order : list->own_order,
						&plan, runsort_rows_wanted(list->job, PG_INT64_MAX));
	merge->pool.scratch.memory_held =
		runsort_arena_note_use(list->arena, space + merge->pool.size);
	list->job->stats.fan_in = Max(list->job->stats.fan_in, stretch.count);
	list->job->stats.pool_fill = merge->pool.fill;
	for (int i = 0; i < stretch.count; i++)
		list->job->stats.merge_passes =
			Max(list->job->stats.merge_passes, plan.runs[i].merges + 1);
}

/* Run a merge to its end, into the tape that the list's writer has begun. */
void
runsort_pass_write(RunsortMerge *merge, RunsortRunList *list)
{
	bool tallying = runsort_has_quota(list->job);
	RunsortBatch batch;

	if (tallying)
		runsort_tally_begin(&list->tally, list->job->options.quota, false);
	while (runsort_merge_next(merge, &batch))
	{
		if (tallying)
		{
			runsort_tally_all(&list->tally, &batch);
			runsort_tally_pause(&list->tally);
		}
		runsort_row_writer_add(&list->writer, batch);
	}
}
