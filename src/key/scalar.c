/*
 * scalar.c
 *	  Exact keys of at most one word.
 */
#include "postgres.h"

#include "storage/itemptr.h"
#include "utils/inet.h"

#include "key/bytes.h"

/* Define runsort_codec_NAME from an expression for the key of "value". */
#define ONE_WORD_CODEC(name, expression, key_kind) \
	static RunsortEncoded encode_##name(RunsortKey *key, const Datum *values, \
										int count, Size offset, uint64 *words) \
	{ \
		for (int i = 0; i < count; i++) \
		{ \
			Datum value = values[i]; \
\
			words[i] = offset == 0 ? (expression) : 0; \
		} \
		return RUNSORT_KEYS_END; \
	} \
	const RunsortCodec runsort_codec_##name = {.encode = encode_##name, \
											   .kind = (key_kind)}

#define INTEGER_CODEC(name, expression) \
	ONE_WORD_CODEC(name, expression, RUNSORT_KEY_INTEGER)
#define SCALAR_CODEC(name, expression) \
	ONE_WORD_CODEC(name, expression, RUNSORT_KEY_EXACT)

#define FLOAT4_INFINITY (UINT64CONST(0x7F800000) << 32)
#define FLOAT8_INFINITY (UINT64CONST(0x7FF00000) << 32)

/*
 * The key of an IEEE 754 number, given at the top of a word.  Negating the
 * magnitude makes the two zeros equal, and keeps trailing zero bits, which the
 * engine drops.  All NaNs are equal, and above infinity.
 */
static inline uint64
float_word(uint64 bits, uint64 infinity)
{
	int64 magnitude = (int64) (bits & PG_INT64_MAX);
	int64 sign = -(int64) (bits >> 63);

	if (unlikely((uint64) magnitude > infinity))
		return runsort_signed_word((int64) (infinity | infinity >> 1));
	return runsort_signed_word((magnitude ^ sign) - sign);
}

static inline uint64
tid_word(const ItemPointerData *tid)
{
	return (uint64) ItemPointerGetBlockNumberNoCheck(tid) << 32 |
		   (uint64) ItemPointerGetOffsetNumberNoCheck(tid) << 16;
}

static inline uint64
raw_word(Datum value, Size length)
{
	return runsort_load_padded((const uint8 *) DatumGetPointer(value), length);
}

INTEGER_CODEC(boolean, (uint64) DatumGetBool(value) << 56);
INTEGER_CODEC(char, (uint64) DatumGetUInt8(value) << 56);
INTEGER_CODEC(int16, runsort_signed_word((int64) ((uint64) value << 48)));
INTEGER_CODEC(int32, runsort_signed_word((int64) ((uint64) value << 32)));
INTEGER_CODEC(int64, runsort_signed_word(DatumGetInt64(value)));
INTEGER_CODEC(uint32, (uint64) value << 32);
INTEGER_CODEC(uint64, DatumGetUInt64(value));
SCALAR_CODEC(float4, float_word((uint64) value << 32, FLOAT4_INFINITY));
SCALAR_CODEC(float8, float_word(DatumGetUInt64(value), FLOAT8_INFINITY));
SCALAR_CODEC(tid, tid_word((ItemPointer) DatumGetPointer(value)));
SCALAR_CODEC(macaddr, raw_word(value, sizeof(macaddr)));
SCALAR_CODEC(macaddr8, raw_word(value, sizeof(macaddr8)));
