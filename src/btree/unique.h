/*
 * unique.h
 *	  The test for duplicates in a unique index.
 */
#ifndef RUNSORT_UNIQUE_H
#define RUNSORT_UNIQUE_H

#include "btree/entry.h"

typedef struct RunsortUnique RunsortUnique;

extern RunsortUnique *runsort_unique_begin(Relation heap, Relation index,
										   bool nulls_not_distinct);

/* Raise core's error if two live entries conflict. */
extern void runsort_unique_check(RunsortUnique *unique,
								 RunsortIndexEntry *earlier,
								 RunsortIndexEntry *later);

#endif /* RUNSORT_UNIQUE_H */
