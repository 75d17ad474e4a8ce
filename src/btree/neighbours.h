/*
 * neighbours.h
 *	  Comparing each of an index's entries with the one before it.
 */
#ifndef RUNSORT_NEIGHBOURS_H
#define RUNSORT_NEIGHBOURS_H

#include "btree/entry.h"

typedef struct RunsortNeighbours RunsortNeighbours;

extern RunsortNeighbours *runsort_neighbours_begin(Relation index,
												   const RunsortSpool *spool);

/*
 * Compare the keys of two entries, in the order that the sort returned them.
 * The result is positive only if a codec or a comparator is at fault.  Call it
 * in a short-lived memory context.
 */
extern int runsort_neighbours_compare(RunsortNeighbours *neighbours,
									  const RunsortIndexEntry *earlier,
									  const RunsortIndexEntry *later);

#endif /* RUNSORT_NEIGHBOURS_H */
