/*
 * matcher.h
 *	  Finding where a group of equal keys ends, in a node's presorted input.
 */
#ifndef RUNSORT_SORT_NODES_MATCHER_H
#define RUNSORT_SORT_NODES_MATCHER_H

#include "access/tupdesc.h"

#include "key/equality.h"

typedef struct RunsortMatcherKey
{
	RunsortEquality equality;
	Datum value; /* the remembered one, and our own copy */
	bool isnull;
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

		if (key->equality.by_value)
			key->value = values[key->equality.def.column];
		else
			runsort_matcher_copy(matcher, key, values[key->equality.def.column],
								 isnull[key->equality.def.column]);
		key->isnull = isnull[key->equality.def.column];
	}
}

static inline bool
runsort_matcher_matches(RunsortMatcher *matcher, const Datum *values,
						const bool *isnull)
{
	for (int i = 0; i < matcher->nkeys; i++)
	{
		RunsortMatcherKey *key = &matcher->keys[i];
		Datum value = values[key->equality.def.column];
		bool equal;

		if (unlikely(key->isnull || isnull[key->equality.def.column]))
			equal = key->isnull == isnull[key->equality.def.column];
		else if (key->equality.method == RUNSORT_EQUAL_BY_BITS)
			equal =
				runsort_equality_is_plain(&key->equality, key->value, value);
		else
			equal = runsort_matcher_equals(matcher, key, value);
		if (!equal)
			return false;
	}
	return true;
}

#endif /* RUNSORT_SORT_NODES_MATCHER_H */
