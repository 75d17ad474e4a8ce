/*
 * row.h
 *	  The engine's row format, the same in memory and on tape.
 *
 * A row is a header, a fixed part and a variable part:
 *
 * - The header has a NULL bit per column.  If rows vary in size, the first
 *	 seven bits give the size in units, or zero for a long row.
 * - The fixed part has the fixed-width keys, so that sorting finds them at
 *	 constant offsets.  NULLs keep their place here.
 * - The variable part has a long row's size, the other keys and the other
 *	 columns.  NULLs take no room.  Narrow fixed-width rows have no such part.
 *
 * Values passed by value are not aligned.  Those passed by reference are, as
 * in a heap tuple, so that they can be used where they lie.  A row's address
 * and size are multiples of the layout's unit, counting from a MAXALIGNed base.
 */
#ifndef RUNSORT_ROW_H
#define RUNSORT_ROW_H

#include "access/tupdesc.h"

#include "compat.h"
#include "key/key.h"

/* Values and short rows move in whole words: keep this much room after rows. */
#define RUNSORT_ROW_SLACK 32

#define RUNSORT_ROW_SIZE_BITS 7
#define RUNSORT_ROW_SIZE_MASK ((1 << RUNSORT_ROW_SIZE_BITS) - 1)

typedef struct RunsortColumn
{
	int index;	/* in the caller's values */
	int offset; /* in the row, if in the fixed part; else 0 */
	int null_byte;
	int16 length; /* as pg_type.typlen */
	uint8 null_mask;
	uint8 align;	  /* in bytes */
	uint8 spare_bits; /* by value: the bits of a word that it does not fill */
	bool by_value;
	bool packable;	/* may take a one-byte varlena header */
	bool has_nulls; /* in any row of the current sort */
} RunsortColumn;

typedef struct RunsortLayout
{
	RunsortColumn *columns;	  /* in the order of storage */
	RunsortColumn *fixed_end; /* past those of the fixed part */
	RunsortColumn *end;		  /* past them all */
	RunsortColumn **unsized;  /* those with no fixed length */
	int nunsized;
	bool variable; /* if not, every row is one unit */
	Size unit;
	int unit_bits; /* its logarithm, if rows vary in size */
	Size header_size;
	Size fixed_size; /* with the header */
	Size sized_max;	 /* the most that all but the unsized values take */
} RunsortLayout;

extern void runsort_layout_init(RunsortLayout *layout, TupleDesc desc,
								const RunsortKeyDef *keys, int nkeys);
extern RunsortColumn *runsort_layout_column(RunsortLayout *layout, int index);
extern void runsort_layout_forget_nulls(RunsortLayout *layout);

extern Size runsort_row_unsized_max(const RunsortLayout *layout,
									const Datum *values, const bool *isnull);
extern char *runsort_row_store_reference(const RunsortColumn *column, char *to,
										 Datum value);
extern Datum runsort_row_find_value(const RunsortLayout *layout,
									const RunsortColumn *column,
									const char *row);

/* The number of values in a row. */
static inline Size
runsort_layout_width(const RunsortLayout *layout)
{
	return layout->end - layout->columns;
}

/*
 * A value passed by value is stored and loaded as a whole word, with its own
 * bytes first.  That spares a branch on its width.  Where the next bytes are
 * already in use, store only its own "length".
 */
static inline void
runsort_row_store_word(const RunsortColumn *column, char *to, Datum value,
					   Size length)
{
	uint64 word = value;

#ifdef WORDS_BIGENDIAN
	word <<= column->spare_bits;
#endif
	memcpy(to, &word, length);
}

static inline Datum
runsort_row_load_word(const RunsortColumn *column, const char *from)
{
	uint64 word;

	memcpy(&word, from, sizeof(word));
#ifndef WORDS_BIGENDIAN
	word <<= column->spare_bits;
#endif
	/* Extend the sign, as fetch_att() does. */
	return (Datum) ((int64) word >> column->spare_bits);
}

static inline bool
runsort_row_is_null(const RunsortColumn *column, const char *row)
{
	return (row[column->null_byte] & column->null_mask) != 0;
}

static inline bool
runsort_row_is_long(const char *row)
{
	return (row[0] & RUNSORT_ROW_SIZE_MASK) == 0;
}

/* A row's size in units.  A long row must be present to the end of its size. */
static inline Size
runsort_row_units(const RunsortLayout *layout, const char *row)
{
	uint32 units;

	if (!layout->variable)
		return 1;
	if (likely(!runsort_row_is_long(row)))
		return row[0] & RUNSORT_ROW_SIZE_MASK;
	memcpy(&units, row + layout->fixed_size, sizeof(units));
	return units;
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
		(present == 0 || runsort_row_is_long(row)))
		return 0;
	units = runsort_row_units(layout, row);
	return units * layout->unit <= present ? units : 0;
}

/* Where the values of the variable part start. */
static inline const char *
runsort_row_variable_part(const RunsortLayout *layout, const char *row)
{
	return row + layout->fixed_size +
		   (runsort_row_is_long(row) ? sizeof(uint32) : 0);
}

