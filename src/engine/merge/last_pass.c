/*
 * last_pass.c
 *	  Preparing the merge that feeds the caller.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/merge/extra_passes.h"
#include "engine/merge/last_pass.h"
#include "engine/merge/pass.h"
#include "engine/runs/residents.h"

/* Write as few runs as will leave room for the pool. */
static void
make_room_for_pool(RunsortRunList *list)
{
	for (;;)
	{
		Size resident = runsort_residents_size(list);
		Size capacity =
			runsort_arena_capacity(runsort_arena_limit(list->arena));

		if (resident == 0 ||
			resident + runsort_pass_total_reservation(list) <= capacity)
			return;
		runsort_residents_spill(
			list, Min(resident - 1,
					  capacity -
						  Min(capacity, runsort_pass_total_reservation(list))));
	}
}

/*
 * Sort the runs in memory before all runs are known.  Should some have to be
 * written after all, the rest are sorted again.
 */
void
runsort_last_pass_sort_early(RunsortRunList *list)
{
	Assert(!runsort_is_bounded(list->job));
	make_room_for_pool(list);
	if (list->resident_rows == 0)
		return;
	if (list->job->options.run_size_kb == 0)
		runsort_run_list_coalesce(list,
								  runsort_budget_run_size(&list->job->options,
														  &list->job->budget,
														  list->total_size));
	(void) runsort_residents_sort(list);
}

/* Work out how much memory would have avoided the disk, and extra passes. */
static void
advise_memory(RunsortRunList *list)
{
	RunsortStats *stats = &list->job->stats;

	if (stats->temp_bytes > 0)
		stats->no_spill_memory = runsort_budget_no_spill_memory(
			&list->job->options, list->total_size);
	if (stats->merge_passes == 0)
		return;

	stats->one_pass_memory = runsort_budget_one_pass_memory(
		&list->job->options, &list->job->budget, list->total_size);
	ereport(list->job->options.trace ? LOG : DEBUG1,
			errmsg("sort needed more than one merge pass"),
			errhint("A memory limit of %lld kB would have avoided that.",
					(long long) stats->one_pass_memory / 1024),
			errhidestmt(true));
}

/*
 * Write and merge runs until the rest fit a pool, and get the memory for it.
 * Returns false if there turned out to be less than the plan counted on.
 */
static bool
prepare_last_pool(RunsortRunList *list)
{
	Size planned = list->job->budget.arena;
	Size wanted;

	make_room_for_pool(list);
	if (list->resident_rows == 0)
	{
		runsort_pass_take_arena(list);
		runsort_extra_passes_fit_pool(list);
	}
	if (list->job->options.run_size_kb == 0 && !list->residents_sorted)
		runsort_run_list_coalesce(list, list->run_size);

	wanted = runsort_budget_partition(&list->job->options, &list->job->budget,
									  list->count);
	wanted = Min(wanted * list->count, (Size) list->total_size);
	wanted = Max(wanted + wanted / 8, runsort_pass_total_reservation(list));
	(void) runsort_arena_grow(
		list->arena, runsort_size_with_entries(MAXALIGN(list->arena->top),
											   list->resident_rows) +
						 wanted);
	return list->job->budget.arena == planned;
}

/* Do all that must come before the last merge, and start it. */
void
runsort_last_pass_begin(RunsortMerge *merge, RunsortRunList *list)
{
	while (!prepare_last_pool(list))
		CHECK_FOR_INTERRUPTS();
	advise_memory(list);
	for (int i = 0; i < list->count; i++)
		list->job->stats.runs += runsort_run_is_resident(&list->runs[i]);

	runsort_pass_begin(merge, list, (RunsortStretch) {0, list->count},
					   runsort_residents_sort(list),
					   list->job->options.random_access);
	runsort_trace(list->job,
				  "began the last merge, of %d runs in a pool of %zu kB",
				  list->count, merge->pool.size / 1024);
}
