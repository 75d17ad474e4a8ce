/*
 * load.h
 *	  Turning the sorted rows into a btree's leaf tuples.
 */
#ifndef RUNSORT_LOAD_H
#define RUNSORT_LOAD_H

#include "nodes/execnodes.h"

#include "engine/runsort.h"

/* Write the whole index from a spool's sort, which must be sorted. */
extern void runsort_load_index(Relation heap, Relation index,
							   const IndexInfo *info, Runsort *sort);

#endif /* RUNSORT_LOAD_H */
