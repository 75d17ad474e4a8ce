/*
 * catalog.c
 *	  What the catalogs say of ordering operators and their families.
 *
 * To look that up takes much of the time of a sort of a few rows.  So we keep
 * the latest answers, until any operator family changes.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "common/hashfn.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "compat.h"
#include "key/catalog.h"

#define SLOTS 32

typedef struct KnownOperator
{
	uint64 era;
	Oid oid;
	Oid opfamily;
	Oid type;
	bool descending;
} KnownOperator;

typedef struct KnownFamily
{
	uint64 era;
	Oid opfamily;
	Oid type;
	RunsortMembers members;
} KnownFamily;

static KnownOperator operators[SLOTS];
static KnownFamily families[SLOTS];

/* An answer holds if no change has come since it was asked for. */
static uint64 current_era = 0;

static void
end_era(Datum arg, int cache, uint32 hash)
{
	current_era++;
}

static inline uint64
get_era(void)
{
	if (unlikely(current_era == 0))
	{
		CacheRegisterSyscacheCallback(AMOPOPID, end_era, (Datum) 0);
		CacheRegisterSyscacheCallback(AMPROCNUM, end_era, (Datum) 0);
		current_era = 1;
	}
	return current_era;
}

static KnownOperator
look_up_operator(Oid oid)
{
	KnownOperator known = {get_era(), oid};
	RunsortCompareType direction;

	if (!get_ordering_op_properties(oid, &known.opfamily, &known.type,
									&direction))
		elog(ERROR, "operator %u is not a valid ordering operator", oid);
	known.descending = direction == RUNSORT_COMPARE_GT;
	return known;
}

RunsortKeyDef
runsort_key_from_operator(int column, Oid sort_operator, Oid collation,
						  bool nulls_first)
{
	KnownOperator *known = &operators[murmurhash32(sort_operator) % SLOTS];

	if (known->era != get_era() || known->oid != sort_operator)
		*known = look_up_operator(sort_operator);
	return (RunsortKeyDef) {
		.column = column,
		.opfamily = known->opfamily,
		.type = known->type,
		.collation = collation,
		.descending = known->descending,
		.nulls_first = nulls_first,
	};
}

static KnownFamily
look_up_family(Oid opfamily, Oid type)
{
	KnownFamily known = {get_era(), opfamily, type};

	known.members = (RunsortMembers) {
		get_opfamily_proc(opfamily, type, type, BTORDER_PROC),
		get_opfamily_proc(opfamily, type, type, BTSORTSUPPORT_PROC),
		get_opfamily_proc(opfamily, type, type, BTEQUALIMAGE_PROC),
		get_opfamily_member(opfamily, type, type, BTEqualStrategyNumber),
	};
	return known;
}

RunsortMembers
runsort_key_members(const RunsortKeyDef *def)
{
	KnownFamily *known =
		&families[hash_combine(murmurhash32(def->type), def->opfamily) % SLOTS];

	if (known->era != get_era() || known->opfamily != def->opfamily ||
		known->type != def->type)
		*known = look_up_family(def->opfamily, def->type);
	return known->members;
}
