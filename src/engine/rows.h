/*
 * rows.h
 *	  Forming and deforming many rows at once.
 *
 * Their values lie in two arrays, one row after another.
 */
#ifndef RUNSORT_ROWS_H
#define RUNSORT_ROWS_H

#include "engine/batch.h"

typedef struct RunsortRowsFormed
{
	int count;
	Size size; /* of them all */
	Size widest;
} RunsortRowsFormed;

/* Build as many of the rows as surely fit in "room", with an entry for each. */
extern RunsortRowsFormed runsort_rows_form(const RunsortLayout *layout,
										   char *to, Size room,
										   const Datum *values,
										   const bool *isnull, int count);

/* Deform a batch of at most RUNSORT_BLOCK_ROWS. */
extern void runsort_rows_deform(const RunsortLayout *layout,
								const RunsortBatch *batch, Datum *values,
								bool *isnull);

#endif /* RUNSORT_ROWS_H */
