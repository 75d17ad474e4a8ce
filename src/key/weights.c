/*
 * weights.c
 *	  The table in which the pieces of a string are looked up.
 */
#include "postgres.h"

#include "key/weights.h"

/* So many fit into six bytes. */
#define MAX_DIGITS 14
#define MAX_NUMBER_BYTES 6

/* Stands in for every page without a known character.  Never written. */
static RunsortWeight unknown_page[WEIGHTS_PER_PAGE];

void
runsort_weights_init(RunsortWeights *weights)
{
	*weights = (RunsortWeights) {.encoding = GetDatabaseEncoding(),
								 .ascii_is_closed = true};
	for (int i = 0; i < WEIGHT_PAGES; i++)
		weights->pages[i] = unknown_page;
}

static RunsortWeight *
writable_weight(RunsortWeights *weights, uint16 number, MemoryContext context)
{
	RunsortWeight **page = &weights->pages[number / WEIGHTS_PER_PAGE];

	if (*page == unknown_page)
		*page = MemoryContextAllocZero(context, sizeof(unknown_page));
	return runsort_weight(weights, number);
}

static void
open_character(RunsortWeights *weights, uint16 number)
{
	Assert(runsort_weight(weights, number)->known);
	runsort_weight(weights, number)->open = true;
	if (number <= PG_INT8_MAX)
		weights->ascii_is_closed = false;
}

/* Its characters must be known. */
static void
add_contraction(RunsortWeights *weights, const uint8 *text, int length,
				MemoryContext context)
{
	const uint8 *cursor = text;
	const uint8 *end = text + length;
	uint16 first = runsort_read_character(weights->encoding, &cursor, end);
	uint16 last = runsort_read_character(weights->encoding, &cursor, end);
	RunsortContraction *contraction;
	RunsortContraction **link;

	/* A character that is cut short could have been any. */
	writable_weight(weights, 0, context)->open = true;
	if (weights->buckets == NULL)
		weights->buckets = MemoryContextAllocZero(
			context, CONTRACTION_BUCKETS * sizeof(RunsortContraction *));
	contraction = MemoryContextAlloc(context, sizeof(RunsortContraction));

	link = runsort_bucket(weights, first, last);
	while (*link != NULL && (*link)->text_length > length)
		link = &(*link)->next;
	*contraction = (RunsortContraction) {
		*link, runsort_load_padded(text, length), length, {.open = true}};
	*link = contraction;

	open_character(weights, first);
	while (cursor < end)
	{
		open_character(weights, last);
		last = runsort_read_character(weights->encoding, &cursor, end);
	}
}

void
runsort_weights_add(RunsortWeights *weights, RunsortText text,
					MemoryContext context)
{
	int length = runsort_text_length(&text);
	const uint8 *rest = text.bytes;
	const uint8 *end = text.bytes + length;
	uint16 first = runsort_read_character(weights->encoding, &rest, end);

	if (rest == end)
		writable_weight(weights, first, context)->known = true;
	else
		add_contraction(weights, text.bytes, length, context);
}

void
runsort_weights_add_numbers(RunsortWeights *weights)
{
	for (int digit = '0'; digit <= '9'; digit++)
		open_character(weights, digit);
	weights->has_numbers = true;
}

void
runsort_weights_set(RunsortWeights *weights, RunsortText text,
					RunsortPiece piece)
{
	const uint8 *rest = text.bytes;
	const uint8 *end = text.bytes + runsort_text_length(&text);
	uint16 first = runsort_read_character(weights->encoding, &rest, end);

	if (rest == end)
	{
		RunsortWeight *weight = runsort_weight(weights, first);

		weight->bytes = piece.bytes >> 48;
		weight->length = Min(piece.length, sizeof(weight->bytes));
	}
	else
	{
		piece.open = true;
		runsort_find_contraction(weights, text.bytes, first, rest, end)->piece =
			piece;
	}
}

/*
 * A number's first byte is the weight of a digit, which places it among the
 * letters and tells how many bytes follow.  Those hold its value; or, if that
 * is too large, the count of its digits and the first of them, and there the
 * key must end.
 */
RunsortPiece
runsort_read_number(const RunsortWeights *weights, const uint8 **cursor,
					const uint8 *end)
{
	const uint8 *c = *cursor;
	uint64 value = 0;
	int digits = 0;
	int length;

	while (c < end && *c == '0')
		c++;
	for (; c < end && *c >= '0' && *c <= '9'; c++)
	{
		if (digits++ < MAX_DIGITS)
			value = value * 10 + (*c - '0');
	}
	*cursor = digits > MAX_DIGITS ? end : c;

	if (digits > MAX_DIGITS)
		value |= (uint64) Min(digits, PG_UINT8_MAX)
				 << (MAX_NUMBER_BYTES * BITS_PER_BYTE);
	length = pg_leftmost_one_pos64(value | 1) / BITS_PER_BYTE + 1;
	return (RunsortPiece) {(uint64) runsort_weight(weights, '0' + length)->bytes
								   << 48 |
							   value << (56 - length * BITS_PER_BYTE),
						   1 + length, true};
}
