/*
 * row.h
 *	  What sorting needs of a row of either form: its size and its keys.
 */
#ifndef RUNSORT_ROW_H
#define RUNSORT_ROW_H

#include "engine/row/narrow.h"
#include "engine/row/tuple.h"

/* A row's size in units.  It must be present to the end of its size. */
static inline Size
runsort_row_units(const RunsortLayout *layout, const char *row)
{
	if (layout->tuples)
		return MAXALIGN(runsort_tuple_of(row)->t_len) / MAXIMUM_ALIGNOF;
	return runsort_narrow_units(layout, row, layout->fixed_size);
}

static inline Size
runsort_row_size(const RunsortLayout *layout, const char *row)
{
	return runsort_row_units(layout, row) * layout->unit;
}

/* The size in units of a row of variable size, or 0 unless it ends by "end". */
static inline Size
runsort_row_units_before(const RunsortLayout *layout, const char *row,
						 const char *end)
{
	Size present = end - row;
	Size units;

	if (present < layout->fixed_size + sizeof(uint32) &&
		(present == 0 || layout->tuples || runsort_narrow_is_long(row)))
		return 0;
	units = runsort_row_units(layout, row);
	return units * layout->unit <= present ? units : 0;
}

static inline bool
runsort_row_is_null(const RunsortColumn *column, const char *row)
{
	if (column->null_mask != 0)
		return runsort_narrow_is_null(column, row);
	return runsort_tuple_is_null(column, runsort_tuple_of(row));
}

/* One value of a row, which must not be NULL. */
static pg_attribute_always_inline Datum
runsort_row_value(const RunsortLayout *layout, const RunsortColumn *column,
				  const char *row)
{
	Assert(!runsort_row_is_null(column, row));
	if (column->offset != 0)
		return runsort_narrow_fixed_value(column, row);
	if (layout->tuples)
		return runsort_tuple_value(layout, column, row);
	return runsort_narrow_variable_value(layout, column, row);
}

/* Do two rows have the same bytes?  Then they tie on every key. */
static inline bool
runsort_rows_are_identical(const RunsortLayout *layout, const char *a,
						   const char *b)
{
	Size size = runsort_row_size(layout, a);

	return size == runsort_row_size(layout, b) && memcmp(a, b, size) == 0;
}

/* Build a row, given its runsort_layout_max_size().  Returns its true size. */
static pg_attribute_always_inline Size
runsort_row_form(const RunsortLayout *layout, char *row, Size max_size,
				 const Datum *values, const bool *isnull)
{
	if (layout->tuples)
		return runsort_tuple_form(layout, row, values, isnull);
	return runsort_narrow_form(layout, row, max_size, values, isnull);
}

#endif /* RUNSORT_ROW_H */
