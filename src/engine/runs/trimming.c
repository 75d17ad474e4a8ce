/*
 * trimming.c
 *	  Dropping the rows that a bound or a quota rules out, as they come in.
 *
 * A trim sorts the open run, and keeps the rows that are wanted in the order
 * they came.  It leaves cutoffs, which turn most later rows away: one for a
 * bound, and one for each group for a quota.
 *
 * A bound always repays its trims.  A quota does only if the groups are few, so
 * its first trim waits for a census to say that they are, and one that fails
 * puts the next off until the input has grown severalfold.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "engine/runs/residents.h"
#include "engine/runs/trimming.h"

/* Trimming costs less per row with more rows, up to about this many. */
#define GOOD_TRIM_ROWS 2048

/* Trimming a full run must free this part of it, or it is better written. */
#define MIN_TRIM_SHARE 8

/*
 * Input that runs against the order beats every cutoff.  While that lasts only
 * a sample is tested, and a row costs no more than its part in the next trim.
 */
#define ROWS_PER_TEST 64
#define UNSIEVED_TRIMS 15

/*
 * A census of n rows has about 8 sqrt(n) samples.  Some dozens then repeat by
 * the time that the rows are as many as the groups.
 */
#define MIN_ROWS_PER_SAMPLE 16
#define UNSAMPLED_ROWS (GOOD_TRIM_ROWS / 2)

#define GROWTH_AFTER_FAILURE 4

/*
 * The rows for each one kept that make a trim worth it.  A census errs, and a
 * spill costs much, so that is worth a try even where a trim seems of no use.
 */
#define REDUCTION_TO_TRIM 2.0
#define REDUCTION_TO_SPARE_SPILL 0.5

/* Between trims the rows grow so much: more if no cutoff gains by a trim. */
#define SIEVED_GROWTH 2
#define UNSIEVED_GROWTH 8

static inline int64
rows_so_far(const RunsortTrimming *trimming)
{
	return trimming->list->job->stats.rows;
}

static void
start_census(RunsortTrimming *trimming)
{
	runsort_sieve_clear(&trimming->sieve);
	trimming->since = rows_so_far(trimming);
	trimming->paying = false;
	trimming->due_rows = PG_INT64_MAX;
	trimming->unexamined = 0;
}

void
runsort_trimming_begin(RunsortTrimming *trimming, RunsortRunList *list,
					   RunsortRun *open)
{
	RunsortJob *job = list->job;

	trimming->list = list;
	trimming->open = open;
	trimming->paying = false;
	trimming->due_rows = PG_INT64_MAX;
	trimming->unexamined = PG_INT64_MAX;

	if (runsort_is_bounded(job) && job->options.bound < PG_INT64_MAX / 4)
	{
		Assert(!runsort_has_quota(job));
		trimming->due_rows = 2 * job->options.bound + 2;
	}
	else if (runsort_has_quota(job))
	{
		trimming->sieve.order = list->own_order;
		trimming->sieve.context = job->context;
		runsort_sieve_begin(&trimming->sieve, job->options.quota,
							job->budget.sieve);
		trimming->unexamined = UNSAMPLED_ROWS;
		trimming->since = 0;
		trimming->next_try = 0;
		trimming->unsieved_trims = 0;
	}
}

void
runsort_trimming_end(RunsortTrimming *trimming)
{
	runsort_sieve_clear(&trimming->sieve);
}

/* The rows of the census, for each that the quota is likely to keep. */
static double
expected_reduction(const RunsortTrimming *trimming)
{
	if (trimming->sieve.seen_again == 0)
		return 0;
	return (double) (rows_so_far(trimming) - trimming->since) /
		   runsort_sieve_estimate_groups(&trimming->sieve) /
		   (double) trimming->sieve.quota.most;
}

