/*
 * budget.c
 *	  How to divide a sort's memory, and how large to make things.
 *
 * Sizes of runs count each row and its entry.  The constants come from the
 * sweeps in bench/.  They were run on one CPU, where the optima are broad.
 */
#include "postgres.h"

#include <math.h>

#include "engine/batch/batch.h"
#include "engine/resources/budget.h"

#define KB ((Size) 1024)
#define MB (1024 * KB)

/* What one core can count on of the second-level and last-level caches. */
#define NEAR_CACHE (512 * KB)
#define FAR_CACHE (4 * MB)

/* For the list of holes, and two blocks of each of the two memory contexts. */
#define MISCELLANY (36 * KB)

#define MIN_RUNS 128
#define MAX_RUNS 16384
#define MIN_RUN_SIZE (4 * KB)

/* Reads of this size cost little more per byte than larger ones. */
#define GOOD_READ (128 * KB)
#define MAX_PARTITION (1024 * MB)

/* With fewer rows to a partition, reads and bounds cost more than a pass. */
#define GOOD_PARTITION_ROWS 8
#define MAX_RESERVED_FOR_ROWS (16 * KB)
#define LEAST_FAN_IN 7

/* An arena that holds no more rows than this is cramped. */
#define FEW_ROWS 32

/* Beyond this, a merge's batches and partitions fall out of the caches. */
#define GOOD_FAN_IN 64

static Size
clamp(Size value, Size least, Size most)
{
	return Min(Max(value, least), most);
}

/* Set the arena's share, within which a merge must hold at least two runs. */
void
runsort_budget_limit_arena(RunsortBudget *budget, Size arena)
{
	Assert(arena >= RUNSORT_MIN_ARENA);
	budget->arena = arena;
	budget->merge_buffer =
		Min(budget->merge_buffer, Min(arena / 5 * 2, MAX_PARTITION));
}

RunsortBudget
runsort_budget_divide(const RunsortOptions *options, Size fixed_overhead,
					  Size per_run)
{
	Size memory = options->memory_kb * KB;
	RunsortBudget budget = {0};
	Size overhead;

	/* Our writes are not aligned, and so must be larger than core's. */
	budget.write_buffer =
		clamp(memory / 32, clamp(memory / 8, BLCKSZ, 32 * KB), 256 * KB);
	budget.fences =
		options->bound == RUNSORT_NO_BOUND ? 0 : Min(memory / 64, MB);
	if (options->quota.counting != RUNSORT_NO_QUOTA)
		budget.sieve = Min(memory / 16, 64 * MB);
	budget.max_runs = (int) clamp(memory / 64 / per_run, MIN_RUNS, MAX_RUNS);

	overhead = fixed_overhead + MISCELLANY + budget.write_buffer +
			   budget.fences + budget.sieve + budget.max_runs * per_run;

	/* Small reads cost less than the extra pass that they avoid. */
	if (options->merge_buffer_kb > 0)
		budget.merge_buffer = options->merge_buffer_kb * KB;
	else
		budget.merge_buffer = memory < MB ? BLCKSZ / 2 : BLCKSZ;
	runsort_budget_limit_arena(
		&budget, Max(memory, overhead + RUNSORT_MIN_ARENA) - overhead);
	return budget;
}

static Size
reserved_for_rows(const RunsortOptions *options, Size usual_row)
{
	if (options->merge_buffer_kb > 0)
		return 0;
	return Min(GOOD_PARTITION_ROWS * usual_row, MAX_RESERVED_FOR_ROWS);
}

/*
 * Fit the budget to the usual size of a row.
 *
 * Where the arena holds few rows of the usual size, runs are short and merges
 * narrow.  Then take the three rows by which a sort may pass its limit.  A
 * top-N sort's cutoff is one of them, as is the row that a tally holds.
 */
void
runsort_budget_allow_rows(const RunsortOptions *options, RunsortBudget *budget,
						  Size usual_row)
{
	bool holds_a_row = options->bound != RUNSORT_NO_BOUND || options->marked ||
					   options->quota.counting != RUNSORT_NO_QUOTA;
	Size allowed = usual_row * (holds_a_row ? 2 : 3);

	budget->usual_row = Max(budget->usual_row, usual_row);
	budget->merge_buffer =
		Max(budget->merge_buffer, Min(reserved_for_rows(options, usual_row),
									  budget->arena / (LEAST_FAN_IN + 1)));

	if (usual_row < budget->arena / FEW_ROWS ||
		allowed <= budget->for_wide_rows)
		return;
	budget->arena += allowed - budget->for_wide_rows;
	budget->for_wide_rows = allowed;
}

