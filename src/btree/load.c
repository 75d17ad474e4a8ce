/*
 * load.c
 *	  Turning the sorted rows into a btree's leaf tuples.
 *
 * The sort marks how each row stands to the one before it, which serves the
 * check of the order, uniqueness and deduplication alike.  The load_* functions
 * return false at the first item that is out of order, before it is written.
 */
#include "postgres.h"

#include "access/genam.h"
#include "catalog/storage.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "btree/item.h"
#include "btree/load.h"
#include "btree/tree.h"
#include "engine/block.h"

/* Rows between progress reports and checks for interrupts. */
#define REPORT_INTERVAL 256

/* The limit that _bt_load() sets for a tuple with a posting list. */
#define MAX_POSTING_TUPLE_SIZE \
	(MAXALIGN_DOWN(BLCKSZ * 10 / 100) - sizeof(ItemIdData))

typedef struct Loader
{
	Runsort *sort;
	RunsortBlock block;
	const IndexInfo *info;
	RunsortTree *tree;
	RunsortIndexLayout layout;
	MemoryContext scratch; /* for what core's functions leave behind */
	int64 rows;
	RunsortItem *current; /* two items take turns at these */
	RunsortItem *earlier;
	int64 last_locator; /* of the last item that was related */
} Loader;

static void
report_progress(Loader *loader)
{
	CHECK_FOR_INTERRUPTS();
	MemoryContextReset(loader->scratch);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, loader->rows);
}

static pg_attribute_always_inline bool
read_item(Loader *loader)
{
	RunsortItem *item = loader->current;

	if (!runsort_block_next(&loader->block, loader->sort))
		return false;
	item->values = loader->block.values;
	item->isnull = loader->block.isnull;
	runsort_item_form(item, &loader->layout);

	if (unlikely(++loader->rows % REPORT_INTERVAL == 0))
		report_progress(loader);
	return true;
}

/* Make the current item the earlier one. */
static inline void
keep_item(Loader *loader)
{
	RunsortItem *spare = loader->earlier;

	loader->earlier = loader->current;
	loader->current = spare;
}

/* The current item's mark.  Items that tie must also be in TID order. */
static inline RunsortRelation
relate_item(Loader *loader)
{
	RunsortRelation relation = *loader->block.relation;
	int64 locator =
		DatumGetInt64(loader->current->values[loader->layout.ncolumns]);

	if (relation != RUNSORT_NEW_GROUP &&
		unlikely(locator <= loader->last_locator))
		return RUNSORT_OUT_OF_ORDER;
	loader->last_locator = locator;
	return relation;
}

static bool
load_plain(Loader *loader, bool checking)
{
	while (read_item(loader))
	{
		if (checking && unlikely(relate_item(loader) == RUNSORT_OUT_OF_ORDER))
			return false;
		runsort_tree_add(loader->tree, &loader->current->data.tuple, 0);
	}
	return true;
}

/* Raise core's error: the current item has the keys of another live one. */
static pg_noinline void
report_duplicate(Loader *loader)
{
	Relation index = loader->tree->index;
	const char *name = RelationGetRelationName(index);

	/* Equal keys may be spelt differently, and core names the earlier. */
	RunsortItem *item =
		loader->earlier->dead ? loader->current : loader->earlier;
	Datum values[INDEX_MAX_KEYS];
	bool isnull[INDEX_MAX_KEYS];
	char *key;

	/* The description is NULL if the user may not see the values. */
	index_deform_tuple(&item->data.tuple, RelationGetDescr(index), values,
					   isnull);
	key = BuildIndexValueDescription(index, values, isnull);

	/* The file will outlive the error, and core would have left it empty. */
	if (loader->info->ii_Concurrent)
		RelationTruncate(index, 0);

	ereport(ERROR, (errcode(ERRCODE_UNIQUE_VIOLATION),
					errmsg("could not create unique index \"%s\"", name),
					key ? errdetail("Key %s is duplicated.", key) :
						  errdetail("Duplicate keys exist."),
					errtableconstraint(loader->tree->heap, name)));
}

/* Does a NULL make the current item's keys distinct from all others? */
static inline bool
has_distinct_null(const Loader *loader)
{
	return !loader->info->ii_NullsNotDistinct &&
		   memchr(loader->current->isnull, true,
				  loader->info->ii_NumIndexKeyAttrs) != NULL;
}

/*
 * Of items with the same keys, only one may be live.  Core finds any
 * duplicate before it minds a tuple's size, so an oversized tuple waits until
 * the end to raise its error.
 */
