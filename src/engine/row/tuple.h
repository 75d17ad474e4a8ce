/*
 * tuple.h
 *	  Rows that are tuples.
 *
 * Such a row is a MinimalTuple, with zeros up to the next MAXALIGNed size.  It
 * comes in and goes out whole, so what is not a key costs only its bytes.  The
 * tuple's padding field says where the first key lies.  Later keys are found
 * when ties call for them, by stepping over the values before them.
 */
#ifndef RUNSORT_ROW_TUPLE_H
#define RUNSORT_ROW_TUPLE_H

#include "access/htup_details.h"

#include "engine/row/layout.h"

/* The first key's offset in the row; 0 if it is NULL, or too far to say. */
typedef uint16 RunsortKeyPlace;

#define RUNSORT_KEY_PLACE_OFFSET \
	(MINIMAL_TUPLE_DATA_OFFSET - sizeof(RunsortKeyPlace))

/* These build a row, and return its size. */
extern Size runsort_tuple_copy(const RunsortLayout *layout, char *row,
							   RunsortTuple tuple);
extern Size runsort_tuple_form(const RunsortLayout *layout, char *row,
							   const Datum *values, const bool *isnull);

extern const char *runsort_tuple_search(const RunsortLayout *layout,
										const RunsortColumn *column,
										const MinimalTupleData *tuple);

static inline const MinimalTupleData *
runsort_tuple_of(const char *row)
{
	return (const MinimalTupleData *) row;
}

/* A tuple that is older than a column ends before it. */
static inline bool
runsort_tuple_is_null(const RunsortColumn *column,
					  const MinimalTupleData *tuple)
{
	return column->index >= (tuple->t_infomask2 & HEAP_NATTS_MASK) ||
		   ((tuple->t_infomask & HEAP_HASNULL) &&
			att_isnull(column->index, tuple->t_bits));
}

/* Where a value, not NULL, starts. */
static pg_attribute_always_inline const char *
runsort_tuple_locate(const RunsortLayout *layout, const RunsortColumn *column,
					 const MinimalTupleData *tuple)
{
	if (column->in_data < 0 || (tuple->t_infomask & HEAP_HASNULL))
		return runsort_tuple_search(layout, column, tuple);
	return (const char *) tuple + tuple->t_hoff - MINIMAL_TUPLE_OFFSET +
		   column->in_data;
}

static pg_attribute_always_inline Datum
runsort_tuple_value(const RunsortLayout *layout, const RunsortColumn *column,
					const char *row)
{
	RunsortKeyPlace place;

	memcpy(&place, row + RUNSORT_KEY_PLACE_OFFSET, sizeof(place));
	if (likely(column == layout->keys[0] && place != 0))
		return runsort_column_load(column, row + place);
	return runsort_column_load(
		column, runsort_tuple_locate(layout, column, runsort_tuple_of(row)));
}

/* Zero what rounds up a tuple of this length.  Do so before filling it. */
static inline void
runsort_tuple_zero_padding(char *row, Size length)
{
	memset(row + MAXALIGN(length) - MAXIMUM_ALIGNOF, 0, MAXIMUM_ALIGNOF);
}

#endif /* RUNSORT_ROW_TUPLE_H */
