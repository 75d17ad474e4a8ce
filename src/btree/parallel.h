/*
 * parallel.h
 *	  Scanning and sorting for an index with the help of workers.
 */
#ifndef RUNSORT_BTREE_PARALLEL_H
#define RUNSORT_BTREE_PARALLEL_H

#include "nodes/execnodes.h"

#include "btree/spool.h"

typedef struct RunsortParallel RunsortParallel;

/* Launch the workers.  Returns NULL if none is to be had. */
extern RunsortParallel *runsort_parallel_begin(Relation heap, Relation index,
											   IndexInfo *info);

/* Begin the leader's spool, and leave everyone's items and totals in it. */
extern void runsort_parallel_scan(RunsortParallel *parallel,
								  RunsortSpool *spool);

/* Wait for the workers to exit.  The spool must have been read to its end. */
extern void runsort_parallel_end(RunsortParallel *parallel);

#endif /* RUNSORT_BTREE_PARALLEL_H */
