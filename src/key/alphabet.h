/*
 * alphabet.h
 *	  What a connection has learnt about the characters of a collation.
 */
#ifndef RUNSORT_KEY_ALPHABET_H
#define RUNSORT_KEY_ALPHABET_H

#include "mb/pg_wchar.h"

/* What one character adds to a key.  All zeros if it is unknown. */
typedef struct RunsortWeight
{
	uint16 bytes; /* the first is the high one */
	uint8 length; /* 0 to 2, and at most 1 for ASCII */
	bool known;
} RunsortWeight;

#define WEIGHTS_PER_PAGE 256
#define WEIGHT_PAGES ((PG_UINT16_MAX + 1) / WEIGHTS_PER_PAGE)

/* The weights of all characters, by the numbers of runsort_read_character. */
typedef struct RunsortWeights
{
	int encoding;
	RunsortWeight *pages[WEIGHT_PAGES];
} RunsortWeights;

typedef struct RunsortAlphabet RunsortAlphabet;

/* Characters beyond 16 bits share the surrogates' and private-use numbers. */
#define FIRST_SHARED_NUMBER 0xD800
#define SHARED_NUMBERS 0x2000

/*
 * Step over the character at *cursor, and return a number for it.  ASCII stands
 * for itself, and a character that "end" cuts short is 0.
 */
static pg_attribute_always_inline uint16
runsort_read_character(int encoding, const uint8 **cursor, const uint8 *end)
{
	const uint8 *c = *cursor;
	int length;

	/* In accented text, a branch between one byte and two is unpredictable. */
	if (encoding == PG_UTF8 && c[0] < 0xE0 && end - c >= 2)
	{
		int wide = c[0] >> 7;
		int number = (c[0] & 0x1F) << 6 | (c[1] & 0x3F);

		*cursor += 1 + wide;
		return c[0] ^ ((c[0] ^ number) & -wide);
	}
	if (!IS_HIGHBIT_SET(c[0]))
		return *(*cursor)++;

	if (encoding == PG_UTF8)
		length = 2 + (c[0] >= 0xE0) + (c[0] >= 0xF0);
	else
		length = pg_encoding_mblen(encoding, (const char *) c);
	if (unlikely(length > end - c))
	{
		*cursor = end;
		return 0;
	}
	*cursor += length;

	if (encoding != PG_UTF8)
		return length == 1 ? c[0] : c[length - 2] << 8 | c[length - 1];
	if (length == 3)
		return (c[0] & 0x0F) << 12 | (c[1] & 0x3F) << 6 | (c[2] & 0x3F);
	return FIRST_SHARED_NUMBER +
		   (c[1] << 12 | (c[2] & 0x3F) << 6 | (c[3] & 0x3F)) % SHARED_NUMBERS;
}

static inline RunsortWeight *
runsort_weight(const RunsortWeights *weights, uint16 number)
{
	return &weights
				->pages[number / WEIGHTS_PER_PAGE][number % WEIGHTS_PER_PAGE];
}

#define HIGH_BITS UINT64CONST(0x8080808080808080)

/* Are the next eight bytes all ASCII? */
static inline bool
runsort_is_ascii_word(const uint8 *data)
{
	uint64 word;

	memcpy(&word, data, sizeof(word));
	return (word & HIGH_BITS) == 0;
}

/* A collation's alphabet, which knows ASCII and lasts for the connection. */
extern RunsortAlphabet *runsort_alphabet_get(Oid collation);

/* Learn a string's new characters, as far as affordable.  Did it have any? */
extern bool runsort_alphabet_learn(RunsortAlphabet *alphabet, const uint8 *data,
								   Size length);

/* The weights, which stay as they are until any sort learns something. */
extern const RunsortWeights *
runsort_alphabet_weights(RunsortAlphabet *alphabet);

#endif /* RUNSORT_KEY_ALPHABET_H */
