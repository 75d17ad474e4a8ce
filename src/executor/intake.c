/*
 * intake.c
 *	  Feeding a plan node's rows to the engine.
 *
 * Any node's rows come through ExecProcNode().  A sequential scan of a heap
 * gets help: its pages are prefetched, and if it only picks out columns we read
 * those straight from its tuples.  The scan itself, with its visibility rules,
 * locks and statistics, stays the table access method's.
 */
#include "postgres.h"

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
	return IsA(state, SeqScanState) &&
		   ((ScanState *) state)->ss_currentRelation->rd_tableam ==
			   GetHeapamTableAmRoutine();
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

		attnums[i] =
			IsA(expr, Var) ? ((Var *) expr)->varattno : InvalidAttrNumber;
	}
	intake->reader = runsort_heap_reader_create(
		scan->ss_ScanTupleSlot->tts_tupleDescriptor, attnums, count);
	intake->values = palloc(count * sizeof(Datum));
	intake->isnull = palloc(count * sizeof(bool));
	intake->examined = true;
	MemoryContextSwitchTo(caller_context);
}

static inline void
prefetch_after(RunsortHeapPrefetch *prefetch, TupleTableSlot *scan_slot)
{
	BufferHeapTupleTableSlot *slot = (BufferHeapTupleTableSlot *) scan_slot;

	runsort_heap_prefetch(prefetch, slot->buffer, slot->base.tuple->t_data,
						  slot->base.tuple->t_len);
}

/* What ExecScan() does for a scan that has begun, less the projection. */
static void
drain_heap_scan(RunsortIntake *intake, Runsort *sort)
{
	ScanState *scan = (ScanState *) intake->child;
	TupleTableSlot *slot = scan->ss_ScanTupleSlot;
	ExprContext *context = scan->ps.ps_ExprContext;
	ExprState *qual = scan->ps.qual;
	RunsortHeapPrefetch prefetch = {0};

	while (table_scan_getnextslot(scan->ss_currentScanDesc,
								  ForwardScanDirection, slot))
	{
		CHECK_FOR_INTERRUPTS();
		prefetch_after(&prefetch, slot);
		context->ecxt_scantuple = slot;
		if (qual != NULL && !ExecQualAndReset(qual, context))
			continue;

		if (likely(runsort_heap_read(
				intake->reader, ((HeapTupleTableSlot *) slot)->tuple->t_data,
				intake->values, intake->isnull)))
			runsort_put(sort, intake->values, intake->isnull);
		else if (scan->ps.ps_ProjInfo != NULL)
			put_slot(sort, ExecProject(scan->ps.ps_ProjInfo));
		else
			put_slot(sort, slot);
	}
}

void
runsort_intake_drain(RunsortIntake *intake, Runsort *sort)
{
	PlanState *child = intake->child;
	TupleTableSlot *scan_slot = NULL;
	RunsortHeapPrefetch prefetch = {0};

	for (int64 rows = 1;; rows++)
	{
		TupleTableSlot *slot = ExecProcNode(child);

		if (TupIsNull(slot))
			return;
		put_slot(sort, slot);

		if (scan_slot != NULL)
			prefetch_after(&prefetch, scan_slot);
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
			scan_slot = ((ScanState *) child)->ss_ScanTupleSlot;
		}
	}
}
