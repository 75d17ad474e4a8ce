/*
 * prefetch.c
 *	  Having a heap scan's next tuples come from memory ahead of time.
 *
 * The CPU cannot foresee a page's tuples, as they lie in descending order.
 * While a table's pages are in consecutive buffers, we guess that the next
 * buffer has the next page, laid out like this one.  Only the pinned page is
 * ever read, and a wrong guess wastes no more than the hints.  A reader that
 * lags by a page needs no guess, unless visibility checks read tuples at once.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "storage/bufmgr.h"

#include "compat.h"
#include "heap/prefetch.h"

/* Of a wide tuple, the later bytes are probably not wanted. */
#define MAX_PREFETCH 512

/* A scan this short only matters when repeated, and is then in the cache. */
#define FEW_PAGES 8

/* A hint to the CPU, which reads nothing and may name any address. */
static pg_attribute_always_inline void
hint(uintptr_t address)
{
	__builtin_prefetch((const void *) address);
}

/* Report that a scan has pinned a buffer.  It must stay so until the next. */
void
runsort_heap_prefetch_page(RunsortHeapPrefetch *prefetch, Buffer buffer)
{
	Page page = BufferGetPage(buffer);
	bool consecutive = (uintptr_t) page == (uintptr_t) prefetch->page + BLCKSZ;
	bool guessing =
		consecutive && !(prefetch->lagging && PageIsAllVisible(page));
	Size pointers = ((PageHeader) page)->pd_lower;

	prefetch->buffer = buffer;
	prefetch->page = page;
	prefetch->awaited = (uintptr_t) page + (guessing ? BLCKSZ : 0);
	prefetch->ntuples = Min(PageGetMaxOffsetNumber(page), MaxHeapTuplesPerPage);
	prefetch->done = 0;
	if (++prefetch->pages <= FEW_PAGES)
		prefetch->ntuples = 0;

	for (Size at = 0; consecutive && at < pointers; at += RUNSORT_CACHE_LINE)
		hint((uintptr_t) page + BLCKSZ + at);
}

/*
 * Start to load the first "reach" bytes of the awaited page's next few tuples.
 * Loads queue behind these, so call this before work that needs none from
 * memory.
 */
void
runsort_heap_prefetch_tuples(RunsortHeapPrefetch *prefetch, int count,
							 Size reach)
{
	const PageHeaderData *header = (const PageHeaderData *) prefetch->page;
	int first = prefetch->done;

	/* What comes before this is only of use to visibility checks. */
	Size start = (header->pd_flags & PD_ALL_VISIBLE) ?
					 offsetof(HeapTupleHeaderData, t_infomask2) :
					 0;

	reach = Min(reach, MAX_PREFETCH);
	prefetch->done = Min(first + count, prefetch->ntuples);
	for (int i = first, end = prefetch->done; i < end; i++)
	{
		ItemIdData pointer = header->pd_linp[i];
		uintptr_t tuple = prefetch->awaited + pointer.lp_off;
		Size length = Min(reach, pointer.lp_len);

		/* Short tuples share their lines, so the last byte's is enough. */
		for (Size at = start;
			 pointer.lp_len > RUNSORT_CACHE_LINE && at < length;
			 at += RUNSORT_CACHE_LINE)
			hint(tuple + at);
		hint(tuple + length - 1);
	}
}
