/*
 * packing.c
 *	  Rows as they lie on tape, without the bytes that only serve speed.
 *
 * This keeps temporary files no larger than core's.  A narrow row loses the
 * places of its NULLs, and the padding of its fixed part.  Most rows have
 * neither, and stay as they are.  Beside a lone varlena core writes only four
 * bytes, so such a row may lose all but its header and its value.
 * A tuple loses its padding, and has its length
 * in two bytes, or else in four after two zeros.
 *
 * Every piece of a row moves towards the start of the buffer, in either
 * direction of the work, so that one buffer is enough.
 */
#include "postgres.h"

#include "engine/row/packing.h"
#include "engine/row/row.h"

/* What core writes beside a value that it sorts alone, and beside several. */
#define DATUM_OVERHEAD sizeof(uint32)
#define TUPLE_OVERHEAD \
	(sizeof(uint32) + MAXALIGN(SizeofMinimalTupleHeader) - \
	 MINIMAL_TUPLE_DATA_OFFSET)

/* One row's two sizes.  They are zero if too little of it is there to tell. */
typedef struct Sizes
{
	Size packed;
	Size whole;
} Sizes;

/* Is this a lone column, whose alignment costs more than core's length word? */
static inline bool
is_padded(const RunsortLayout *layout)
{
	return !layout->variable && runsort_layout_width(layout) == 1 &&
		   layout->unit > layout->columns->length + DATUM_OVERHEAD;
}

static inline bool
is_lone_varlena(const RunsortLayout *layout)
{
	return !layout->tuples && runsort_layout_width(layout) == 1 &&
		   layout->columns->length == -1;
}

/* Might a lone varlena's row of this size have more padding than that? */
static inline bool
is_loose(const RunsortLayout *layout, Size size)
{
	return layout->unit > DATUM_OVERHEAD || size > VARATT_SHORT_MAX + 1;
}

/* Could the places of NULLs make a narrow row larger than it is in core? */
static bool
has_costly_nulls(const RunsortLayout *layout)
{
	Size waste = layout->unit;
	bool any = false;

	for (const RunsortColumn *column = layout->columns;
		 column < layout->fixed_end; column++)
	{
		any |= column->has_nulls;
		waste -= column->has_nulls ? 0 : column->length;
	}
	if (layout->variable)
		return any;
	return any && waste > (runsort_layout_width(layout) == 1 ? DATUM_OVERHEAD :
															   TUPLE_OVERHEAD);
}

bool
runsort_packing_is_needed(const RunsortLayout *layout, Size widest)
{
	return layout->tuples || is_padded(layout) || has_costly_nulls(layout) ||
		   (is_lone_varlena(layout) && is_loose(layout, widest));
}

/* The size of a narrow row's packed fixed part, or 0 if it stays as it is. */
static inline Size
packed_fixed_size(const RunsortLayout *layout, const char *header)
{
	Size size = layout->header_size;
	bool changes = is_padded(layout);

	for (const RunsortColumn *column = layout->columns;
		 column < layout->fixed_end; column++)
	{
		bool isnull = runsort_narrow_is_null(column, header);

		size += isnull ? 0 : column->length;
		changes |= isnull;
	}
	return changes ? size : 0;
}

/* A quick way past the smallest rows, up to one with a NULL.  Gives bytes. */
static inline Size
skip_complete_rows(const RunsortLayout *layout, const char *rows, Size size)
{
	Size at = 0;

	if (layout->variable || layout->header_size > 1 || is_padded(layout))
		return 0;
	while (at + layout->unit <= size && rows[at] == 0)
		at += layout->unit;
	return at;
}

static inline Size
variable_size(const RunsortLayout *layout, Size row_size)
{
	return layout->variable ? row_size - layout->fixed_size : 0;
}

static inline Size
pack_narrow(const RunsortLayout *layout, char *packed, const char *row,
			Size size)
{
	char *to = packed + layout->header_size;

	memmove(packed, row, layout->header_size);
	for (const RunsortColumn *column = layout->columns;
		 column < layout->fixed_end; column++)
	{
		if (runsort_narrow_is_null(column, packed))
			continue;
		memmove(to, row + column->offset, column->length);
		to += column->length;
	}
	memmove(to, row + layout->fixed_size, variable_size(layout, size));
	return to + variable_size(layout, size) - packed;
}

