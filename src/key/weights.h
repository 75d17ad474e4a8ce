/*
 * weights.h
 *	  Reading a string as pieces, each of which adds some bytes to its key.
 *
 * A piece is a character, a contraction such as Czech "ch", or a whole number
 * where the collation orders those by value.  alphabet.c decides the weights.
 */
#ifndef RUNSORT_KEY_WEIGHTS_H
#define RUNSORT_KEY_WEIGHTS_H

#include "mb/pg_wchar.h"

#include "key/bytes.h"

/* One character or contraction, padded with zeros. */
typedef struct RunsortText
{
	uint8 bytes[sizeof(uint64)];
} RunsortText;

/* What one piece adds to a key. */
typedef struct RunsortPiece
{
	uint64 bytes; /* from the most significant one down */
	uint8 length;
	bool open; /* might other text after it have made a longer piece? */
} RunsortPiece;

/* What one character adds to a key.  All zeros if it is unknown. */
typedef struct RunsortWeight
{
	uint16 bytes; /* the first is the high one */
	uint8 length; /* 0 to 2, and at most 1 for ASCII */
	bool known : 1;
	bool open : 1; /* is there a piece that goes on after it? */
} RunsortWeight;

typedef struct RunsortContraction
{
	struct RunsortContraction *next; /* in its bucket, longest first */
	uint64 text;					 /* as runsort_load_padded gives it */
	int text_length;
	RunsortPiece piece;
} RunsortContraction;

#define WEIGHTS_PER_PAGE 256
#define WEIGHT_PAGES ((PG_UINT16_MAX + 1) / WEIGHTS_PER_PAGE)
#define CONTRACTION_BUCKETS 1024

typedef struct RunsortWeights
{
	int encoding;
	bool ascii_is_closed;  /* is no ASCII character open? */
	bool weighs_printable; /* does all printable ASCII have a weight? */
	bool has_numbers;
	RunsortContraction **buckets;		/* NULL while there is none */
	RunsortWeight *pages[WEIGHT_PAGES]; /* by runsort_read_character's number */
} RunsortWeights;

extern void runsort_weights_init(RunsortWeights *weights);

/* Make a character or contraction known, as yet with no weight. */
extern void runsort_weights_add(RunsortWeights *weights, RunsortText text,
								MemoryContext context);

/* Read digits as numbers from now on.  They must be known. */
extern void runsort_weights_add_numbers(RunsortWeights *weights);

/* Give a known character or contraction its weight. */
extern void runsort_weights_set(RunsortWeights *weights, RunsortText text,
								RunsortPiece piece);

/* Step over the digits at *cursor. */
extern RunsortPiece runsort_read_number(const RunsortWeights *weights,
										const uint8 **cursor, const uint8 *end);

static inline int
runsort_text_length(const RunsortText *text)
{
	return (int) strnlen((const char *) text->bytes, sizeof(text->bytes));
}

/* Invalid text may have a zero byte even within a character. */
static inline bool
runsort_fits_text(const uint8 *start, const uint8 *end)
{
	return end - start <= sizeof(RunsortText) &&
		   memchr(start, 0, end - start) == NULL;
}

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

#define LOW_BITS UINT64CONST(0x0101010101010101)
#define HIGH_BITS UINT64CONST(0x8080808080808080)

/* Are the next eight bytes all ASCII? */
static inline bool
runsort_is_ascii_word(const uint8 *data)
{
	uint64 word;

	memcpy(&word, data, sizeof(word));
	return (word & HIGH_BITS) == 0;
}

/* The bucket of the contractions that start with these two characters. */
static inline RunsortContraction **
runsort_bucket(const RunsortWeights *weights, uint16 first, uint16 second)
{
	return &weights->buckets[(first * 67U + second) % CONTRACTION_BUCKETS];
}

/* The longest contraction at "start", where "first" lies up to "rest". */
static pg_attribute_always_inline RunsortContraction *
runsort_find_contraction(const RunsortWeights *weights, const uint8 *start,
						 uint16 first, const uint8 *rest, const uint8 *end)
{
	RunsortContraction *found;

	if (rest == end || weights->buckets == NULL)
		return NULL;
	found = *runsort_bucket(
		weights, first, runsort_read_character(weights->encoding, &rest, end));
	while (found != NULL &&
		   (runsort_load_padded(start, end - start) ^ found->text) >>
				   (64 - found->text_length * BITS_PER_BYTE) !=
			   0)
		found = found->next;
	return found;
}

/* Step over the piece at *cursor. */
static pg_attribute_always_inline RunsortPiece
runsort_read_piece(const RunsortWeights *weights, const uint8 **cursor,
				   const uint8 *end)
{
	const uint8 *start = *cursor;
	uint16 first = runsort_read_character(weights->encoding, cursor, end);
	RunsortWeight weight = *runsort_weight(weights, first);

	if (unlikely(weight.open))
	{
		const RunsortContraction *contraction;

		/* In invalid text, other bytes may have a digit's number. */
		if (weights->has_numbers && *start >= '0' && *start <= '9')
		{
			const uint8 *digits = start;
			RunsortPiece number = runsort_read_number(weights, &digits, end);

			*cursor = digits;
			return number;
		}
		contraction =
			runsort_find_contraction(weights, start, first, *cursor, end);
		if (contraction != NULL)
		{
			*cursor = start + contraction->text_length;
			return contraction->piece;
		}
	}
	return (RunsortPiece) {(uint64) weight.bytes << 48, weight.length,
						   weight.open};
}

#endif /* RUNSORT_KEY_WEIGHTS_H */
