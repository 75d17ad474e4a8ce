/*
 * neighbours.h
 *	  Comparing a sorted row with the one before it.
 *
 * The keys are taken from first to last, as a sort takes them, since a later
 * one may have no comparator.  A query's groups go by the equality operators,
 * like core's.  An index's go by the comparators, and one call then both finds
 * duplicates and checks the order of a key that the sort has not proved.
 */
#ifndef RUNSORT_BATCH_NEIGHBOURS_H
#define RUNSORT_BATCH_NEIGHBOURS_H

#include "engine/batch/order.h"

/* Relate two values that are not NULL, and are not plainly equal. */
extern RunsortRelation runsort_neighbours_ask(RunsortOrder *order,
											  RunsortOrderKey *key,
											  Datum earlier, Datum later);

/* Relate two rows on the keys from "first" up to "end". */
static pg_attribute_always_inline RunsortRelation
runsort_neighbours_relate(RunsortOrder *order, int first, int end,
						  const char *earlier, const char *later)
{
	RunsortRelation relation = RUNSORT_IDENTICAL;

	for (int i = first; i < end; i++)
	{
		RunsortOrderKey *key = &order->keys[i];
		const RunsortEquality *equality = key->equality;
		NullableDatum a = runsort_order_datum(order, key, earlier);
		NullableDatum b = runsort_order_datum(order, key, later);

		if (unlikely(a.isnull || b.isnull))
		{
			if (a.isnull == b.isnull)
				continue;
			return key->unproved && a.isnull != key->def.nulls_first ?
					   RUNSORT_OUT_OF_ORDER :
					   RUNSORT_NEW_GROUP;
		}
		if (!runsort_equality_is_plain(equality, a.value, b.value))
		{
			if (!key->def.for_index &&
				!runsort_equality_needs_call(equality, a.value, b.value))
				return RUNSORT_NEW_GROUP;
			relation = runsort_neighbours_ask(order, key, a.value, b.value);
			if (relation != RUNSORT_EQUAL)
				break;
		}
	}
	return relation;
}

#endif /* RUNSORT_BATCH_NEIGHBOURS_H */