static inline void
unpack_narrow(const RunsortLayout *layout, char *row, const char *packed,
			  Size size)
{
	const char *from = packed + layout->header_size;
	char *filled = row + layout->header_size;

	memmove(row, packed, layout->header_size);
	for (const RunsortColumn *column = layout->columns;
		 column < layout->fixed_end; column++)
	{
		if (runsort_narrow_is_null(column, row))
			continue;
		memset(filled, 0, row + column->offset - filled);
		memmove(row + column->offset, from, column->length);
		from += column->length;
		filled = row + column->offset + column->length;
	}
	memset(filled, 0, row + size - variable_size(layout, size) - filled);
	memmove(row + layout->fixed_size, from, variable_size(layout, size));
}

static inline Sizes
measure_narrow(const RunsortLayout *layout, const char *packed, Size present)
{
	Size fixed_size;
	Size whole;

	if (present < layout->header_size)
		return (Sizes) {0};
	fixed_size = packed_fixed_size(layout, packed);
	if (fixed_size == 0)
	{
		if (layout->variable && runsort_narrow_is_long(packed) &&
			present < layout->fixed_size + sizeof(uint32))
			return (Sizes) {0};
		whole = runsort_row_units(layout, packed);
		return (Sizes) {whole * layout->unit, whole * layout->unit};
	}

	if (layout->variable && runsort_narrow_is_long(packed) &&
		present < fixed_size + sizeof(uint32))
		return (Sizes) {0};
	whole = runsort_narrow_units(layout, packed, fixed_size) * layout->unit;
	return (Sizes) {fixed_size + variable_size(layout, whole), whole};
}

/* The header of a long row does not say its size, but that is never small. */
static inline bool
is_stripped(const RunsortLayout *layout, const char *header)
{
	return is_lone_varlena(layout) &&
		   (runsort_narrow_is_long(header) ||
			is_loose(layout, runsort_row_size(layout, header)));
}

static inline Size
strip_row(const RunsortLayout *layout, char *packed, const char *row)
{
	const char *value = NULL;
	Size size = 0;

	if (!runsort_narrow_is_null(layout->columns, row))
	{
		value =
			DatumGetPointer(runsort_row_value(layout, layout->columns, row));
		size = VARSIZE_ANY(value);
	}
	packed[0] = row[0];
	if (value != NULL)
		memmove(packed + 1, value, size);
	return 1 + size;
}

/* Where the value of a stripped row is to go. */
static inline Size
value_offset(const RunsortLayout *layout, const char *packed)
{
	Size offset = runsort_narrow_variable_part(layout, packed) - packed;

	return VARATT_IS_1B(packed + 1) ? offset :
									  TYPEALIGN(layout->columns->align, offset);
}

static inline Sizes
measure_stripped(const RunsortLayout *layout, const char *packed, Size present)
{
	varattrib_4b header = {0};
	Size size;

	if (runsort_narrow_is_null(layout->columns, packed))
		return (Sizes) {1, layout->unit};

	memcpy(&header, packed + 1, Min(present - 1, VARHDRSZ));
	if (present < 1 + VARHDRSZ &&
		(!VARATT_IS_1B(&header) || VARATT_IS_1B_E(&header)))
		return (Sizes) {0};
	size = VARSIZE_ANY(&header);
	return (Sizes) {
		1 + size, TYPEALIGN(layout->unit, value_offset(layout, packed) + size)};
}

static inline void
restore_stripped(const RunsortLayout *layout, char *row, const char *packed,
				 Sizes sizes)
{
	Size size = sizes.packed - 1;
	Size offset = size > 0 ? value_offset(layout, packed) : 1;
	uint32 units = sizes.whole / layout->unit;

	row[0] = packed[0];
	memmove(row + offset, packed + 1, size);
	memset(row + 1, 0, offset - 1);
	memset(row + offset + size, 0, sizes.whole - offset - size);
	if (runsort_narrow_is_long(row))
		memcpy(row + layout->fixed_size, &units, sizeof(units));
}

static inline Size
length_size(uint32 length)
{
	return sizeof(uint16) + (length > PG_UINT16_MAX ? sizeof(uint32) : 0);
}

/* Where the bytes that are kept start.  A long length takes the key's place. */
static inline Size
kept_offset(uint32 length)
{
	return length > PG_UINT16_MAX ? MINIMAL_TUPLE_DATA_OFFSET :
									RUNSORT_KEY_PLACE_OFFSET;
}

static inline Size
packed_tuple_size(uint32 length)
{
	return length_size(length) + length - kept_offset(length);
}

