/*
 * unordered.c
 *	  The cheapest order that brings a key's equal values together.
 *
 * Under a deterministic collation only the same bytes are equal, so strings go
 * by their bytes.  A type with no codec goes by its hash, and then by its own
 * comparator.  To the engine that is just another order, with a guess that is
 * never wrong.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "call_memory.h"
#include "key/equality.h"
#include "key/unordered.h"

static inline uint32
hash_of(RunsortKey *key, Datum value)
{
	return DatumGetUInt32(
		FunctionCall1Coll(key->state, key->ssup.ssup_collation, value));
}

static int
compare_by_hash(Datum a, Datum b, SortSupport ssup)
{
	RunsortKey *key = (RunsortKey *) ssup;
	uint32 left = hash_of(key, a);
	uint32 right = hash_of(key, b);

	if (left != right)
		return left < right ? -1 : 1;
	return key->support_comparator(a, b, ssup);
}

static RunsortEncoded
encode_hashes(RunsortKey *key, const Datum *values, int count, Size offset,
			  uint64 *words)
{
	for (int i = 0; i < count; i++)
	{
		words[i] = offset == 0 ? hash_of(key, values[i]) : 0;
		runsort_call_memory_trim(CurrentMemoryContext);
	}
	return RUNSORT_KEYS_END;
}

static const RunsortCodec hash_codec = {.encode = encode_hashes,
										.kind = RUNSORT_KEY_GUESSED};

static void
try_hashing(RunsortKey *key, const RunsortKeyDef *def)
{
	RegProcedure hash;
	RegProcedure other_side;

	/* A polymorphic type's hash function may fail on its parts. */
	if (get_typtype(def->type) == TYPTYPE_PSEUDO ||
		!get_op_hash_functions(runsort_key_equality_operator(def), &hash,
							   &other_side))
		return;

	key->state = palloc(sizeof(FmgrInfo));
	fmgr_info(hash, key->state);
	key->support_comparator = key->ssup.comparator;
	key->ssup.comparator = compare_by_hash;
	key->codec = &hash_codec;
	key->kind = hash_codec.kind;
}

void
runsort_key_init_unordered(RunsortKey *key, const RunsortKeyDef *def)
{
	RunsortKeyDef cheapest = *def;

	Assert(!def->for_index);
	if ((def->opfamily == TEXT_BTREE_FAM_OID ||
		 def->opfamily == BPCHAR_BTREE_FAM_OID) &&
		OidIsValid(def->collation) &&
		get_collation_isdeterministic(def->collation))
		cheapest.collation = C_COLLATION_OID;

	runsort_key_init(key, &cheapest);
	if (key->codec == NULL)
		try_hashing(key, def);
}
