/*
 * intake.c
 *	  Feeding a plan node's rows to the engine.
 *
 * Any node's rows come through ExecProcNode().  A sequential scan of a heap
 * gets help: its pages are prefetched, and if it only picks out columns we take
 * those, or whole tuples, straight from each page.  The scan itself, with its
 * visibility rules and locks, stays the table access method's.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "storage/bufmgr.h"

#include "hooks/seq_scan.h"
#include "sort_nodes/intake.h"

/*
 * The first rows always take the ordinary way.  Tiny sorts are spared the
 * set-up, and the child gets to start or restart its scan.
 */
#define ORDINARY_ROWS 32

/* Past this column, the engine finds a tuple's key sooner than a reader. */
#define MAX_SIFTED_COLUMN 16

/* More would prefetch in bursts that the CPU cannot queue. */
#define TUPLES_PER_PUT 16

/* Fewer rows than this stay in the cache, and gain little by being small. */
#define FEW_ROWS 10000

/*
 * In a narrow row each column costs time on the way in, each time on the way
 * out, and again if the parent wants a tuple.  Core pays that last cost too,
 * unless its input came as tuples.
 */
static RunsortRowForm
choose_form(PlanState *sort_state)
{
	PlanState *child = outerPlanState(sort_state);
	int width = ExecGetResultType(sort_state)->natts;
	bool few = child->plan->plan_rows < FEW_ROWS;
	bool reread =
		IsA(sort_state, SortState) && ((SortState *) sort_state)->randomAccess;
	bool fixed;
	const TupleTableSlotOps *ops = ExecGetResultSlotOps(child, &fixed);

	if (fixed &&
		(ops->get_heap_tuple != NULL || ops->get_minimal_tuple != NULL))
		return width <= (few ? 1 : 2) ? RUNSORT_NARROW_ROWS :
										RUNSORT_GIVEN_TUPLES;
	return width <= (few || reread ? 3 : 8) ? RUNSORT_NARROW_ROWS :
											  RUNSORT_FORMED_TUPLES;
}

void
runsort_intake_init(RunsortIntake *intake, PlanState *sort_state)
{
	*intake = (RunsortIntake) {
		.child = outerPlanState(sort_state),
		.form = choose_form(sort_state),
		.first_key = ((Sort *) sort_state->plan)->sortColIdx[0] - 1,
	};
}

static inline RunsortTuple
as_minimal(HeapTupleHeader header, uint32 length)
{
	return (RunsortTuple) {
		(MinimalTuple) ((char *) header + MINIMAL_TUPLE_OFFSET),
		length - MINIMAL_TUPLE_OFFSET};
}

/* Does the slot hold a tuple, which we can have as it is? */
static inline bool
find_tuple(TupleTableSlot *slot, RunsortTuple *tuple)
{
	if (slot->tts_ops->get_minimal_tuple != NULL)
	{
		MinimalTuple minimal = ExecFetchSlotMinimalTuple(slot, NULL);

		*tuple = (RunsortTuple) {minimal, minimal->t_len};
	}
	else if (slot->tts_ops->get_heap_tuple != NULL)
	{
		HeapTuple heap = ExecFetchSlotHeapTuple(slot, false, NULL);

		*tuple = as_minimal(heap->t_data, heap->t_len);
	}
	else
		return false;
	return true;
}

void
runsort_intake_put(const RunsortIntake *intake, Runsort *sort,
				   TupleTableSlot *slot)
{
	RunsortTuple tuple;

	if (intake->form != RUNSORT_NARROW_ROWS && find_tuple(slot, &tuple))
		runsort_put_tuples(sort, &tuple, 1);
	else
	{
		slot_getallattrs(slot);
		runsort_put(sort, slot->tts_values, slot->tts_isnull);
	}
}

/*
 * A reader for some of a scan's target list, or NULL unless those are nothing
 * but table columns.
 */
static RunsortHeapReader *
create_reader(ScanState *scan, int first, int count)
{
	MemoryContext caller_context =
		MemoryContextSwitchTo(scan->ps.state->es_query_cxt);
	List *targets = scan->ps.plan->targetlist;
	AttrNumber *attnums = palloc(count * sizeof(AttrNumber));
	RunsortHeapReader *reader;

	for (int i = 0; i < count; i++)
	{
		Expr *expr = list_nth_node(TargetEntry, targets, first + i)->expr;

		/* COLLATE, or a cast that leaves the value as it is. */
		while (IsA(expr, RelabelType))
			expr = ((RelabelType *) expr)->arg;
		attnums[i] =
			IsA(expr, Var) ? ((Var *) expr)->varattno : InvalidAttrNumber;
	}
	reader = runsort_heap_reader_create(
		scan->ss_ScanTupleSlot->tts_tupleDescriptor, attnums, count, count);
	MemoryContextSwitchTo(caller_context);
	return reader;
}

