/*
 * layout.c
 *	  Laying out rows.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "port/pg_bitutils.h"
#include "utils/expandeddatum.h"
#include "utils/memutils.h"

#include "engine/row/layout.h"

/*
 * Fixed-width columns other than keys join the fixed part if that makes all
 * rows one size, and wastes no more on NULLs than a tuple's header would take.
 */
#define MAX_FIXED_PAYLOAD 8

/* The groups of a narrow row's columns, in the order of storage. */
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

static RunsortColumn *
append_column(RunsortLayout *layout, Form_pg_attribute attribute, int index)
{
	RunsortColumn *column = layout->end++;

	*column = (RunsortColumn) {
		.index = index,
		.in_data = -1,
		.length = attribute->attlen,
		.align = attribute->attbyval && !layout->tuples ?
					 1 :
					 att_align_nominal(1, attribute->attalign),
		.by_value = attribute->attbyval,
		.packable = attribute->attstorage != TYPSTORAGE_PLAIN,
	};
	if (column->by_value)
		column->spare_bits = 64 - column->length * BITS_PER_BYTE;
	if (column->length < 0)
		layout->unsized[layout->nunsized++] = column;
	layout->unit = Max(layout->unit, column->align);
	layout->sized_max += Max(column->length, 0) + column->align - 1;
	return column;
}

static void
place_narrow_column(RunsortLayout *layout, RunsortColumn *column, bool fixed)
{
	int null_bit =
		column->index + (layout->variable ? RUNSORT_NARROW_SIZE_BITS : 0);

	column->null_byte = (int16) (null_bit / BITS_PER_BYTE);
	column->null_mask = 1 << (null_bit % BITS_PER_BYTE);
	if (fixed)
	{
		column->offset = (int) TYPEALIGN(column->align, layout->fixed_size);
		layout->fixed_size = column->offset + column->length;
		layout->fixed_end = layout->end;
	}
}

static void
lay_out_narrow(RunsortLayout *layout, TupleDesc desc, const RunsortKeyDef *keys)
{
	int ncolumns = desc->natts;
	bool *is_key = palloc0(ncolumns * sizeof(bool));
	int payload = 0;
	int header_bits;

	for (int i = 0; i < layout->nkeys; i++)
		is_key[keys[i].column] = true;
	for (int i = 0; i < ncolumns; i++)
	{
		int length = TupleDescAttr(desc, i)->attlen;

		payload += is_key[i] ? 0 : length;
		if (length < 0 || payload > MAX_FIXED_PAYLOAD)
			layout->variable = true;
	}

	header_bits = ncolumns + (layout->variable ? RUNSORT_NARROW_SIZE_BITS : 0);
	layout->header_size = (header_bits + BITS_PER_BYTE - 1) / BITS_PER_BYTE;
	layout->fixed_size = layout->header_size;
	layout->unit = layout->variable ? 4 : 1;

	for (Placement place = 0; place <= PLACE_VARIABLE_PAYLOAD; place++)
	{
		for (int i = 0; i < ncolumns; i++)
		{
			Form_pg_attribute attribute = TupleDescAttr(desc, i);

			if (placement_of(attribute, is_key[i], layout->variable) == place)
				place_narrow_column(layout, append_column(layout, attribute, i),
									place < PLACE_VARIABLE_KEY);
		}
	}

	if (layout->variable)
		layout->sized_max +=
			layout->header_size + sizeof(uint32) + layout->unit;
	else
	{
		layout->unit = TYPEALIGN(layout->unit, layout->fixed_size);
		layout->sized_max = layout->unit;
	}
	pfree(is_key);
}

static void
lay_out_tuple(RunsortLayout *layout, TupleDesc desc, int ncolumns)
{
	int end = 0;

	layout->variable = true;
	layout->unit = MAXIMUM_ALIGNOF;
	layout->sized_max =
		MAXALIGN(SizeofMinimalTupleHeader + BITMAPLEN(ncolumns)) +
		MAXIMUM_ALIGNOF;
	for (int i = 0; i < ncolumns; i++)
	{
		RunsortColumn *column =
			append_column(layout, TupleDescAttr(desc, i), i);

		if (layout->nunsized == 0)
		{
			column->in_data = (int) TYPEALIGN(column->align, end);
			end = column->in_data + column->length;
		}
	}
}

static RunsortColumn *
find_column(const RunsortLayout *layout, int index)
{
	RunsortColumn *column = layout->columns + (layout->tuples ? index : 0);

	while (column->index != index)
		column++;
	return column;
}

void
runsort_layout_init(RunsortLayout *layout, RunsortRowForm form, TupleDesc desc,
					const RunsortKeyDef *keys, int nkeys)
{
	int ncolumns = form == RUNSORT_GIVEN_TUPLES ? 0 : desc->natts;

	for (int i = 0; i < nkeys; i++)
		ncolumns = Max(ncolumns, keys[i].column + 1);

	*layout = (RunsortLayout) {
		.columns = palloc(ncolumns * sizeof(RunsortColumn)),
		.keys = palloc((nkeys + ncolumns) * sizeof(RunsortColumn *)),
		.nkeys = nkeys,
		.tuples = form != RUNSORT_NARROW_ROWS,
	};
	layout->fixed_end = layout->end = layout->columns;
	layout->unsized = layout->keys + nkeys;

	if (layout->tuples)
		lay_out_tuple(layout, desc, ncolumns);
	else
		lay_out_narrow(layout, desc, keys);
	layout->unit_bits = pg_leftmost_one_pos32(layout->unit);

	for (int i = 0; i < nkeys; i++)
		layout->keys[i] = find_column(layout, keys[i].column);
}

void
runsort_layout_forget_nulls(RunsortLayout *layout)
{
	for (int i = 0; i < layout->nkeys; i++)
		layout->keys[i]->has_nulls = false;
	for (RunsortColumn *column = layout->columns;
		 !layout->tuples && column < layout->end; column++)
		column->has_nulls = false;
}

/* The most that the values with no fixed length take, without padding. */
Size
runsort_layout_unsized_max(const RunsortLayout *layout, const Datum *values,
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
