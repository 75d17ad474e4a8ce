/*
 * pass.h
 *	  One merge of some runs of the list, and the memory that it needs.
 */
#ifndef RUNSORT_MERGE_PASS_H
#define RUNSORT_MERGE_PASS_H

#include "engine/merge/merge.h"
#include "engine/runs/run_list.h"

/* Consecutive runs.  Ties go by the list's order, so only these may merge. */
typedef struct RunsortStretch
{
	int first;
	int count;
} RunsortStretch;

extern Size runsort_pass_reservation(const RunsortRunList *list,
									 const RunsortRun *run);
extern Size runsort_pass_tape_reservation(const RunsortRunList *list,
										  uint32 widest);
extern Size runsort_pass_total_reservation(const RunsortRunList *list);
extern void runsort_pass_take_arena(RunsortRunList *list);
extern void runsort_pass_begin(RunsortMerge *merge, RunsortRunList *list,
							   RunsortStretch stretch, char *space,
							   bool to_tape);
extern void runsort_pass_write(RunsortMerge *merge, RunsortRunList *list);

#endif /* RUNSORT_MERGE_PASS_H */
