/*
 * intake.c
 *	  Feeding a plan node's rows to the engine.
 *
 * Any node's rows come through ExecProcNode().  A sequential scan of a heap
 * gets help: its pages are prefetched, and if it only picks out columns we read
 * those straight from its tuples, a page at a time.  The scan itself, with its
 * visibility rules and locks, stays the table access method's.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "executor/executor.h"
#include "miscadmin.h"

#include "executor/intake.h"

/*
 * The first rows always take the ordinary way.  Tiny sorts are spared the
 * set-up, and the child gets to start or restart its scan.
 */
#define ORDINARY_ROWS 32

static inline void
put_slot(Runsort *sort, TupleTableSlot *slot)
{
	slot_getallattrs(slot);
	runsort_put(sort, slot->tts_values, slot->tts_isnull);
}

static bool
is_heap_scan(PlanState *state)
{
	TableScanDesc scan;

	if (!IsA(state, SeqScanState))
		return false;
	scan = ((ScanState *) state)->ss_currentScanDesc;
	return scan->rs_rd->rd_tableam == GetHeapamTableAmRoutine() &&
		   (scan->rs_flags & SO_ALLOW_PAGEMODE);
}

/* Make a reader, if the scan's target list is nothing but table columns. */
static void
examine_scan(RunsortIntake *intake)
{
	ScanState *scan = (ScanState *) intake->child;
	MemoryContext caller_context =
		MemoryContextSwitchTo(scan->ps.state->es_query_cxt);
	List *targets = scan->ps.plan->targetlist;
	int count = list_length(targets);
	AttrNumber *attnums = palloc(count * sizeof(AttrNumber));

	for (int i = 0; i < count; i++)
	{
		Expr *expr = list_nth_node(TargetEntry, targets, i)->expr;

		/* COLLATE, or a cast that leaves the value as it is. */
		while (IsA(expr, RelabelType))
			expr = ((RelabelType *) expr)->arg;
		attnums[i] =
			IsA(expr, Var) ? ((Var *) expr)->varattno : InvalidAttrNumber;
	}
	intake->reader = runsort_heap_reader_create(
		scan->ss_ScanTupleSlot->tts_tupleDescriptor, attnums, count, count);
	intake->examined = true;
	MemoryContextSwitchTo(caller_context);
}

/*
 * List the scan's current tuple and the page's other visible ones, and leave
 * the scan at the last of them.
 */
static int
list_page(HeapScanDesc heap, HeapTupleHeader *tuples)
{
	Page page = BufferGetPage(heap->rs_cbuf);
	const OffsetNumber *offsets = heap->rs_vistuples + heap->rs_cindex;
	int count = (int) (heap->rs_ntuples - heap->rs_cindex);

	for (int i = 0; i < count; i++)
		tuples[i] = (HeapTupleHeader) PageGetItem(
			page, PageGetItemId(page, offsets[i]));
	heap->rs_cindex = heap->rs_ntuples - 1;
	runsort_count_heap_getnext(heap->rs_base.rs_rd, count - 1);
	return count;
}

/* The same for those that pass the scan's filter. */
static int
filter_page(ScanState *scan, RunsortHeapPrefetch *prefetch,
			HeapTupleHeader *tuples)
{
	HeapScanDesc heap = (HeapScanDesc) scan->ss_currentScanDesc;
	ExprContext *context = scan->ps.ps_ExprContext;
	int count = 0;

	context->ecxt_scantuple = scan->ss_ScanTupleSlot;
	do
	{
		CHECK_FOR_INTERRUPTS();
		runsort_heap_prefetch_tuples(prefetch, 1, BLCKSZ);
		tuples[count] = heap->rs_ctup.t_data;
		count += ExecQualAndReset(scan->ps.qual, context);
	} while (heap->rs_cindex + 1 < heap->rs_ntuples &&
			 heap_getnextslot(&heap->rs_base, ForwardScanDirection,
							  scan->ss_ScanTupleSlot));
	return count;
}

/* What ExecScan() does for a scan that has begun, less the projection. */
static pg_noinline void
drain_heap_scan(RunsortIntake *intake, Runsort *sort)
{
	ScanState *scan = (ScanState *) intake->child;
	HeapScanDesc heap = (HeapScanDesc) scan->ss_currentScanDesc;
	RunsortHeapReader *reader = intake->reader;
	RunsortHeapPrefetch prefetch = {0};
	HeapTupleHeader tuples[MaxHeapTuplesPerPage];

	while (table_scan_getnextslot(&heap->rs_base, ForwardScanDirection,
								  scan->ss_ScanTupleSlot))
	{
		int count;

		CHECK_FOR_INTERRUPTS();
		runsort_heap_prefetch_page(&prefetch, heap->rs_cbuf);
		count = scan->ps.qual != NULL ? filter_page(scan, &prefetch, tuples) :
										list_page(heap, tuples);
		for (int done = 0, rows; done < count; done += rows)
		{
			rows = runsort_heap_read(reader, tuples + done, count - done);
			runsort_heap_prefetch_tuples(&prefetch, rows, reader->reach);
			runsort_put_many(sort, reader->values, reader->isnull, rows);
		}
	}
}

void
runsort_intake_drain(RunsortIntake *intake, Runsort *sort)
{
	PlanState *child = intake->child;
	HeapScanDesc heap = NULL;
	RunsortHeapPrefetch prefetch = {0};

	for (int64 rows = 1;; rows++)
	{
		TupleTableSlot *slot = ExecProcNode(child);

		if (TupIsNull(slot))
			return;
		put_slot(sort, slot);

		if (heap != NULL)
		{
			if (heap->rs_cbuf != prefetch.buffer)
				runsort_heap_prefetch_page(&prefetch, heap->rs_cbuf);
			runsort_heap_prefetch_tuples(&prefetch, 1, BLCKSZ);
		}
		else if (rows == ORDINARY_ROWS && is_heap_scan(child))
		{
			if (!intake->examined)
				examine_scan(intake);

			/* EXPLAIN ANALYZE counts the calls of the child. */
			if (intake->reader != NULL && child->instrument == NULL)
			{
				drain_heap_scan(intake, sort);
				return;
			}
			heap = (HeapScanDesc) ((ScanState *) child)->ss_currentScanDesc;
		}
	}
}
