/*
 * columnwise.h
 *	  Forming and deforming many rows at once.
 *
 * Their values lie in two arrays, one row after another.
 */
#ifndef RUNSORT_ROW_COLUMNWISE_H
#define RUNSORT_ROW_COLUMNWISE_H

#include "engine/row/row.h"

typedef struct RunsortRowsFormed
{
	int count;
	Size size; /* of them all */
	Size widest;
} RunsortRowsFormed;

/* Build as many rows as surely fit in "room", with "extra" bytes for each. */
extern RunsortRowsFormed runsort_columnwise_form(const RunsortLayout *layout,
												 char *to, Size room,
												 Size extra,
												 const Datum *values,
												 const bool *isnull, int count);

/* Deform at most RUNSORT_BLOCK_ROWS narrow rows. */
extern void runsort_columnwise_deform(const RunsortLayout *layout,
									  const char *const *rows, int count,
									  Datum *values, bool *isnull);

#endif /* RUNSORT_ROW_COLUMNWISE_H */
