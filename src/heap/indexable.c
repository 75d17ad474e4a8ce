/*
 * indexable.c
 *	  Which of a heap page's tuples belong in a new index.
 *
 * The rules are those of heapam_index_build_range_scan().
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/xact.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"

#include "heap/indexable.h"

#define ST_SORT sort_by_root
#define ST_ELEMENT_TYPE RunsortHeapItem
#define ST_COMPARE(a, b) ((int) (a)->root - (int) (b)->root)
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

typedef enum Verdict
{
	TUPLE_LIVE,
	TUPLE_DEAD,		  /* indexed, but exempt from uniqueness */
	TUPLE_SUPERSEDED, /* someone may see it, but its HOT successor is indexed */
	TUPLE_GONE,
	TUPLE_UNDECIDED /* another transaction is changing it */
} Verdict;

/* For TUPLE_UNDECIDED, sets *writer to the transaction to wait for. */
static Verdict
judge_tuple(const RunsortHeapView *view, HeapTuple tuple, Buffer buffer,
			TransactionId *writer)
{
	if (view->snapshot)
		return HeapTupleSatisfiesVisibility(tuple, view->snapshot, buffer) ?
				   TUPLE_LIVE :
				   TUPLE_GONE;

	switch (HeapTupleSatisfiesVacuum(tuple, view->horizon, buffer))
	{
		case HEAPTUPLE_LIVE:
			return TUPLE_LIVE;
		case HEAPTUPLE_DEAD:
			return TUPLE_GONE;
		case HEAPTUPLE_INSERT_IN_PROGRESS:
			*writer = HeapTupleHeaderGetXmin(tuple->t_data);
			return TransactionIdIsCurrentTransactionId(*writer) ?
					   TUPLE_LIVE :
					   TUPLE_UNDECIDED;
		case HEAPTUPLE_DELETE_IN_PROGRESS:
			*writer = HeapTupleHeaderGetUpdateXid(tuple->t_data);
			if (!TransactionIdIsCurrentTransactionId(*writer))
				return TUPLE_UNDECIDED;
			break;
		case HEAPTUPLE_RECENTLY_DEAD:
			break;
	}
	return HeapTupleIsHotUpdated(tuple) ? TUPLE_SUPERSEDED : TUPLE_DEAD;
}

/*
 * Is the tuple live on the evidence of its header?  "live_xmin" inserted a
 * tuple on this page that is live and hinted as committed.  That vouches for
 * its other tuples here and for their hints, which is most of a fresh table.
 */
static inline bool
is_plainly_live(const RunsortHeapView *view, HeapTupleHeader header,
				Buffer buffer, TransactionId live_xmin)
{
	uint16 flags = header->t_infomask;

	if (!(flags & HEAP_XMAX_INVALID))
		return false;
	if (flags & HEAP_XMIN_COMMITTED)
		return !view->snapshot || HeapTupleHeaderGetXmin(header) == live_xmin;

	if ((flags & (HEAP_XMIN_INVALID | HEAP_MOVED)) ||
		!TransactionIdIsNormal(live_xmin) ||
		HeapTupleHeaderGetRawXmin(header) != live_xmin)
		return false;
	HeapTupleSetHintBits(header, buffer, HEAP_XMIN_COMMITTED,
						 InvalidTransactionId);
	return true;
}

/* Point the heap-only tuples at their chains' roots, and restore the order. */
static void
find_roots(Relation heap, Buffer buffer, RunsortHeapPage *chosen)
{
	OffsetNumber roots[MaxHeapTuplesPerPage];

	heap_get_root_tuples(BufferGetPage(buffer), roots);
	for (int i = 0; i < chosen->nitems; i++)
	{
		RunsortHeapItem *item = &chosen->items[i];

		if (item->root == InvalidOffsetNumber)
			item->root = roots[item->offset - 1];
		if (item->root == InvalidOffsetNumber)
			ereport(
				ERROR,
				(errcode(ERRCODE_DATA_CORRUPTED),
				 errmsg_internal(
					 "failed to find parent tuple for heap-only tuple at (%u,%u) in table \"%s\"",
					 BufferGetBlockNumber(buffer), item->offset,
					 RelationGetRelationName(heap))));
	}
	sort_by_root(chosen->items, chosen->nitems);
}

