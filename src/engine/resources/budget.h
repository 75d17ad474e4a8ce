/*
 * budget.h
 *	  How to divide a sort's memory, and how large to make things.
 */
#ifndef RUNSORT_RESOURCES_BUDGET_H
#define RUNSORT_RESOURCES_BUDGET_H

#include "engine/options.h"

/* The least work_mem leaves this much, and bookkeeping comes on top of it. */
#define RUNSORT_MIN_ARENA ((Size) 56 * 1024)

/* The shares of one sort's memory limit, in bytes. */
typedef struct RunsortBudget
{
	Size arena;			/* rows and entries, and later the merge pool */
	Size for_wide_rows; /* the part of that which is beyond the limit */
	Size write_buffer;	/* allocated with the first tape */
	Size fences;		/* rows copied to tighten a top-N cutoff */
	Size sieve;			/* the hash table of a sort with a quota */
	int max_runs;		/* the length of the list of runs */
	Size usual_row;		/* as far as is known */
	Size merge_buffer;	/* each tape's reservation in the pool */
} RunsortBudget;

/* "per_run" is what the list of runs takes for each. */
extern RunsortBudget runsort_budget_divide(const RunsortOptions *options,
										   Size fixed_overhead, Size per_run);
extern void runsort_budget_limit_arena(RunsortBudget *budget, Size arena);
extern void runsort_budget_allow_rows(const RunsortOptions *options,
									  RunsortBudget *budget, Size usual_row);
extern Size runsort_budget_run_size(const RunsortOptions *options,
									const RunsortBudget *budget,
									double expected_size);
extern Size runsort_budget_resident_run_size(const RunsortOptions *options,
											 const RunsortBudget *budget,
											 double total_size,
											 bool many_rounds);
extern Size runsort_budget_partition(const RunsortOptions *options,
									 const RunsortBudget *budget, int nruns);
extern Size runsort_budget_batch(int nruns, double row_size);
extern int64 runsort_budget_no_spill_memory(const RunsortOptions *options,
											double total_size);
extern int64 runsort_budget_one_pass_memory(const RunsortOptions *options,
											const RunsortBudget *budget,
											double total_size);

#endif /* RUNSORT_RESOURCES_BUDGET_H */
