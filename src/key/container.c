/*
 * container.c
 *	  Walking arrays and ranges.
 *
 * A value of another type than the first gets no key: its comparison with the
 * others is an error, which is the comparator's to raise.
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "utils/array.h"
#include "utils/multirangetypes.h"
#include "utils/rangetypes.h"
#include "utils/typcache.h"

#include "key/walk.h"

/* What comes next in an array, from lowest to highest. */
typedef enum ElementTag
{
	ELEMENT_NONE,
	ELEMENT_PRESENT,
	ELEMENT_NULL
} ElementTag;

/* How a range starts, likewise. */
typedef enum RangeTag
{
	RANGE_IS_EMPTY,
	RANGE_IS_UNBOUNDED,
	RANGE_IS_BOUNDED
} RangeTag;

#define TAG_BITS 2
#define DIMENSIONS_BITS 3

static void
put_elements(RunsortWalk *walk, RunsortPart *element, ArrayType *array)
{
	RunsortStorage storage = element->storage;
	const bits8 *present = ARR_NULLBITMAP(array);
	const char *data = ARR_DATA_PTR(array);
	int count = ARR_NDIM(array) == 1 ?
					ARR_DIMS(array)[0] :
					ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	Size at = 0;
	int i = 0;

	if (present == NULL &&
		runsort_walk_resume(walk, data,
							ARR_SIZE(array) - ARR_DATA_OFFSET(array)))
	{
		at = walk->bookmark.length;
		i = walk->bookmark.count;
	}

	for (; i < count && runsort_walk_goes_on(walk); i++)
	{
		if (present != NULL && att_isnull(i, present))
		{
			runsort_walk_put_bits(walk, ELEMENT_NULL, TAG_BITS);
			continue;
		}
		runsort_walk_put_tagged_part(
			walk, ELEMENT_PRESENT, TAG_BITS, element,
			fetch_att(data + at, storage.by_value, storage.length));
		at = att_addlength_pointer(at, storage.length, data + at);
		at = TYPEALIGN(storage.alignment, at);
		if (present == NULL)
			runsort_walk_mark(walk, data, at, i + 1);
	}
	runsort_walk_put_bits(walk, ELEMENT_NONE, TAG_BITS);
}

/* Arrays with the same elements go by their shape. */
static void
put_shape(RunsortWalk *walk, ArrayType *array)
{
	int ndims = ARR_NDIM(array);

	runsort_walk_put_bits(walk, ndims, DIMENSIONS_BITS);
	for (int i = 0; ndims > 1 && i < ndims; i++)
		runsort_walk_put_integer(walk, ARR_DIMS(array)[i]);
	for (int i = 0; i < ndims; i++)
		runsort_walk_put_integer(walk, ARR_LBOUND(array)[i]);
}

void
runsort_walk_array(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	ArrayType *array = runsort_walk_detoast(walk, value);
	RunsortPart *element = part->state;

	if (unlikely(element == NULL))
		part->state = element = runsort_part_create_default(
			walk->parts, ARR_ELEMTYPE(array), part->collation);
	if (unlikely(ARR_ELEMTYPE(array) != element->type))
	{
		runsort_walk_end(walk);
		return;
	}

	put_elements(walk, element, array);
	if (runsort_walk_goes_on(walk))
		put_shape(walk, array);
}

/* Unlike an array, an oidvector goes by its length first. */
void
runsort_walk_oidvector(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	ArrayType *array = runsort_walk_detoast(walk, value);
	const oidvector *vector = (const oidvector *) array;

	/* A cast from oid[] can make such a thing. */
	if (ARR_NDIM(array) != 1 || ARR_HASNULL(array))
	{
		runsort_walk_end(walk);
		return;
	}

	runsort_walk_put_integer(walk, vector->dim1);
	for (int i = 0; i < vector->dim1 && runsort_walk_goes_on(walk); i++)
		runsort_walk_put_integer(walk, vector->values[i]);
}

/* The state of a range or a multirange. */
typedef struct Ranges
{
	Oid type;
	TypeCacheEntry *range;
	RunsortPart *bound;
} Ranges;

static Ranges *
describe_ranges(RunsortParts *parts, Oid type)
{
	Ranges *ranges = MemoryContextAlloc(parts->context, sizeof(Ranges));
	TypeCacheEntry *entry = lookup_type_cache(
		type, TYPECACHE_RANGE_INFO | TYPECACHE_MULTIRANGE_INFO);
	TypeCacheEntry *range = entry->rngtype != NULL ? entry->rngtype : entry;

	ranges->type = type;
	ranges->range = range;
	ranges->bound = runsort_part_create(parts, range->rngelemtype->type_id,
										range->rng_cmp_proc_finfo.fn_oid,
										range->rng_collation);
	return ranges;
}

/* Ends the walk, and returns NULL, if the type is not the part's. */
static inline Ranges *
ranges_of(RunsortWalk *walk, RunsortPart *part, Oid type)
{
	if (unlikely(part->state == NULL))
		part->state = describe_ranges(walk->parts, type);
	if (likely(((Ranges *) part->state)->type == type))
		return part->state;
	runsort_walk_end(walk);
	return NULL;
}

static void
put_bounds(RunsortWalk *walk, RunsortPart *bound, const RangeBound *lower,
		   const RangeBound *upper)
{
	runsort_walk_put_bits(
		walk, lower->infinite ? RANGE_IS_UNBOUNDED : RANGE_IS_BOUNDED,
		TAG_BITS);
	if (!lower->infinite)
	{
		runsort_walk_put_part(walk, bound, lower->val);
		runsort_walk_put_bits(walk, !lower->inclusive, 1);
	}

	runsort_walk_put_bits(walk, upper->infinite, 1);
	if (!upper->infinite)
	{
		runsort_walk_put_part(walk, bound, upper->val);
		runsort_walk_put_bits(walk, upper->inclusive, 1);
	}
}

void
runsort_walk_range(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	RangeType *range = runsort_walk_detoast(walk, value);
	Ranges *ranges = ranges_of(walk, part, RangeTypeGetOid(range));
	RangeBound lower;
	RangeBound upper;
	bool empty;

	if (ranges == NULL)
		return;
	range_deserialize(ranges->range, range, &lower, &upper, &empty);
	if (empty)
		runsort_walk_put_bits(walk, RANGE_IS_EMPTY, TAG_BITS);
	else
		put_bounds(walk, ranges->bound, &lower, &upper);
}

/* None of a multirange's ranges is empty, so that tag can mark its end. */
void
runsort_walk_multirange(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	MultirangeType *multirange = runsort_walk_detoast(walk, value);
	Ranges *ranges = ranges_of(walk, part, MultirangeTypeGetOid(multirange));

	if (ranges == NULL)
		return;
	for (uint32 i = 0; i < multirange->rangeCount && runsort_walk_goes_on(walk);
		 i++)
	{
		RangeBound lower;
		RangeBound upper;

		multirange_get_bounds(ranges->range, multirange, i, &lower, &upper);
		put_bounds(walk, ranges->bound, &lower, &upper);
	}
	runsort_walk_put_bits(walk, RANGE_IS_EMPTY, TAG_BITS);
}
