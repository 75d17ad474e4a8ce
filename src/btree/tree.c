/*
 * tree.c
 *	  Building a btree's pages from its leaf tuples, in order.
 *
 * The result must be what nbtsort.c builds, block numbers included: a page gets
 * its number when it is opened, and a right sibling is opened before a parent.
 *
 * Each level fills one page at a time, keeping the first line pointer for the
 * high key.  When the page is full, its last tuple moves on to the next page
 * and leaves the high key in its place.  The low key, which is the high key of
 * the page before, goes to the parent as the page's downlink.
 */
#include "postgres.h"

#include "btree/tree.h"
#include "compat.h"

/* A tuple takes at most a third of a page, and a pivot little more. */
#define LOW_KEY_ROOM (BLCKSZ / 2)

static void add_downlink(RunsortTree *tree, RunsortLevel *level,
						 BlockNumber block);

static Page
level_page(RunsortLevel *level)
{
	return level->page.data;
}

static IndexTuple
tuple_at(Page page, OffsetNumber offset)
{
	return (IndexTuple) PageGetItem(page, PageGetItemId(page, offset));
}

static void
clear_page(RunsortLevel *level, uint32 height, BlockNumber left_sibling)
{
	Page page = level_page(level);
	BTPageOpaque opaque;

	_bt_pageinit(page, BLCKSZ);
	((PageHeader) page)->pd_lower += sizeof(ItemIdData);

	opaque = BTPageGetOpaque(page);
	opaque->btpo_prev = left_sibling;
	opaque->btpo_level = height;
	opaque->btpo_flags = height == 0 ? BTP_LEAF : 0;
}

/* Make a pivot tuple stand for minus infinity, keeping its downlink. */
static void
drop_all_attributes(IndexTuple pivot)
{
	pivot->t_info = sizeof(IndexTupleData);
	BTreeTupleSetNAtts(pivot, 0, false);
}

static void
init_level(RunsortTree *tree, RunsortLevel *level, uint32 height)
{
	clear_page(level, height, P_NONE);
	if (height == 0)
	{
		level->target_free = BTGetTargetPageFreeSpace(tree->index);
		level->reserve = MAXALIGN(sizeof(ItemPointerData));
	}
	else
		level->target_free = BLCKSZ * (100 - BTREE_NONLEAF_FILLFACTOR) / 100;

	level->low_key = MemoryContextAlloc(tree->context, LOW_KEY_ROOM);
	memset(level->low_key, 0, sizeof(IndexTupleData));
	drop_all_attributes(level->low_key);
}

RunsortTree *
runsort_tree_begin(Relation heap, Relation index)
{
	RunsortTree *tree = palloc0(sizeof(RunsortTree));

	tree->heap = heap;
	tree->index = index;
	tree->context = CurrentMemoryContext;
	tree->scan_key = _bt_mkscankey(index, NULL);
	tree->scan_key->allequalimage = _bt_allequalimage(index, true);
	tree->writer = runsort_page_writer_begin(index);
	tree->nblocks = BTREE_METAPAGE + 1;
	init_level(tree, &tree->leaves, 0);
	tree->max_tuple_size = RunsortBTMaxItemSize(level_page(&tree->leaves));
	return tree;
}

/* Append to a page with room.  The first pivot on a page needs no key. */
static void
append_tuple(RunsortLevel *level, IndexTuple tuple)
{
	Page page = level_page(level);
	IndexTupleData header = *tuple;

	if (!P_ISLEAF(BTPageGetOpaque(page)) &&
		PageGetMaxOffsetNumber(page) == P_HIKEY)
	{
		drop_all_attributes(&header);
		runsort_level_append(level, &header, sizeof(header));
	}
	else
		runsort_level_append(level, tuple, (int) IndexTupleSize(tuple));
}

/* Take the last tuple off the page, and return a copy. */
static IndexTuple
remove_last_tuple(Page page)
{
	PageHeader header = (PageHeader) page;
	IndexTuple last = tuple_at(page, PageGetMaxOffsetNumber(page));
	IndexTuple copy = CopyIndexTuple(last);

	/* It leaves no gap, and the page keeps a tuple besides its high key. */
	Assert((char *) last == page + header->pd_upper);
	Assert(PageGetMaxOffsetNumber(page) > P_FIRSTKEY);
	memset(last, 0, IndexTupleSize(copy));
	header->pd_upper += IndexTupleSize(copy);
	header->pd_lower -= sizeof(ItemIdData);
	return copy;
}

