/*
 * kernel.h
 *	  Sorting entries as plain integers.
 */
#ifndef RUNSORT_BATCH_KERNEL_H
#define RUNSORT_BATCH_KERNEL_H

#include "engine/batch/batch.h"

/* The best kernel that this process may use, for tests and benchmarks. */
typedef enum RunsortKernelLimit
{
	RUNSORT_KERNEL_AUTO,
	RUNSORT_KERNEL_AVX2,
	RUNSORT_KERNEL_PORTABLE,
} RunsortKernelLimit;

extern void runsort_kernel_set_limit(RunsortKernelLimit limit);

/* The name of the sort kernel that this CPU gets. */
extern const char *runsort_kernel_name(void);

/* Working space for a batch.  Any length will do; more is faster. */
typedef struct RunsortScratch
{
	uint64 *words;
	Size length;
	int64 memory_held; /* by the whole sort, which may have more to spare */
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

#endif /* RUNSORT_BATCH_KERNEL_H */
