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

#include "executor/executor.h"

#include "hooks/seq_scan.h"
#include "sort_nodes/intake.h"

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

/* What ExecScan() does for a scan that has begun, less the projection. */
static pg_noinline void
drain_heap_scan(RunsortIntake *intake, Runsort *sort)
{
	ScanState *scan = (ScanState *) intake->child;
	RunsortHeapReader *reader = intake->reader;
	RunsortHeapPrefetch prefetch = {0};
	HeapTupleHeader tuples[MaxHeapTuplesPerPage];
	int count;

	while ((count = runsort_seq_scan_next_page(scan, &prefetch, tuples)) >= 0)
	{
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
	bool prefetching = false;
	RunsortHeapPrefetch prefetch = {0};

	for (int64 rows = 1;; rows++)
	{
		TupleTableSlot *slot = ExecProcNode(child);

		if (TupIsNull(slot))
			return;
		put_slot(sort, slot);

		if (prefetching)
		{
			Buffer buffer = runsort_seq_scan_buffer((ScanState *) child);

			if (buffer != prefetch.buffer)
				runsort_heap_prefetch_page(&prefetch, buffer);
			runsort_heap_prefetch_tuples(&prefetch, 1, BLCKSZ);
		}
		else if (rows == ORDINARY_ROWS && runsort_seq_scan_is_by_page(child))
		{
			if (!intake->examined)
				examine_scan(intake);

			/* EXPLAIN ANALYZE counts the calls of the child. */
			if (intake->reader != NULL && child->instrument == NULL)
			{
				drain_heap_scan(intake, sort);
				return;
			}
			prefetching = true;
		}
	}
}
