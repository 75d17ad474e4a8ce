/*
 * unique.c
 *	  The test for duplicates in a unique index.
 *
 * The comparator decides what is equal.  An operator class's "equalimage"
 * promise is no substitute: bpchar makes it, and yet 'a' equals 'a '.
 */
#include "postgres.h"

#include "access/genam.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "btree/unique.h"

typedef struct UniqueKey
{
	bool bytewise; /* are values equal only if their bytes are? */
	RunsortKey key;
} UniqueKey;

struct RunsortUnique
{
	Relation heap;
	Relation index;
	bool nulls_not_distinct;
	int nkeys;
	UniqueKey keys[FLEXIBLE_ARRAY_MEMBER];
};

RunsortUnique *
runsort_unique_begin(Relation heap, Relation index, bool nulls_not_distinct)
{
	int nkeys = IndexRelationGetNumberOfKeyAttributes(index);
	RunsortUnique *unique =
		palloc0(offsetof(RunsortUnique, keys) + nkeys * sizeof(UniqueKey));

	unique->heap = heap;
	unique->index = index;
	unique->nulls_not_distinct = nulls_not_distinct;
	unique->nkeys = nkeys;

	for (int i = 0; i < nkeys; i++)
	{
		RunsortKeyDef def = runsort_spool_key(index, i);

		/* As in texteq(), this spares the collator. */
		unique->keys[i].bytewise = def.opfamily == TEXT_BTREE_FAM_OID &&
								   def.type == TEXTOID &&
								   OidIsValid(def.collation) &&
								   get_collation_isdeterministic(def.collation);
		if (!unique->keys[i].bytewise)
			runsort_key_init(&unique->keys[i].key, &def);
	}
	return unique;
}

static inline bool
values_are_equal(UniqueKey *key, Datum a, Datum b)
{
	if (key->bytewise)
		return datum_image_eq(a, b, false, -1);
	return key->key.ssup.comparator(a, b, &key->key.ssup) == 0;
}

static pg_noinline void
report_duplicate(RunsortUnique *unique, RunsortIndexEntry *entry)
{
	const char *name = RelationGetRelationName(unique->index);

	/* This is NULL if the user may not see the values. */
	char *key =
		BuildIndexValueDescription(unique->index, entry->values, entry->isnull);

	ereport(ERROR, (errcode(ERRCODE_UNIQUE_VIOLATION),
					errmsg("could not create unique index \"%s\"", name),
					key ? errdetail("Key %s is duplicated.", key) :
						  errdetail("Duplicate keys exist."),
					errtableconstraint(unique->heap, name)));
}

void
runsort_unique_check(RunsortUnique *unique, RunsortIndexEntry *earlier,
					 RunsortIndexEntry *later)
{
	/* Neighbours in a sort are most likely to differ in the last key. */
	for (int i = unique->nkeys - 1; i >= 0; i--)
	{
		if (earlier->isnull[i] || later->isnull[i])
		{
			if (!unique->nulls_not_distinct ||
				earlier->isnull[i] != later->isnull[i])
				return;
		}
		else if (!values_are_equal(&unique->keys[i], earlier->values[i],
								   later->values[i]))
			return;
	}
	report_duplicate(unique, earlier);
}
