/*
 * row.c
 *	  Laying out rows, and the parts of row.h that need not be inline.
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "catalog/pg_type.h"
#include "port/pg_bitutils.h"
#include "utils/expandeddatum.h"
#include "utils/memutils.h"

#include "engine/row/row.h"

/*
 * Fixed-width columns other than keys join the fixed part if that makes all
 * rows one size, and wastes no more on NULLs than a tuple's header would take.
 */
#define MAX_FIXED_PAYLOAD 8

/* The groups of columns, in the order of storage. */
typedef enum Placement
{
	PLACE_FIXED_BY_VALUE, /* first, as they need no padding */
	PLACE_FIXED_BY_REFERENCE,
	PLACE_VARIABLE_KEY,
	PLACE_VARIABLE_PAYLOAD,
} Placement;

static Placement
placement_of(Form_pg_attribute attribute, bool is_key, bool variable)
{
	if (!is_key && variable)
		return PLACE_VARIABLE_PAYLOAD;
	if (attribute->attlen < 0)
		return PLACE_VARIABLE_KEY;
	return attribute->attbyval ? PLACE_FIXED_BY_VALUE :
								 PLACE_FIXED_BY_REFERENCE;
}

static void
append_column(RunsortLayout *layout, Form_pg_attribute attribute, int index,
			  bool fixed)
{
	RunsortColumn *column = layout->end++;
	int null_bit = index + (layout->variable ? RUNSORT_ROW_SIZE_BITS : 0);

	*column = (RunsortColumn) {
		.index = index,
		.null_byte = null_bit / BITS_PER_BYTE,
		.null_mask = 1 << (null_bit % BITS_PER_BYTE),
		.length = attribute->attlen,
		.align =
			attribute->attbyval ? 1 : att_align_nominal(1, attribute->attalign),
		.by_value = attribute->attbyval,
		.packable = attribute->attstorage != TYPSTORAGE_PLAIN,
	};
	if (column->by_value)
		column->spare_bits = 64 - column->length * BITS_PER_BYTE;
	if (column->length < 0)
		layout->unsized[layout->nunsized++] = column;
	layout->unit = Max(layout->unit, column->align);

	if (fixed)
	{
		column->offset = (int) TYPEALIGN(column->align, layout->fixed_size);
		layout->fixed_size = column->offset + column->length;
		layout->fixed_end = layout->end;
	}
	else
		layout->sized_max += Max(column->length, 0) + column->align - 1;
}

void
runsort_layout_init(RunsortLayout *layout, TupleDesc desc,
					const RunsortKeyDef *keys, int nkeys)
{
	int ncolumns = desc->natts;
	bool *is_key = palloc0(ncolumns * sizeof(bool));
	int payload = 0;
	int header_bits;

	memset(layout, 0, sizeof(*layout));
	for (int i = 0; i < nkeys; i++)
		is_key[keys[i].column] = true;
	for (int i = 0; i < ncolumns; i++)
	{
		int length = TupleDescAttr(desc, i)->attlen;

		payload += is_key[i] ? 0 : length;
		if (length < 0 || payload > MAX_FIXED_PAYLOAD)
			layout->variable = true;
	}

	header_bits = ncolumns + (layout->variable ? RUNSORT_ROW_SIZE_BITS : 0);
	layout->header_size = (header_bits + BITS_PER_BYTE - 1) / BITS_PER_BYTE;
	layout->fixed_size = layout->header_size;
	layout->unit = layout->variable ? 4 : 1;
	layout->columns = palloc(ncolumns * sizeof(RunsortColumn));
	layout->fixed_end = layout->end = layout->columns;
	layout->unsized = palloc(ncolumns * sizeof(RunsortColumn *));

	for (Placement place = 0; place <= PLACE_VARIABLE_PAYLOAD; place++)
	{
		for (int i = 0; i < ncolumns; i++)
		{
			Form_pg_attribute attribute = TupleDescAttr(desc, i);

			if (placement_of(attribute, is_key[i], layout->variable) == place)
				append_column(layout, attribute, i, place < PLACE_VARIABLE_KEY);
		}
	}

	if (layout->variable)
	{
		layout->unit_bits = pg_leftmost_one_pos32(layout->unit);
		layout->sized_max += layout->fixed_size + sizeof(uint32) + layout->unit;
	}
	else
	{
		layout->unit = TYPEALIGN(layout->unit, layout->fixed_size);
		layout->sized_max = layout->unit;
	}
	pfree(is_key);
}

RunsortColumn *
runsort_layout_column(RunsortLayout *layout, int index)
{
	RunsortColumn *column = layout->columns;

	while (column->index != index)
		column++;
	return column;
}

void
runsort_layout_forget_nulls(RunsortLayout *layout)
{
	for (RunsortColumn *column = layout->columns; column < layout->end;
		 column++)
		column->has_nulls = false;
}

/* The most that the values with no fixed length take, without padding. */
Size
runsort_row_unsized_max(const RunsortLayout *layout, const Datum *values,
						const bool *isnull)
{
	Size total = 0;

	for (int i = 0; i < layout->nunsized; i++)
	{
		const RunsortColumn *column = layout->unsized[i];
		const char *value = DatumGetPointer(values[column->index]);

		if (isnull[column->index])
			continue;
		if (unlikely(column->length != -1))
			total += strlen(value) + 1;
		else if (unlikely(VARATT_IS_EXTERNAL_EXPANDED(value)))
			total += EOH_get_flat_size(DatumGetEOHP(values[column->index]));
		else
			total += VARSIZE_ANY(value);
	}

	/* Core cannot form such a tuple either. */
	if (unlikely(!AllocSizeIsValid(total)))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("row is too big: size %zu, maximum size %zu", total,
					   MaxAllocSize));
	return total;
}

/* Store a value passed by reference, by the rules of heap_fill_tuple(). */
char *
runsort_row_store_reference(const RunsortColumn *column, char *to, Datum value)
{
	const char *from = DatumGetPointer(value);
	Size size;

	if (column->length == -1)
	{
		if (VARATT_IS_1B(from) && likely(!VARATT_IS_EXTERNAL_EXPANDED(from)))
		{
			size = VARSIZE_ANY(from);
			memcpy(to, from, size);
			return to + size;
		}
		if (column->packable && VARATT_CAN_MAKE_SHORT(from))
		{
			size = VARATT_CONVERTED_SHORT_SIZE(from);
			SET_VARSIZE_SHORT(to, size);
			memcpy(to + VARHDRSZ_SHORT, VARDATA(from), size - VARHDRSZ_SHORT);
			return to + size;
		}
	}

	memset(to, 0, MAXIMUM_ALIGNOF);
	to = (char *) TYPEALIGN(column->align, to);
	if (column->length > 0)
		size = column->length;
	else if (column->length == -2)
		size = strlen(from) + 1;
	else if (!VARATT_IS_EXTERNAL(from))
		size = VARSIZE(from);
	else
	{
		size = EOH_get_flat_size(DatumGetEOHP(value));
		EOH_flatten_into(DatumGetEOHP(value), to, size);
		return to + size;
	}
	memcpy(to, from, size);
	return to + size;
}

/* Find a value in the variable part by stepping over those before it. */
Datum
runsort_row_find_value(const RunsortLayout *layout, const RunsortColumn *column,
					   const char *row)
{
	const char *position = runsort_row_variable_part(layout, row);

	for (const RunsortColumn *earlier = layout->fixed_end; earlier < column;
		 earlier++)
	{
		if (!runsort_row_is_null(earlier, row))
			(void) runsort_row_next_value(earlier, &position);
	}
	return runsort_row_next_value(column, &position);
}
