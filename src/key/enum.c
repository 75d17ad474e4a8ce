/*
 * enum.c
 *	  Exact keys for enums.
 *
 * The first value reveals the type, whose labels are then put in order by the
 * comparator and spread evenly over the range of a word.  A key never changes
 * after that: a label added during the sort goes midway between its neighbours.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_enum.h"
#include "common/hashfn.h"
#include "port/pg_bitutils.h"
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

static Oid
type_of_label(Oid oid)
{
	Oid type =
		GetSysCacheOid1(ENUMOID, Anum_pg_enum_enumtypid, ObjectIdGetDatum(oid));

	if (!OidIsValid(type))
		ereport(ERROR, (errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
						errmsg("invalid internal value for enum: %u", oid)));
	return type;
}

static labels_hash *
load_labels(SortSupport ssup, Oid type)
{
	CatCList *list =
		SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));
	int count = list->n_members;
	int shift = 63 - pg_leftmost_one_pos32(count + 1);
	Oid *oids = palloc(count * sizeof(Oid));
	labels_hash *labels = labels_create(ssup->ssup_cxt, 2 * count, NULL);
	bool found;

	for (int i = 0; i < count; i++)
		oids[i] = ((Form_pg_enum) GETSTRUCT(&list->members[i]->tuple))->oid;
	ReleaseSysCacheList(list);

	qsort_arg(oids, count, sizeof(Oid), compare_labels, ssup);
	for (int i = 0; i < count; i++)
		labels_insert(labels, oids[i], &found)->word = (uint64) (i + 1)
													   << shift;
	pfree(oids);
	return labels;
}

static pg_noinline Label *
add_label(labels_hash *labels, SortSupport ssup, Oid oid)
{
	uint64 below = 0;
	uint64 above = PG_UINT64_MAX;
	labels_iterator iterator;
	Label *label;
	bool found;

	labels_start_iterate(labels, &iterator);
	while ((label = labels_iterate(labels, &iterator)) != NULL)
	{
		if (compare_labels(&label->oid, &oid, ssup) < 0)
			below = Max(below, label->word);
		else
			above = Min(above, label->word);
	}

	/* It takes some fifty new labels in one gap, all seen by one statement. */
	if (above - below < 2)
		ereport(ERROR,
				(errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				 errmsg("could not sort an enum that keeps gaining labels")));

	label = labels_insert(labels, oid, &found);
	label->word = below + (above - below) / 2;
	return label;
}

static bool
encode_enum(RunsortKey *key, const Datum *values, int count, Size offset,
			uint64 *words)
{
	if (key->state == NULL && count > 0)
		key->state =
			load_labels(&key->ssup, type_of_label(DatumGetObjectId(values[0])));

	for (int i = 0; i < count; i++)
	{
		Oid oid = DatumGetObjectId(values[i]);
		Label *label = labels_lookup(key->state, oid);

		if (unlikely(label == NULL))
			label = add_label(key->state, &key->ssup, oid);
		words[i] = offset == 0 ? label->word : 0;
	}
	return false;
}

const RunsortCodec runsort_codec_enum = {
	.encode = encode_enum,
	.exact = true,
};
