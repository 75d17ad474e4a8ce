/*
 * seq_scan.h
 *	  Taking a sequential scan's tuples a page at a time.
 */
#ifndef RUNSORT_HOOKS_SEQ_SCAN_H
#define RUNSORT_HOOKS_SEQ_SCAN_H

#include "access/htup_details.h"
#include "nodes/execnodes.h"

#include "heap/prefetch.h"

/* Is this a scan of a heap, that has begun and works by whole pages? */
extern bool runsort_seq_scan_is_by_page(PlanState *state);

/* The buffer of such a scan's current tuple. */
extern Buffer runsort_seq_scan_buffer(ScanState *scan);

/* Some of one page's tuples, which last while the scan stays on that page. */
typedef struct RunsortPageTuples
{
	int count;
	HeapTupleHeader headers[MaxHeapTuplesPerPage];
	uint16 lengths[MaxHeapTuplesPerPage];
} RunsortPageTuples;

/*
 * List the rest of the current page, or else the next: the tuples that are
 * visible and pass the filter.  Returns false at the end.
 */
extern bool runsort_seq_scan_next_page(ScanState *scan,
									   RunsortHeapPrefetch *prefetch,
									   RunsortPageTuples *tuples);

/* Count tuples in seq_tup_read, which a heap scan does one by one. */
extern void runsort_seq_scan_count(Relation heap, int tuples);

#endif /* RUNSORT_HOOKS_SEQ_SCAN_H */
