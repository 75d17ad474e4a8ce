/*
 * reader.c
 *	  Reading a few columns from many heap tuples.
 *
 * The rules are those of heap_deform_tuple(), but we go a column at a time.
 * So what depends on the column is decided once, and no tuple waits for the
 * cache misses of another.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "heap/reader.h"

/* The values of one call stay in the L1 cache. */
#define MAX_VALUES 1024

/* Where some tuples' next column starts: "offset" past each one's place. */
typedef struct Cursor
{
	const HeapTupleHeader *tuples;
	int count;
	Size offset;
	int align; /* of every place */
	const char *places[MaxHeapTuplesPerPage];
} Cursor;

/*
 * Make a reader that puts column attnums[i] at i in rows of "width" values.
 * Returns NULL unless those are user columns.
 */
RunsortHeapReader *
runsort_heap_reader_create(TupleDesc desc, const AttrNumber *attnums, int count,
						   int width)
{
	RunsortHeapReader *reader = palloc0(sizeof(RunsortHeapReader));

	for (int i = 0; i < count; i++)
		reader->ncolumns = Max(reader->ncolumns, attnums[i]);
	reader->columns = palloc(reader->ncolumns * sizeof(RunsortHeapColumn));
	reader->sources = palloc(count * sizeof(int));
	reader->nwanted = count;

	for (int i = 0; i < reader->ncolumns; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(desc, i);
		RunsortHeapColumn *column = &reader->columns[i];

		*column = (RunsortHeapColumn) {
			.target = -1,
			.length = attribute->attlen,
			.align = att_align_nominal(1, attribute->attalign),
			.by_value = attribute->attbyval,
		};
		column->missing.value =
			getmissingattr(desc, i + 1, &column->missing.isnull);
	}
	for (int i = 0; i < count; i++)
	{
		if (attnums[i] <= 0)
			return NULL;
		if (reader->columns[attnums[i] - 1].target < 0)
			reader->columns[attnums[i] - 1].target = i;
		reader->sources[i] = reader->columns[attnums[i] - 1].target;
	}

	reader->width = width;
	reader->max_rows = Min(MAX_VALUES / width + 1, MaxHeapTuplesPerPage);
	reader->values = palloc((Size) reader->max_rows * width * sizeof(Datum));
	reader->isnull = palloc((Size) reader->max_rows * width * sizeof(bool));
	return reader;
}

/* A length of -1 takes addresses.  A constant leaves no branch in the loop. */
static pg_attribute_always_inline void
fetch_each(RunsortHeapReader *reader, const RunsortHeapColumn *column,
		   const Cursor *cursor, int length)
{
	Datum *values = reader->values + column->target;
	bool *isnull = reader->isnull + column->target;
	Size width = reader->width;
	Size offset = cursor->offset;

	for (int i = 0, count = cursor->count; i < count; i++)
	{
		values[i * width] =
			fetch_att(cursor->places[i] + offset, length > 0, length);
		isnull[i * width] = false;
	}
}

/* Pass a column that all the tuples have, at the same offset. */
static void
pass_uniform(RunsortHeapReader *reader, const RunsortHeapColumn *column,
			 Cursor *cursor)
{
	cursor->offset = TYPEALIGN(column->align, cursor->offset);
	if (column->target < 0)
		;
	else if (!column->by_value)
		fetch_each(reader, column, cursor, -1);
	else if (column->length == sizeof(int32))
		fetch_each(reader, column, cursor, sizeof(int32));
	else if (column->length == sizeof(int64))
		fetch_each(reader, column, cursor, sizeof(int64));
	else
		fetch_each(reader, column, cursor, column->length);
	cursor->offset += column->length;
}

/*
 * The bits of the columns that are not NULL, for eight from "position" rounded
 * down, which the tuple must have.  Without a bitmap this reads from its data.
 */
static inline bits8
present_bits(HeapTupleHeader tuple, int position)
{
	return tuple->t_bits[position / BITS_PER_BYTE] |
		   -!(tuple->t_infomask & HEAP_HASNULL);
}

static inline bool
is_present(HeapTupleHeader tuple, int position)
{
	return present_bits(tuple, position) >> position % BITS_PER_BYTE & 1;
}

