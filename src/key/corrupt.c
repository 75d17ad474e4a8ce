/*
 * corrupt.c
 *	  Wrong guesses on purpose, for tests to show that the comparator wins.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/guc.h"

#include "key/corrupt.h"

/* An address modulo this is not subject to address space randomization. */
#define STABLE_ADDRESSES 4096

typedef struct CorruptCodec
{
	RunsortCodec codec;
	const RunsortCodec *honest;
	double share;
} CorruptCodec;

static double corrupt_share = 0;

void
runsort_corrupt_init(void)
{
	DefineCustomRealVariable(
		"pg_runsort.debug_corrupt_guesses",
		"Sets the share of guessed sort keys that are corrupted on purpose.",
		"Meant for tests. Sorts get slower, and their results stay the same.",
		&corrupt_share, 0, 0, 1, PGC_SUSET, GUC_NOT_IN_SAMPLE, NULL, NULL,
		NULL);
}

/*
 * The choice depends on where a value lies, so that equal values part.  Half of
 * the corrupted words are the same, so that unequal values tie.
 */
static RunsortEncoded
encode_corruptly(RunsortKey *key, const Datum *values, int count, Size offset,
				 uint64 *words)
{
	const CorruptCodec *corrupt = (const CorruptCodec *) key->codec;
	RunsortEncoded encoded =
		corrupt->honest->encode(key, values, count, offset, words);

	for (int i = 0; encoded != RUNSORT_KEYS_DECLINED && i < count; i++)
	{
		uint64 hash =
			hash_bytes_extended((const unsigned char *) &words[i],
								sizeof(uint64), values[i] % STABLE_ADDRESSES);

		if ((uint32) hash <= corrupt->share * PG_UINT32_MAX)
			words[i] = (hash & 1) != 0 ? hash : 0;
	}
	return encoded;
}

const RunsortCodec *
runsort_corrupt_codec(const RunsortCodec *codec)
{
	CorruptCodec *corrupt;

	if (corrupt_share == 0)
		return codec;

	corrupt = palloc(sizeof(CorruptCodec));
	*corrupt = (CorruptCodec) {*codec, codec, corrupt_share};
	corrupt->codec.encode = encode_corruptly;
	return &corrupt->codec;
}
