/*
 * collated.c
 *	  Guessed keys for strings under a collation.
 *
 * The best guess is the weights of a string's pieces, as alphabet.c learnt
 * them.  Strings that differ only in accents or case tie, and are left to the
 * comparator.
 *
 * While the alphabet knows too little, or once it has failed, the guess is the
 * first word of the collator's own key, by way of core's abbreviation.  Core
 * has one for ICU only.  Under libc all strings then tie, and so are compared
 * as in core: strxfrm() cannot stop after a prefix, and costs many comparisons.
 */
#include "postgres.h"

#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"

#include "key/alphabet.h"

/* Each word is found by a walk from the start, so that must not be far. */
#define MAX_GUESSED_BYTES 1024

/* Learning reads about this much for each string that it is shown. */
#define BYTES_PER_SAMPLE 32

/* Further on, it is faster to reuse the last string's walk. */
#define MAX_PRINTABLE_OFFSET 64

/* Enough for a word of the collator's key.  It would copy all that it got. */
#define MAX_ABBREVIATED_BYTES 64

/* The share of illegible strings is an average over about so many. */
#define RECENT_STRINGS 128

/* The shares at which repairs cost more than doing without the alphabet. */
#define MAX_ILLEGIBLE_ABBREVIATED (1.0 / 16)
#define MAX_ILLEGIBLE_COMPARED (1.0 / 6)

/* Learning may be in vain, so it gets a small part of what a sort costs. */
#define LEARNING_SHARE (1.0 / 12)

/* Where the other choice is to compare, so many make the risk a small one. */
#define STRINGS_WORTH_ANY_SCRIPT 32768

/* What sorting a string by the collator's key costs, in comparisons. */
#define ABBREVIATED_COST 3

typedef struct Guesser
{
	RunsortAlphabet *alphabet;
	RunsortKey collator; /* has no codec if core does not abbreviate */
	bool uses_alphabet;
	bool alphabet_failed;

	/* Counts of strings, since any was last encoded. */
	Size shown;
	Size read; /* once the alphabet had started */
	Size illegible;

	/* The share of illegible ones among the last few, of any span. */
	int recent;
	double recently_illegible;
} Guesser;

static pg_noinline Guesser *
create_guesser(const SortSupportData *ssup)
{
	MemoryContext caller_context = MemoryContextSwitchTo(ssup->ssup_cxt);
	Guesser *guesser = palloc0(sizeof(Guesser));

	guesser->alphabet = runsort_alphabet_get(ssup->ssup_collation);
	guesser->uses_alphabet = runsort_alphabet_earn(guesser->alphabet, 0);
	guesser->collator.ssup.ssup_cxt = ssup->ssup_cxt;
	guesser->collator.ssup.ssup_collation = ssup->ssup_collation;
	runsort_key_try_abbreviation(&guesser->collator, F_BTTEXTSORTSUPPORT);
	MemoryContextSwitchTo(caller_context);
	return guesser;
}

