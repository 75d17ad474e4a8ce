/*
 * abbreviated.c
 *	  Guessed keys from an operator class's abbreviated keys.
 *
 * The abbreviations come from a SortSupport of their own, so that the key's
 * comparator stays the authoritative one.  They are of use only if they compare
 * as integers.
 */
#include "postgres.h"

#include "fmgr.h"

#include "key/codecs.h"

static RunsortEncoded
encode_abbreviated(RunsortKey *key, const Datum *values, int count, Size offset,
				   uint64 *words)
{
	SortSupport ssup = key->state;

	for (int i = 0; i < count; i++)
	{
		Datum abbreviation = ssup->abbrev_converter(values[i], ssup);

		if (offset > 0)
			words[i] = 0;
		else if (ssup->comparator == ssup_datum_unsigned_cmp)
			words[i] = abbreviation;
		else if (ssup->comparator == ssup_datum_int32_cmp)
			words[i] = runsort_signed_word(DatumGetInt32(abbreviation));
		else
			words[i] = runsort_signed_word((int64) abbreviation);
	}
	return RUNSORT_KEYS_END;
}

static const RunsortCodec abbreviated_codec = {.encode = encode_abbreviated,
											   .kind = RUNSORT_KEY_GUESSED};

static bool
compares_as_integer(const SortSupportData *ssup)
{
#if SIZEOF_DATUM >= 8
	if (ssup->comparator == ssup_datum_signed_cmp)
		return true;
#endif
	return ssup->comparator == ssup_datum_unsigned_cmp ||
		   ssup->comparator == ssup_datum_int32_cmp;
}

/* Give the key a codec if its sort support function abbreviates. */
void
runsort_key_try_abbreviation(RunsortKey *key, Oid support)
{
	SortSupport ssup = palloc0(sizeof(SortSupportData));

	ssup->ssup_cxt = key->ssup.ssup_cxt;
	ssup->ssup_collation = key->ssup.ssup_collation;
	ssup->abbreviate = true;
	OidFunctionCall1(support, PointerGetDatum(ssup));

	if (ssup->abbrev_converter != NULL && compares_as_integer(ssup))
	{
		key->codec = &abbreviated_codec;
		key->state = ssup;
	}
}