/* Returns a transaction that must end first, or InvalidTransactionId. */
static TransactionId
choose_from_locked_page(const RunsortHeapView *view, Buffer buffer,
						RunsortHeapPage *chosen)
{
	Page page = BufferGetPage(buffer);
	BlockNumber block = BufferGetBlockNumber(buffer);
	OffsetNumber last = PageGetMaxOffsetNumber(page);
	bool all_visible = PageIsAllVisible(page);
	TransactionId live_xmin = InvalidTransactionId;
	bool any_heap_only = false;
	int nitems = 0;
	int ndead = 0;
	int nskipped = 0;

	if (last > MaxHeapTuplesPerPage)
		ereport(ERROR,
				(errcode(ERRCODE_DATA_CORRUPTED),
				 errmsg_internal(
					 "too many line pointers in block %u of table \"%s\"",
					 block, RelationGetRelationName(view->heap))));

	chosen->broken_hot_chain = false;
	for (OffsetNumber offset = FirstOffsetNumber; offset <= last; offset++)
	{
		ItemId pointer = PageGetItemId(page, offset);
		HeapTupleHeader header;
		Verdict verdict = TUPLE_LIVE;
		bool heap_only;

		if (!ItemIdIsNormal(pointer))
			continue;
		header = (HeapTupleHeader) PageGetItem(page, pointer);

		if (!all_visible && !is_plainly_live(view, header, buffer, live_xmin))
		{
			HeapTupleData tuple = {.t_len = ItemIdGetLength(pointer),
								   .t_tableOid = RelationGetRelid(view->heap),
								   .t_data = header};
			TransactionId writer = InvalidTransactionId;

			ItemPointerSet(&tuple.t_self, block, offset);
			verdict = judge_tuple(view, &tuple, buffer, &writer);
			if (verdict == TUPLE_UNDECIDED)
				return writer;
			if (verdict == TUPLE_SUPERSEDED)
				chosen->broken_hot_chain = true;
			if (verdict == TUPLE_SUPERSEDED || verdict == TUPLE_GONE)
			{
				nskipped++;
				continue;
			}
			if (verdict == TUPLE_DEAD)
				ndead++;
			else if (HeapTupleHeaderXminCommitted(header))
				live_xmin = HeapTupleHeaderGetXmin(header);
		}

		heap_only = HeapTupleHeaderIsHeapOnly(header);
		any_heap_only |= heap_only;
		chosen->items[nitems++] =
			(RunsortHeapItem) {.offset = offset,
							   .root = heap_only ? InvalidOffsetNumber : offset,
							   .dead = verdict == TUPLE_DEAD};
	}

	chosen->nitems = nitems;
	chosen->nscanned = nitems + (view->snapshot ? 0 : nskipped);
	chosen->nlive = nitems - ndead;
	if (any_heap_only)
		find_roots(view->heap, buffer, chosen);
	return InvalidTransactionId;
}

void
runsort_heap_page_choose(const RunsortHeapView *view, Buffer buffer,
						 RunsortHeapPage *chosen)
{
	for (;;)
	{
		TransactionId writer;

		LockBuffer(buffer, BUFFER_LOCK_SHARE);
		writer = choose_from_locked_page(view, buffer, chosen);
		LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
		if (!TransactionIdIsValid(writer))
			return;

		/* Our lock keeps writers out, unless one gave up its own too early. */
		elog(WARNING, "concurrent change in progress within table \"%s\"",
			 RelationGetRelationName(view->heap));
		XactLockTableWait(writer, NULL, NULL, XLTW_None);
	}
}
