/*
 * collated.c
 *	  Guessed keys for strings under a collation.
 *
 * A string's key is the weights of its characters, as alphabet.c learnt them.
 * Strings that differ only in accents or case tie, and are left to the
 * comparator.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "key/alphabet.h"
#include "key/bytes.h"

/* Each word is found by a walk from the start, so that must not be far. */
#define MAX_GUESSED_BYTES 1024

static inline RunsortAlphabet *
alphabet_of(RunsortKey *key)
{
	if (key->state == NULL)
		key->state = runsort_alphabet_get(key->ssup.ssup_collation);
	return key->state;
}

static pg_attribute_always_inline RunsortBytes
open_guessed_part(Datum value, RunsortStringLayout layout)
{
	RunsortBytes bytes =
		runsort_bytes_open_at(value, layout, 0, MAX_GUESSED_BYTES);

	bytes.length = Min(bytes.length, MAX_GUESSED_BYTES);
	return bytes;
}

static pg_attribute_always_inline RunsortWeight
read_weight(const RunsortWeights *weights, const uint8 **cursor,
			const uint8 *end)
{
	return *runsort_weight(
		weights, runsort_read_character(weights->encoding, cursor, end));
}

/*
 * Step over characters until they have given "wanted" key bytes, and return how
 * many they gave.  If that is one more, *last is the last character's weight.
 */
static pg_attribute_always_inline Size
walk(const RunsortWeights *weights, const uint8 **cursor, const uint8 *end,
	 Size wanted, RunsortWeight *last)
{
	Size given = 0;

	while (given < wanted && *cursor < end)
	{
		if (wanted - given >= WORD_BYTES && end - *cursor >= WORD_BYTES &&
			runsort_is_ascii_word(*cursor))
		{
			for (Size i = 0; i < WORD_BYTES; i++)
				given += weights->pages[0][(*cursor)[i]].length;
			*cursor += WORD_BYTES;
		}
		else
		{
			*last = read_weight(weights, cursor, end);
			given += last->length;
		}
	}
	return given;
}

/* Where a walk ended.  Any string that starts the same way would end there. */
typedef struct Walked
{
	const uint8 *data; /* NULL before the first walk */
	Size length;
	bool overshot; /* the last weight has a byte left over */
	RunsortWeight last;
} Walked;

/* Walk to a key offset.  Strings that tie can mostly reuse the last walk. */
static pg_attribute_always_inline void
walk_to(const RunsortWeights *weights, RunsortBytes bytes, Size offset,
		Walked *walked)
{
	const uint8 *cursor = bytes.data;
	Size given;

	if (walked->data != NULL && walked->length <= bytes.length &&
		runsort_shared_length(walked->data, bytes.data, walked->length) ==
			walked->length)
		return;

	given =
		walk(weights, &cursor, cursor + bytes.length, offset, &walked->last);
	walked->data = bytes.copy == NULL && given >= offset ? bytes.data : NULL;
	walked->length = cursor - bytes.data;
	walked->overshot = given > offset;
}

static inline void
append_weight(uint64 *word, Size *filled, RunsortWeight weight)
{
	*word |= (uint64) weight.bytes << 48 >> (*filled * BITS_PER_BYTE);
	*filled += weight.length;
}

/*
 * Append the weights of ASCII text, eight characters at a time and with no
 * branch on those that are ignored.  Zero padding weighs nothing either.
 */
static inline void
append_ascii(const RunsortWeights *weights, const uint8 **cursor,
			 const uint8 *end, uint64 *word, Size *filled)
{
	while (*filled < WORD_BYTES && *cursor < end)
	{
		uint64 text = runsort_load_padded(*cursor, end - *cursor);
		uint64 bytes = 0;
		Size length = 0;

		if (text & HIGH_BITS)
			return;
#pragma GCC unroll 8
		for (int shift = 56; shift >= 0; shift -= BITS_PER_BYTE)
			append_weight(&bytes, &length,
						  weights->pages[0][(uint8) (text >> shift)]);

		*word |= bytes >> (*filled * BITS_PER_BYTE);
		*filled += length;
		*cursor += Min(end - *cursor, WORD_BYTES);
	}
}