static inline Guesser *
guesser_of(RunsortKey *key)
{
	if (key->state == NULL)
		key->state = create_guesser(&key->ssup);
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

/* The start of a string, as far as it has been read. */
typedef struct Walked
{
	const uint8 *data; /* NULL unless all that start so are read alike */
	Size length;
	Size given; /* key bytes */
	RunsortPiece last;
} Walked;

/* Walk on until "wanted" key bytes are given, or by one piece more. */
static pg_attribute_always_inline void
walk(const RunsortWeights *weights, RunsortBytes bytes, Size wanted,
	 Walked *walked)
{
	const uint8 *cursor = bytes.data + walked->length;
	const uint8 *end = bytes.data + bytes.length;
	Size given = walked->given;

	while (given < wanted && cursor < end)
	{
		if (wanted - given >= WORD_BYTES && end - cursor >= WORD_BYTES &&
			weights->ascii_is_closed && runsort_is_ascii_word(cursor))
		{
			for (Size i = 0; i < WORD_BYTES; i++)
				given += weights->pages[0][cursor[i]].length;
			cursor += WORD_BYTES;
			walked->last.open = false;
		}
		else
		{
			walked->last = runsort_read_piece(weights, &cursor, end);
			given += walked->last.length;
		}
	}
	walked->length = cursor - bytes.data;
	walked->given = given;
}

/* Walk to a key offset.  Strings that tie can mostly reuse the last walk. */
static pg_attribute_always_inline void
walk_to(const RunsortWeights *weights, RunsortBytes bytes, Size offset,
		Walked *walked)
{
	if (walked->data != NULL && walked->length <= bytes.length &&
		runsort_shared_length(walked->data, bytes.data, walked->length) ==
			walked->length)
		return;

	*walked = (Walked) {0};
	walk(weights, bytes, offset, walked);
	if (bytes.copy == NULL && walked->given >= offset && !walked->last.open)
		walked->data = bytes.data;
}

static inline void
append_weight(uint64 *word, Size *filled, uint64 bytes, Size length)
{
	*word |= bytes >> (*filled * BITS_PER_BYTE);
	*filled += length;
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
		{
			RunsortWeight weight = weights->pages[0][(uint8) (text >> shift)];

			append_weight(&bytes, &length, (uint64) weight.bytes << 48,
						  weight.length);
		}
		append_weight(word, filled, bytes, length);
		*cursor += Min(end - *cursor, WORD_BYTES);
	}
}

/* Not zero if any byte is other than printable ASCII. */
static inline uint64
unprintable_bytes(uint64 text)
{
	return (text | (text - ' ' * LOW_BITS) | (text + LOW_BITS)) & HIGH_BITS;
}

/*
 * Where each printable ASCII character gives one key byte, a string of them
 * needs no walk.  Returns false if this one has others before the word's end.
 */
static pg_attribute_always_inline bool
encode_printable(const RunsortWeights *weights, RunsortBytes bytes, Size offset,
				 uint64 *word)
{
	Size end = Min(offset + WORD_BYTES, bytes.length);
	uint64 unprintable;
	uint64 text;
	uint64 key = 0;

	Assert(bytes.length >= WORD_BYTES);
	text = runsort_load64(bytes.data + end - WORD_BYTES);
	unprintable = unprintable_bytes(text);
	for (Size at = 0; at + WORD_BYTES < end; at += WORD_BYTES)
		unprintable |= unprintable_bytes(runsort_load64(bytes.data + at));
	if (unprintable != 0)
		return false;

	if (end <= offset)
	{
		*word = 0;
		return true;
	}
#pragma GCC unroll 8
	for (int shift = 0; shift < 64; shift += BITS_PER_BYTE)
		key |= (uint64) (weights->pages[0][(uint8) (text >> shift)].bytes >> 8)
			   << shift;
	*word = key << (offset + WORD_BYTES - end) * BITS_PER_BYTE;
	return true;
}

/* Returns whether the key may go on after the word. */
static pg_attribute_always_inline bool
encode_pieces(const RunsortWeights *weights, RunsortBytes bytes, Size offset,
			  Walked *walked, uint64 *result)
{
	const uint8 *end = bytes.data + bytes.length;
	const uint8 *cursor = bytes.data;
	Size filled = 0;
	uint64 word = 0;

	if (offset > 0)
	{
		walk_to(weights, bytes, offset, walked);
		cursor += walked->length;
		if (walked->given > offset)
		{
			filled = walked->given - offset;
			word = walked->last.bytes
				   << ((walked->last.length - filled) * BITS_PER_BYTE);
		}
	}

	if (weights->ascii_is_closed)
		append_ascii(weights, &cursor, end, &word, &filled);
	while (filled < WORD_BYTES && cursor < end)
	{
		RunsortPiece piece = runsort_read_piece(weights, &cursor, end);

		append_weight(&word, &filled, piece.bytes, piece.length);
	}
	*result = word;
	return filled > WORD_BYTES || cursor < end;
}

