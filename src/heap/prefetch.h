/*
 * prefetch.h
 *	  Having a heap scan's next tuples come from memory ahead of time.
 */
#ifndef RUNSORT_HEAP_PREFETCH_H
#define RUNSORT_HEAP_PREFETCH_H

#include "storage/buf.h"

/* Follows one scan's pages.  Zero it to start. */
typedef struct RunsortHeapPrefetch
{
	bool lagging; /* will a page be read only once the next is pinned? */
	Buffer buffer;
	const char *page;  /* the scan's current one, which it has pinned */
	uintptr_t awaited; /* the address of the page that is prefetched */
	int64 pages;	   /* so far */
	int ntuples;
	int done;
} RunsortHeapPrefetch;

extern void runsort_heap_prefetch_page(RunsortHeapPrefetch *prefetch,
									   Buffer buffer);
extern void runsort_heap_prefetch_tuples(RunsortHeapPrefetch *prefetch,
										 int count, Size reach);

#endif /* RUNSORT_HEAP_PREFETCH_H */
