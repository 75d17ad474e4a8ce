/*
 * matcher.h
 *	  Finding where a group of equal keys ends, in sorted rows.
 */
#ifndef RUNSORT_SORT_NODES_MATCHER_H
#define RUNSORT_SORT_NODES_MATCHER_H

#include "access/tupdesc.h"
#include "fmgr.h"

#include "key/key.h"

typedef struct RunsortMatcherKey
{
	int column;
	Datum value; /* the remembered one, and our own copy */
	bool isnull;
	bool by_value;
	int16 length;
	Datum deciding_bits; /* if these bits alone decide equality; else 0 */
	Oid collation;
	FmgrInfo equal;
} RunsortMatcherKey;

/* Compares rows with the one that it remembers.  NULL matches NULL. */
typedef struct RunsortMatcher
{
	MemoryContext context;
	MemoryContext call_context; /* for the equality functions */
	RunsortMatcherKey *keys;	/* in the order in which they are tested */
	int nkeys;
	int width; /* the leading columns that hold them all */
} RunsortMatcher;

/* What it needs lives in the current memory context. */
extern void runsort_matcher_init(RunsortMatcher *matcher, TupleDesc desc,
								 const RunsortKeyDef *keys, int nkeys);

extern void runsort_matcher_copy(RunsortMatcher *matcher,
								 RunsortMatcherKey *key, Datum value,
								 bool isnull);

extern bool runsort_matcher_equals(RunsortMatcher *matcher,
								   RunsortMatcherKey *key, Datum value);

static inline void
runsort_matcher_remember(RunsortMatcher *matcher, const Datum *values,
						 const bool *isnull)
{
	for (int i = 0; i < matcher->nkeys; i++)
	{
		RunsortMatcherKey *key = &matcher->keys[i];

		if (key->by_value)
			key->value = values[key->column];
		else
			runsort_matcher_copy(matcher, key, values[key->column],
								 isnull[key->column]);
		key->isnull = isnull[key->column];
	}
}

static inline bool
runsort_matcher_matches(RunsortMatcher *matcher, const Datum *values,
						const bool *isnull)
{
	for (int i = 0; i < matcher->nkeys; i++)
	{
		RunsortMatcherKey *key = &matcher->keys[i];
		Datum value = values[key->column];
		bool equal;

		if (unlikely(key->isnull || isnull[key->column]))
			equal = key->isnull == isnull[key->column];
		else if (key->deciding_bits != 0)
			equal = ((key->value ^ value) & key->deciding_bits) == 0;
		else
			equal = runsort_matcher_equals(matcher, key, value);
		if (!equal)
			return false;
	}
	return true;
}

#endif /* RUNSORT_SORT_NODES_MATCHER_H */
