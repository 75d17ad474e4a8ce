/*
 * equality.h
 *	  The equality operator of a key's operator family.
 *
 * This, and not the comparator, is what core's nodes find their groups with.
 * It is mostly cheaper, and for text it needs no collator.
 */
#ifndef RUNSORT_KEY_EQUALITY_H
#define RUNSORT_KEY_EQUALITY_H

#include "fmgr.h"

#include "key/bytes.h"

typedef enum RunsortEqualityMethod
{
	RUNSORT_EQUAL_BY_FUNCTION,
	RUNSORT_EQUAL_BY_BITS,	/* passed by value, with one spelling each */
	RUNSORT_EQUAL_BY_BYTES, /* likewise for varlenas, unless toasted */
} RunsortEqualityMethod;

typedef struct RunsortEquality
{
	RunsortEqualityMethod method;
	int16 length; /* of the type, as pg_type.typlen */
	bool by_value;
	Datum own_bits; /* of a Datum; the others depend on where it came from */
	RunsortKeyDef def;
	MemoryContext context;
	FmgrInfo *function; /* NULL until first needed */
} RunsortEquality;

/* What it needs lives in the current memory context. */
extern void runsort_equality_init(RunsortEquality *equality,
								  const RunsortKeyDef *def, int16 length,
								  bool by_value);

extern Oid runsort_key_equality_operator(const RunsortKeyDef *def);

/* Call the operator's function, which may leak. */
extern bool runsort_equality_call(RunsortEquality *equality, Datum a, Datum b);

/* Are two values known to have the same bytes?  Then they are equal. */
static pg_attribute_always_inline bool
runsort_equality_is_plain(const RunsortEquality *equality, Datum a, Datum b)
{
	const char *left = DatumGetPointer(a);
	const char *right = DatumGetPointer(b);
	Size length;

	if (equality->by_value)
		return ((a ^ b) & equality->own_bits) == 0;
	if (equality->length > 0)
		return memcmp(left, right, equality->length) == 0;
	if (unlikely(equality->length != -1))
		return strcmp(left, right) == 0;
	if (unlikely(runsort_is_toasted((struct varlena *) left) ||
				 runsort_is_toasted((struct varlena *) right)))
		return runsort_varlenas_are_identical(a, b);

	/* Neighbours in an order tend to differ at their ends, if anywhere. */
	length = VARSIZE_ANY_EXHDR(left);
	if (length != VARSIZE_ANY_EXHDR(right))
		return false;
	left = VARDATA_ANY(left);
	right = VARDATA_ANY(right);
	return length == 0 || (left[length - 1] == right[length - 1] &&
						   memcmp(left, right, length) == 0);
}

/* Can two values be equal, although they are not plainly so? */
static pg_attribute_always_inline bool
runsort_equality_needs_call(const RunsortEquality *equality, Datum a, Datum b)
{
	if (equality->method == RUNSORT_EQUAL_BY_BYTES)
		return runsort_is_toasted((struct varlena *) DatumGetPointer(a)) ||
			   runsort_is_toasted((struct varlena *) DatumGetPointer(b));
	return equality->method == RUNSORT_EQUAL_BY_FUNCTION;
}

#endif /* RUNSORT_KEY_EQUALITY_H */