static pg_attribute_always_inline RunsortEncoded
encode_by_alphabet(RunsortAlphabet *alphabet, RunsortStringLayout layout,
				   const Datum *values, int count, Size offset, uint64 *words)
{
	const RunsortWeights *weights = runsort_alphabet_weights(alphabet);
	bool printable = weights->ascii_is_closed && weights->weighs_printable &&
					 offset <= MAX_PRINTABLE_OFFSET;
	Walked walked = {0};
	bool more = false;

	for (int i = 0; i < count; i++)
	{
		RunsortBytes bytes = open_guessed_part(values[i], layout);

		/* After one string with other characters, more are likely. */
		if (printable && bytes.length >= WORD_BYTES)
			printable = encode_printable(weights, bytes, offset, &words[i]);
		if (printable && bytes.length >= WORD_BYTES)
			more |= bytes.length > offset + WORD_BYTES;
		else
			more |= encode_pieces(weights, bytes, offset, &walked, &words[i]);
		runsort_bytes_close(bytes);
	}
	return runsort_encoded(more);
}

static uint64
abbreviate(RunsortKey *collator, RunsortBytes bytes)
{
	union
	{
		int32 aligned;
		char varlena[VARHDRSZ + MAX_ABBREVIATED_BYTES];
	} start;
	Datum value = PointerGetDatum(&start);
	int length = (int) bytes.length;
	uint64 word;

	if (length > MAX_ABBREVIATED_BYTES)
		length = pg_mbcliplen((const char *) bytes.data, length,
							  MAX_ABBREVIATED_BYTES);
	SET_VARSIZE(&start, VARHDRSZ + length);
	memcpy(start.varlena + VARHDRSZ, bytes.data, length);
	(void) collator->codec->encode(collator, &value, 1, 0, &word);
	return word;
}

static pg_noinline RunsortEncoded
encode_by_collator(RunsortKey *collator, RunsortStringLayout layout,
				   const Datum *values, int count, Size offset, uint64 *words)
{
	if (collator->codec == NULL || offset >= WORD_BYTES)
	{
		memset(words, 0, count * sizeof(uint64));
		return RUNSORT_KEYS_END;
	}
	for (int i = 0; i < count; i++)
	{
		RunsortBytes bytes = open_guessed_part(values[i], layout);

		words[i] = abbreviate(collator, bytes) << (offset * BITS_PER_BYTE);
		runsort_bytes_close(bytes);
	}
	return RUNSORT_KEYS_END;
}

static pg_attribute_always_inline RunsortEncoded
encode_collated(RunsortKey *key, RunsortStringLayout layout,
				const Datum *values, int count, Size offset, uint64 *words)
{
	Guesser *guesser = guesser_of(key);

	guesser->shown = guesser->read = guesser->illegible = 0;
	key->encode_cost =
		guesser->uses_alphabet || guesser->collator.codec == NULL ?
			0 :
			ABBREVIATED_COST;
	if (guesser->uses_alphabet)
		return encode_by_alphabet(guesser->alphabet, layout, values, count,
								  offset, words);
	return encode_by_collator(&guesser->collator, layout, values, count, offset,
							  words);
}

/* The key bytes, up to about "limit", of all strings that start with these. */
static Size
count_settled(const RunsortWeights *weights, RunsortBytes start, Size limit)
{
	Walked walked = {0};
	Size settled = 0;

	walk(weights, start, limit, &walked);
	if (!walked.last.open)
		return walked.given;

	for (walked = (Walked) {0};
		 walked.length < start.length && walked.given < limit;)
	{
		walk(weights, start, walked.given + 1, &walked);
		if (!walked.last.open)
			settled = walked.given;
	}
	return settled;
}

static pg_attribute_always_inline Size
skip_collated(RunsortKey *key, RunsortStringLayout layout, Datum model,
			  const Datum *values, int count, Size offset, Size limit)
{
	Guesser *guesser = guesser_of(key);
	RunsortBytes start;
	Size settled;

	if (!guesser->uses_alphabet)
		return offset;

	start = open_guessed_part(model, layout);
	start.length = runsort_bytes_shared(layout, model, values, count, 0,
										MAX_GUESSED_BYTES);
	settled = count_settled(runsort_alphabet_weights(guesser->alphabet), start,
							limit);
	runsort_bytes_close(start);
	return Max(offset, Min(settled, limit));
}

