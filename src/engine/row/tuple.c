/*
 * tuple.c
 *	  Making rows that are tuples, and finding their keys.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "engine/row/tuple.h"

StaticAssertDecl(MINIMAL_TUPLE_PADDING >= sizeof(RunsortKeyPlace),
				 "a tuple's padding has room for its key's place");

static inline const char *
step_over(const RunsortColumn *column, const char *at)
{
	return runsort_column_end(column, runsort_column_start(column, at));
}

/* Find a value by stepping over those before it. */
const char *
runsort_tuple_search(const RunsortLayout *layout, const RunsortColumn *column,
					 const MinimalTupleData *tuple)
{
	const char *at =
		(const char *) tuple + tuple->t_hoff - MINIMAL_TUPLE_OFFSET;
	const RunsortColumn *earlier = layout->columns;

	Assert(!runsort_tuple_is_null(column, tuple));
	if (tuple->t_infomask & HEAP_HASNULL)
	{
		/* Going by the bitmap's ones, NULLs cost next to nothing. */
		for (const bits8 *bits = tuple->t_bits; earlier < column;
			 bits++, earlier += BITS_PER_BYTE)
		{
			uint32 present = *bits;

			if (column - earlier < BITS_PER_BYTE)
				present &= (1 << (column - earlier)) - 1;
			for (; present != 0; present &= present - 1)
				at = step_over(earlier + pg_rightmost_one_pos32(present), at);
		}
	}
	else
	{
		earlier = layout->unsized[0];
		if (earlier > layout->columns)
			at += earlier[-1].in_data + earlier[-1].length;
		for (; earlier < column; earlier++)
			at = step_over(earlier, at);
	}
	return runsort_column_start(column, at);
}

/* Fill in all that comes before t_infomask2.  Returns the row's size. */
static inline Size
finish_row(const RunsortLayout *layout, char *row, Size length,
		   const MinimalTupleData *tuple, Size key_offset)
{
	RunsortKeyPlace place = key_offset <= PG_UINT16_MAX ? key_offset : 0;

	memset(row, 0, MINIMAL_TUPLE_DATA_OFFSET);
	((MinimalTuple) row)->t_len = length;
	memcpy(row + RUNSORT_KEY_PLACE_OFFSET, &place, sizeof(place));

	if ((tuple->t_infomask & HEAP_HASNULL) ||
		(tuple->t_infomask2 & HEAP_NATTS_MASK) < runsort_layout_width(layout))
	{
		for (int i = 0; i < layout->nkeys; i++)
			layout->keys[i]->has_nulls |=
				runsort_tuple_is_null(layout->keys[i], tuple);
	}
	return MAXALIGN(length);
}

Size
runsort_tuple_copy(const RunsortLayout *layout, char *row, RunsortTuple tuple)
{
	const char *from = (const char *) tuple.header;
	const RunsortColumn *key = layout->keys[0];
	MinimalTuple copy = (MinimalTuple) row;
	Size key_offset = 0;

	runsort_tuple_zero_padding(row, tuple.length);
	memcpy(row, from, tuple.length);

	/* Without these, rows with the same values have the same bytes. */
	copy->t_infomask = tuple.header->t_infomask & ~HEAP_XACT_MASK;
	copy->t_infomask2 = tuple.header->t_infomask2 & ~HEAP2_XACT_MASK;

	if (!runsort_tuple_is_null(key, tuple.header))
		key_offset = runsort_tuple_locate(layout, key, tuple.header) - from;
	return finish_row(layout, row, tuple.length, tuple.header, key_offset);
}

/*
 * This gives what heap_form_minimal_tuple() does, but in one pass and in place,
 * for a third of the time.
 */
Size
runsort_tuple_form(const RunsortLayout *layout, char *row, const Datum *values,
				   const bool *isnull)
{
	const RunsortColumn *columns = layout->columns;
	int ncolumns = (int) runsort_layout_width(layout);
	int key = layout->keys[0]->index;
	bool any_nulls = memchr(isnull, true, ncolumns) != NULL;
	Size header_size = MAXALIGN(SizeofMinimalTupleHeader +
								(any_nulls ? BITMAPLEN(ncolumns) : 0));
	MinimalTuple tuple = memset(row, 0, header_size);
	uint16 flags = any_nulls ? HEAP_HASNULL : 0;
	char *to = row + header_size;
	char *before_key = to;

	for (int i = 0; i < ncolumns; i++)
	{
		const RunsortColumn *column = &columns[i];

		if (any_nulls)
		{
			if (isnull[i])
				continue;
			tuple->t_bits[i / BITS_PER_BYTE] |= 1 << i % BITS_PER_BYTE;
		}
		before_key = i == key ? to : before_key;
		if (column->by_value)
		{
			memset(to, 0, MAXIMUM_ALIGNOF);
			to = (char *) TYPEALIGN(column->align, to);
		}
		else if (column->length < 0)
		{
			flags |= HEAP_HASVARWIDTH;
			if (column->length == -1 &&
				unlikely(VARATT_IS_EXTERNAL_NON_EXPANDED(
					DatumGetPointer(values[i]))))
				flags |= HEAP_HASEXTERNAL;
		}
		to = runsort_column_store(column, to, values[i]);
	}
	memset(to, 0, MAXIMUM_ALIGNOF);

	tuple->t_infomask2 = ncolumns;
	tuple->t_infomask = flags;
	tuple->t_hoff = header_size + MINIMAL_TUPLE_OFFSET;
	return finish_row(
		layout, row, to - row, tuple,
		isnull[key] ? 0 :
					  runsort_column_start(&columns[key], before_key) - row);
}
