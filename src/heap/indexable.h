/*
 * indexable.h
 *	  Which of a heap page's tuples belong in a new index.
 */
#ifndef RUNSORT_HEAP_INDEXABLE_H
#define RUNSORT_HEAP_INDEXABLE_H

#include "access/htup_details.h"
#include "utils/rel.h"
#include "utils/snapshot.h"

/* What a build sees of its table. */
typedef struct RunsortHeapView
{
	Relation heap;
	Snapshot snapshot;	   /* in a concurrent build, else NULL */
	TransactionId horizon; /* otherwise: the oldest that anyone may need */
} RunsortHeapView;

typedef struct RunsortHeapItem
{
	OffsetNumber offset; /* where the values are */
	OffsetNumber root;	 /* where the index points: the start of a HOT chain */
	bool dead;			 /* only there for older snapshots */
} RunsortHeapItem;

typedef struct RunsortHeapPage
{
	int nitems;
	int nlive;
	int nscanned; /* the tuples that core's scan would return, wanted or not */
	bool broken_hot_chain; /* was a tuple left out that someone may see? */
	RunsortHeapItem items[MaxHeapTuplesPerPage]; /* ordered by root */
} RunsortHeapPage;

/* The buffer must be pinned and not locked, and is left so. */
extern void runsort_heap_page_choose(const RunsortHeapView *view, Buffer buffer,
									 RunsortHeapPage *chosen);

#endif /* RUNSORT_HEAP_INDEXABLE_H */
