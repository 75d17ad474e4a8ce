/*
 * column.c
 *	  Storing the values that are not simply copied.
 */
#include "postgres.h"

#include "utils/expandeddatum.h"

#include "engine/row/column.h"

/* Store a value passed by reference, by the rules of heap_fill_tuple(). */
char *
runsort_column_store_reference(const RunsortColumn *column, char *to,
							   Datum value)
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
