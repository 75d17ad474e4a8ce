/*
 * parting.c
 *	  Ordering long keys by where they part from a model.
 *
 * Of two keys that are less than a model, the one that parts from it first is
 * the lesser, and of two greater keys it is the greater.  So one word orders
 * keys that differ at many distant places, such as edited copies of one text,
 * where each word of the keys themselves would tell only a few apart.
 */
#include "postgres.h"

#include "key/bytes.h"
#include "key/parting.h"

/* The word of a key that equals the model's.  No key has this many bytes. */
#define EQUAL (UINT64CONST(1) << 31)

RunsortEncoded
runsort_key_encode_partings(RunsortKey *key, Datum model, const Datum *values,
							int count, Size offset, uint64 *words)
{
	const RunsortCodec *codec = key->codec;

	for (int i = 0; i < count; i++)
	{
		const Datum pair[] = {values[i], model};
		RunsortEncoded encoded = RUNSORT_KEYS_GO_ON;
		uint64 pair_words[] = {0, 0};
		Size at = offset;

		for (; encoded == RUNSORT_KEYS_GO_ON; at += WORD_BYTES)
		{
			at = codec->skip_shared(key, model, pair, 1, at, SIZE_MAX);
			encoded = codec->encode(key, pair, lengthof(pair), at, pair_words);
			if (encoded == RUNSORT_KEYS_DECLINED)
				return encoded;
			if (pair_words[0] != pair_words[1])
				break;
		}

		words[i] = EQUAL;
		if (pair_words[0] != pair_words[1])
		{
			at += (63 - pg_leftmost_one_pos64(pair_words[0] ^ pair_words[1])) /
				  BITS_PER_BYTE;
			Assert(at < EQUAL);
			words[i] = pair_words[0] < pair_words[1] ? at : 2 * EQUAL - 1 - at;
		}
	}
	return RUNSORT_KEYS_GO_ON;
}
