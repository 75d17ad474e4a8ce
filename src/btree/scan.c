/*
 * scan.c
 *	  Scanning a table for an index's items.
 *
 * A heap is read a page at a time.  Under one content lock we choose the
 * page's tuples (heap/indexable.c); their values are then read under the pin
 * alone, which keeps them in place.  Whatever that does not suit goes through
 * the table access method's own scan.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/parallel.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "catalog/pg_am.h"
#include "commands/progress.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/procarray.h"
#include "utils/snapmgr.h"

#include "btree/scan.h"
#include "heap/indexable.h"
#include "heap/reader.h"
#include "hooks/seq_scan.h"

/*
 * Processes claim blocks in chunks: long enough for large reads, and numerous
 * enough for all to finish together.
 */
#define MAX_CHUNK_BLOCKS 256
#define MIN_CHUNKS 64

typedef struct PageScan
{
	Relation heap;
	IndexInfo *info;
	RunsortSpool *spool;

	/* Blocks to read. */
	RunsortScanPlan *plan;
	BlockNumber nblocks;
	uint64 next_block;
	uint64 chunk_end;

	/* The means to get at any index's values. */
	EState *estate;
	TupleTableSlot *slot;
	ExprState *predicate;

	/* A short cut, for an index of plain columns and with no predicate. */
	RunsortHeapReader *reader;
	RunsortHeapPrefetch prefetch;
} PageScan;

void
runsort_scan_plan(RunsortScanPlan *plan, Relation heap, const IndexInfo *info)
{
	/* Core's scan has further duties towards these kinds of snapshot. */
	bool special_snapshot = info->ii_Concurrent && (IsolationIsSerializable() ||
													RUNSORT_SNAPSHOTS_EXPIRE);

	plan->by_page = heap->rd_rel->relam == HEAP_TABLE_AM_OID &&
					heap->rd_tableam == GetHeapamTableAmRoutine() &&
					!special_snapshot;
	pg_atomic_init_u64(&plan->next_block, 0);
}

Snapshot
runsort_scan_take_snapshot(const IndexInfo *info)
{
	return info->ii_Concurrent ? RegisterSnapshot(GetTransactionSnapshot()) :
								 SnapshotAny;
}

void
runsort_scan_release_snapshot(Snapshot snapshot)
{
	if (snapshot != SnapshotAny)
		UnregisterSnapshot(snapshot);
}

/* Get any tuple's index values.  Returns false if the predicate rejects it. */
static bool
compute_values(PageScan *scan, HeapTuple tuple, Datum *values, bool *isnull)
{
	IndexInfo *info = scan->info;
	TupleTableSlot *slot = ExecStoreHeapTuple(tuple, scan->slot, false);
	ExprContext *context;

	CHECK_FOR_INTERRUPTS();
	context = GetPerTupleExprContext(scan->estate);
	ResetExprContext(context);
	context->ecxt_scantuple = slot;
	if (!ExecQual(scan->predicate, context))
		return false;
	FormIndexDatum(info, slot, scan->estate, values, isnull);
	return true;
}

static inline int64
locator_of(BlockNumber block, RunsortHeapItem item)
{
	return runsort_locator(block, item.root, item.dead);
}

static void
spool_columns(PageScan *scan, Buffer buffer, const RunsortHeapPage *chosen)
{
	RunsortHeapReader *reader = scan->reader;
	Page page = BufferGetPage(buffer);
	BlockNumber block = BufferGetBlockNumber(buffer);
	HeapTupleHeader tuples[MaxHeapTuplesPerPage];
	int64 locators[MaxHeapTuplesPerPage];
	int count = chosen->nitems;

	for (int i = 0; i < count; i++)
	{
		tuples[i] = (HeapTupleHeader) PageGetItem(
			page, PageGetItemId(page, chosen->items[i].offset));
		locators[i] = locator_of(block, chosen->items[i]);
	}
	for (int done = 0, rows; done < count; done += rows)
	{
		rows = runsort_heap_read(reader, tuples + done, count - done);
		runsort_heap_prefetch_tuples(&scan->prefetch, rows, reader->reach);
		runsort_spool_put(scan->spool, reader->values, reader->isnull,
						  locators + done, rows);
	}
}

static void
spool_computed(PageScan *scan, Buffer buffer, const RunsortHeapPage *chosen)
{
	Page page = BufferGetPage(buffer);
	BlockNumber block = BufferGetBlockNumber(buffer);
	HeapTupleData tuple = {.t_tableOid = RelationGetRelid(scan->heap)};
	Datum values[RUNSORT_SPOOL_MAX_COLUMNS];
	bool isnull[RUNSORT_SPOOL_MAX_COLUMNS];

	for (int i = 0; i < chosen->nitems; i++)
	{
		RunsortHeapItem item = chosen->items[i];
		ItemId pointer = PageGetItemId(page, item.offset);
		int64 locator = locator_of(block, item);

		runsort_heap_prefetch_tuples(&scan->prefetch, 1, BLCKSZ);
		tuple.t_data = (HeapTupleHeader) PageGetItem(page, pointer);
		tuple.t_len = ItemIdGetLength(pointer);
		ItemPointerSet(&tuple.t_self, block, item.offset);
		if (compute_values(scan, &tuple, values, isnull))
			runsort_spool_put(scan->spool, values, isnull, &locator, 1);
	}
	ExecClearTuple(scan->slot);
}

static void
spool_page(PageScan *scan, Buffer buffer, const RunsortHeapPage *chosen)
{
	if (scan->reader != NULL)
		spool_columns(scan, buffer, chosen);
	else
		spool_computed(scan, buffer, chosen);

	runsort_seq_scan_count(scan->heap, chosen->nscanned);
	scan->spool->totals.heap_tuples += chosen->nlive;
	scan->spool->totals.broken_hot_chain |= chosen->broken_hot_chain;
}