/*
 * The size of the next run, for input of about "expected_size" in all, which
 * is 0 until a run has to be written.
 *
 * Small runs are sorted and written within the cache, and let the rest of
 * memory hold rows that are never written.  Large runs make for a narrow merge
 * with large reads.  So runs are as small as the merge allows.
 */
Size
runsort_budget_run_size(const RunsortOptions *options,
						const RunsortBudget *budget, double expected_size)
{
	Size fan_in;
	Size least;
	double wanted;

	if (options->run_size_kb > 0)
		return clamp(options->run_size_kb * KB, MIN_RUN_SIZE, budget->arena);

	/* The more rows a top-N sort sees at once, the more it can discard. */
	if (options->bound != RUNSORT_NO_BOUND)
		return budget->arena;

	fan_in = clamp(budget->arena / Max(budget->merge_buffer * 2, GOOD_READ), 1,
				   GOOD_FAN_IN);
	least = Min(budget->arena / 4, FAR_CACHE);

	/* Until memory fills, runs only mark the places where it could be cut. */
	if (expected_size == 0)
		return Max(least / 4, budget->arena / (MAX_RUNS / 4));

	wanted = Min(expected_size / (double) fan_in, (double) budget->arena);
	return Max(least, (Size) wanted);
}

/*
 * The size of the runs into which to cut an input that is all in memory.
 *
 * One run is best if sorting reads each row just once or twice.  Strings take
 * round after round, and out of the cache each misses on every row: then small
 * runs repay their merge, as long as there is room for its pool.
 */
Size
runsort_budget_resident_run_size(const RunsortOptions *options,
								 const RunsortBudget *budget, double total_size,
								 bool many_rounds)
{
	if (!many_rounds || total_size < 8 * FAR_CACHE ||
		total_size > (double) budget->arena * 0.75)
		return SIZE_MAX;
	return runsort_budget_run_size(options, budget, total_size);
}

/* The size of a partition of the merge pool, memory permitting. */
Size
runsort_budget_partition(const RunsortOptions *options,
						 const RunsortBudget *budget, int nruns)
{
	if (options->merge_buffer_kb > 0)
		return budget->merge_buffer;
	return clamp(2 * FAR_CACHE / nruns, GOOD_READ, NEAR_CACHE);
}

/*
 * The most rows that all the runs together offer to a batch.  It should fit the
 * cache, but costs a binary search in each run however few rows that gives.
 */
Size
runsort_budget_batch(int nruns, double row_size)
{
	Size batch = (Size) (NEAR_CACHE / (row_size + 2 * sizeof(RunsortEntry)));

	return Max(batch, (Size) nruns * 96);
}

/* The memory limit that surely leaves an arena of this size. */
static int64
limit_for_arena(double size)
{
	return (int64) TYPEALIGN64(KB, size * 1.25 + 4 * MISCELLANY);
}

/* What a merge reserves for the runs that run_size makes of this input. */
static double
reserved_for_runs(const RunsortOptions *options, double total_size,
				  Size reservation)
{
	if (options->run_size_kb == 0)
		return 0;
	return (double) reservation *
		   (1 +
			total_size / (double) Max(options->run_size_kb * KB, MIN_RUN_SIZE));
}

/* A memory limit under which this input would stay in memory. */
int64
runsort_budget_no_spill_memory(const RunsortOptions *options, double total_size)
{
	return limit_for_arena(total_size +
						   reserved_for_runs(options, total_size, BLCKSZ));
}

/* A memory limit under which this input would need only one merge. */
int64
runsort_budget_one_pass_memory(const RunsortOptions *options,
							   const RunsortBudget *budget, double total_size)
{
	Size reservation = Max(options->merge_buffer_kb * KB, BLCKSZ);

	reservation =
		Max(reservation, reserved_for_rows(options, budget->usual_row));
	return limit_for_arena(
		Max(sqrt(total_size * (double) reservation) + (double) reservation,
			reserved_for_runs(options, total_size, reservation)));
}
