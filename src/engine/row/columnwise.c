/*
 * columnwise.c
 *	  Forming and deforming many rows at once.
 *
 * Going a column at a time takes every decision but that on NULLs out of the
 * inner loops.  They are stamped out for the usual lengths, given as constants.
 */
#include "postgres.h"

#include "engine/row/columnwise.h"

static pg_attribute_always_inline void
store_words(const RunsortLayout *layout, const RunsortColumn *column,
			char *rows, const Datum *values, int count, Size length)
{
	Size width = runsort_layout_width(layout);
	Size unit = layout->unit;
	char *to = rows + column->offset;

	values += column->index;
	for (int i = 0; i < count; i++)
		runsort_column_store_word(column, to + i * unit, values[i * width],
								  length);
}

static void
store_null_bits(const RunsortLayout *layout, RunsortColumn *column, char *rows,
				const bool *isnull, int count)
{
	Size width = runsort_layout_width(layout);
	Size unit = layout->unit;
	uint8 *to = (uint8 *) rows + column->null_byte;
	uint8 mask = column->null_mask;
	bool any = false;

	isnull += column->index;
	for (int i = 0; i < count; i++)
	{
		to[i * unit] |= mask & -isnull[i * width];
		any |= isnull[i * width];
	}
	column->has_nulls |= any;
}

/* Build rows of one size, whose columns are all passed by value. */
static void
form_words(const RunsortLayout *layout, char *rows, const Datum *values,
		   const bool *isnull, int count)
{
	bool any_nulls =
		memchr(isnull, true, count * runsort_layout_width(layout)) != NULL;

	memset(rows, 0, count * layout->unit);
	for (RunsortColumn *column = layout->columns; column < layout->end;
		 column++)
	{
		if (column->length == sizeof(int32))
			store_words(layout, column, rows, values, count, sizeof(int32));
		else if (column->length == sizeof(int64))
			store_words(layout, column, rows, values, count, sizeof(int64));
		else
			store_words(layout, column, rows, values, count, column->length);
		if (any_nulls)
			store_null_bits(layout, column, rows, isnull, count);
	}
}

RunsortRowsFormed
runsort_columnwise_form(const RunsortLayout *layout, char *to, Size room,
						Size extra, const Datum *values, const bool *isnull,
						int count)
{
	const RunsortLayout shape = *layout;
	Size width = runsort_layout_width(layout);
	RunsortRowsFormed formed = {0};

	/* Columns passed by reference would come last. */
	if (!shape.variable && shape.end[-1].by_value &&
		count * (shape.unit + extra) <= room)
	{
		form_words(layout, to, values, isnull, count);
		return (RunsortRowsFormed) {count, count * shape.unit, shape.unit};
	}

	for (; formed.count < count; formed.count++)
	{
		Size size = runsort_layout_max_size(&shape, values, isnull);

		if (size + extra > room)
			break;
		size = runsort_row_form(&shape, to + formed.size, size, values, isnull);
		formed.size += size;
		formed.widest = Max(formed.widest, size);
		room -= size + extra;
		values += width;
		isnull += width;
	}
	return formed;
}

/* The rows being deformed. */
typedef struct Deforming
{
	int count;
	Size width;
	Datum *values;
	bool *isnull;
	const char *const *rows;
	const char *places[RUNSORT_BLOCK_ROWS]; /* in their variable parts */
} Deforming;

/* Load a column.  A positive "length" says that it is passed by value. */
static pg_attribute_always_inline void
load_column(Deforming *work, RunsortColumn column, int16 length, bool fixed,
			bool has_nulls)
{
	Datum *values = work->values + column.index;
	bool *isnull = work->isnull + column.index;
	Size width = work->width;

	if (length != 0)
	{
		column.length = length;
		column.by_value = length > 0;
		column.spare_bits = 64 - length * BITS_PER_BYTE;
	}
	for (int i = 0, count = work->count; i < count; i++)
	{
		bool null = has_nulls && runsort_narrow_is_null(&column, work->rows[i]);

		if (has_nulls)
			isnull[i * width] = null;
		if (fixed)
			values[i * width] =
				runsort_narrow_fixed_value(&column, work->rows[i]);
		else
			values[i * width] =
				null ? (Datum) 0 :
					   runsort_narrow_next_value(&column, &work->places[i]);
	}
}

static pg_attribute_always_inline void
load_columns(Deforming *work, const RunsortColumn *column,
			 const RunsortColumn *end, bool fixed)
{
	for (; column < end; column++)
	{
		if (column->has_nulls)
			load_column(work, *column, 0, fixed, true);
		else if (column->by_value && column->length == sizeof(int32))
			load_column(work, *column, sizeof(int32), fixed, false);
		else if (column->by_value && column->length == sizeof(int64))
			load_column(work, *column, sizeof(int64), fixed, false);
		else if (column->length == -1)
			load_column(work, *column, -1, fixed, false);
		else
			load_column(work, *column, 0, fixed, false);
	}
}

void
runsort_columnwise_deform(const RunsortLayout *layout, const char *const *rows,
						  int count, Datum *values, bool *isnull)
{
	Deforming work;

	Assert(count <= RUNSORT_BLOCK_ROWS && !layout->tuples);
	work.count = count;
	work.width = runsort_layout_width(layout);
	work.values = values;
	work.isnull = memset(isnull, false, count * work.width);
	work.rows = rows;

	load_columns(&work, layout->columns, layout->fixed_end, true);
	if (!layout->variable)
		return;

	for (int i = 0; i < count; i++)
		work.places[i] = runsort_narrow_variable_part(layout, work.rows[i]);
	load_columns(&work, layout->fixed_end, layout->end, false);
}
