/*
 * heap_reader.h
 *	  Reading a few columns from many heap tuples.
 *
 * Once sorting is fast, most of the time goes on waiting for a table's tuples
 * to arrive from memory, and on deforming columns that nobody wants.
 */
#ifndef RUNSORT_HEAP_READER_H
#define RUNSORT_HEAP_READER_H

#include "access/htup_details.h"
#include "storage/buf.h"

#include "compat.h"

typedef struct RunsortHeapColumn
{
	int target; /* in the caller's values; -1 if it is only stepped over */
	int offset; /* in tuples with no NULLs, for the leading columns */
	int16 length;
	uint8 align; /* in bytes */
	bool by_value;
} RunsortHeapColumn;

typedef struct RunsortHeapReader
{
	RunsortHeapColumn *columns; /* the table's, up to the last that is wanted */
	int ncolumns;
	int nleading;			   /* those of fixed width before any other */
	int leading_size;		   /* and the offset of their end */
	RunsortHeapColumn *direct; /* the wanted ones among them */
	int ndirect;
} RunsortHeapReader;

extern RunsortHeapReader *runsort_heap_reader_create(TupleDesc desc,
													 const AttrNumber *attnums,
													 int count);
extern void runsort_heap_reader_walk(const RunsortHeapReader *reader,
									 HeapTupleHeader tuple, Datum *values,
									 bool *isnull);

/* Follows one scan's pages.  Zero it to start. */
typedef struct RunsortHeapPrefetch
{
	Buffer buffer;
	bool ahead; /* is the next buffer being prefetched? */
} RunsortHeapPrefetch;

extern void runsort_heap_prefetch_page(RunsortHeapPrefetch *prefetch,
									   Buffer buffer);

/*
 * Report each tuple read from a pinned buffer.  While a table's pages are in
 * consecutive buffers, this loads the same bytes of the next one.
 */
static inline void
runsort_heap_prefetch(RunsortHeapPrefetch *prefetch, Buffer buffer,
					  const void *tuple, Size length)
{
	if (unlikely(buffer != prefetch->buffer))
		runsort_heap_prefetch_page(prefetch, buffer);
	if (!prefetch->ahead)
		return;
	for (Size at = 0; at < length; at += RUNSORT_CACHE_LINE)
		__builtin_prefetch((const char *) tuple + BLCKSZ + at);
}

/*
 * Read the wanted columns.  Returns false if the tuple is older than one of
 * them: only a slot knows what value that has.
 */
static inline bool
runsort_heap_read(const RunsortHeapReader *reader, HeapTupleHeader tuple,
				  Datum *values, bool *isnull)
{
	bool has_nulls = (tuple->t_infomask & HEAP_HASNULL) != 0;

	if (unlikely(HeapTupleHeaderGetNatts(tuple) < reader->ncolumns))
		return false;

	if (!has_nulls)
	{
		const char *data = (const char *) tuple + tuple->t_hoff;
		const RunsortHeapColumn *column = reader->direct;
		const RunsortHeapColumn *end = column + reader->ndirect;

		for (; column < end; column++)
		{
			values[column->target] = fetch_att(
				data + column->offset, column->by_value, column->length);
			isnull[column->target] = false;
		}
	}
	if (has_nulls || reader->nleading < reader->ncolumns)
		runsort_heap_reader_walk(reader, tuple, values, isnull);
	return true;
}

#endif /* RUNSORT_HEAP_READER_H */