/* The comparisons that each string of the span may spend on learning. */
static double
learning_allowance(const Guesser *guesser)
{
	if (guesser->collator.codec != NULL)
		return ABBREVIATED_COST * LEARNING_SHARE;
	return pg_leftmost_one_pos64(guesser->shown) * LEARNING_SHARE *
		   (1 + (double) guesser->shown / STRINGS_WORTH_ANY_SCRIPT);
}

/*
 * Decide whether to use the alphabet, having read some more strings.  Neither
 * share speaks against it alone: the first strings were read when it knew less,
 * and the last ones may be unlike the rest.
 */
static void
judge_alphabet(Guesser *guesser, int read, int illegible)
{
	double share;

	guesser->read += read;
	guesser->illegible += illegible;
	guesser->recent = Max(Min(guesser->recent + read, RECENT_STRINGS), read);
	guesser->recently_illegible +=
		(illegible - read * guesser->recently_illegible) / guesser->recent;

	share = guesser->recently_illegible;
	if (guesser->read > RECENT_STRINGS)
		share =
			Min(share, (double) guesser->illegible / (double) guesser->read);
	guesser->uses_alphabet =
		share <= (guesser->collator.codec != NULL ? MAX_ILLEGIBLE_ABBREVIATED :
													MAX_ILLEGIBLE_COMPARED);
}

static pg_attribute_always_inline bool
learn_collated(RunsortKey *key, RunsortStringLayout layout, const Datum *values,
			   int count)
{
	Guesser *guesser = guesser_of(key);
	int illegible = 0;
	bool news = false;

	if (guesser->alphabet_failed || count == 0)
		return false;
	guesser->shown += count;
	if (!runsort_alphabet_earn(guesser->alphabet,
							   count * learning_allowance(guesser)))
		return true;

	for (int i = 0; i < count; i++)
	{
		RunsortBytes bytes = open_guessed_part(values[i], layout);
		RunsortLegibility legibility =
			runsort_alphabet_learn(guesser->alphabet, bytes);

		news |= legibility != STRING_KNOWN;
		illegible += legibility == STRING_ILLEGIBLE;

		/* A long string with nothing new speaks for a few others. */
		if (legibility == STRING_KNOWN)
			i += (int) (bytes.length / BYTES_PER_SAMPLE);
		runsort_bytes_close(bytes);
	}

	judge_alphabet(guesser, count, illegible);
	return news;
}

static bool
correct_collated(RunsortKey *key, RunsortStringLayout layout, Datum a, Datum b)
{
	Guesser *guesser = guesser_of(key);
	RunsortBytes x;
	RunsortBytes y;
	bool learnt;

	if (!guesser->uses_alphabet)
		return false;

	x = open_guessed_part(a, layout);
	y = open_guessed_part(b, layout);
	learnt = runsort_alphabet_correct(guesser->alphabet, x, y);
	runsort_bytes_close(x);
	runsort_bytes_close(y);
	return learnt;
}

static bool
fall_back_on_collator(RunsortKey *key)
{
	Guesser *guesser = guesser_of(key);

	if (!guesser->uses_alphabet || guesser->collator.codec == NULL)
		return false;
	guesser->uses_alphabet = false;
	guesser->alphabet_failed = true;
	return true;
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
	static bool correct_##name(RunsortKey *key, Datum a, Datum b) \
	{ \
		return correct_collated(key, layout, a, b); \
	} \
	const RunsortCodec runsort_codec_collated_##name = { \
		.encode = encode_##name, \
		.skip_shared = skip_##name, \
		.learn = learn_##name, \
		.correct = correct_##name, \
		.fall_back = fall_back_on_collator, \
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
