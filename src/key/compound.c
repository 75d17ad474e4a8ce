/*
 * compound.c
 *	  Exact keys of a few words: uuid, timetz, interval and inet.
 */
#include "postgres.h"

#include <sys/socket.h>

#include "utils/date.h"
#include "utils/inet.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "key/bytes.h"

#define MAX_KEY_WORDS 5

/* Writes a value's whole key, and returns its length in words. */
typedef Size (*KeyBuilder)(Datum value, uint64 *key);

static pg_attribute_always_inline RunsortEncoded
encode_with(KeyBuilder build, const Datum *values, int count, Size offset,
			uint64 *words)
{
	Size index = offset / WORD_BYTES;
	bool more = false;

	for (int i = 0; i < count; i++)
	{
		uint64 key[MAX_KEY_WORDS];
		Size length = build(values[i], key);

		Assert(offset % WORD_BYTES == 0 && length <= MAX_KEY_WORDS);
		words[i] = index < length ? key[index] : 0;
		more |= index + 1 < length;
	}
	return runsort_encoded(more);
}

/* Define runsort_codec_NAME from build_NAME. */
#define COMPOUND_CODEC(name) \
	static RunsortEncoded encode_##name(RunsortKey *key, const Datum *values, \
										int count, Size offset, uint64 *words) \
	{ \
		return encode_with(build_##name, values, count, offset, words); \
	} \
	const RunsortCodec runsort_codec_##name = {.encode = encode_##name, \
											   .kind = RUNSORT_KEY_EXACT}

static inline Size
build_uuid(Datum value, uint64 *key)
{
	const uint8 *data = DatumGetUUIDP(value)->data;

	key[0] = runsort_load64(data);
	key[1] = runsort_load64(data + WORD_BYTES);
	return 2;
}

/* The instant, then the zone.  AT TIME ZONE can make a zone of any size. */
static inline Size
build_timetz(Datum value, uint64 *key)
{
	const TimeTzADT *time = DatumGetTimeTzADTP(value);

	key[0] = runsort_signed_word(time->time + time->zone * USECS_PER_SEC);
	key[1] = runsort_signed_word(time->zone);
	return 2;
}

/* Spans of fewer days than this, in microseconds, are below LONG_SPAN. */
#define LONG_SPAN_DAYS (INT64CONST(1) << 26)
#define LONG_SPAN (INT64CONST(3) << 61)

/*
 * The span in microseconds, as in interval_cmp_value.  One that is too long
 * for a word gives its days first, beyond the range of all the others.
 */
static inline Size
build_interval(Datum value, uint64 *key)
{
	const Interval *interval = DatumGetIntervalP(value);
	int64 days = (int64) interval->month * DAYS_PER_MONTH + interval->day +
				 interval->time / USECS_PER_DAY;
	int64 time = interval->time % USECS_PER_DAY;

	if (time < 0)
	{
		time += USECS_PER_DAY;
		days--;
	}

	if (likely(days > -LONG_SPAN_DAYS && days < LONG_SPAN_DAYS))
	{
		key[0] = runsort_signed_word(days * USECS_PER_DAY + time);
		return 1;
	}
	key[0] = runsort_signed_word(days + (days < 0 ? -LONG_SPAN : LONG_SPAN));
	key[1] = (uint64) time;
	return 2;
}

/* A word with "bits" leading ones; any number is accepted. */
static inline uint64
leading_ones(int bits)
{
	return bits >= 64 ? PG_UINT64_MAX : ~(PG_UINT64_MAX >> Max(bits, 0));
}

/* One bit for the family, then the network, the mask's length and the host. */
static inline Size
build_inet(Datum value, uint64 *key)
{
	RunsortBytes bytes = runsort_bytes_open(value, LAYOUT_VARLENA);
	const inet_struct *address = (const inet_struct *) bytes.data;
	uint64 mask = leading_ones(address->bits);
	Size length;

	if (address->family == PGSQL_AF_INET)
	{
		uint64 whole = (uint64) runsort_load32(address->ipaddr) << 32;
		uint64 host = whole & ~mask;

		key[0] =
			(whole & mask) >> 1 | (uint64) address->bits << 25 | host >> 39;
		key[1] = host << 25;
		length = key[1] != 0 ? 2 : 1;
	}
	else
	{
		uint64 high = runsort_load64(address->ipaddr);
		uint64 low = runsort_load64(address->ipaddr + WORD_BYTES);
		uint64 low_mask = leading_ones(address->bits - 64);

		key[0] = UINT64CONST(1) << 63 | (high & mask) >> 1;
		key[1] = (high & mask) << 63 | (low & low_mask) >> 1;
		key[2] = (low & low_mask) << 63 | (uint64) address->bits << 55;
		key[3] = high & ~mask;
		key[4] = low & ~low_mask;
		length = (key[3] | key[4]) != 0 ? 5 : 3;
	}
	runsort_bytes_close(bytes);
	return length;
}

COMPOUND_CODEC(uuid);
COMPOUND_CODEC(timetz);
COMPOUND_CODEC(interval);
COMPOUND_CODEC(inet);