static inline Size
pack_tuple(char *packed, const char *row)
{
	uint32 length = runsort_tuple_of(row)->t_len;
	uint16 short_length = length > PG_UINT16_MAX ? 0 : length;

	Assert(length_size(length) <= kept_offset(length));
	memcpy(packed, &short_length, sizeof(short_length));
	if (short_length == 0)
		memcpy(packed + sizeof(short_length), &length, sizeof(length));
	memmove(packed + length_size(length), row + kept_offset(length),
			length - kept_offset(length));
	return packed_tuple_size(length);
}

/* A packed tuple's t_len. */
static inline uint32
tuple_length(const char *packed)
{
	uint16 short_length;
	uint32 length;

	memcpy(&short_length, packed, sizeof(short_length));
	if (likely(short_length != 0))
		return short_length;
	memcpy(&length, packed + sizeof(short_length), sizeof(length));
	return length;
}

static inline void
unpack_tuple(char *row, const char *packed)
{
	uint32 length = tuple_length(packed);

	memmove(row + kept_offset(length), packed + length_size(length),
			length - kept_offset(length));
	memset(row, 0, kept_offset(length));
	((MinimalTuple) row)->t_len = length;
	for (Size at = length; at < MAXALIGN(length); at++)
		row[at] = 0;
}

static inline Sizes
measure_tuple(const char *packed, Size present)
{
	uint32 length;

	/* Any tuple has more bytes than the longer kind of length. */
	if (present < length_size(PG_UINT32_MAX))
		return (Sizes) {0};
	length = tuple_length(packed);
	if (unlikely(length < SizeofMinimalTupleHeader))
		return (Sizes) {0};
	return (Sizes) {packed_tuple_size(length), MAXALIGN(length)};
}

static inline Sizes
measure(const RunsortLayout *layout, const char *packed, Size present)
{
	if (layout->tuples)
		return measure_tuple(packed, present);
	if (present > 0 && is_stripped(layout, packed))
		return measure_stripped(layout, packed, present);
	return measure_narrow(layout, packed, present);
}

Size
runsort_pack(const RunsortLayout *layout, char *rows, Size size)
{
	const RunsortLayout shape = *layout;
	const char *unmoved = rows; /* rows that stay as they are move together */
	char *to = rows;

	for (const char *row = rows;
		 (row += skip_complete_rows(&shape, row, rows + size - row)) <
		 rows + size;)
	{
		Size row_size = runsort_row_size(&shape, row);
		bool stripped = is_stripped(&shape, row);

		if (shape.tuples || stripped || packed_fixed_size(&shape, row) != 0)
		{
			if (row > unmoved)
				memmove(to, unmoved, row - unmoved);
			to += row - unmoved;
			if (shape.tuples)
				to += pack_tuple(to, row);
			else if (stripped)
				to += strip_row(&shape, to, row);
			else
				to += pack_narrow(&shape, to, row, row_size);
			unmoved = row + row_size;
		}
		row += row_size;
	}
	memmove(to, unmoved, rows + size - unmoved);
	return to + (rows + size - unmoved) - rows;
}

RunsortUnpacked
runsort_unpack(const RunsortLayout *layout, char *rows, Size size, Size room)
{
	const RunsortLayout shape = *layout;
	RunsortUnpacked total = {0};
	char *from;

	for (;;)
	{
		Size skipped = skip_complete_rows(
			&shape, rows + total.consumed,
			Min(size - total.consumed, room - total.produced));
		Sizes sizes;

		total.consumed += skipped;
		total.produced += skipped;
		sizes = measure(&shape, rows + total.consumed, size - total.consumed);
		if (sizes.packed == 0 || sizes.packed > size - total.consumed ||
			sizes.whole > room - total.produced)
		{
			total.next_size = sizes.whole;
			break;
		}
		total.consumed += sizes.packed;
		total.produced += sizes.whole;
	}
	if (total.consumed == total.produced && !shape.tuples)
		return total;

	/* The rows catch up with their packed bytes just as those run out. */
	from =
		memmove(rows + total.produced - total.consumed, rows, total.consumed);
	for (char *row = rows; row < rows + total.produced;)
	{
		Size left = rows + total.produced - from;
		Size skipped = skip_complete_rows(&shape, from, left);
		Sizes sizes = skipped > 0 ? (Sizes) {skipped, skipped} :
									measure(&shape, from, left);

		if (shape.tuples)
			unpack_tuple(row, from);
		else if (is_stripped(&shape, from))
			restore_stripped(&shape, row, from, sizes);
		else if (sizes.packed == sizes.whole)
			memmove(row, from, sizes.whole);
		else
			unpack_narrow(&shape, row, from, sizes.whole);
		row += sizes.whole;
		from += sizes.packed;
	}
	return total;
}
