/*
 * spool.h
 *	  Index items as rows of a sort.
 *
 * A row has the index's columns, exactly as they will be stored, and then a
 * "locator": an int8 that orders like the heap TID and says in its lowest bit
 * whether the heap tuple is dead.
 */
#ifndef RUNSORT_BTREE_SPOOL_H
#define RUNSORT_BTREE_SPOOL_H

#include "utils/rel.h"

#include "compat.h"
#include "engine/runsort.h"

#define RUNSORT_SPOOL_MAX_COLUMNS (INDEX_MAX_KEYS + 1)

/* What a scan tells the server, besides the items. */
typedef struct RunsortScanTotals
{
	double heap_tuples; /* live rows, whatever the predicate says */
	int64 index_tuples; /* items, dead ones included */
	bool broken_hot_chain;
} RunsortScanTotals;

typedef struct RunsortSpool
{
	Runsort *sort;
	bool proved; /* see runsort_distrust_codecs() */
	RunsortScanTotals totals;
	TupleDesc index_desc;
	int nvarlenas;
	int varlenas[INDEX_MAX_KEYS]; /* the columns that may be toasted */
} RunsortSpool;

/* One process's part in a build. */
typedef struct RunsortSpoolShare
{
	int memory_kb;
	int participants; /* 1 in a serial build */
	bool tid_order;	  /* will its items come in TID order? */
} RunsortSpoolShare;

extern void runsort_spool_begin(RunsortSpool *spool, Relation heap,
								Relation index, const RunsortSpoolShare *share);
extern void runsort_spool_put(RunsortSpool *spool, Datum *values, bool *isnull,
							  const int64 *locators, int count);
extern void runsort_spool_end(RunsortSpool *spool);

static inline int64
runsort_locator(BlockNumber block, OffsetNumber offset, bool dead)
{
	Assert(BlockNumberIsValid(block) && offset != InvalidOffsetNumber);
	return (int64) block << 17 | (int64) offset << 1 | dead;
}

static inline void
runsort_locator_get_tid(int64 locator, ItemPointer tid)
{
	ItemPointerSet(tid, (BlockNumber) (locator >> 17),
				   (OffsetNumber) (locator >> 1));
}

static inline bool
runsort_locator_is_dead(int64 locator)
{
	return locator & 1;
}

#endif /* RUNSORT_BTREE_SPOOL_H */
