/*
 * tree.h
 *	  Building a btree's pages from its leaf tuples, in order.
 */
#ifndef RUNSORT_BTREE_TREE_H
#define RUNSORT_BTREE_TREE_H

#include "access/nbtree.h"

#include "btree/page_writer.h"

/* One level of the tree, with its rightmost page so far. */
typedef struct RunsortLevel
{
	PGAlignedBlock page;
	BlockNumber block;	   /* P_NONE until there is a first tuple */
	int target_free;	   /* what the fillfactor leaves of a page */
	int reserve;		   /* room for the last tuple to grow as a high key */
	int last_posting_size; /* what that tuple would lose as a high key */
	IndexTuple low_key;
	struct RunsortLevel *parent;
} RunsortLevel;

typedef struct RunsortTree
{
	Relation heap;
	Relation index;
	MemoryContext context;
	BTScanInsert scan_key; /* for suffix truncation; has allequalimage */
	RunsortPageWriter *writer;
	BlockNumber nblocks;
	int max_tuple_size;
	RunsortLevel leaves;
} RunsortTree;

/* The other calls may be made in a shorter-lived memory context. */
extern RunsortTree *runsort_tree_begin(Relation heap, Relation index);
extern void runsort_tree_make_room(RunsortTree *tree, RunsortLevel *level,
								   IndexTuple tuple);
extern void runsort_tree_finish(RunsortTree *tree);

/* Must the page be closed before a tuple of this size?  See _bt_buildadd(). */
static inline bool
runsort_level_is_full(const RunsortLevel *level, int size)
{
	const PageHeaderData *header = (const PageHeaderData *) level->page.data;
	int room = header->pd_upper - header->pd_lower - (int) sizeof(ItemIdData);

	return room < size + level->reserve ||
		   (room + level->last_posting_size < level->target_free &&
			PageGetMaxOffsetNumber((Page) header) > P_FIRSTKEY);
}

/* Copy a tuple, whose size is a multiple of MAXALIGN, into the free space. */
static inline void
runsort_level_store(RunsortLevel *level, ItemId pointer, IndexTuple tuple,
					int size)
{
	PageHeader header = (PageHeader) level->page.data;
	int upper = header->pd_upper - size;
	char *place = level->page.data + upper;

	Assert(size > 0 && size == (int) MAXALIGN(size) &&
		   size == (int) IndexTupleSize(tuple));
	Assert(upper >= header->pd_lower && header->pd_upper <= header->pd_special);
	Assert(pointer >= header->pd_linp &&
		   (char *) (pointer + 1) <= level->page.data + header->pd_lower);

	/* A constant size is copied without a call. */
	if (size == 16)
		memcpy(place, tuple, 16);
	else
		memcpy(place, tuple, size);
	*pointer =
		(ItemIdData) {.lp_off = upper, .lp_flags = LP_NORMAL, .lp_len = size};
	header->pd_upper = upper;
}

static inline void
runsort_level_append(RunsortLevel *level, IndexTuple tuple, int size)
{
	PageHeader header = (PageHeader) level->page.data;
	ItemId pointer = (ItemId) (level->page.data + header->pd_lower);

	header->pd_lower += sizeof(ItemIdData);
	runsort_level_store(level, pointer, tuple, size);
}

/* Add the next leaf tuple, of which "posting_size" bytes are a posting list. */
static inline void
runsort_tree_add(RunsortTree *tree, IndexTuple tuple, int posting_size)
{
	RunsortLevel *leaves = &tree->leaves;
	int size = (int) IndexTupleSize(tuple);

	Assert(!BTreeTupleIsPivot(tuple) &&
		   BTreeTupleIsPosting(tuple) == (posting_size > 0));
	if (unlikely(runsort_level_is_full(leaves, size) ||
				 size > tree->max_tuple_size || leaves->block == P_NONE))
		runsort_tree_make_room(tree, leaves, tuple);
	runsort_level_append(leaves, tuple, size);
	leaves->last_posting_size = posting_size;
}

#endif /* RUNSORT_BTREE_TREE_H */