static pg_attribute_always_inline RunsortEncoded
encode_collated(RunsortKey *key, RunsortStringLayout layout,
				const Datum *values, int count, Size offset, uint64 *words)
{
	const RunsortWeights *weights = runsort_alphabet_weights(alphabet_of(key));
	Walked walked = {0};
	bool more = false;

	for (int i = 0; i < count; i++)
	{
		RunsortBytes bytes = open_guessed_part(values[i], layout);
		const uint8 *end = bytes.data + bytes.length;
		const uint8 *cursor;
		Size filled;
		uint64 word;

		if (offset > 0)
			walk_to(weights, bytes, offset, &walked);
		cursor = bytes.data + walked.length;
		filled = walked.overshot;
		word = filled > 0 ? (uint64) walked.last.bytes << 56 : 0;

		append_ascii(weights, &cursor, end, &word, &filled);
		while (filled < WORD_BYTES && cursor < end)
			append_weight(&word, &filled, read_weight(weights, &cursor, end));
		words[i] = word;
		more |= filled > WORD_BYTES || cursor < end;
		runsort_bytes_close(bytes);
	}
	return runsort_encoded(more);
}

/* Strings that start with the same characters start with the same weights. */
static pg_attribute_always_inline Size
skip_collated(RunsortKey *key, RunsortStringLayout layout, Datum model,
			  const Datum *values, int count, Size offset, Size limit)
{
	Size shared = runsort_bytes_shared(layout, model, values, count, 0,
									   MAX_GUESSED_BYTES);
	RunsortBytes bytes = open_guessed_part(model, layout);
	const uint8 *cursor = bytes.data;
	RunsortWeight last;
	Size given = walk(runsort_alphabet_weights(alphabet_of(key)), &cursor,
					  cursor + shared, limit, &last);

	runsort_bytes_close(bytes);
	return Max(offset, Min(given, limit));
}

static pg_attribute_always_inline bool
learn_collated(RunsortKey *key, RunsortStringLayout layout, const Datum *values,
			   int count)
{
	bool news = false;

	for (int i = 0; i < count; i++)
	{
		RunsortBytes bytes = open_guessed_part(values[i], layout);

		news |=
			runsort_alphabet_learn(alphabet_of(key), bytes.data, bytes.length);
		runsort_bytes_close(bytes);
	}
	return news;
}

#define COLLATED_CODEC(name, layout) \
	static RunsortEncoded encode_##name(RunsortKey *key, const Datum *values, \
										int count, Size offset, uint64 *words) \
	{ \
		return encode_collated(key, layout, values, count, offset, words); \
	} \
	static Size skip_##name(RunsortKey *key, Datum model, const Datum *values, \
							int count, Size offset, Size limit) \
	{ \
		return skip_collated(key, layout, model, values, count, offset, \
							 limit); \
	} \
	static bool learn_##name(RunsortKey *key, const Datum *values, int count) \
	{ \
		return learn_collated(key, layout, values, count); \
	} \
	const RunsortCodec runsort_codec_collated_##name = { \
		.encode = encode_##name, \
		.skip_shared = skip_##name, \
		.learn = learn_##name, \
		.any_offset = true, \
		.kind = RUNSORT_KEY_GUESSED}

COLLATED_CODEC(text, LAYOUT_VARLENA);
COLLATED_CODEC(bpchar, LAYOUT_BPCHAR);
COLLATED_CODEC(name, LAYOUT_NAME);

static pg_attribute_always_inline int
compare_guarded(PGFunction compare, Datum a, Datum b, SortSupport ssup)
{
	if (likely(runsort_is_plain_string(a) && runsort_is_plain_string(b)))
		return ((RunsortKey *) ssup)->support_comparator(a, b, ssup);
	return DatumGetInt32(
		DirectFunctionCall2Coll(compare, ssup->ssup_collation, a, b));
}

static int
compare_text(Datum a, Datum b, SortSupport ssup)
{
	return compare_guarded(bttextcmp, a, b, ssup);
}

static int
compare_bpchar(Datum a, Datum b, SortSupport ssup)
{
	return compare_guarded(bpcharcmp, a, b, ssup);
}

/*
 * Sort support stops at a zero byte, where the operators' function may go on.
 * An index is searched with the latter, so such strings must go to it.  A
 * query's sort must not follow suit, as merge joins compare with the former.
 */
void
runsort_collated_guard_comparator(RunsortKey *key)
{
	StaticAssertStmt(offsetof(RunsortKey, ssup) == 0,
					 "a comparator finds its key by a cast");

	key->support_comparator = key->ssup.comparator;
	if (key->codec == &runsort_codec_collated_text)
		key->ssup.comparator = compare_text;
	else if (key->codec == &runsort_codec_collated_bpchar)
		key->ssup.comparator = compare_bpchar;
}
