/*
 * enum.c
 *	  Exact keys for enums.
 *
 * The first value reveals the type, whose labels are then put in order by the
 * comparator, and numbered.  That list may lack labels that were added lately,
 * even before the sort began.  Those are declined.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_enum.h"
#include "common/hashfn.h"
#include "utils/catcache.h"
#include "utils/syscache.h"

#include "key/codecs.h"

typedef struct Label
{
	Oid oid;
	char status; /* for simplehash */
	uint64 word;
} Label;

#define SH_PREFIX labels
#define SH_ELEMENT_TYPE Label
#define SH_KEY_TYPE Oid
#define SH_KEY oid
#define SH_HASH_KEY(table, key) murmurhash32(key)
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static int
compare_labels(const void *a, const void *b, void *arg)
{
	SortSupport ssup = arg;

	return ssup->comparator(ObjectIdGetDatum(*(const Oid *) a),
							ObjectIdGetDatum(*(const Oid *) b), ssup);
}

/* The labels of the type that "sample" is one of: none, if it is unknown. */
static labels_hash *
load_labels(SortSupport ssup, Datum sample)
{
	Oid type = GetSysCacheOid1(ENUMOID, Anum_pg_enum_enumtypid, sample);
	CatCList *list =
		SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));
	int count = list->n_members;
	Oid *oids = palloc(count * sizeof(Oid));
	labels_hash *labels = labels_create(ssup->ssup_cxt, 2 * count, NULL);
	bool found;

	for (int i = 0; i < count; i++)
		oids[i] = ((Form_pg_enum) GETSTRUCT(&list->members[i]->tuple))->oid;
	ReleaseSysCacheList(list);

	qsort_arg(oids, count, sizeof(Oid), compare_labels, ssup);
	for (int i = 0; i < count; i++)
		labels_insert(labels, oids[i], &found)->word = i;
	pfree(oids);
	return labels;
}

static RunsortEncoded
encode_enum(RunsortKey *key, const Datum *values, int count, Size offset,
			uint64 *words)
{
	if (key->state == NULL && count > 0)
		key->state = load_labels(&key->ssup, values[0]);

	for (int i = 0; i < count; i++)
	{
		Label *label = labels_lookup(key->state, DatumGetObjectId(values[i]));

		if (unlikely(label == NULL))
			return RUNSORT_KEYS_DECLINED;
		words[i] = offset == 0 ? label->word : 0;
	}
	return RUNSORT_KEYS_END;
}

const RunsortCodec runsort_codec_enum = {
	.encode = encode_enum,
	.kind = RUNSORT_KEY_EXACT,
};