/* Load a value, not NULL, from the variable part and step past it. */
static inline Datum
runsort_row_next_value(const RunsortColumn *column, const char **position)
{
	const char *at = *position;

	if (column->by_value)
	{
		*position = at + column->length;
		return runsort_row_load_word(column, at);
	}

	/* Padding is zero, so it cannot be taken for a one-byte header. */
	if (column->length == -1 && VARATT_IS_1B(at))
	{
		*position = at + (unlikely(VARATT_IS_1B_E(at)) ? VARSIZE_EXTERNAL(at) :
														 VARSIZE_1B(at));
		return PointerGetDatum(at);
	}

	at = (const char *) TYPEALIGN(column->align, at);
	if (column->length > 0)
		*position = at + column->length;
	else if (column->length == -1)
		*position = at + VARSIZE_4B(at);
	else
		*position = at + strlen(at) + 1;
	return PointerGetDatum(at);
}

static inline Datum
runsort_row_fixed_value(const RunsortColumn *column, const char *row)
{
	if (column->by_value)
		return runsort_row_load_word(column, row + column->offset);
	return PointerGetDatum(row + column->offset);
}

/* One value of a row, which must not be NULL. */
static inline Datum
runsort_row_value(const RunsortLayout *layout, const RunsortColumn *column,
				  const char *row)
{
	const char *position;

	Assert(!runsort_row_is_null(column, row));
	if (column->offset != 0)
		return runsort_row_fixed_value(column, row);
	if (column != layout->fixed_end)
		return runsort_row_find_value(layout, column, row);
	position = runsort_row_variable_part(layout, row);
	return runsort_row_next_value(column, &position);
}

static pg_attribute_always_inline void
runsort_row_deform(const RunsortLayout *layout, const char *row, Datum *values,
				   bool *isnull)
{
	const RunsortColumn *column = layout->columns;
	const RunsortColumn *fixed_end = layout->fixed_end;
	const RunsortColumn *end = layout->end;
	const char *position;

	for (; column < fixed_end; column++)
	{
		values[column->index] = runsort_row_fixed_value(column, row);
		isnull[column->index] = runsort_row_is_null(column, row);
	}
	if (column == end)
		return;

	position = runsort_row_variable_part(layout, row);
	for (; column < end; column++)
	{
		bool null = runsort_row_is_null(column, row);

		values[column->index] =
			null ? (Datum) 0 : runsort_row_next_value(column, &position);
		isnull[column->index] = null;
	}
}

/* Is this a varlena with a one-byte header, as most in a table are? */
static inline bool
runsort_row_is_short(const RunsortColumn *column, Datum value)
{
	return column->length == -1 && VARATT_IS_1B(DatumGetPointer(value)) &&
		   !VARATT_IS_1B_E(DatumGetPointer(value));
}

/* An upper bound on the size of the row for these values. */
static inline Size
runsort_row_max_size(const RunsortLayout *layout, const Datum *values,
					 const bool *isnull)
{
	Size size = layout->sized_max;

	for (int i = 0; i < layout->nunsized; i++)
	{
		const RunsortColumn *column = layout->unsized[i];

		if (isnull[column->index])
			continue;
		if (unlikely(!runsort_row_is_short(column, values[column->index])))
			return layout->sized_max +
				   runsort_row_unsized_max(layout, values, isnull);
		size += VARSIZE_1B(DatumGetPointer(values[column->index]));
	}
	return size;
}

/* Store one value, or note that it is NULL.  Returns where the next goes. */
static pg_attribute_always_inline char *
runsort_row_store(RunsortColumn *column, char *row, char *to,
				  const Datum *values, const bool *isnull)
{
	Datum value = values[column->index];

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
	if (column->by_value)
	{
		runsort_row_store_word(column, to, value, sizeof(uint64));
		return to + column->length;
	}
	if (runsort_row_is_short(column, value))
	{
		Size size = VARSIZE_1B(DatumGetPointer(value));

		memcpy(to, DatumGetPointer(value), size);
		return to + size;
	}
	return runsort_row_store_reference(column, to, value);
}

/* Build a row, given its runsort_row_max_size().  Returns its true size. */
static pg_attribute_always_inline Size
runsort_row_form(const RunsortLayout *layout, char *row, Size max_size,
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
		to = runsort_row_store(column, row, to, values, isnull);
	if (column == end)
		return layout->unit;

	is_long = max_size > RUNSORT_ROW_SIZE_MASK * layout->unit;
	if (is_long)
		to += sizeof(units);
	for (; column < end; column++)
		to = runsort_row_store(column, row, to, values, isnull);

	memset(to, 0, sizeof(uint64));
	units = TYPEALIGN(layout->unit, to - row) >> layout->unit_bits;
	Assert(units * layout->unit <= max_size);
	if (is_long)
		memcpy(row + layout->fixed_size, &units, sizeof(units));
	else
		row[0] = (char) (row[0] | units);
	return units * layout->unit;
}

#endif /* RUNSORT_ROW_H */
