/*
 * part.c
 *	  Choosing how a part's values are put into a key.
 *
 * A comparator looks at a part only if all before it tie, and we look sooner.
 * So a part that could not be compared raises no error here: it ends the key.
 */
#include "postgres.h"

#include <locale.h>

#include "access/tupmacs.h"
#include "catalog/pg_collation.h"
#include "utils/builtins.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "key/walk.h"

static void
walk_no_further(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	runsort_walk_end(walk);
}

static void
walk_boolean(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	runsort_walk_put_bits(walk, DatumGetBool(value), 1);
}

/* Of any width, as fetch_att() extends the sign. */
void
runsort_walk_integer(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	runsort_walk_put_integer(walk, DatumGetInt64(value));
}

static void
walk_uint32(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	runsort_walk_put_integer(walk, DatumGetUInt32(value));
}

/* Integers are mostly small, and their codecs would spend bits on the rest. */
static RunsortWalker
walker_for_codec(const RunsortCodec *codec)
{
	if (codec == NULL)
		return walk_no_further;
	if (codec == &runsort_codec_boolean)
		return walk_boolean;
	if (codec == &runsort_codec_int16 || codec == &runsort_codec_int32 ||
		codec == &runsort_codec_int64)
		return runsort_walk_integer;
	if (codec == &runsort_codec_uint32)
		return walk_uint32;
	return runsort_walk_put_leaf;
}

static bool
system_has_locale(HeapTuple collation, AttrNumber column, int category)
{
	bool isnull;
	Datum name = SysCacheGetAttr(COLLOID, collation, column, &isnull);
	locale_t locale =
		isnull ? NULL : newlocale(category, TextDatumGetCString(name), NULL);

	if (locale == NULL)
		return false;
	freelocale(locale);
	return true;
}

static bool
system_has_collation(HeapTuple collation)
{
	char provider = ((Form_pg_collation) GETSTRUCT(collation))->collprovider;

#ifndef USE_ICU
	if (provider == COLLPROVIDER_ICU)
		return false;
#endif
	return provider != COLLPROVIDER_LIBC ||
		   (system_has_locale(collation, Anum_pg_collation_collcollate,
							  LC_COLLATE_MASK) &&
			system_has_locale(collation, Anum_pg_collation_collctype,
							  LC_CTYPE_MASK));
}

/* A collation outlives its locale, and then it is an error to ask about it. */
static bool
can_load_collation(Oid collation)
{
	/* Core keeps a locale that it has loaded, so a yes holds for good. */
	static List *loadable = NIL;
	HeapTuple tuple;
	bool found;

	if (!OidIsValid(collation) || list_member_oid(loadable, collation))
		return true;

	tuple = SearchSysCache1(COLLOID, ObjectIdGetDatum(collation));
	if (!HeapTupleIsValid(tuple))
		return false;
	found = system_has_collation(tuple);
	ReleaseSysCache(tuple);

	if (found)
	{
		MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

		loadable = lappend_oid(loadable, collation);
		MemoryContextSwitchTo(caller);
	}
	return found;
}

static void
set_up_leaf(RunsortParts *parts, RunsortPart *part, Oid compare)
{
	RunsortKey *key = &part->key;

	parts->has_leaves = true;
	key->ssup.ssup_cxt = parts->context;
	key->ssup.ssup_collation = part->collation;
	key->kind = key->codec->kind;
	if (runsort_key_is_exact(key))
		return;

	PrepareSortSupportComparisonShim(compare, &key->ssup);
	slist_push_head(&parts->guessed_leaves, &part->guessed);
}

RunsortStorage
runsort_storage(int16 length, bool by_value, char align)
{
	return (RunsortStorage) {length, by_value, att_align_nominal(1, align)};
}

/* A part in the order of "compare", which may be invalid. */
RunsortPart *
runsort_part_create(RunsortParts *parts, Oid type, Oid compare, Oid collation)
{
	TypeCacheEntry *entry = lookup_type_cache(type, 0);
	RunsortPart *part = MemoryContextAllocZero(parts->context, sizeof(*part));

	part->type = type;
	part->collation = collation;
	part->storage =
		runsort_storage(entry->typlen, entry->typbyval, entry->typalign);
	part->walker = runsort_walker_for(compare);
	if (part->walker != NULL)
		return part;

	if (can_load_collation(collation))
		part->key.codec = runsort_codec_for(compare, collation);
	part->walker = walker_for_codec(part->key.codec);
	if (part->walker == runsort_walk_put_leaf)
		set_up_leaf(parts, part, compare);
	return part;
}

/* A part in the order of its type's default operator class, if it has one. */
RunsortPart *
runsort_part_create_default(RunsortParts *parts, Oid type, Oid collation)
{
	return runsort_part_create(
		parts, type, lookup_type_cache(type, TYPECACHE_CMP_PROC)->cmp_proc,
		collation);
}

/* Have every key end at this part from now on. */
void
runsort_part_give_up(RunsortPart *part)
{
	part->walker = walk_no_further;
}
