/*
 * cost.h
 *	  The cost model: how to divide memory, and how large to make things.
 */
#ifndef RUNSORT_COST_H
#define RUNSORT_COST_H

#include "engine/runsort.h"

/* The least work_mem leaves this much, and bookkeeping comes on top of it. */
#define RUNSORT_MIN_ARENA ((Size) 56 * 1024)

/* The shares of one sort's memory limit, in bytes. */
typedef struct RunsortBudget
{
	Size arena;		   /* rows and entries, and later the merge pool */
	Size write_buffer; /* allocated with the first tape */
	Size fences;	   /* rows copied to tighten a top-N cutoff */
	int max_runs;	   /* the length of the list of runs */
	Size merge_buffer; /* each tape's reservation in the pool */
} RunsortBudget;

extern RunsortBudget runsort_cost_budget(const RunsortOptions *options,
										 Size fixed_overhead);
extern void runsort_cost_limit_arena(RunsortBudget *budget, Size arena);
extern Size runsort_cost_run_size(const RunsortOptions *options,
								  const RunsortBudget *budget,
								  double expected_size);
extern Size runsort_cost_resident_run_size(const RunsortOptions *options,
										   const RunsortBudget *budget,
										   double total_size, bool many_rounds);
extern Size runsort_cost_partition(const RunsortOptions *options,
								   const RunsortBudget *budget, int nruns);
extern Size runsort_cost_batch(int nruns, double row_size);
extern int64 runsort_cost_no_spill_memory(const RunsortOptions *options,
										  double total_size);
extern int64 runsort_cost_one_pass_memory(const RunsortOptions *options,
										  double total_size);

#endif /* RUNSORT_COST_H */
