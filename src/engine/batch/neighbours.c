/*
 * neighbours.c
 *	  The comparisons of neighbours that take a call.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "engine/batch/neighbours.h"

#define USUAL_LENGTH (RUNSORT_ROW_SLACK / 2)

/* Room for a short varlena with a full header. */
typedef union Unpacked
{
	char bytes[VARHDRSZ + VARATT_SHORT_MAX];
	int32 force_alignment;
} Unpacked;

static inline Datum
unpack(Datum value, Unpacked *room)
{
	const char *stored = DatumGetPointer(value);
	Size length;

	if (!VARATT_IS_SHORT(stored))
		return value;
	Assert(!VARATT_IS_EXTERNAL(stored));
	length = VARSIZE_SHORT(stored) - VARHDRSZ_SHORT;
	SET_VARSIZE(room->bytes, VARHDRSZ + length);

	/* A constant size needs no call.  Rows have slack for it. */
	if (likely(length <= USUAL_LENGTH))
		memcpy(VARDATA(room->bytes), VARDATA_SHORT(stored), USUAL_LENGTH);
	else
		memcpy(VARDATA(room->bytes), VARDATA_SHORT(stored), length);
	return PointerGetDatum(room->bytes);
}

/* Would the comparator copy a short varlena to the heap? */
static inline bool
wants_full_header(const RunsortKeyDef *def)
{
	return def->type == NUMERICOID || def->type == BITOID ||
		   def->type == VARBITOID;
}

static inline RunsortRelation
relate_for_index(RunsortOrderKey *key, Datum earlier, Datum later)
{
	RunsortEqualityMethod method = key->equality->method;
	Unpacked rooms[2];
	int result;

	if (!key->unproved &&
		(method == RUNSORT_EQUAL_BY_BITS ||
		 (method == RUNSORT_EQUAL_BY_BYTES &&
		  runsort_is_plain_string(earlier) && runsort_is_plain_string(later))))
		return RUNSORT_NEW_GROUP;

	if (wants_full_header(&key->def))
	{
		earlier = unpack(earlier, &rooms[0]);
		later = unpack(later, &rooms[1]);
	}
	result = ApplySortComparator(earlier, false, later, false, &key->key.ssup);
	if (result == 0)
		return RUNSORT_EQUAL;
	return result < 0 ? RUNSORT_NEW_GROUP : RUNSORT_OUT_OF_ORDER;
}

RunsortRelation
runsort_neighbours_ask(RunsortOrder *order, RunsortOrderKey *key, Datum earlier,
					   Datum later)
{
	RunsortRelation relation;

	Assert(CurrentMemoryContext == order->call_context);
	if (key->def.for_index)
		relation = relate_for_index(key, earlier, later);
	else if (runsort_equality_call(key->equality, earlier, later))
		relation = RUNSORT_EQUAL;
	else
		relation = RUNSORT_NEW_GROUP;
	runsort_call_memory_trim(order->call_context);
	return relation;
}
