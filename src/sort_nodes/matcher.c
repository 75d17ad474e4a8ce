/*
 * matcher.c
 *	  Finding where a group of equal keys ends, in sorted rows.
 *
 * Equality is that of the operator family which did the sorting.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "call_memory.h"
#include "key/bytes.h"
#include "sort_nodes/matcher.h"

/* A Datum's bits beyond the type's length depend on where it came from. */
static Datum
deciding_bits(const RunsortKeyDef *def, Form_pg_attribute attribute)
{
	if (!attribute->attbyval ||
		get_opfamily_proc(def->opfamily, def->type, def->type,
						  BTEQUALIMAGE_PROC) != F_BTEQUALIMAGE)
		return 0;
	return ~(Datum) 0 >> (sizeof(Datum) - attribute->attlen) * BITS_PER_BYTE;
}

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
		Oid equality = get_opfamily_member(def->opfamily, def->type, def->type,
										   BTEqualStrategyNumber);

		if (!OidIsValid(equality))
			elog(ERROR, "missing equality operator for type %u in opfamily %u",
				 def->type, def->opfamily);

		matcher->width = Max(matcher->width, def->column + 1);
		key->column = def->column;
		key->isnull = true;
		key->by_value = attribute->attbyval;
		key->length = attribute->attlen;
		key->deciding_bits = deciding_bits(def, attribute);
		key->collation = def->collation;
		fmgr_info(get_opcode(equality), &key->equal);

		/*
		 * Bits are cheap and cannot fail, so they go first, from the last key
		 * back.  A function is called only if all the earlier keys match.
		 */
		if (key->deciding_bits != 0)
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
		key->value = datumCopy(value, false, key->length);
	MemoryContextSwitchTo(caller_context);
}

/* Does a value equal the remembered one?  Neither is NULL. */
bool
runsort_matcher_equals(RunsortMatcher *matcher, RunsortMatcherKey *key,
					   Datum value)
{
	MemoryContext caller_context;
	bool equal;

	if (key->length == -1 && runsort_varlenas_are_identical(key->value, value))
		return true;

	caller_context = MemoryContextSwitchTo(matcher->call_context);
	equal = DatumGetBool(
		FunctionCall2Coll(&key->equal, key->collation, key->value, value));
	MemoryContextSwitchTo(caller_context);
	runsort_call_memory_trim(matcher->call_context);
	return equal;
}