static void
take_sample(RunsortTrimming *trimming, const RunsortNewRow *row)
{
	int64 rows = rows_so_far(trimming) - trimming->since;
	int64 gap = Max((int64) sqrt((double) rows) / 4, MIN_ROWS_PER_SAMPLE);

	runsort_sieve_sample(&trimming->sieve, row);
	trimming->unexamined = (int64) pg_prng_uint64_range(
		&trimming->list->own_order->pivots, 0, 2 * (gap - 1));

	if (rows_so_far(trimming) >= Max(trimming->next_try, GOOD_TRIM_ROWS) &&
		expected_reduction(trimming) >= REDUCTION_TO_TRIM)
		trimming->due_rows = 1;
}

bool
runsort_trimming_rejects(RunsortTrimming *trimming, RunsortNewRow *row)
{
	RunsortRunList *list = trimming->list;

	if (trimming->sieve.has_cutoffs)
		return runsort_trimming_filter(trimming, row, 1) == 0;

	if (runsort_has_quota(list->job))
		take_sample(trimming, row);
	else if (runsort_cutoff_rejects(&list->cutoff, list->own_order, row))
		return true;
	else if (!runsort_cutoff_is_strict(&list->cutoff))
		trimming->unexamined = ROWS_PER_TEST - 1;
	return false;
}

bool
runsort_trimming_may_make_room(const RunsortTrimming *trimming,
							   bool memory_full)
{
	const RunsortRunList *list = trimming->list;
	int64 rows = trimming->open->rows;

	if (runsort_is_bounded(list->job))
		return rows - rows / MIN_TRIM_SHARE > list->job->options.bound;
	if (trimming->paying)
		return rows - rows / MIN_TRIM_SHARE > trimming->rows_kept;
	if (!runsort_has_quota(list->job) || rows == 0 ||
		rows_so_far(trimming) < trimming->next_try ||
		(!memory_full && !runsort_run_list_has_spilled(list)))
		return false;

	/* With so few rows there is hardly a census, and little to lose. */
	return rows_so_far(trimming) < 2 * GOOD_TRIM_ROWS ||
		   expected_reduction(trimming) >= REDUCTION_TO_SPARE_SPILL;
}

/* Sort the open run, as runsort_order_sort() would. */
static RunsortBatch
sort_open_run(RunsortTrimming *trimming, Size from, Size to)
{
	RunsortArena *arena = trimming->list->arena;
	RunsortRun *open = trimming->open;

	open->in.memory.offset = arena->top - open->bytes;
	return runsort_resident_sort(trimming->list, open,
								 runsort_arena_above_rows(arena), from, to);
}

/* Make the open run of a batch's rows, and give the sieve those marked. */
static void
keep_only(RunsortTrimming *trimming, RunsortBatch batch, uint64 cutoff_mark)
{
	RunsortArena *arena = trimming->list->arena;
	RunsortRun *open = trimming->open;

	for (Size i = 0; i < batch.count; i++)
		batch.entries[i] = (batch.entries[i] & batch.ref_mask) << 1 |
						   ((batch.entries[i] & cutoff_mark) != 0);
	runsort_kernel_sort(batch.entries, batch.count, 0, (RunsortScratch) {NULL});

	runsort_arena_truncate(arena, open->in.memory.offset);
	open->rows = (int64) batch.count;
	open->bytes = 0;
	for (Size i = 0; i < batch.count; i++)
	{
		const char *row = runsort_batch_row(&batch, batch.entries[i] >> 1);
		Size size = runsort_row_size(&trimming->list->own_order->layout, row);

		CHECK_FOR_INTERRUPTS();
		memmove(arena->base + arena->top, row, size);
		if (batch.entries[i] & 1)
			runsort_sieve_add_cutoff(&trimming->sieve, batch.base, open->bytes);
		runsort_arena_extend(arena, size);
		open->bytes += size;
	}
}

