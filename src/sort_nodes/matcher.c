/*
 * matcher.c
 *	  Finding where a group of equal keys ends, in a node's presorted input.
 */
#include "postgres.h"

#include "utils/datum.h"

#include "call_memory.h"
#include "sort_nodes/matcher.h"

void
runsort_matcher_init(RunsortMatcher *matcher, TupleDesc desc,
					 const RunsortKeyDef *keys, int nkeys)
{
	matcher->context = CurrentMemoryContext;
	matcher->call_context = AllocSetContextCreate(
		CurrentMemoryContext, "pg_runsort equality", ALLOCSET_SMALL_SIZES);
	matcher->keys = palloc0(nkeys * sizeof(RunsortMatcherKey));
	matcher->nkeys = nkeys;
	matcher->width = 0;

	for (int i = 0; i < nkeys; i++)
	{
		const RunsortKeyDef *def = &keys[i];
		RunsortMatcherKey *key = &matcher->keys[i];
		Form_pg_attribute attribute = TupleDescAttr(desc, def->column);

		matcher->width = Max(matcher->width, def->column + 1);
		runsort_equality_init(&key->equality, def, attribute->attlen,
							  attribute->attbyval);
		key->isnull = true;

		/*
		 * Bits are cheap and cannot fail, so they go first, from the last key
		 * back.  A function is called only if all the earlier keys match.
		 */
		if (key->equality.method == RUNSORT_EQUAL_BY_BITS)
		{
			RunsortMatcherKey cheap = *key;

			memmove(matcher->keys + 1, matcher->keys, i * sizeof(cheap));
			matcher->keys[0] = cheap;
		}
	}
}

/* Replace a remembered value that is passed by reference. */
void
runsort_matcher_copy(RunsortMatcher *matcher, RunsortMatcherKey *key,
					 Datum value, bool isnull)
{
	MemoryContext caller_context = MemoryContextSwitchTo(matcher->context);

	if (!key->isnull)
		pfree(DatumGetPointer(key->value));
	if (!isnull)
		key->value = datumCopy(value, false, key->equality.length);
	MemoryContextSwitchTo(caller_context);
}

/* Does a value equal the remembered one?  Neither is NULL. */
bool
runsort_matcher_equals(RunsortMatcher *matcher, RunsortMatcherKey *key,
					   Datum value)
{
	MemoryContext caller_context;
	bool equal;

	if (runsort_equality_is_plain(&key->equality, key->value, value))
		return true;
	if (!runsort_equality_needs_call(&key->equality, key->value, value))
		return false;

	caller_context = MemoryContextSwitchTo(matcher->call_context);
	equal = runsort_equality_call(&key->equality, key->value, value);
	MemoryContextSwitchTo(caller_context);
	runsort_call_memory_trim(matcher->call_context);
	return equal;
}
