/*
 * passes.c
 *	  Deciding what to merge, and when.
 *
 * Ties go by the order of the runs, so only neighbours are ever merged.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/state.h"

/* Consecutive runs of the list. */
typedef struct Stretch
{
	int first;
	int count;
} Stretch;

/* The part of the pool that a run must be given. */
static Size
reservation(const Runsort *sort, const RunsortRun *run)
{
	Size size = sort->budget.merge_buffer;

	/* There is no reading to amortise. */
	if (runsort_run_in_memory(run))
		size = Min(size, BLCKSZ);
	return runsort_pool_share(&sort->order.layout, run, size);
}

/* The same for any run on tape whose largest row is this wide. */
static Size
tape_reservation(const Runsort *sort, uint32 widest)
{
	return runsort_pool_share(&sort->order.layout,
							  &(RunsortRun) {.widest = widest},
							  sort->budget.merge_buffer);
}

static Size
total_reservation(const Runsort *sort)
{
	Size total = 0;

	for (int i = 0; i < sort->nruns; i++)
		total += reservation(sort, &sort->runs[i]);
	return total;
}

/*
 * With every run on tape, give the whole arena to the pool.  It must hold any
 * two runs, and a reasonable number of others beside the widest rows.
 */
static void
prepare_whole_pool(Runsort *sort)
{
	uint32 widest = 0;
	Size needed;

	for (int i = 0; i < sort->nruns; i++)
		widest = Max(widest, sort->runs[i].widest);

	/* A stream reserves less than the tape that it may be merged into. */
	if (2 * tape_reservation(sort, widest) <= runsort_arena_limit(sort))
		(void) runsort_arena_grow(sort, total_reservation(sort));

	/* Failing to grow lowers the limit. */
	needed = 2 * tape_reservation(sort, widest);
	if (needed > runsort_arena_limit(sort))
		runsort_arena_replace(sort, needed + sort->budget.arena / 2);
}

/* Start to merge, with the arena from "space" on as the pool. */
static void
begin_merge(Runsort *sort, Stretch stretch, char *space, bool to_tape)
{
	RunsortPoolPlan plan = {
		.runs = sort->runs + stretch.first,
		.nruns = stretch.count,
		.arena = sort->arena,
		.space = space,
		.space_size = sort->arena + sort->arena_size - space,
		.partition_size = runsort_cost_partition(&sort->options, &sort->budget,
												 stretch.count),
		.give_back = to_tape,
	};

	/* Within one process's rows, stability stands in for the presorted keys. */
	sort->order.nkeys = sort->nkeys;
	if (sort->streams == NIL)
		sort->order.nkeys -= sort->options.presorted_keys;

	runsort_merge_begin(&sort->merge, &sort->order, &plan,
						runsort_rows_wanted(sort, PG_INT64_MAX));
	runsort_arena_note_use(sort, space + sort->merge.pool.size);
	sort->stats.fan_in = Max(sort->stats.fan_in, stretch.count);
	sort->stats.pool_fill = sort->merge.pool.fill;
	for (int i = 0; i < stretch.count; i++)
		sort->stats.merge_passes =
			Max(sort->stats.merge_passes, plan.runs[i].merges + 1);
}

/* The next batch of the current merge.  Call it in the sort's call context. */
bool
runsort_passes_next_batch(Runsort *sort, RunsortBatch *batch)
{
	MemoryContextReset(sort->order.call_context);
	return runsort_merge_next(&sort->merge, batch);
}

/* Replace some runs, all on tape, by their merger. */
static void
merge_to_tape(Runsort *sort, Stretch stretch)
{
	RunsortRun *runs = sort->runs + stretch.first;
	RunsortRowWriter writer =
		runsort_row_writer_begin(sort, runsort_row_writer_file(sort), false);
	RunsortRun merged = {.file = sort->file};
	RunsortBatch batch;

	for (int i = 0; i < stretch.count; i++)
	{
		merged.widest = Max(merged.widest, runs[i].widest);
		merged.merges = Max(merged.merges, runs[i].merges + 1);
	}

	begin_merge(sort, stretch, sort->arena, true);
	while (runsort_passes_next_batch(sort, &batch))
	{
		merged.rows += (int64) batch.count;
		runsort_row_writer_add(&writer, batch);
	}
	merged.tape = runsort_row_writer_end(&writer);

	runs[0] = merged;
	sort->nruns -= stretch.count - 1;
	memmove(runs + 1, runs + stretch.count,
			(sort->nruns - stretch.first - 1) * sizeof(RunsortRun));
	runsort_trace(sort, "merged %d runs into one, of %lld rows", stretch.count,
				  (long long) merged.rows);
}

/* A stream may be as long as all our runs, so it goes to tape last. */
static inline int
merge_rank(const RunsortRun *run)
{
	return runsort_file_stream(run->file) != NULL ? INT_MAX - 1 : run->merges;
}

/*
 * Choose neighbours to merge: those whose rows have been merged least, and as
 * many as the pool holds, but no more than it takes to free "excess" bytes of
 * reservations.
 */
