/*
 * container.c
 *	  Guessed keys for arrays and ranges.
 *
 * The guess is the key of the leading part: an array's first element, or a
 * range's lower bound.  One operator class serves all arrays and one all
 * ranges, so the part's type is known only from the first value.
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/rangetypes.h"
#include "utils/typcache.h"

#include "key/codecs.h"

/* Every word costs a detoasting, and shared ones cannot be skipped. */
#define MAX_PART_BYTES 32

typedef struct Container
{
	TypeCacheEntry *type; /* of the array's elements, or of the range */
	RunsortKey part;
} Container;

typedef enum PartKind
{
	PART_LOWEST, /* there is none, and the value sorts first */
	PART_PRESENT,
	PART_HIGHEST
} PartKind;

/* The methods of one kind of container, which get detoasted values. */
typedef struct ContainerKind
{
	void (*describe)(Container *container, void *value, Oid collation);
	PartKind (*leading_part)(TypeCacheEntry *type, void *value, Datum *part);
} ContainerKind;

static void
set_up_part(RunsortKey *part, Oid compare, Oid collation)
{
	/* The container's comparator will raise the error. */
	if (!OidIsValid(compare))
		return;

	part->ssup.ssup_cxt = CurrentMemoryContext;
	part->ssup.ssup_collation = collation;
	PrepareSortSupportComparisonShim(compare, &part->ssup);
	part->codec = runsort_codec_for(compare, collation);
}

static void
describe_array(Container *container, void *value, Oid collation)
{
	container->type = lookup_type_cache(ARR_ELEMTYPE((ArrayType *) value),
										TYPECACHE_CMP_PROC);
	set_up_part(&container->part, container->type->cmp_proc, collation);
}

static PartKind
first_element(TypeCacheEntry *type, void *value, Datum *part)
{
	ArrayType *array = value;

	if (ARR_ELEMTYPE(array) != type->type_id ||
		ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) == 0)
		return PART_LOWEST;
	if (ARR_HASNULL(array) && (ARR_NULLBITMAP(array)[0] & 1) == 0)
		return PART_HIGHEST;
	*part = fetch_att(ARR_DATA_PTR(array), type->typbyval, type->typlen);
	return PART_PRESENT;
}

static void
describe_range(Container *container, void *value, Oid collation)
{
	container->type = lookup_type_cache(RangeTypeGetOid((RangeType *) value),
										TYPECACHE_RANGE_INFO);
	set_up_part(&container->part, container->type->rng_cmp_proc_finfo.fn_oid,
				container->type->rng_collation);
}

static PartKind
lower_bound(TypeCacheEntry *type, void *value, Datum *part)
{
	RangeType *range = value;
	RangeBound lower;
	RangeBound upper;
	bool empty;

	if (RangeTypeGetOid(range) != type->type_id)
		return PART_LOWEST;
	range_deserialize(type, range, &lower, &upper, &empty);
	*part = lower.val;
	return empty || lower.infinite ? PART_LOWEST : PART_PRESENT;
}

static const ContainerKind array_kind = {describe_array, first_element};
static const ContainerKind range_kind = {describe_range, lower_bound};

static void
free_if_copy(void *detoasted, Datum value)
{
	if (detoasted != DatumGetPointer(value))
		pfree(detoasted);
}

static Container *
get_container(RunsortKey *key, const ContainerKind *kind, Datum sample)
{
	if (key->state == NULL)
	{
		void *value = PG_DETOAST_DATUM(sample);
		MemoryContext caller = MemoryContextSwitchTo(key->ssup.ssup_cxt);
		Container *container = palloc0(sizeof(Container));

		kind->describe(container, value, key->ssup.ssup_collation);
		key->state = container;
		MemoryContextSwitchTo(caller);
		free_if_copy(value, sample);
	}
	return key->state;
}

static bool
learn_parts(RunsortKey *key, const ContainerKind *kind, const Datum *values,
			int count)
{
	bool news = false;

	check_stack_depth();
	for (int i = 0; i < count; i++)
	{
		Container *container = get_container(key, kind, values[i]);
		const RunsortCodec *codec = container->part.codec;
		void *value;
		Datum part;

		if (codec == NULL || codec->learn == NULL)
			return false;
		value = PG_DETOAST_DATUM(values[i]);
		if (kind->leading_part(container->type, value, &part) == PART_PRESENT)
			news |= codec->learn(&container->part, &part, 1);
		free_if_copy(value, values[i]);
	}
	return news;
}

static RunsortEncoded
encode_parts(RunsortKey *key, const ContainerKind *kind, const Datum *values,
			 int count, Size offset, uint64 *words)
{
	RunsortEncoded encoded = RUNSORT_KEYS_END;

	check_stack_depth();
	for (int i = 0; i < count; i++)
	{
		Container *container = get_container(key, kind, values[i]);
		const RunsortCodec *codec = container->part.codec;
		void *value;
		Datum part;
		PartKind found;

		if (codec == NULL)
			return RUNSORT_KEYS_DECLINED;
		value = PG_DETOAST_DATUM(values[i]);
		found = kind->leading_part(container->type, value, &part);
		if (found == PART_PRESENT)
		{
			RunsortEncoded one =
				codec->encode(&container->part, &part, 1, offset, &words[i]);

			encoded = Max(encoded, one);
		}
		else
			words[i] = found == PART_HIGHEST ? PG_UINT64_MAX : 0;
		free_if_copy(value, values[i]);
	}
	if (encoded == RUNSORT_KEYS_GO_ON && offset + WORD_BYTES >= MAX_PART_BYTES)
		return RUNSORT_KEYS_END;
	return encoded;
}

#define CONTAINER_CODEC(name) \
	static RunsortEncoded encode_##name(RunsortKey *key, const Datum *values, \
										int count, Size offset, uint64 *words) \
	{ \
		return encode_parts(key, &name##_kind, values, count, offset, words); \
	} \
	static bool learn_##name(RunsortKey *key, const Datum *values, int count) \
	{ \
		return learn_parts(key, &name##_kind, values, count); \
	} \
	const RunsortCodec runsort_codec_##name = {.encode = encode_##name, \
											   .learn = learn_##name, \
											   .kind = RUNSORT_KEY_GUESSED}

CONTAINER_CODEC(array);
CONTAINER_CODEC(range);
