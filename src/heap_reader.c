/*
 * heap_reader.c
 *	  Reading a few columns from many heap tuples.
 *
 * The rules are those of heap_deform_tuple().
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "storage/bufmgr.h"

#include "heap_reader.h"

/* On a page, for prefetching all of them to pay. */
#define MIN_TUPLES 12

/*
 * Make a reader that puts column attnums[i] in values[i].  Returns NULL unless
 * those are distinct user columns.
 */
RunsortHeapReader *
runsort_heap_reader_create(TupleDesc desc, const AttrNumber *attnums, int count)
{
	RunsortHeapReader *reader = palloc0(sizeof(RunsortHeapReader));

	for (int i = 0; i < count; i++)
		reader->ncolumns = Max(reader->ncolumns, attnums[i]);
	reader->columns = palloc(reader->ncolumns * sizeof(RunsortHeapColumn));
	reader->direct = palloc(count * sizeof(RunsortHeapColumn));

	for (int i = 0; i < reader->ncolumns; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(desc, i);

		reader->columns[i] = (RunsortHeapColumn) {
			.target = -1,
			.length = attribute->attlen,
			.align = att_align_nominal(1, attribute->attalign),
			.by_value = attribute->attbyval,
		};
	}
	for (int i = 0; i < count; i++)
	{
		if (attnums[i] <= 0 || reader->columns[attnums[i] - 1].target >= 0)
			return NULL;
		reader->columns[attnums[i] - 1].target = i;
	}

	for (; reader->nleading < reader->ncolumns; reader->nleading++)
	{
		RunsortHeapColumn *column = &reader->columns[reader->nleading];

		if (column->length < 0)
			break;
		column->offset = (int) TYPEALIGN(column->align, reader->leading_size);
		reader->leading_size = column->offset + column->length;
		if (column->target >= 0)
			reader->direct[reader->ndirect++] = *column;
	}
	return reader;
}

/* Read the wanted columns that are not at a known offset in this tuple. */
void
runsort_heap_reader_walk(const RunsortHeapReader *reader, HeapTupleHeader tuple,
						 Datum *values, bool *isnull)
{
	bool has_nulls = (tuple->t_infomask & HEAP_HASNULL) != 0;
	const char *at = (const char *) tuple + tuple->t_hoff;
	int ncolumns = reader->ncolumns;

	if (!has_nulls)
		at += reader->leading_size;
	for (int i = has_nulls ? 0 : reader->nleading; i < ncolumns; i++)
	{
		RunsortHeapColumn column = reader->columns[i];
		bool null = has_nulls && att_isnull(i, tuple->t_bits);
		const char *value = at;

		if (null)
			;
		else if (column.length == -1 && VARATT_IS_1B(at))
			at += unlikely(VARATT_IS_1B_E(at)) ? VARSIZE_EXTERNAL(at) :
												 VARSIZE_1B(at);
		else
		{
			value = (const char *) TYPEALIGN(column.align, at);
			at = att_addlength_pointer(value, column.length, value);
		}

		if (column.target >= 0)
		{
			values[column.target] =
				null ? (Datum) 0 :
					   fetch_att(value, column.by_value, column.length);
			isnull[column.target] = null;
		}
	}
}

/*
 * Start to load a page that a scan has reached.  The CPU cannot foresee its
 * tuples, as they lie in descending order.  No lock is needed: a stale header
 * only wastes a prefetch.
 */
void
runsort_heap_prefetch_page(RunsortHeapPrefetch *prefetch, Buffer buffer)
{
	const char *page;
	const PageHeaderData *header;
	bool expected = buffer == prefetch->buffer + 1;
	bool loaded = expected && prefetch->ahead;

	prefetch->buffer = buffer;
	prefetch->ahead = false;
	if (!BufferIsValid(buffer))
		return;
	page = BufferGetPage(buffer);
	header = (const PageHeaderData *) page;

	/* Of a few wide tuples, most bytes are probably not wanted. */
	if (header->pd_lower <
		SizeOfPageHeaderData + MIN_TUPLES * sizeof(ItemIdData))
		return;

	prefetch->ahead = expected;
	for (Size at = 0; expected && at < header->pd_lower;
		 at += RUNSORT_CACHE_LINE)
		__builtin_prefetch(page + BLCKSZ + at);
	for (Size at = BLCKSZ; !loaded && at > header->pd_upper;
		 at -= RUNSORT_CACHE_LINE)
		__builtin_prefetch(page + at - 1);
}