/* Each process gets its blocks in ascending order. */
static BlockNumber
claim_block(ReadStream *stream, void *private_data, void *buffer_data)
{
	PageScan *scan = private_data;

	if (scan->next_block == scan->chunk_end)
	{
		int64 chunk = Min(scan->nblocks / MIN_CHUNKS + 1, MAX_CHUNK_BLOCKS);

		scan->next_block =
			pg_atomic_fetch_add_u64(&scan->plan->next_block, chunk);
		scan->chunk_end = scan->next_block + chunk;
	}
	if (scan->next_block >= scan->nblocks)
		return InvalidBlockNumber;
	return (BlockNumber) scan->next_block++;
}

/* Of core's scan we use only the snapshot, the size and the buffer ring. */
static void
scan_by_page(RunsortScanPlan *plan, HeapScanDesc heap_scan, IndexInfo *info,
			 RunsortSpool *spool)
{
	Relation heap = heap_scan->rs_base.rs_rd;
	RunsortHeapView view = {.heap = heap};
	PageScan scan = {.heap = heap,
					 .info = info,
					 .spool = spool,
					 .plan = plan,
					 .nblocks = heap_scan->rs_nblocks};
	ReadStream *stream;
	Buffer buffer;

	if (info->ii_Concurrent)
		view.snapshot = heap_scan->rs_base.rs_snapshot;
	else
		view.horizon = GetOldestNonRemovableTransactionId(heap);

	scan.estate = CreateExecutorState();
	scan.slot =
		MakeSingleTupleTableSlot(RelationGetDescr(heap), &TTSOpsHeapTuple);
	scan.predicate = ExecPrepareQual(info->ii_Predicate, scan.estate);
	if (info->ii_Predicate == NIL)
		scan.reader = runsort_heap_reader_create(
			RelationGetDescr(heap), info->ii_IndexAttrNumbers,
			info->ii_NumIndexAttrs, info->ii_NumIndexAttrs + 1);

	/* A worker's progress is shown nowhere. */
	pgstat_progress_update_param(PROGRESS_SCAN_BLOCKS_TOTAL, scan.nblocks);

	stream = read_stream_begin_relation(
		READ_STREAM_MAINTENANCE | READ_STREAM_SEQUENTIAL,
		heap_scan->rs_strategy, heap, MAIN_FORKNUM, claim_block, &scan, 0);
	while (BufferIsValid(buffer = read_stream_next_buffer(stream, NULL)))
	{
		RunsortHeapPage chosen;

		CHECK_FOR_INTERRUPTS();
		runsort_heap_prefetch_page(&scan.prefetch, buffer);
		runsort_heap_page_choose(&view, buffer, &chosen);
		spool_page(&scan, buffer, &chosen);
		pgstat_progress_update_param(PROGRESS_SCAN_BLOCKS_DONE,
									 BufferGetBlockNumber(buffer) + 1);
		ReleaseBuffer(buffer);
	}
	read_stream_end(stream);

	ExecDropSingleTupleTableSlot(scan.slot);
	FreeExecutorState(scan.estate);

	/* FormIndexDatum() made this in the executor state. */
	info->ii_ExpressionsState = NIL;
}

static void
spool_item(Relation index, ItemPointer tid, Datum *values, bool *isnull,
		   bool alive, void *spool)
{
	int ncolumns = IndexRelationGetNumberOfAttributes(index);
	Datum row_values[RUNSORT_SPOOL_MAX_COLUMNS];
	bool row_isnull[RUNSORT_SPOOL_MAX_COLUMNS];
	int64 locator = runsort_locator(ItemPointerGetBlockNumber(tid),
									ItemPointerGetOffsetNumber(tid), !alive);

	memcpy(row_values, values, ncolumns * sizeof(Datum));
	memcpy(row_isnull, isnull, ncolumns * sizeof(bool));
	runsort_spool_put(spool, row_values, row_isnull, &locator, 1);
}

/* With no "scan", the access method begins its own. */
static void
scan_by_tuple(Relation heap, TableScanDesc scan, Relation index,
			  IndexInfo *info, RunsortSpool *spool)
{
	spool->totals.heap_tuples = table_index_build_scan(
		heap, index, info, true, !IsParallelWorker(), spool_item, spool, scan);
	spool->totals.broken_hot_chain = info->ii_BrokenHotChain;
}

void
runsort_scan_table(RunsortScanPlan *plan, TableScanDesc scan, Relation index,
				   IndexInfo *info, RunsortSpool *spool)
{
	if (plan->by_page)
	{
		scan_by_page(plan, (HeapScanDesc) scan, info, spool);
		table_endscan(scan);
	}
	else
		scan_by_tuple(scan->rs_rd, scan, index, info, spool);
}

void
runsort_scan_serial(Relation heap, Relation index, IndexInfo *info,
					RunsortSpool *spool)
{
	RunsortSpoolShare share = {.memory_kb = maintenance_work_mem,
							   .participants = 1};
	RunsortScanPlan plan;

	runsort_scan_plan(&plan, heap, info);
	share.tid_order = plan.by_page;
	runsort_spool_begin(spool, heap, index, &share);

	if (plan.by_page)
	{
		Snapshot snapshot = runsort_scan_take_snapshot(info);

		runsort_scan_table(
			&plan, table_beginscan_strat(heap, snapshot, 0, NULL, true, false),
			index, info, spool);
		runsort_scan_release_snapshot(snapshot);
	}
	else
		scan_by_tuple(heap, NULL, index, info, spool);
}