static Stretch
choose_stretch(const Runsort *sort, Size excess)
{
	const RunsortRun *runs = sort->runs;
	Stretch stretch = {0, 1};
	int merges = INT_MAX;
	Size total;
	Size largest;

	for (int i = 0; i + 1 < sort->nruns; i++)
	{
		int rank = Max(merge_rank(&runs[i]), merge_rank(&runs[i + 1]));

		if (rank < merges)
		{
			merges = rank;
			stretch.first = i;
		}
	}

	total = largest = reservation(sort, &runs[stretch.first]);
	for (int i = stretch.first + 1; i < sort->nruns && total - largest < excess;
		 i++)
	{
		Size size = reservation(sort, &runs[i]);

		if (merge_rank(&runs[i]) > merges || total + size > sort->arena_size)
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
runsort_passes_shorten_list(Runsort *sort)
{
	runsort_runs_spill(sort, 0);
	prepare_whole_pool(sort);
	while (sort->nruns > sort->budget.max_runs / 2)
		merge_to_tape(sort, choose_stretch(sort, SIZE_MAX));
}

/*
 * Merge until the pool can hold all runs.  If that takes several passes, the
 * first goes only as far as leaves every later merge at full width.
 */
static void
make_extra_passes(Runsort *sort)
{
	Size usual = tape_reservation(sort, 0);
	Size fan_in = Max(sort->arena_size / usual, 2);
	Size total;

	while ((total = total_reservation(sort)) > sort->arena_size)
	{
		Size goal = sort->arena_size;

		for (Size width = fan_in * fan_in * usual; width < total;
			 width *= fan_in)
			goal = width;
		merge_to_tape(sort, choose_stretch(sort, total - goal));
	}
}

/* Write as few runs as will leave room for the pool. */
static void
make_room_for_pool(Runsort *sort)
{
	for (;;)
	{
		Size resident = runsort_size_with_entries(sort->top, sort->closed_rows);
		Size capacity = runsort_arena_capacity(runsort_arena_limit(sort));

		if (resident == 0 || resident + total_reservation(sort) <= capacity)
			return;
		runsort_runs_spill(
			sort, Min(resident - 1,
					  capacity - Min(capacity, total_reservation(sort))));
	}
}

/* Sort the runs that stay in memory.  Returns the end of their entries. */
char *
runsort_passes_sort_residents(Runsort *sort)
{
	RunsortEntry *entries = runsort_arena_above_rows(sort);

	for (int i = 0; i < sort->nruns; i++)
	{
		RunsortRun *run = &sort->runs[i];

		if (!runsort_run_in_memory(run))
			continue;
		run->entries = entries;
		if (!sort->residents_sorted)
			run->rows =
				(int64) runsort_runs_sort(sort, run, entries, 0,
										  runsort_rows_wanted(sort, run->rows))
					.count;
		entries += run->rows;
	}
	sort->residents_sorted = true;
	return (char *) entries;
}

/*
 * Sort the runs in memory before all runs are known.  Should some have to be
 * written after all, the rest are sorted again.
 */
void
runsort_passes_sort_early(Runsort *sort)
{
	Assert(!runsort_is_bounded(sort));
	make_room_for_pool(sort);
	if (sort->closed_rows == 0)
		return;
	if (sort->options.run_size_kb == 0)
		runsort_runs_coalesce(sort, runsort_cost_run_size(&sort->options,
														  &sort->budget,
														  sort->closed_size));
	(void) runsort_passes_sort_residents(sort);
}

/* Work out how much memory would have avoided the disk, and extra passes. */
static void
advise_memory(Runsort *sort)
{
	RunsortStats *stats = &sort->stats;

	if (stats->temp_bytes > 0)
		stats->no_spill_memory =
			runsort_cost_no_spill_memory(&sort->options, sort->closed_size);
	if (stats->merge_passes == 0)
		return;

	stats->one_pass_memory =
		runsort_cost_one_pass_memory(&sort->options, sort->closed_size);
	ereport(sort->options.trace ? LOG : DEBUG1,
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
prepare_last_pool(Runsort *sort)
{
	Size planned = sort->budget.arena;
	Size wanted;

	make_room_for_pool(sort);
	if (sort->closed_rows == 0)
	{
		prepare_whole_pool(sort);
		make_extra_passes(sort);
	}
	if (sort->options.run_size_kb == 0 && !sort->residents_sorted)
		runsort_runs_coalesce(sort, sort->run_size);

	wanted = runsort_cost_partition(&sort->options, &sort->budget, sort->nruns);
	wanted = Min(wanted * sort->nruns, (Size) sort->closed_size);
	wanted = Max(wanted + wanted / 8, total_reservation(sort));
	(void) runsort_arena_grow(
		sort,
		runsort_size_with_entries(MAXALIGN(sort->top), sort->closed_rows) +
			wanted);
	return sort->budget.arena == planned;
}

/* Do all that must come before the last merge, and start it. */
void
runsort_passes_begin_last(Runsort *sort)
{
	while (!prepare_last_pool(sort))
		CHECK_FOR_INTERRUPTS();
	advise_memory(sort);
	for (int i = 0; i < sort->nruns; i++)
		sort->stats.runs += runsort_run_in_memory(&sort->runs[i]);

	begin_merge(sort, (Stretch) {0, sort->nruns},
				runsort_passes_sort_residents(sort),
				sort->options.random_access);
	runsort_trace(sort, "began the last merge, of %d runs in a pool of %zu kB",
				  sort->nruns, sort->merge.pool.size / 1024);
}
