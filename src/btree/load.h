/*
 * load.h
 *	  Turning the sorted rows into a btree's leaf tuples.
 */
#ifndef RUNSORT_BTREE_LOAD_H
#define RUNSORT_BTREE_LOAD_H

#include "nodes/execnodes.h"

#include "btree/spool.h"

/*
 * Write the whole index from a spool, which must be sorted.  Returns false, and
 * leaves the index's file empty, if the items turn out not to be in order.
 */
extern bool runsort_load_index(Relation heap, Relation index,
							   const IndexInfo *info,
							   const RunsortSpool *spool);

#endif /* RUNSORT_BTREE_LOAD_H */