static void
trim_to_bound(RunsortTrimming *trimming)
{
	RunsortRunList *list = trimming->list;
	int64 bound = list->job->options.bound;
	RunsortBatch batch;

	Assert(bound > 0 && bound < trimming->open->rows);
	batch = sort_open_run(trimming, bound - 1, bound);
	if (list->cutoff.row == NULL)
		trimming->unexamined = 0;
	runsort_cutoff_lower(&list->cutoff, list->own_order,
						 runsort_batch_row(&batch, batch.entries[bound - 1]),
						 list->job->context);
	keep_only(trimming, batch, 0);

	/* Only input that keeps beating the cutoff gets here often. */
	if (trimming->due_rows - bound < GOOD_TRIM_ROWS &&
		trimming->due_rows < rows_so_far(trimming) / 4)
		trimming->due_rows *= 2;
}

/* Unless runs are to have a set size, all the newest residents are trimmed. */
static void
reopen_residents(RunsortTrimming *trimming)
{
	RunsortRunList *list = trimming->list;
	RunsortRun *open = trimming->open;
	RunsortRun run;

	if (list->job->options.run_size_kb > 0)
		return;
	list->run_size = list->job->budget.arena;
	while (runsort_run_list_reopen(list, &run))
	{
		open->rows += run.rows;
		open->bytes += run.bytes;
		open->widest = Max(open->widest, run.widest);
	}
}

static Size
count_cutoffs(RunsortBatch batch)
{
	Size count = 0;

	for (Size i = 0; i < batch.count; i++)
		count += (batch.entries[i] & RUNSORT_FILLS_QUOTA) != 0;
	return count;
}

/* The rows that the sieve has turned away since the last trim. */
static int64
rows_rejected(const RunsortTrimming *trimming)
{
	if (!trimming->sieve.has_cutoffs)
		return 0;
	return rows_so_far(trimming) - trimming->since -
		   (trimming->open->rows - trimming->rows_kept);
}

static void
trim_to_quota(RunsortTrimming *trimming)
{
	RunsortRunList *list = trimming->list;
	int64 rejected = rows_rejected(trimming);
	RunsortBatch batch;
	int64 offered;
	int64 kept;

	if (trimming->sieve.has_cutoffs &&
		rejected < (rows_so_far(trimming) - trimming->since) / MIN_TRIM_SHARE)
		trimming->unsieved_trims = UNSIEVED_TRIMS;
	reopen_residents(trimming);
	offered = trimming->open->rows + rejected;

	batch = sort_open_run(trimming, 0, trimming->open->rows);
	runsort_tally_begin(&list->tally, list->job->options.quota, true);
	runsort_tally_all(&list->tally, &batch);
	kept = (int64) batch.count;

	start_census(trimming);
	trimming->paying = kept < offered - offered / MIN_TRIM_SHARE;
	trimming->rows_kept = kept;
	if (!trimming->paying)
		trimming->next_try = rows_so_far(trimming) * GROWTH_AFTER_FAILURE;
	else if (trimming->unsieved_trims > 0)
	{
		trimming->unsieved_trims--;
		trimming->unexamined = PG_INT64_MAX;
		trimming->due_rows = UNSIEVED_GROWTH * kept + GOOD_TRIM_ROWS;
	}
	else
	{
		runsort_sieve_expect_cutoffs(&trimming->sieve, count_cutoffs(batch));
		trimming->due_rows = SIEVED_GROWTH * kept + GOOD_TRIM_ROWS;
	}
	keep_only(trimming, batch,
			  trimming->sieve.has_cutoffs ? RUNSORT_FILLS_QUOTA : 0);
	(void) runsort_arena_note_use(list->arena, list->arena->base);
}

void
runsort_trim(RunsortTrimming *trimming)
{
	if (runsort_is_bounded(trimming->list->job))
		trim_to_bound(trimming);
	else
		trim_to_quota(trimming);
}

void
runsort_trimming_note_closing(RunsortTrimming *trimming)
{
	if (trimming->paying)
		start_census(trimming);
}

void
runsort_trimming_note_spill(RunsortTrimming *trimming)
{
	if (runsort_has_quota(trimming->list->job))
		start_census(trimming);
	else if (trimming->list->cutoff.row != NULL)
		trimming->unexamined = 0;
}
