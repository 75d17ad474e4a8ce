/*
 * equality.c
 *	  The equality operator of a key's operator family.
 */
#include "postgres.h"

#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "key/catalog.h"
#include "key/equality.h"

/* A varlena's "equalimage" promise is no use: bpchar makes it, and pads. */
static RunsortEqualityMethod
choose_method(const RunsortKeyDef *def, bool by_value)
{
	if (by_value && runsort_key_members(def).equal_image == F_BTEQUALIMAGE)
		return RUNSORT_EQUAL_BY_BITS;
	if (def->opfamily == TEXT_BTREE_FAM_OID && def->type == TEXTOID &&
		OidIsValid(def->collation) &&
		get_collation_isdeterministic(def->collation))
		return RUNSORT_EQUAL_BY_BYTES;
	return RUNSORT_EQUAL_BY_FUNCTION;
}

void
runsort_equality_init(RunsortEquality *equality, const RunsortKeyDef *def,
					  int16 length, bool by_value)
{
	*equality = (RunsortEquality) {
		.method = choose_method(def, by_value),
		.length = length,
		.by_value = by_value,
		.def = *def,
		.context = CurrentMemoryContext,
	};
	if (by_value)
		equality->own_bits =
			~(Datum) 0 >> (sizeof(Datum) - length) * BITS_PER_BYTE;
}

Oid
runsort_key_equality_operator(const RunsortKeyDef *def)
{
	Oid equal = runsort_key_members(def).equality;

	if (!OidIsValid(equal))
		elog(ERROR, "missing equality operator for type %u in opfamily %u",
			 def->type, def->opfamily);
	return equal;
}

bool
runsort_equality_call(RunsortEquality *equality, Datum a, Datum b)
{
	if (unlikely(equality->function == NULL))
	{
		FmgrInfo *function =
			MemoryContextAlloc(equality->context, sizeof(FmgrInfo));

		fmgr_info_cxt(get_opcode(runsort_key_equality_operator(&equality->def)),
					  function, equality->context);
		equality->function = function;
	}
	return DatumGetBool(
		FunctionCall2Coll(equality->function, equality->def.collation, a, b));
}
