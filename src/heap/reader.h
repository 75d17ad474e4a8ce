/*
 * reader.h
 *	  Reading a few columns from many heap tuples.
 *
 * Once sorting is fast, most of the time goes on waiting for a table's tuples
 * to arrive from memory, and on deforming columns that nobody wants.
 */
#ifndef RUNSORT_HEAP_READER_H
#define RUNSORT_HEAP_READER_H

#include "access/htup_details.h"

#include "compat.h"

typedef struct RunsortHeapColumn
{
	int target; /* in a row of values; -1 if it is only stepped over */
	int16 length;
	uint8 align; /* in bytes */
	bool by_value;
	NullableDatum missing; /* its value in tuples that are older than it */
} RunsortHeapColumn;

typedef struct RunsortHeapReader
{
	RunsortHeapColumn *columns; /* the table's, up to the last that is wanted */
	int ncolumns;
	int *sources; /* for each value, the first of those with its column */
	int nwanted;
	Size reach; /* how far they extend in a recent tuple */

	/* The rows last read, one after another. */
	Datum *values;
	bool *isnull;
	int width;
	int max_rows;
} RunsortHeapReader;

extern RunsortHeapReader *runsort_heap_reader_create(TupleDesc desc,
													 const AttrNumber *attnums,
													 int count, int width);
extern int runsort_heap_read(RunsortHeapReader *reader,
							 const HeapTupleHeader *tuples, int count);

#endif /* RUNSORT_HEAP_READER_H */
