/*
 * item.c
 *	  Forming index tuples from the sort's rows.
 */
#include "postgres.h"

#include "btree/item.h"

void
runsort_item_layout(RunsortIndexLayout *layout, TupleDesc desc)
{
	layout->desc = desc;
	layout->ncolumns = desc->natts;
	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(desc, i);

		layout->columns[i] = (RunsortIndexColumn) {
			.length = attribute->attlen,
			.alignment = att_align_nominal(1, attribute->attalign),
			.by_value = attribute->attbyval,
		};
	}
}

/* Write the bitmap of values present.  Returns where the values start. */
static Size
store_null_bitmap(RunsortItem *item, int ncolumns)
{
	Size data_offset = IndexInfoFindDataOffset(INDEX_NULL_MASK);
	bits8 *bitmap = (bits8 *) item->data.bytes + sizeof(IndexTupleData);

	memset(bitmap, 0, data_offset - sizeof(IndexTupleData));
	for (int i = 0; i < ncolumns; i++)
	{
		if (!item->isnull[i])
			bitmap[i / BITS_PER_BYTE] |= 1 << (i % BITS_PER_BYTE);
	}
	return data_offset;
}

/* Zero the padding after "offset".  Too much is cheaper than just enough. */
static inline Size
pad(char *bytes, Size offset, int alignment)
{
	memset(bytes + offset, 0, MAXIMUM_ALIGNOF);
	return TYPEALIGN(alignment, offset);
}

/* Form all of the tuple but its TID. */
void
runsort_item_form_any(RunsortItem *item, const RunsortIndexLayout *layout)
{
	char *bytes = item->data.bytes;
	Size offset = sizeof(IndexTupleData);
	uint16 flags = 0;

	for (int i = 0; i < layout->ncolumns; i++)
		flags |= item->isnull[i] ? INDEX_NULL_MASK : 0;
	if (flags != 0)
		offset = store_null_bitmap(item, layout->ncolumns);

	for (int i = 0; i < layout->ncolumns; i++)
	{
		RunsortIndexColumn column = layout->columns[i];
		Pointer value = DatumGetPointer(item->values[i]);
		Size length;

		if (item->isnull[i])
			continue;

		Assert(column.length != -1 || !VARATT_IS_EXTERNAL(value));
		length = att_addlength_pointer(0, column.length, value);
		if (column.length < 0)
			flags |= INDEX_VAR_MASK;
		if (column.length == -1 && VARATT_IS_SHORT(value))
			column.alignment = 1;

		offset = pad(bytes, offset, column.alignment);
		if (unlikely(MAXALIGN(offset + length) > INDEX_SIZE_MASK))
		{
			/* Core words this error. */
			index_form_tuple(layout->desc, item->values, item->isnull);
			elog(ERROR, "oversized index row was not rejected");
		}

		if (column.by_value)
			store_att_byval(bytes + offset, item->values[i], column.length);
		else
			memcpy(bytes + offset, value, length);
		offset += length;
	}
	item->data.tuple.t_info = flags | pad(bytes, offset, MAXIMUM_ALIGNOF);
}