/* Pass a column of words that all the tuples have.  NULLs cost no branch. */
static pg_attribute_always_inline void
pass_nullable(RunsortHeapReader *reader, int position, Cursor *cursor,
			  int length)
{
	const RunsortHeapColumn column = reader->columns[position];
	Datum *values = reader->values;
	bool *isnull = reader->isnull;
	Size width = reader->width;
	Size offset = cursor->offset;

	for (int i = 0, count = cursor->count; i < count; i++)
	{
		const char *tuple = (const char *) cursor->tuples[i];
		const char *at = cursor->places[i] + offset;
		const char *value = (const char *) TYPEALIGN(column.align, at);
		int64 present = -(int64) is_present(cursor->tuples[i], position);

		cursor->places[i] = at + ((value + length - at) & present);
		if (column.target >= 0)
		{
			/* For a NULL, any bytes that can be read will do. */
			value = tuple + ((value - tuple) & present);
			values[i * width + column.target] =
				fetch_att(value, true, length) & present;
			isnull[i * width + column.target] = !present;
		}
	}
	cursor->offset = 0;
	cursor->align = 1;
}

/* Pass any column.  "complete" says that every tuple has a value for it. */
static pg_attribute_always_inline void
pass_each(RunsortHeapReader *reader, int position, Cursor *cursor,
		  bool complete)
{
	const RunsortHeapColumn column = reader->columns[position];
	Datum *values = reader->values;
	bool *isnull = reader->isnull;
	Size width = reader->width;
	Size offset = cursor->offset;

	for (int i = 0, count = cursor->count; i < count; i++)
	{
		const char *at = cursor->places[i] + offset;
		NullableDatum datum = {PointerGetDatum(at), false};

		if (!complete && position >= HeapTupleHeaderGetNatts(cursor->tuples[i]))
			datum = column.missing;
		else if (!complete && !is_present(cursor->tuples[i], position))
			datum = (NullableDatum) {0, true};
		else if (column.length == -1 && VARATT_IS_1B(at))
			at += unlikely(VARATT_IS_1B_E(at)) ? VARSIZE_EXTERNAL(at) :
												 VARSIZE_1B(at);
		else
		{
			at = (const char *) TYPEALIGN(column.align, at);
			datum.value = fetch_att(at, column.by_value, column.length);
			at = att_addlength_pointer(at, column.length, at);
		}

		cursor->places[i] = at;
		if (column.target >= 0)
		{
			values[i * width + column.target] = datum.value;
			isnull[i * width + column.target] = datum.isnull;
		}
	}

	cursor->offset = 0;
	cursor->align =
		complete && column.length > 0 && column.length % column.align == 0 ?
			column.align :
			1;
}

static void
copy_repeated_columns(RunsortHeapReader *reader, int count)
{
	for (int target = 0; target < reader->nwanted; target++)
	{
		int source = reader->sources[target];

		for (int i = 0; source != target && i < count; i++)
		{
			int row = i * reader->width;

			reader->values[row + target] = reader->values[row + source];
			reader->isnull[row + target] = reader->isnull[row + source];
		}
	}
}

/* Read the first few of these tuples, all from one page.  Returns how many. */
int
runsort_heap_read(RunsortHeapReader *reader, const HeapTupleHeader *tuples,
				  int count)
{
	Cursor cursor;
	int shortest = reader->ncolumns;
	uint16 flags = 0;
	bits8 present = PG_UINT8_MAX;

	Assert(reader->max_rows <= (int) lengthof(cursor.places));
	cursor.tuples = tuples;
	cursor.count = count = Min(count, reader->max_rows);
	cursor.offset = 0;
	cursor.align = MAXIMUM_ALIGNOF;
	for (int i = 0; i < count; i++)
	{
		cursor.places[i] = (const char *) tuples[i] + tuples[i]->t_hoff;
		shortest = Min(shortest, HeapTupleHeaderGetNatts(tuples[i]));
		flags |= tuples[i]->t_infomask;
	}

	for (int position = 0; position < reader->ncolumns; position++)
	{
		const RunsortHeapColumn *column = &reader->columns[position];
		int bit = position % BITS_PER_BYTE;

		if ((flags & HEAP_HASNULL) && bit == 0 && position < shortest)
		{
			present = PG_UINT8_MAX;
			for (int i = 0; i < count; i++)
				present &= present_bits(tuples[i], position);
		}

		if (position >= shortest)
			pass_each(reader, position, &cursor, false);
		else if (!(present >> bit & 1))
		{
			if (column->by_value && column->length == sizeof(int32))
				pass_nullable(reader, position, &cursor, sizeof(int32));
			else if (column->by_value && column->length == sizeof(int64))
				pass_nullable(reader, position, &cursor, sizeof(int64));
			else
				pass_each(reader, position, &cursor, false);
		}
		else if (column->length < 0 || column->align > cursor.align)
			pass_each(reader, position, &cursor, true);
		else
			pass_uniform(reader, column, &cursor);
	}
	copy_repeated_columns(reader, count);
	if (count > 0)
		reader->reach =
			cursor.places[0] + cursor.offset - (const char *) tuples[0];
	return count;
}
