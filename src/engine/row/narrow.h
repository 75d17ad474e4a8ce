/*
 * narrow.h
 *	  Rows of a few columns, in the engine's own format.
 *
 * A row is a header, a fixed part and a variable part:
 *
 * - The header has a NULL bit per column.  If rows vary in size, the first
 *	 seven bits give the size in units, or zero for a long row.
 * - The fixed part has the fixed-width keys, so that sorting finds them at
 *	 constant offsets.  NULLs keep their place here, as zeros.
 * - The variable part has a long row's size, the other keys and the other
 *	 columns.  NULLs take no room.  The smallest rows have no such part.
 *
 * Values passed by value are not aligned.
 */
#ifndef RUNSORT_ROW_NARROW_H
#define RUNSORT_ROW_NARROW_H

#include "engine/row/layout.h"

#define RUNSORT_NARROW_SIZE_MASK ((1 << RUNSORT_NARROW_SIZE_BITS) - 1)

extern Datum runsort_narrow_find_value(const RunsortLayout *layout,
									   const RunsortColumn *column,
									   const char *row);

static inline bool
runsort_narrow_is_null(const RunsortColumn *column, const char *row)
{
	return (row[column->null_byte] & column->null_mask) != 0;
}

static inline bool
runsort_narrow_is_long(const char *row)
{
	return (row[0] & RUNSORT_NARROW_SIZE_MASK) == 0;
}

/* A row's size in units, given where its fixed part ends. */
static inline Size
runsort_narrow_units(const RunsortLayout *layout, const char *row,
					 Size fixed_size)
{
	uint32 units;

	if (!layout->variable)
		return 1;
	if (likely(!runsort_narrow_is_long(row)))
		return row[0] & RUNSORT_NARROW_SIZE_MASK;
	memcpy(&units, row + fixed_size, sizeof(units));
	return units;
}

/* Where the values of the variable part start. */
static inline const char *
runsort_narrow_variable_part(const RunsortLayout *layout, const char *row)
{
	return row + layout->fixed_size +
		   (runsort_narrow_is_long(row) ? sizeof(uint32) : 0);
}

/* Load a value, not NULL, from the variable part and step past it. */
static inline Datum
runsort_narrow_next_value(const RunsortColumn *column, const char **position)
{
	const char *start = *position;

	if (column->by_value)
	{
		*position = start + column->length;
		return runsort_column_load_word(column, start);
	}
	start = runsort_column_start(column, start);
	*position = runsort_column_end(column, start);
	return PointerGetDatum(start);
}

static inline Datum
runsort_narrow_fixed_value(const RunsortColumn *column, const char *row)
{
	return runsort_column_load(column, row + column->offset);
}

/* A value, not NULL, of the variable part. */
static inline Datum
runsort_narrow_variable_value(const RunsortLayout *layout,
							  const RunsortColumn *column, const char *row)
{
	const char *position;

	if (column != layout->fixed_end)
		return runsort_narrow_find_value(layout, column, row);
	position = runsort_narrow_variable_part(layout, row);
	return runsort_narrow_next_value(column, &position);
}

static pg_attribute_always_inline void
runsort_narrow_deform(const RunsortLayout *layout, const char *row,
					  Datum *values, bool *isnull)
{
	const RunsortColumn *column = layout->columns;
	const RunsortColumn *fixed_end = layout->fixed_end;
	const RunsortColumn *end = layout->end;
	const char *position;

	for (; column < fixed_end; column++)
	{
		values[column->index] = runsort_narrow_fixed_value(column, row);
		isnull[column->index] = runsort_narrow_is_null(column, row);
	}
	if (column == end)
		return;

	position = runsort_narrow_variable_part(layout, row);
	for (; column < end; column++)
	{
		bool null = runsort_narrow_is_null(column, row);

		values[column->index] =
			null ? (Datum) 0 : runsort_narrow_next_value(column, &position);
		isnull[column->index] = null;
	}
}

/* Store one value, or note that it is NULL.  Returns where the next goes. */
static pg_attribute_always_inline char *
runsort_narrow_store(RunsortColumn *column, char *row, char *to,
					 const Datum *values, const bool *isnull)
{
	if (unlikely(isnull[column->index]))
	{
		row[column->null_byte] =
			(char) (row[column->null_byte] | column->null_mask);
		column->has_nulls = true;
		if (column->offset == 0)
			return to;
		memset(to, 0, row + column->offset + column->length - to);
		return row + column->offset + column->length;
	}
	return runsort_column_store(column, to, values[column->index]);
}

/* Build a row, given its runsort_layout_max_size().  Returns its true size. */
static pg_attribute_always_inline Size
runsort_narrow_form(const RunsortLayout *layout, char *row, Size max_size,
					const Datum *values, const bool *isnull)
{
	RunsortColumn *column = layout->columns;
	RunsortColumn *fixed_end = layout->fixed_end;
	RunsortColumn *end = layout->end;
	char *to = row + layout->header_size;
	bool is_long;
	uint32 units;

	memset(row, 0, sizeof(uint64));
	if (unlikely(layout->header_size > sizeof(uint64)))
		memset(row, 0, layout->header_size);
	for (; column < fixed_end; column++)
		to = runsort_narrow_store(column, row, to, values, isnull);
	if (column == end)
		return layout->unit;

	is_long = max_size > RUNSORT_NARROW_SIZE_MASK * layout->unit;
	if (is_long)
		to += sizeof(units);
	for (; column < end; column++)
		to = runsort_narrow_store(column, row, to, values, isnull);

	memset(to, 0, sizeof(uint64));
	units = TYPEALIGN(layout->unit, to - row) >> layout->unit_bits;
	Assert(units * layout->unit <= max_size);
	if (is_long)
		memcpy(row + layout->fixed_size, &units, sizeof(units));
	else
		row[0] = (char) (row[0] | units);
	return units * layout->unit;
}

#endif /* RUNSORT_ROW_NARROW_H */
