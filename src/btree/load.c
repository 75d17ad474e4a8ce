/*
 * load.c
 *	  Turning the sorted rows into a btree's leaf tuples.
 *
 * Both uniqueness and deduplication compare an entry with an earlier one, so
 * two entries take turns at being the current one.
 */
#include "postgres.h"

#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "btree/entry.h"
#include "btree/load.h"
#include "btree/tree.h"
#include "btree/unique.h"

/* Rows between progress reports and checks for interrupts. */
#define REPORT_INTERVAL 256

/* The limit that _bt_load() sets for a tuple with a posting list. */
#define MAX_POSTING_TUPLE_SIZE \
	(MAXALIGN_DOWN(BLCKSZ * 10 / 100) - sizeof(ItemIdData))

typedef struct Loader
{
	Runsort *sort;
	RunsortTree *tree;
	RunsortIndexLayout layout;
	MemoryContext scratch; /* for what comparators leave behind */
	int64 rows;
	RunsortIndexEntry *current;
	RunsortIndexEntry *earlier;
} Loader;

static void
report_progress(Loader *loader)
{
	CHECK_FOR_INTERRUPTS();
	MemoryContextReset(loader->scratch);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, loader->rows);
}

static pg_attribute_always_inline bool
read_entry(Loader *loader)
{
	RunsortIndexEntry *entry = loader->current;

	if (!runsort_get(loader->sort, true, entry->values, entry->isnull))
		return false;
	runsort_entry_form(entry, &loader->layout);

	if (unlikely(++loader->rows % REPORT_INTERVAL == 0))
		report_progress(loader);
	return true;
}

/* Make the current entry the earlier one. */
static inline void
keep_entry(Loader *loader)
{
	RunsortIndexEntry *spare = loader->earlier;

	loader->earlier = loader->current;
	loader->current = spare;
}

static void
load_plain(Loader *loader)
{
	while (read_entry(loader))
		runsort_tree_add(loader->tree, &loader->current->data.tuple, 0);
}

/*
 * Each live entry is checked against the live one before it.  Core finds any
 * duplicate before it minds a tuple's size, so an oversized tuple waits until
 * the end to raise its error.
 */
static void
load_unique(Loader *loader, RunsortUnique *unique)
{
	RunsortTree *tree = loader->tree;
	IndexTuple oversized = NULL;
	bool have_live = false;

	while (read_entry(loader))
	{
		IndexTuple tuple = &loader->current->data.tuple;
		int size = (int) IndexTupleSize(tuple);

		if (!loader->current->dead)
		{
			if (have_live)
				runsort_unique_check(unique, loader->earlier, loader->current);
			keep_entry(loader);
			have_live = true;
		}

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
}

/* Do the two entries have the same values, in the sense of datum_image_eq()? */
static inline bool
images_are_equal(Loader *loader)
{
	RunsortIndexEntry *a = loader->earlier;
	RunsortIndexEntry *b = loader->current;
	Size size = IndexTupleSize(&a->data.tuple);

	if (unlikely(a->ambiguous || b->ambiguous))
		return _bt_keep_natts_fast(loader->tree->index, &a->data.tuple,
								   &b->data.tuple) > loader->layout.ncolumns;

	if (a->data.tuple.t_info != b->data.tuple.t_info)
		return false;

	/* Sorted neighbours are most likely to differ at the end. */
	for (; size > sizeof(IndexTupleData); size -= MAXIMUM_ALIGNOF)
	{
		if (memcmp(a->data.bytes + size - MAXIMUM_ALIGNOF,
				   b->data.bytes + size - MAXIMUM_ALIGNOF,
				   MAXIMUM_ALIGNOF) != 0)
			return false;
	}
	return true;
}

/* A posting list collects in the entry's buffer, right after the tuple. */
static inline ItemPointer
posting_list(RunsortIndexEntry *entry)
{
	return (ItemPointer) (entry->data.bytes +
						  IndexTupleSize(&entry->data.tuple));
}

static inline Size
posting_tuple_size(RunsortIndexEntry *entry, int ntids)
{
	return MAXALIGN(IndexTupleSize(&entry->data.tuple) +
					ntids * sizeof(ItemPointerData));
}

/* Add an entry whose posting list lacks only the first TID, its own. */
static void
add_posting_tuple(RunsortTree *tree, RunsortIndexEntry *entry, int ntids)
{
	IndexTuple tuple = &entry->data.tuple;
	ItemPointer tids = posting_list(entry);
	int key_size = (int) IndexTupleSize(tuple);
	int size = (int) posting_tuple_size(entry, ntids);

	tids[0] = tuple->t_tid;
	memset(tids + ntids, 0, MAXIMUM_ALIGNOF);
	tuple->t_info = (tuple->t_info & ~INDEX_SIZE_MASK) | size;
	BTreeTupleSetPosting(tuple, ntids, key_size);
	runsort_tree_add(tree, tuple, size - key_size);
}

static void
load_deduplicated(Loader *loader)
{
	bool more = read_entry(loader);

	while (more)
	{
		RunsortIndexEntry *first = loader->current;
		int ntids = 1;

		keep_entry(loader);
		while ((more = read_entry(loader)) && images_are_equal(loader) &&
			   posting_tuple_size(first, ntids + 1) <= MAX_POSTING_TUPLE_SIZE)
			posting_list(first)[ntids++] = loader->current->data.tuple.t_tid;

		if (ntids == 1)
			runsort_tree_add(loader->tree, &first->data.tuple, 0);
		else
			add_posting_tuple(loader->tree, first, ntids);
	}
}

void
runsort_load_index(Relation heap, Relation index, const IndexInfo *info,
				   Runsort *sort)
{
	Loader loader = {
		.sort = sort,
		.tree = runsort_tree_begin(heap, index),
		.scratch =
			AllocSetContextCreate(CurrentMemoryContext, "pg_runsort index load",
								  ALLOCSET_DEFAULT_SIZES),
		.current = palloc(sizeof(RunsortIndexEntry)),
		.earlier = palloc(sizeof(RunsortIndexEntry)),
	};
	RunsortUnique *unique = NULL;
	MemoryContext caller_context;

	runsort_entry_layout(&loader.layout, RelationGetDescr(index));

	/* VACUUM FULL and CLUSTER clear ii_Unique, and so get deduplication. */
	if (info->ii_Unique)
		unique = runsort_unique_begin(heap, index, info->ii_NullsNotDistinct);

	caller_context = MemoryContextSwitchTo(loader.scratch);
	if (unique)
		load_unique(&loader, unique);
	else if (loader.tree->scan_key->allequalimage &&
			 BTGetDeduplicateItems(index))
		load_deduplicated(&loader);
	else
		load_plain(&loader);
	report_progress(&loader);
	runsort_tree_finish(loader.tree);
	MemoryContextSwitchTo(caller_context);
}
