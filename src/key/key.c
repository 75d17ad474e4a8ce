/*
 * key.c
 *	  Choosing a sort column's comparator and codec.
 *
 * The codec follows from the operator family's comparison function, never from
 * the column's type.  So domains and binary-compatible types need no cases of
 * their own, and a custom ordering of a built-in type cannot be misread.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"

#include "key/catalog.h"
#include "key/codecs.h"
#include "key/corrupt.h"
#include "key/part.h"

static const RunsortCodec *
by_collation(Oid collation, const RunsortCodec *bytewise,
			 const RunsortCodec *collated)
{
	/* The comparator will raise the error. */
	if (!OidIsValid(collation))
		return NULL;
	return runsort_collation_is_c(collation) ? bytewise : collated;
}

/* The codec for the order of a comparison function, if we know of one. */
const RunsortCodec *
runsort_codec_for(Oid compare, Oid collation)
{
	switch (compare)
	{
		case F_BTBOOLCMP:
			return &runsort_codec_boolean;
		case F_BTCHARCMP:
			return &runsort_codec_char;
		case F_BTINT2CMP:
			return &runsort_codec_int16;
		case F_BTINT4CMP:
		case F_DATE_CMP:
			return &runsort_codec_int32;
		case F_BTINT8CMP:
		case F_CASH_CMP:
		case F_TIME_CMP:
		case F_TIMESTAMP_CMP:
		case F_TIMESTAMPTZ_CMP:
			return &runsort_codec_int64;
		case F_BTOIDCMP:
			return &runsort_codec_uint32;
		case F_PG_LSN_CMP:
		case F_XID8CMP:
			return &runsort_codec_uint64;
		case F_BTFLOAT4CMP:
			return &runsort_codec_float4;
		case F_BTFLOAT8CMP:
			return &runsort_codec_float8;
		case F_BTTIDCMP:
			return &runsort_codec_tid;
		case F_MACADDR_CMP:
			return &runsort_codec_macaddr;
		case F_MACADDR8_CMP:
			return &runsort_codec_macaddr8;
		case F_UUID_CMP:
			return &runsort_codec_uuid;
		case F_TIMETZ_CMP:
			return &runsort_codec_timetz;
		case F_INTERVAL_CMP:
			return &runsort_codec_interval;
		case F_NETWORK_CMP:
			return &runsort_codec_inet;
		case F_NUMERIC_CMP:
			return &runsort_codec_numeric;
		case F_ENUM_CMP:
			return &runsort_codec_enum;
		case F_BYTEACMP:
			return &runsort_codec_bytea;
		case F_BITCMP:
		case F_VARBITCMP:
			return &runsort_codec_bits;
		case F_BTTEXT_PATTERN_CMP:
			return &runsort_codec_text;
		case F_BTBPCHAR_PATTERN_CMP:
			return &runsort_codec_bpchar;
		case F_BTTEXTCMP:
			return by_collation(collation, &runsort_codec_text,
								&runsort_codec_collated_text);
		case F_BPCHARCMP:
			return by_collation(collation, &runsort_codec_bpchar,
								&runsort_codec_collated_bpchar);
		case F_BTNAMECMP:
			return by_collation(collation, &runsort_codec_name,
								&runsort_codec_collated_name);
		default:
			return NULL;
	}
}

RunsortWalker
runsort_walker_for(Oid compare)
{
	switch (compare)
	{
		case F_BTARRAYCMP:
			return runsort_walk_array;
		case F_BTOIDVECTORCMP:
			return runsort_walk_oidvector;
		case F_RANGE_CMP:
			return runsort_walk_range;
		case F_MULTIRANGE_CMP:
			return runsort_walk_multirange;
		case F_BTRECORDCMP:
			return runsort_walk_record;
		case F_BTRECORDIMAGECMP:
			return runsort_walk_record_image;
		case F_JSONB_CMP:
			return runsort_walk_jsonb;
		default:
			return runsort_citext_walker_for(compare);
	}
}

void
runsort_key_init(RunsortKey *key, const RunsortKeyDef *def)
{
	SortSupport ssup = &key->ssup;
	RunsortMembers members = runsort_key_members(def);
	Oid compare = members.compare;
	Oid support = members.sort_support;
	RunsortWalker walker = runsort_walker_for(compare);

	ssup->ssup_cxt = CurrentMemoryContext;
	ssup->ssup_collation = def->collation;
	ssup->ssup_reverse = def->descending;
	ssup->ssup_nulls_first = def->nulls_first;

	/* As in core's FinishSortSupportFunction, sort support may decline. */
	if (OidIsValid(support))
		OidFunctionCall1(support, PointerGetDatum(ssup));
	if (ssup->comparator == NULL)
	{
		if (!OidIsValid(compare))
			elog(ERROR, "missing support function %d(%u,%u) in opfamily %u",
				 BTORDER_PROC, def->type, def->type, def->opfamily);
		PrepareSortSupportComparisonShim(compare, ssup);
	}

	if (walker != NULL)
		runsort_key_use_walker(key, walker);
	else
		key->codec = runsort_codec_for(compare, def->collation);
	if (key->codec == NULL && OidIsValid(support))
		runsort_key_try_abbreviation(key, support);
	if (def->for_index)
		runsort_collated_guard_comparator(key);

	key->kind = key->codec != NULL ? key->codec->kind : RUNSORT_KEY_COMPARED;
	if (key->kind == RUNSORT_KEY_GUESSED)
		key->codec = runsort_corrupt_codec(key->codec);
}

RunsortKeyKind
runsort_key_kind(const RunsortKeyDef *def)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "pg_runsort key", ALLOCSET_SMALL_SIZES);
	MemoryContext caller_context = MemoryContextSwitchTo(context);
	RunsortKey key = {0};

	runsort_key_init(&key, def);
	MemoryContextSwitchTo(caller_context);
	MemoryContextDelete(context);
	return key.kind;
}
