/*
 * numeric.c
 *	  Exact keys for numeric.
 *
 * A magnitude is a floating-point number in base 100.  Its first word has a
 * zero bit, six bits of exponent, and four of the stored base-10000 digits as
 * eight fields of seven bits, less a leading zero field.  Each further word has
 * four more stored digits.  So a short number ends in zero bits, which the
 * engine drops: a price takes about 30 bits in all.
 *
 * The lowest and highest exponents stand for all beyond them.  The first word
 * then holds the whole weight instead of digits.
 *
 * The key of a negative number is the two's complement of its whole magnitude,
 * which unlike the inverse also ends in zeros.
 *
 * Numbers that agree for more than a few words go to the comparator, which
 * detoasts them once and not for each word.
 */
#include "postgres.h"

#include "key/bytes.h"

/* The stored header: private to core's numeric.c, but fixed on disk. */
#define FORMAT_MASK 0xC000
#define FORMAT_LONG_NEGATIVE 0x4000
#define FORMAT_SHORT 0x8000
#define FORMAT_SPECIAL 0xC000
#define SHORT_NEGATIVE 0x2000
#define SHORT_WEIGHT_SIGN 0x0040
#define SHORT_WEIGHT_MASK 0x003F
#define SPECIAL_NAN 0xC000
#define SPECIAL_NEGATIVE 0x2000

#define FIELD_BITS 7
#define DIGITS_PER_WORD 4
#define EXPONENT_SHIFT 57
#define MAX_EXPONENT 63
#define MAX_PLAIN_WEIGHT 15
#define MAX_WORDS 8

/* The longer header, the digits of all words, and one to show any more. */
#define MAX_READ_BYTES ((2 + MAX_WORDS * DIGITS_PER_WORD + 1) * sizeof(uint16))

/* Infinity and NaN get weights that no finite number has. */
#define INFINITY_WEIGHT (PG_INT16_MAX + 1)
#define NAN_WEIGHT (PG_INT16_MAX + 2)

/* A number as stored: neither its first nor its last digit is zero. */
typedef struct Number
{
	bool negative;
	int weight;
	const uint8 *digits; /* 16 bits each, unaligned */
	Size ndigits;
} Number;

static inline uint16
load_uint16(const uint8 *data)
{
	uint16 value;

	memcpy(&value, data, sizeof(value));
	return value;
}

static inline Number
parse_number(RunsortBytes bytes)
{
	uint16 header = load_uint16(bytes.data);
	Size header_size = sizeof(uint16);
	Number number;

	if (likely((header & FORMAT_MASK) == FORMAT_SHORT))
	{
		number.negative = (header & SHORT_NEGATIVE) != 0;
		number.weight =
			(header & SHORT_WEIGHT_MASK) - (header & SHORT_WEIGHT_SIGN);
	}
	else if ((header & FORMAT_MASK) == FORMAT_SPECIAL)
	{
		number.negative = (header & SPECIAL_NEGATIVE) != 0;
		number.weight = header == SPECIAL_NAN ? NAN_WEIGHT : INFINITY_WEIGHT;
		/* Before 9.1, a NaN had a longer header. */
		header_size = bytes.length;
	}
	else
	{
		number.negative = (header & FORMAT_MASK) == FORMAT_LONG_NEGATIVE;
		number.weight = (int16) load_uint16(bytes.data + header_size);
		header_size += sizeof(int16);
	}
	number.digits = bytes.data + header_size;
	number.ndigits = (bytes.length - header_size) / sizeof(uint16);
	return number;
}

/* Split two digits, four fields apart, into two fields each. */
static inline uint64
split_digits(uint64 first, uint64 second)
{
	const uint64 both = UINT64CONST(1) << 4 * FIELD_BITS | 1;
	uint64 digits = first << 4 * FIELD_BITS | second;

	/* Below 10000, this is division by 100. */
	uint64 hundreds = digits * 5243 >> 19 & both * ((1 << FIELD_BITS) - 1);

	return digits + hundreds * ((1 << FIELD_BITS) - 100);
}

/* Lengths vary at random, so past the end reread a digit rather than branch. */
static inline uint64
digit_at(Number number, Size position)
{
	return load_uint16(number.digits +
					   Min(position, number.ndigits - 1) * sizeof(uint16));
}

/* The fields of a word's worth of digits, just below the exponent's place. */
static pg_attribute_always_inline uint64
digit_fields(Number number, Size first)
{
	uint64 fields;
	int padding;

	if (first >= number.ndigits)
		return 0;

	fields =
		split_digits(digit_at(number, first), digit_at(number, first + 2))
			<< 2 * FIELD_BITS |
		split_digits(digit_at(number, first + 1), digit_at(number, first + 3));
	padding =
		2 * FIELD_BITS *
		(int) (DIGITS_PER_WORD - Min(number.ndigits - first, DIGITS_PER_WORD));
	return fields >> padding << (padding + 1);
}

/* A word of the magnitude.  Sets *more to whether a nonzero one follows. */
static pg_attribute_always_inline uint64
magnitude_word(Number number, Size index, bool *more)
{
	uint64 fields;
	int exponent;
	bool small;

	if (unlikely(abs(number.weight) > MAX_PLAIN_WEIGHT))
	{
		*more = number.ndigits > index * DIGITS_PER_WORD;
		if (index > 0)
			return digit_fields(number, (index - 1) * DIGITS_PER_WORD);
		exponent = number.weight > 0 ? MAX_EXPONENT : 0;
		return (uint64) exponent << EXPONENT_SHIFT |
			   (uint64) (number.weight - PG_INT16_MIN) << (EXPONENT_SHIFT - 17);
	}

	*more = number.ndigits > (index + 1) * DIGITS_PER_WORD;
	fields = digit_fields(number, index * DIGITS_PER_WORD);
	if (index > 0 || number.ndigits == 0)
		return fields;

	small = fields >> (EXPONENT_SHIFT - FIELD_BITS) == 0;
	exponent = 2 * (number.weight + MAX_PLAIN_WEIGHT + 1) - small;
	return (uint64) exponent << EXPONENT_SHIFT | fields << (small * FIELD_BITS);
}

static pg_attribute_always_inline RunsortEncoded
encode_words(const Datum *values, int count, Size offset, uint64 *words)
{
	bool any_more = false;

	for (int i = 0; i < count; i++)
	{
		RunsortBytes bytes =
			runsort_bytes_open_at(values[i], LAYOUT_VARLENA, 0, MAX_READ_BYTES);
		Number number = parse_number(bytes);
		bool more;
		uint64 word = magnitude_word(number, offset / WORD_BYTES, &more);

		/* The complement's carry reaches only the last nonzero word. */
		word = (word ^ -(uint64) number.negative) + (number.negative & !more);
		words[i] = offset == 0 ? runsort_signed_word((int64) word) : word;
		any_more |= more;
		runsort_bytes_close(bytes);
	}
	return runsort_encoded(any_more);
}

static RunsortEncoded
encode_numeric(RunsortKey *key, const Datum *values, int count, Size offset,
			   uint64 *words)
{
	if (offset >= MAX_WORDS * WORD_BYTES)
		return RUNSORT_KEYS_DECLINED;

	Assert(offset % WORD_BYTES == 0);

	/* Most numbers need only the first word, which gets a loop of its own. */
	return offset == 0 ? encode_words(values, count, 0, words) :
						 encode_words(values, count, offset, words);
}

const RunsortCodec runsort_codec_numeric = {
	.encode = encode_numeric,
	.kind = RUNSORT_KEY_EXACT,
};