static void
turn_page(RunsortTree *tree, RunsortLevel *level)
{
	Page page = level_page(level);
	BTPageOpaque opaque = BTPageGetOpaque(page);
	BlockNumber block = level->block;
	IndexTuple moved = remove_last_tuple(page);
	IndexTuple high_key = moved;

	if (P_ISLEAF(opaque))
		high_key = _bt_truncate(tree->index,
								tuple_at(page, PageGetMaxOffsetNumber(page)),
								moved, tree->scan_key);
	Assert(BTreeTupleIsPivot(high_key) &&
		   IndexTupleSize(high_key) <= LOW_KEY_ROOM);
	Assert(!ItemIdIsUsed(PageGetItemId(page, P_HIKEY)));
	runsort_level_store(level, PageGetItemId(page, P_HIKEY), high_key,
						(int) IndexTupleSize(high_key));

	level->block = tree->nblocks++;
	opaque->btpo_next = level->block;
	runsort_page_writer_write(tree->writer, block, page);

	add_downlink(tree, level, block);
	memcpy(level->low_key, high_key, IndexTupleSize(high_key));

	clear_page(level, opaque->btpo_level, block);
	append_tuple(level, moved);

	if (high_key != moved)
		pfree(high_key);
	pfree(moved);
}

/* See to it that the level has an open page that the tuple may go on. */
void
runsort_tree_make_room(RunsortTree *tree, RunsortLevel *level, IndexTuple tuple)
{
	_bt_check_third_page(tree->index, tree->heap, level == &tree->leaves,
						 level_page(level), tuple);

	if (level->block == P_NONE)
		level->block = tree->nblocks++;
	else if (runsort_level_is_full(level, (int) IndexTupleSize(tuple)))
		turn_page(tree, level);
}

/* Give the level's low key to its parent, as the downlink to "block". */
static void
add_downlink(RunsortTree *tree, RunsortLevel *level, BlockNumber block)
{
	if (level->parent == NULL)
	{
		level->parent =
			MemoryContextAllocZero(tree->context, sizeof(RunsortLevel));
		init_level(tree, level->parent,
				   BTPageGetOpaque(level_page(level))->btpo_level + 1);
	}

	/* Only the leftmost page's low key is minus infinity, with no attribute. */
	Assert(block != P_NONE && block < tree->nblocks);
	Assert((BTreeTupleGetNAtts(level->low_key, tree->index) == 0) ==
		   (level->parent->block == P_NONE));
	BTreeTupleSetDownLink(level->low_key, block);
	runsort_tree_make_room(tree, level->parent, level->low_key);
	append_tuple(level->parent, level->low_key);
}

/* The rightmost page of a level has no high key. */
static void
write_rightmost_page(RunsortTree *tree, RunsortLevel *level)
{
	Page page = level_page(level);

	Assert(P_RIGHTMOST(BTPageGetOpaque(page)) &&
		   PageGetMaxOffsetNumber(page) >= P_FIRSTKEY);
	memmove(PageGetItemId(page, P_HIKEY), PageGetItemId(page, P_FIRSTKEY),
			(PageGetMaxOffsetNumber(page) - 1) * sizeof(ItemIdData));
	((PageHeader) page)->pd_lower -= sizeof(ItemIdData);
	runsort_page_writer_write(tree->writer, level->block, page);
}

void
runsort_tree_finish(RunsortTree *tree)
{
	RunsortLevel *level = &tree->leaves;
	BTPageOpaque root;
	PGAlignedBlock metapage;

	for (; level->parent != NULL; level = level->parent)
	{
		write_rightmost_page(tree, level);
		add_downlink(tree, level, level->block);
	}

	/* An empty index has no root. */
	root = BTPageGetOpaque(level_page(level));
	root->btpo_flags |= BTP_ROOT;
	if (level->block != P_NONE)
		write_rightmost_page(tree, level);

	_bt_initmetapage(metapage.data, level->block, root->btpo_level,
					 tree->scan_key->allequalimage);
	runsort_page_writer_write(tree->writer, BTREE_METAPAGE, metapage.data);
	runsort_page_writer_finish(tree->writer);
}
