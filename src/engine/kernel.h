/*
 * kernel.h
 *	  Sorting entries as plain integers.
 */
#ifndef RUNSORT_KERNEL_H
#define RUNSORT_KERNEL_H

#include "engine/batch.h"

/* Working space for one sort of a batch.  Any length will do; more is faster.
 */
typedef struct RunsortScratch
{
	uint64 *words;
	Size length;
} RunsortScratch;

extern void runsort_kernel_sort(RunsortEntry *entries, Size count,
								uint64 ref_mask, RunsortScratch scratch);
extern void runsort_kernel_sort_by_ref(RunsortEntry *entries, Size count,
									   uint64 ref_mask, RunsortScratch scratch);
extern void runsort_kernel_reverse(RunsortEntry *entries, Size count);

/* Do two entries have the same key bits? */
static inline bool
runsort_entries_tie(RunsortEntry a, RunsortEntry b, uint64 ref_mask)
{
	return (a ^ b) <= ref_mask;
}

static inline void
runsort_entries_swap(RunsortEntry *a, RunsortEntry *b)
{
	RunsortEntry held = *a;

	*a = *b;
	*b = held;
}

#endif /* RUNSORT_KERNEL_H */
