/*
 * seq_scan.c
 *	  Taking a sequential scan's tuples a page at a time.
 *
 * Device: the page skip.  A heap scan lists a page's visible tuples when it
 * reaches the page, and then returns them one by one.  We take the list, and
 * move the scan to its end.  Visibility and locks stay the scan's business.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"

#include "compat.h"
#include "hooks/seq_scan.h"

bool
runsort_seq_scan_is_by_page(PlanState *state)
{
	TableScanDesc scan;

	if (!IsA(state, SeqScanState))
		return false;
	scan = ((ScanState *) state)->ss_currentScanDesc;
	return scan->rs_rd->rd_tableam == GetHeapamTableAmRoutine() &&
		   (scan->rs_flags & SO_ALLOW_PAGEMODE);
}

Buffer
runsort_seq_scan_buffer(ScanState *scan)
{
	return ((HeapScanDesc) scan->ss_currentScanDesc)->rs_cbuf;
}

void
runsort_seq_scan_count(Relation heap, int tuples)
{
	if (pgstat_should_count_relation(heap))
		heap->pgstat_info->RUNSORT_TUPLES_RETURNED += tuples;
}

/*
 * List the scan's current tuple and the page's other visible ones, and leave
 * the scan at the last of them.
 */
static int
list_page(HeapScanDesc heap, RunsortPageTuples *tuples)
{
	Page page = BufferGetPage(heap->rs_cbuf);
	const OffsetNumber *offsets = heap->rs_vistuples + heap->rs_cindex;
	int count = (int) (heap->rs_ntuples - heap->rs_cindex);

	Assert(count > 0 &&
		   offsets[0] == ItemPointerGetOffsetNumber(&heap->rs_ctup.t_self));
	for (int i = 0; i < count; i++)
	{
		ItemId item = PageGetItemId(page, offsets[i]);

		tuples->headers[i] = (HeapTupleHeader) PageGetItem(page, item);
		tuples->lengths[i] = ItemIdGetLength(item);
	}
	heap->rs_cindex = heap->rs_ntuples - 1;
	runsort_seq_scan_count(heap->rs_base.rs_rd, count - 1);
	return count;
}

/* The same for those that pass the scan's filter. */
static int
filter_page(ScanState *scan, RunsortHeapPrefetch *prefetch,
			RunsortPageTuples *tuples)
{
	HeapScanDesc heap = (HeapScanDesc) scan->ss_currentScanDesc;
	ExprContext *context = scan->ps.ps_ExprContext;
	int count = 0;

	context->ecxt_scantuple = scan->ss_ScanTupleSlot;
	do
	{
		CHECK_FOR_INTERRUPTS();
		runsort_heap_prefetch_tuples(prefetch, 1, BLCKSZ);
		tuples->headers[count] = heap->rs_ctup.t_data;
		tuples->lengths[count] = heap->rs_ctup.t_len;
		count += ExecQualAndReset(scan->ps.qual, context);
	} while (heap->rs_cindex + 1 < heap->rs_ntuples &&
			 heap_getnextslot(&heap->rs_base, ForwardScanDirection,
							  scan->ss_ScanTupleSlot));
	return count;
}

bool
runsort_seq_scan_next_page(ScanState *scan, RunsortHeapPrefetch *prefetch,
						   RunsortPageTuples *tuples)
{
	HeapScanDesc heap = (HeapScanDesc) scan->ss_currentScanDesc;

	Assert(runsort_seq_scan_is_by_page(&scan->ps));
	CHECK_FOR_INTERRUPTS();
	if (!table_scan_getnextslot(&heap->rs_base, ForwardScanDirection,
								scan->ss_ScanTupleSlot))
		return false;

	runsort_heap_prefetch_page(prefetch, heap->rs_cbuf);
	tuples->count = scan->ps.qual != NULL ?
						filter_page(scan, prefetch, tuples) :
						list_page(heap, tuples);
	return true;
}
