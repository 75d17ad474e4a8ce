/*
 * neighbours.c
 *	  Comparing each of an index's entries with the one before it.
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

typedef enum Method
{
	METHOD_COMPARE,
	METHOD_COMPARE_UNPACKED, /* the comparator would copy a short varlena */
	METHOD_SAME_INTEGER,	 /* for a proved key */
	METHOD_SAME_TEXT,		 /* likewise; as in texteq(), with no collator */
} Method;

typedef struct NeighbourKey
{
	Method method;
	SortSupport ssup;
} NeighbourKey;

struct RunsortNeighbours
{
	int nkeys;
	NeighbourKey keys[FLEXIBLE_ARRAY_MEMBER];
};

#define USUAL_LENGTH (2 * MAXIMUM_ALIGNOF)

/* Room for a short varlena with a full header. */
typedef union Unpacked
{
	char bytes[VARHDRSZ + VARATT_SHORT_MAX];
	int32 force_alignment;
} Unpacked;

static Method
choose_method(Relation index, int column, const RunsortKey *key, bool proved)
{
	Oid type = index->rd_opcintype[column];
	Oid collation = index->rd_indcollation[column];

	if (proved && runsort_key_is_plain_integer(key))
		return METHOD_SAME_INTEGER;
	if (proved && index->rd_opfamily[column] == TEXT_BTREE_FAM_OID &&
		type == TEXTOID && OidIsValid(collation) &&
		get_collation_isdeterministic(collation))
		return METHOD_SAME_TEXT;
	if (type == NUMERICOID || type == BITOID || type == VARBITOID)
		return METHOD_COMPARE_UNPACKED;
	return METHOD_COMPARE;
}

RunsortNeighbours *
runsort_neighbours_begin(Relation index, const RunsortSpool *spool)
{
	int nkeys = IndexRelationGetNumberOfKeyAttributes(index);
	RunsortNeighbours *neighbours = palloc(offsetof(RunsortNeighbours, keys) +
										   nkeys * sizeof(NeighbourKey));

	neighbours->nkeys = nkeys;
	for (int i = 0; i < nkeys; i++)
	{
		RunsortKey *key = runsort_key(spool->sort, i);

		neighbours->keys[i] = (NeighbourKey) {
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

	/* A constant size needs no call.  The tuple's buffer has room for it. */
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

static inline int
compare_values(const NeighbourKey *key, Datum a, Datum b)
{
	Unpacked rooms[2];

	switch (key->method)
	{
		case METHOD_COMPARE:
			break;
		case METHOD_COMPARE_UNPACKED:
			a = unpack(a, &rooms[0]);
			b = unpack(b, &rooms[1]);
			break;
		case METHOD_SAME_INTEGER:
			return a == b ? 0 : -1;
		case METHOD_SAME_TEXT:
			if (!runsort_is_plain_string(a) || !runsort_is_plain_string(b))
				break;
			return have_same_bytes(DatumGetPointer(a), DatumGetPointer(b)) ? 0 :
																			 -1;
	}
	return ApplySortComparator(a, false, b, false, key->ssup);
}

int
runsort_neighbours_compare(RunsortNeighbours *neighbours,
						   const RunsortIndexEntry *earlier,
						   const RunsortIndexEntry *later)
{
	for (int i = 0; i < neighbours->nkeys; i++)
	{
		const NeighbourKey *key = &neighbours->keys[i];
		int result;

		if (unlikely(earlier->isnull[i] || later->isnull[i]))
			result = ApplySortComparator(0, earlier->isnull[i], 0,
										 later->isnull[i], key->ssup);
		else
			result = compare_values(key, earlier->values[i], later->values[i]);
		if (result != 0)
			return result;
	}
	return 0;
}