static bool
load_unique(Loader *loader)
{
	RunsortTree *tree = loader->tree;
	IndexTuple oversized = NULL;
	bool have_live = false; /* with the current keys */

	for (; read_item(loader); keep_item(loader))
	{
		IndexTuple tuple = &loader->current->data.tuple;
		int size = (int) IndexTupleSize(tuple);
		bool live = !loader->current->dead;
		RunsortRelation relation = relate_item(loader);

		if (unlikely(relation == RUNSORT_OUT_OF_ORDER))
			return false;
		if (relation == RUNSORT_NEW_GROUP)
			have_live = false;
		else if (live && have_live && !has_distinct_null(loader))
			report_duplicate(loader);
		have_live |= live;

		if (unlikely(oversized != NULL))
			continue;
		if (likely(size <= tree->max_tuple_size))
			runsort_tree_add(tree, tuple, 0);
		else
			oversized =
				memcpy(MemoryContextAlloc(tree->context, size), tuple, size);
	}

	if (oversized)
		runsort_tree_add(tree, oversized, 0);
	return true;
}

/* Core shares a tuple only among equal keys that are also spelt alike. */
static inline bool
has_same_image(Loader *loader, RunsortRelation relation)
{
	if (likely(relation != RUNSORT_EQUAL))
		return relation == RUNSORT_IDENTICAL;
	return _bt_keep_natts_fast(
			   loader->tree->index, &loader->earlier->data.tuple,
			   &loader->current->data.tuple) > loader->layout.ncolumns;
}

/* A posting list collects in the item's buffer, right after the tuple. */
static inline ItemPointer
posting_list(RunsortItem *item)
{
	return (ItemPointer) (item->data.bytes + IndexTupleSize(&item->data.tuple));
}

static inline Size
posting_tuple_size(RunsortItem *item, int ntids)
{
	return MAXALIGN(IndexTupleSize(&item->data.tuple) +
					ntids * sizeof(ItemPointerData));
}

/* Add an item whose posting list lacks only the first TID, its own. */
static void
add_posting_tuple(RunsortTree *tree, RunsortItem *item, int ntids)
{
	IndexTuple tuple = &item->data.tuple;
	ItemPointer tids = posting_list(item);
	int key_size = (int) IndexTupleSize(tuple);
	int size = (int) posting_tuple_size(item, ntids);

	Assert(ntids > 1 && size <= (int) MAX_POSTING_TUPLE_SIZE);
	tids[0] = tuple->t_tid;
	Assert(ItemPointerCompare(&tids[0], &tids[1]) < 0);
	memset(tids + ntids, 0, MAXIMUM_ALIGNOF);
	tuple->t_info = (tuple->t_info & ~INDEX_SIZE_MASK) | size;
	BTreeTupleSetPosting(tuple, ntids, key_size);
	runsort_tree_add(tree, tuple, size - key_size);
}

static inline void
add_items(RunsortTree *tree, RunsortItem *first, int ntids)
{
	if (ntids == 1)
		runsort_tree_add(tree, &first->data.tuple, 0);
	else if (ntids > 1)
		add_posting_tuple(tree, first, ntids);
}

/* The earlier item is the first of those that are to share a tuple. */
static bool
load_deduplicated(Loader *loader)
{
	int ntids = 0;

	while (read_item(loader))
	{
		RunsortItem *first = loader->earlier;
		RunsortRelation relation = relate_item(loader);

		if (unlikely(relation == RUNSORT_OUT_OF_ORDER))
			return false;
		if (has_same_image(loader, relation) &&
			posting_tuple_size(first, ntids + 1) <= MAX_POSTING_TUPLE_SIZE)
			posting_list(first)[ntids++] = loader->current->data.tuple.t_tid;
		else
		{
			add_items(loader->tree, first, ntids);
			keep_item(loader);
			ntids = 1;
		}
	}
	add_items(loader->tree, loader->earlier, ntids);
	return true;
}

bool
runsort_load_index(Relation heap, Relation index, const IndexInfo *info,
				   const RunsortSpool *spool)
{
	Loader loader = {
		.sort = spool->sort,
		.info = info,
		.tree = runsort_tree_begin(heap, index),
		.scratch =
			AllocSetContextCreate(CurrentMemoryContext, "pg_runsort index load",
								  ALLOCSET_DEFAULT_SIZES),
		.current = palloc(sizeof(RunsortItem)),
		.earlier = palloc(sizeof(RunsortItem)),
	};
	MemoryContext caller_context;
	bool deduplicating =
		loader.tree->scan_key->allequalimage && BTGetDeduplicateItems(index);
	bool in_order;

	runsort_item_layout(&loader.layout, RelationGetDescr(index));
	runsort_block_init(&loader.block, loader.layout.ncolumns + 1);
	caller_context = MemoryContextSwitchTo(loader.scratch);
	if (info->ii_Unique || deduplicating || !spool->proved)
		runsort_mark_groups(spool->sort, info->ii_NumIndexKeyAttrs);

	/* VACUUM FULL and CLUSTER clear ii_Unique, and so get deduplication. */
	if (info->ii_Unique)
		in_order = load_unique(&loader);
	else if (deduplicating)
		in_order = load_deduplicated(&loader);
	else
		in_order = load_plain(&loader, !spool->proved);
	report_progress(&loader);

	if (in_order)
		runsort_tree_finish(loader.tree);
	else
		RelationTruncate(index, 0);
	MemoryContextSwitchTo(caller_context);
	return in_order;
}
