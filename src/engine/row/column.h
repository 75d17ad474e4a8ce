/*
 * column.h
 *	  Storing and loading one value of a row.
 *
 * A value passed by reference lies as it would in a heap tuple, so that it can
 * be used where it is.
 */
#ifndef RUNSORT_ROW_COLUMN_H
#define RUNSORT_ROW_COLUMN_H

#include "compat.h"

typedef struct RunsortColumn
{
	int index;		  /* in the caller's values */
	int offset;		  /* in a narrow row, if in its fixed part; else 0 */
	int in_data;	  /* in a tuple's data, if that has no NULLs; or -1 */
	int16 null_byte;  /* with null_mask: its bit in a narrow row */
	int16 length;	  /* as pg_type.typlen */
	uint8 null_mask;  /* 0 in a tuple */
	uint8 align;	  /* in bytes */
	uint8 spare_bits; /* by value: the bits of a word that it does not fill */
	bool by_value;
	bool packable;	/* may take a one-byte varlena header */
	bool has_nulls; /* in any row of the current sort; in tuples, only keys */
} RunsortColumn;

extern char *runsort_column_store_reference(const RunsortColumn *column,
											char *to, Datum value);

/*
 * A value passed by value is stored and loaded as a whole word, with its own
 * bytes first.  That spares a branch on its width.  Where the next bytes are
 * already in use, store only its own "length".
 */
static inline void
runsort_column_store_word(const RunsortColumn *column, char *to, Datum value,
						  Size length)
{
	uint64 word = value;

#ifdef WORDS_BIGENDIAN
	word <<= column->spare_bits;
#endif
	memcpy(to, &word, length);
}

static inline Datum
runsort_column_load_word(const RunsortColumn *column, const char *from)
{
	uint64 word;

	memcpy(&word, from, sizeof(word));
#ifndef WORDS_BIGENDIAN
	word <<= column->spare_bits;
#endif
	/* Extend the sign, as fetch_att() does. */
	return (Datum) ((int64) word >> column->spare_bits);
}

/* Is this a varlena with a one-byte header, as most in a table are? */
static inline bool
runsort_column_is_short(const RunsortColumn *column, Datum value)
{
	return column->length == -1 && VARATT_IS_1B(DatumGetPointer(value)) &&
		   !VARATT_IS_1B_E(DatumGetPointer(value));
}

/*
 * Store a value, not NULL, and return where it ends.  One that is passed by
 * value goes just at "to", and may spoil the rest of a word.
 */
static pg_attribute_always_inline char *
runsort_column_store(const RunsortColumn *column, char *to, Datum value)
{
	if (column->by_value)
	{
		runsort_column_store_word(column, to, value, sizeof(uint64));
		return to + column->length;
	}
	if (runsort_column_is_short(column, value))
	{
		Size size = VARSIZE_1B(DatumGetPointer(value));

		memcpy(to, DatumGetPointer(value), size);
		return to + size;
	}
	return runsort_column_store_reference(column, to, value);
}

/* Where a value starts, given where the one before it ends. */
static inline const char *
runsort_column_start(const RunsortColumn *column, const char *at)
{
	/* Padding is zero, so it cannot be taken for a one-byte header. */
	if (column->length == -1 && VARATT_IS_1B(at))
		return at;
	return (const char *) TYPEALIGN(column->align, at);
}

static inline const char *
runsort_column_end(const RunsortColumn *column, const char *start)
{
	if (column->length > 0)
		return start + column->length;
	if (unlikely(column->length != -1))
		return start + strlen(start) + 1;
	if (likely(VARATT_IS_1B(start) && !VARATT_IS_1B_E(start)))
		return start + VARSIZE_1B(start);
	return start + VARSIZE_ANY(start);
}

static inline Datum
runsort_column_load(const RunsortColumn *column, const char *start)
{
	return column->by_value ? runsort_column_load_word(column, start) :
							  PointerGetDatum(start);
}

#endif /* RUNSORT_ROW_COLUMN_H */
