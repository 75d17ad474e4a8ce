/*
 * enum.c
 *	  Exact keys for enums.
 *
 * Labels with even OIDs are in the order of those, as core's comparator also
 * assumes, and so are their own keys.  Most enums have no others.  A label that
 * was added where no even OID was free has an odd one.  Its key is that of the
 * last even label before it, and then its place among the odd ones after that.
 *
 * A connection keeps those places until any enum changes.  A sort takes a copy,
 * so that its keys stay the same, and declines labels that are added later.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_enum.h"
#include "utils/catcache.h"
#include "utils/inval.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "key/codecs.h"

/* Fewer values than this are compared sooner than their labels are looked up */
#define MIN_VALUES_PLACED 64

/* Places go right below the OID, so that few bits of a key vary. */
#define PLACE_BITS 12
#define OID_SHIFT 32

typedef struct OddLabel
{
	Oid oid;
	uint64 word;
} OddLabel;

/* The odd labels of one type, in the order of their OIDs. */
typedef struct OddLabels
{
	struct OddLabels *next;
	Oid last_even;
	int count;
	OddLabel labels[FLEXIBLE_ARRAY_MEMBER];
} OddLabels;

typedef struct EnumState
{
	int64 values_seen;
	const OddLabels *odd; /* NULL until they are needed, and earned */
} EnumState;

static OddLabels *known_types = NULL;

static inline bool
is_odd(Oid label)
{
	return (label & 1) != 0;
}

static inline uint64
even_word(Oid label)
{
	return (uint64) label << OID_SHIFT;
}

static inline Size
size_of_labels(int count)
{
	return offsetof(OddLabels, labels) + count * sizeof(OddLabel);
}

static OddLabels *
copy_labels(const OddLabels *odd, MemoryContext context)
{
	Size size = size_of_labels(odd->count);

	return memcpy(MemoryContextAlloc(context, size), odd, size);
}

static inline const OddLabel *
find_label(const OddLabels *odd, Oid oid)
{
	const OddLabel *first = odd->labels;

	if (odd->count == 0)
		return NULL;
	for (int count = odd->count; count > 1; count -= count / 2)
		first += first[count / 2].oid <= oid ? count / 2 : 0;
	return first->oid == oid ? first : NULL;
}

static int
compare_by_order(const void *a, const void *b, void *type)
{
	return compare_values_of_enum(type, ((const OddLabel *) a)->oid,
								  ((const OddLabel *) b)->oid);
}

static int
compare_by_oid(const void *a, const void *b)
{
	Oid x = ((const OddLabel *) a)->oid;
	Oid y = ((const OddLabel *) b)->oid;

	return (x > y) - (x < y);
}

/* The odd labels of the type that "sample" is one of: none, if it is unknown */
static OddLabels *
place_labels(Oid sample)
{
	Oid type = GetSysCacheOid1(ENUMOID, Anum_pg_enum_enumtypid,
							   ObjectIdGetDatum(sample));
	CatCList *list =
		SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));
	int count = list->n_members;
	OddLabels *odd = palloc0(size_of_labels(count));
	OddLabel *labels = odd->labels;
	Oid even = InvalidOid;
	uint64 place = 0;

	for (int i = 0; i < count; i++)
		labels[i].oid =
			((Form_pg_enum) GETSTRUCT(&list->members[i]->tuple))->oid;
	ReleaseSysCacheList(list);
	if (count > 1)
		qsort_arg(labels, count, sizeof(OddLabel), compare_by_order,
				  lookup_type_cache(type, 0));

	for (int i = 0; i < count; i++)
	{
		if (!is_odd(labels[i].oid))
		{
			even = labels[i].oid;
			place = 0;
		}
		else if (++place < 1 << PLACE_BITS)
			labels[odd->count++] = (OddLabel) {
				labels[i].oid,
				even_word(even) | place << (OID_SHIFT + 1 - PLACE_BITS)};
	}
	odd->last_even = even;
	qsort(labels, odd->count, sizeof(OddLabel), compare_by_oid);
	return odd;
}

/* The OID of a label that is gone may be given to another. */
static void
forget_types(Datum arg, int cache, uint32 hash)
{
	while (known_types != NULL)
	{
		OddLabels *odd = known_types;

		known_types = odd->next;
		pfree(odd);
	}
}

static void
remember_type(const OddLabels *odd)
{
	static bool is_watching = false;
	OddLabels *kept;

	if (!is_watching)
		CacheRegisterSyscacheCallback(ENUMOID, forget_types, 0);
	is_watching = true;

	kept = copy_labels(odd, CacheMemoryContext);
	kept->next = known_types;
	known_types = kept;
}

/* A copy of the odd labels of the type that "sample" is one of. */
static pg_noinline const OddLabels *
get_labels(Oid sample, MemoryContext context)
{
	OddLabels *odd;
	OddLabels *copy;

	for (odd = known_types; odd != NULL; odd = odd->next)
	{
		if (find_label(odd, sample) != NULL)
			return copy_labels(odd, context);
	}

	odd = place_labels(sample);
	if (find_label(odd, sample) != NULL)
		remember_type(odd);
	copy = copy_labels(odd, context);
	pfree(odd);
	return copy;
}

static RunsortEncoded
encode_enum(RunsortKey *key, const Datum *values, int count, Size offset,
			uint64 *words)
{
	EnumState *state = key->state;

	if (unlikely(state == NULL))
		key->state = state =
			MemoryContextAllocZero(key->ssup.ssup_cxt, sizeof(EnumState));
	state->values_seen += count;

	for (int i = 0; i < count; i++)
	{
		Oid oid = DatumGetObjectId(values[i]);
		const OddLabel *label;

		/* A new even label may have been put before an odd one at the end. */
		if (unlikely(state->odd != NULL && oid > state->odd->last_even &&
					 !is_odd(oid)))
			return RUNSORT_KEYS_DECLINED;
		if (offset > 0 || !is_odd(oid))
		{
			words[i] = offset == 0 ? even_word(oid) : 0;
			continue;
		}

		if (state->odd == NULL && state->values_seen >= MIN_VALUES_PLACED)
			state->odd = get_labels(oid, key->ssup.ssup_cxt);
		label = state->odd != NULL ? find_label(state->odd, oid) : NULL;
		if (label == NULL)
			return RUNSORT_KEYS_DECLINED;
		words[i] = label->word;
	}
	return RUNSORT_KEYS_END;
}

/* As a part of a guessed key, it earns its labels while the others learn. */
static bool
learn_enum(RunsortKey *key, const Datum *values, int count)
{
	uint64 word;

	for (int i = 0; i < count; i++)
		(void) encode_enum(key, &values[i], 1, 0, &word);
	return false;
}

const RunsortCodec runsort_codec_enum = {
	.encode = encode_enum,
	.learn = learn_enum,
	.kind = RUNSORT_KEY_EXACT,
};
