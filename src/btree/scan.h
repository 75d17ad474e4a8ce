/*
 * scan.h
 *	  Scanning a table for an index's items.
 */
#ifndef RUNSORT_BTREE_SCAN_H
#define RUNSORT_BTREE_SCAN_H

#include "access/relscan.h"
#include "nodes/execnodes.h"
#include "port/atomics.h"

#include "btree/spool.h"

/* How a table is to be scanned.  In a parallel build this is shared. */
typedef struct RunsortScanPlan
{
	bool by_page; /* our own scan, which yields items in TID order? */
	pg_atomic_uint64 next_block; /* the first that nobody has claimed */
} RunsortScanPlan;

extern void runsort_scan_plan(RunsortScanPlan *plan, Relation heap,
							  const IndexInfo *info);

/* The one snapshot of a build's scan, and the release of it. */
extern Snapshot runsort_scan_take_snapshot(const IndexInfo *info);
extern void runsort_scan_release_snapshot(Snapshot snapshot);

/* Put this process's part of the table into the spool.  Ends "scan". */
extern void runsort_scan_table(RunsortScanPlan *plan, TableScanDesc scan,
							   Relation index, IndexInfo *info,
							   RunsortSpool *spool);

/* Begin the spool, and put the whole table into it. */
extern void runsort_scan_serial(Relation heap, Relation index, IndexInfo *info,
								RunsortSpool *spool);

#endif /* RUNSORT_BTREE_SCAN_H */
