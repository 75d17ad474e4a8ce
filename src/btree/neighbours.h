/*
 * neighbours.h
 *	  Comparing each of an index's items with the one before it.
 */
#ifndef RUNSORT_BTREE_NEIGHBOURS_H
#define RUNSORT_BTREE_NEIGHBOURS_H

#include "btree/item.h"

typedef enum RunsortNeighbourMethod
{
	RUNSORT_BY_COMPARATOR,
	RUNSORT_BY_UNPACKING, /* the comparator would copy a short varlena */
	RUNSORT_BY_SAME_BITS, /* for a proved key */
	RUNSORT_BY_SAME_TEXT, /* likewise; as in texteq(), with no collator */
} RunsortNeighbourMethod;

typedef struct RunsortNeighbourKey
{
	RunsortNeighbourMethod method;
	SortSupport ssup;
} RunsortNeighbourKey;

typedef struct RunsortNeighbours
{
	int nkeys;
	RunsortNeighbourKey keys[FLEXIBLE_ARRAY_MEMBER];
} RunsortNeighbours;

extern RunsortNeighbours *runsort_neighbours_begin(Relation index,
												   const RunsortSpool *spool);

extern int runsort_neighbours_compare_unpacked(SortSupport ssup, Datum a,
											   Datum b);
extern int runsort_neighbours_compare_text(SortSupport ssup, Datum a, Datum b);

/*
 * Compare the keys of two items, in the order that the sort returned them.
 * The result is positive only if a codec or a comparator is at fault.  Call it
 * in a short-lived memory context.
 */
static pg_attribute_always_inline int
runsort_neighbours_compare(const RunsortNeighbours *neighbours,
						   const RunsortItem *earlier, const RunsortItem *later)
{
	int result = 0;

	for (int i = 0; result == 0 && i < neighbours->nkeys; i++)
	{
		RunsortNeighbourKey key = neighbours->keys[i];

		/* To read a tuple that has only just been written would stall. */
		Datum a = earlier->stored[i];
		Datum b = later->values[i];

		if (key.method == RUNSORT_BY_COMPARATOR ||
			unlikely(earlier->isnull[i] || later->isnull[i]))
			result = ApplySortComparator(a, earlier->isnull[i], b,
										 later->isnull[i], key.ssup);
		else if (key.method == RUNSORT_BY_SAME_BITS)
			result = a == b ? 0 : -1;
		else if (key.method == RUNSORT_BY_UNPACKING)
			result = runsort_neighbours_compare_unpacked(key.ssup, a, b);
		else
			result = runsort_neighbours_compare_text(key.ssup, a, b);
	}
	return result;
}

#endif /* RUNSORT_BTREE_NEIGHBOURS_H */
