/*
 * codecs.h
 *	  The codecs that key.c chooses from, and what their files share.
 */
#ifndef RUNSORT_KEY_CODECS_H
#define RUNSORT_KEY_CODECS_H

#include "compat.h"
#include "key/key.h"

#define WORD_BYTES ((Size) sizeof(uint64))

/* The key of a signed integer. */
static inline uint64
runsort_signed_word(int64 value)
{
	return (uint64) value ^ (UINT64CONST(1) << 63);
}

static inline RunsortEncoded
runsort_encoded(bool more)
{
	return more ? RUNSORT_KEYS_GO_ON : RUNSORT_KEYS_END;
}

/* key.c */
extern const RunsortCodec *runsort_codec_for(Oid compare, Oid collation);

/* scalar.c */
extern const RunsortCodec runsort_codec_boolean;
extern const RunsortCodec runsort_codec_char;
extern const RunsortCodec runsort_codec_int16;
extern const RunsortCodec runsort_codec_int32;
extern const RunsortCodec runsort_codec_int64;
extern const RunsortCodec runsort_codec_uint32;
extern const RunsortCodec runsort_codec_uint64;
extern const RunsortCodec runsort_codec_float4;
extern const RunsortCodec runsort_codec_float8;
extern const RunsortCodec runsort_codec_tid;
extern const RunsortCodec runsort_codec_macaddr;
extern const RunsortCodec runsort_codec_macaddr8;

/* compound.c */
extern const RunsortCodec runsort_codec_uuid;
extern const RunsortCodec runsort_codec_timetz;
extern const RunsortCodec runsort_codec_interval;
extern const RunsortCodec runsort_codec_inet;

/* numeric.c */
extern const RunsortCodec runsort_codec_numeric;

/* enum.c */
extern const RunsortCodec runsort_codec_enum;

/* bytewise.c */
extern const RunsortCodec runsort_codec_text;
extern const RunsortCodec runsort_codec_bpchar;
extern const RunsortCodec runsort_codec_name;
extern const RunsortCodec runsort_codec_bytea;
extern const RunsortCodec runsort_codec_bits;

/* collated.c */
extern const RunsortCodec runsort_codec_collated_text;
extern const RunsortCodec runsort_codec_collated_bpchar;
extern const RunsortCodec runsort_codec_collated_name;
extern void runsort_collated_guard_comparator(RunsortKey *key);

/* abbreviated.c */
extern void runsort_key_try_abbreviation(RunsortKey *key, Oid support);

#endif /* RUNSORT_KEY_CODECS_H */
