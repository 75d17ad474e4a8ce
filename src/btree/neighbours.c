/*
 * neighbours.c
 *	  Comparing each of an index's items with the one before it.
 *
 * One comparison both proves the order and finds duplicates.  It takes the keys
 * from first to last, as a sort does, since a later one may have no comparator.
 * The sort has already proved some leading keys, and of those we ask only
 * whether they tie.
 *
 * The comparator decides what is equal.  An operator class's "equalimage"
 * promise is no substitute: bpchar makes it, and yet 'a' equals 'a '.
 */
#include "postgres.h"

#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "btree/neighbours.h"
#include "key/bytes.h"

#define USUAL_LENGTH (RUNSORT_ROW_SLACK / 2)

/* Room for a short varlena with a full header. */
typedef union Unpacked
{
	char bytes[VARHDRSZ + VARATT_SHORT_MAX];
	int32 force_alignment;
} Unpacked;

static RunsortNeighbourMethod
choose_method(Relation index, int column, const RunsortKey *key, bool proved)
{
	Oid type = index->rd_opcintype[column];
	Oid collation = index->rd_indcollation[column];

	if (proved && key->kind == RUNSORT_KEY_INTEGER)
		return RUNSORT_BY_SAME_BITS;
	if (proved && index->rd_opfamily[column] == TEXT_BTREE_FAM_OID &&
		type == TEXTOID && OidIsValid(collation) &&
		get_collation_isdeterministic(collation))
		return RUNSORT_BY_SAME_TEXT;
	if (type == NUMERICOID || type == BITOID || type == VARBITOID)
		return RUNSORT_BY_UNPACKING;
	return RUNSORT_BY_COMPARATOR;
}

RunsortNeighbours *
runsort_neighbours_begin(Relation index, const RunsortSpool *spool)
{
	int nkeys = IndexRelationGetNumberOfKeyAttributes(index);
	RunsortNeighbours *neighbours = palloc(offsetof(RunsortNeighbours, keys) +
										   nkeys * sizeof(RunsortNeighbourKey));

	neighbours->nkeys = nkeys;
	for (int i = 0; i < nkeys; i++)
	{
		RunsortKey *key = runsort_key(spool->sort, i);

		neighbours->keys[i] = (RunsortNeighbourKey) {
			choose_method(index, i, key, i < spool->proved_keys), &key->ssup};
	}
	return neighbours;
}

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

	/* A constant size needs no call.  Rows and items have slack for it. */
	if (likely(length <= USUAL_LENGTH))
		memcpy(VARDATA(room->bytes), VARDATA_SHORT(stored), USUAL_LENGTH);
	else
		memcpy(VARDATA(room->bytes), VARDATA_SHORT(stored), length);
	return PointerGetDatum(room->bytes);
}

static inline bool
have_same_bytes(const char *a, const char *b)
{
	return VARSIZE_ANY_EXHDR(a) == VARSIZE_ANY_EXHDR(b) &&
		   memcmp(VARDATA_ANY(a), VARDATA_ANY(b), VARSIZE_ANY_EXHDR(a)) == 0;
}

int
runsort_neighbours_compare_unpacked(SortSupport ssup, Datum a, Datum b)
{
	Unpacked rooms[2];

	return ApplySortComparator(unpack(a, &rooms[0]), false,
							   unpack(b, &rooms[1]), false, ssup);
}

int
runsort_neighbours_compare_text(SortSupport ssup, Datum a, Datum b)
{
	if (runsort_is_plain_string(a) && runsort_is_plain_string(b))
		return have_same_bytes(DatumGetPointer(a), DatumGetPointer(b)) ? 0 : -1;
	return ApplySortComparator(a, false, b, false, ssup);
}