static void
examine_scan(RunsortIntake *intake)
{
	PlanState *scan = intake->child;

	intake->examined = true;
	intake->by_page =
		intake->form != RUNSORT_NARROW_ROWS && scan->ps_ProjInfo == NULL;
	if (intake->by_page)
		return;
	intake->reader = create_reader((ScanState *) scan, 0,
								   list_length(scan->plan->targetlist));
	intake->by_page = intake->reader != NULL;
}

/* Keep only the tuples whose first keys may make it into a top-N. */
static void
sift_page(RunsortIntake *intake, Runsort *sort, RunsortPageTuples *page,
		  RunsortHeapPrefetch *prefetch)
{
	int kept[MaxHeapTuplesPerPage];
	int total = 0;
	RunsortHeapReader *reader = intake->key_reader;

	if (reader == NULL)
		reader = intake->key_reader =
			create_reader((ScanState *) intake->child, intake->first_key, 1);

	for (int done = 0, rows; done < page->count; done += rows)
	{
		int nkept;

		rows =
			runsort_heap_read(reader, page->headers + done, page->count - done);
		runsort_heap_prefetch_tuples(prefetch, rows, reader->reach);
		nkept = runsort_sift(sort, reader->values, reader->isnull, rows, kept);
		for (int i = 0; i < nkept; i++, total++)
		{
			page->headers[total] = page->headers[done + kept[i]];
			page->lengths[total] = page->lengths[done + kept[i]];
		}
	}
	page->count = total;
}

static void
put_columns(RunsortHeapReader *reader, Runsort *sort,
			const RunsortPageTuples *page, RunsortHeapPrefetch *prefetch)
{
	for (int done = 0, rows; done < page->count; done += rows)
	{
		rows =
			runsort_heap_read(reader, page->headers + done, page->count - done);
		runsort_heap_prefetch_tuples(prefetch, rows, reader->reach);
		runsort_put_many(sort, reader->values, reader->isnull, rows);
	}
}

static void
put_whole_tuples(Runsort *sort, const RunsortPageTuples *page,
				 RunsortHeapPrefetch *prefetch)
{
	for (int done = 0, rows; done < page->count; done += rows)
	{
		RunsortTuple tuples[TUPLES_PER_PUT];

		rows = Min(page->count - done, TUPLES_PER_PUT);
		for (int i = 0; i < rows; i++)
			tuples[i] =
				as_minimal(page->headers[done + i], page->lengths[done + i]);
		runsort_put_tuples(sort, tuples, rows);
		runsort_heap_prefetch_tuples(prefetch, rows, BLCKSZ);
	}
}

static void
put_page(RunsortIntake *intake, Runsort *sort, RunsortPageTuples *page,
		 RunsortHeapPrefetch *prefetch)
{
	if ((intake->reader != NULL || intake->first_key < MAX_SIFTED_COLUMN) &&
		runsort_wants_sifting(sort))
		sift_page(intake, sort, page, prefetch);
	if (intake->reader != NULL)
		put_columns(intake->reader, sort, page, prefetch);
	else
		put_whole_tuples(sort, page, prefetch);
}

/*
 * Wide tuples lie at places that cannot be guessed from the page before.  So we
 * keep each page pinned until the scan has reached the next, and prefetch that
 * one as we put this.
 */
static void
drain_with_lag(RunsortIntake *intake, Runsort *sort)
{
	ScanState *scan = (ScanState *) intake->child;
	RunsortHeapPrefetch prefetch = {.lagging = true};
	RunsortPageTuples pages[2];
	Buffer held = InvalidBuffer;
	bool more = true;

	for (int turn = 0; more; turn = !turn)
	{
		more = runsort_seq_scan_next_page(scan, &prefetch, &pages[turn]);
		if (BufferIsValid(held))
		{
			put_page(intake, sort, &pages[!turn], &prefetch);
			ReleaseBuffer(held);
		}
		if (more)
		{
			held = runsort_seq_scan_buffer(scan);
			IncrBufferRefCount(held);
		}
	}
}

/* What ExecScan() does for a scan that has begun, less the projection. */
static pg_noinline void
drain_heap_scan(RunsortIntake *intake, Runsort *sort)
{
	RunsortHeapPrefetch prefetch = {0};
	RunsortPageTuples page;

	if (intake->form != RUNSORT_NARROW_ROWS && intake->child->qual == NULL)
	{
		drain_with_lag(intake, sort);
		return;
	}
	while (runsort_seq_scan_next_page((ScanState *) intake->child, &prefetch,
									  &page))
		put_page(intake, sort, &page, &prefetch);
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
		runsort_intake_put(intake, sort, slot);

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
			if (intake->by_page && child->instrument == NULL)
			{
				drain_heap_scan(intake, sort);
				return;
			}
			prefetching = true;
		}
	}
}
