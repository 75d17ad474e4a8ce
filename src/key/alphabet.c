/*
 * alphabet.c
 *	  What to learn about a collation, and when that is affordable.
 *
 * Learning costs as much as sorting hundreds of rows, so an alphabet is kept
 * for the life of the connection, like core's collators.  Sorts share it, which
 * is safe because weights are only guesses.
 *
 * A character takes 10 to 20 comparisons, which a short sort of CJK text would
 * never win back.  So an alphabet has an account, in comparisons: strings that
 * are sorted pay in, and learning stops while it is overdrawn.
 *
 * Contractions are too many to try them all.  They are looked for only where
 * the keys of two strings part, once the comparator has found those wrong.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "utils/memutils.h"

#include "key/alphabet.h"
#include "key/letters.h"

/* These bound the memory, and leave room for CJK and Hangul together. */
#define MAX_SYMBOLS 32768
#define MAX_CONTRACTIONS 2048

/* ASCII is learnt all at once, by twice so many comparisons, but quick ones. */
#define ASCII_PRICE 600

/* A misplaced string costs more than this, so it may as well teach. */
#define EARNED_BY_MISTAKE 16

/* Keeps a small sort from spending what many large ones have saved. */
#define MAX_SAVINGS 8192

#define SYMBOLS_WEIGHED_PER_COMPARISON 8

/* An unknown character matters little once so many bytes have come before. */
#define TELLING_BYTES 8

/* The pieces before, at and after the place where two keys part. */
#define SUSPECT_PIECES 3
#define MAX_SUSPECT_PAIRS 8 /* counting the pieces that are ignored */

struct RunsortAlphabet
{
	slist_node node;
	double earned; /* less the comparisons of "letters", this is the balance */
	int ncontractions;
	int weighed_symbols;
	bool started;
	RunsortLetters letters;
};

static slist_head alphabets = SLIST_STATIC_INIT(alphabets);
static MemoryContext alphabet_context = NULL;

RunsortAlphabet *
runsort_alphabet_get(Oid collation)
{
	RunsortAlphabet *alphabet;
	slist_iter iter;

	slist_foreach(iter, &alphabets)
	{
		alphabet = slist_container(RunsortAlphabet, node, iter.cur);
		if (alphabet->letters.collation == collation)
			return alphabet;
	}

	if (alphabet_context == NULL)
		alphabet_context = AllocSetContextCreate(
			TopMemoryContext, "pg_runsort alphabets", ALLOCSET_SMALL_SIZES);
	alphabet = MemoryContextAllocZero(alphabet_context, sizeof(*alphabet));
	alphabet->letters.collation = collation;
	alphabet->letters.context = alphabet_context;
	runsort_weights_init(&alphabet->letters.weights);
	slist_push_head(&alphabets, &alphabet->node);
	return alphabet;
}

bool
runsort_alphabet_earn(RunsortAlphabet *alphabet, double comparisons)
{
	RunsortLetters *letters = &alphabet->letters;

	alphabet->earned = Min(alphabet->earned + comparisons,
						   (double) letters->comparisons + MAX_SAVINGS);
	if (!alphabet->started && alphabet->earned >= ASCII_PRICE)
	{
		runsort_letters_learn_ascii(letters);
		letters->comparisons = ASCII_PRICE;
		alphabet->started = true;
	}
	return alphabet->started;
}

static bool
can_afford_character(const RunsortAlphabet *alphabet)
{
	return alphabet->earned > (double) alphabet->letters.comparisons &&
		   alphabet->letters.nsymbols < MAX_SYMBOLS;
}

/* Step over whole words of ASCII, and over the rest if it is all ASCII. */
static inline const uint8 *
skip_ascii(const uint8 *data, const uint8 *end)
{
	if (end - data < sizeof(uint64))
		return data;
	for (; end - data > sizeof(uint64); data += sizeof(uint64))
	{
		if (!runsort_is_ascii_word(data))
			return data;
	}
	return runsort_is_ascii_word(end - sizeof(uint64)) ? end : data;
}

RunsortLegibility
runsort_alphabet_learn(RunsortAlphabet *alphabet, RunsortBytes string)
{
	const RunsortWeights *weights = &alphabet->letters.weights;
	const uint8 *end = string.data + string.length;
	const uint8 *cursor = skip_ascii(string.data, end);
	RunsortLegibility legibility = STRING_KNOWN;

	Assert(alphabet->started);
	while (cursor < end)
	{
		const uint8 *start = cursor;
		uint16 number = runsort_read_character(weights->encoding, &cursor, end);

		if (likely(runsort_weight(weights, number)->known) || number == 0 ||
			!runsort_fits_text(start, cursor))
			continue;
		legibility = STRING_HAD_NEWS;
		if (!can_afford_character(alphabet))
			return start - string.data < TELLING_BYTES ? STRING_ILLEGIBLE :
														 legibility;
		runsort_letters_learn_character(&alphabet->letters, start, cursor);
	}
	return legibility;
}

/* A place in a string, between two pieces. */
typedef struct Reader
{
	const uint8 *cursor;
	const uint8 *end;
	const uint8 *last; /* the start of the last piece that had a weight */
} Reader;

/* The next piece that has a weight.  It has none at the end. */
static RunsortPiece
read_weighty_piece(const RunsortWeights *weights, Reader *reader)
{
	RunsortPiece piece = {0};

	while (piece.length == 0 && reader->cursor < reader->end)
	{
		reader->last = reader->cursor;
		piece = runsort_read_piece(weights, &reader->cursor, reader->end);
	}
	return piece;
}

/* Learn the first contraction among the few pieces from "start" on. */
static void
question_pieces(RunsortAlphabet *alphabet, const uint8 *start, const uint8 *end)
{
	RunsortLetters *letters = &alphabet->letters;
	const uint8 *middle = start;
	int weighty = 1;

	if (start == end || letters->nsymbols >= MAX_SYMBOLS ||
		alphabet->ncontractions >= MAX_CONTRACTIONS)
		return;

	(void) runsort_read_piece(&letters->weights, &middle, end);
	for (int i = 0;
		 i < MAX_SUSPECT_PAIRS && weighty < SUSPECT_PIECES && middle < end; i++)
	{
		const uint8 *after = middle;

		weighty +=
			runsort_read_piece(&letters->weights, &after, end).length > 0;
		if (runsort_letters_learn_pair(letters, start, middle, after))
		{
			alphabet->ncontractions++;
			return;
		}
		start = middle;
		middle = after;
	}
}

/* Weights are left stale, as many mistakes come together. */
bool
runsort_alphabet_correct(RunsortAlphabet *alphabet, RunsortBytes a,
						 RunsortBytes b)
{
	const RunsortWeights *weights = &alphabet->letters.weights;
	int nsymbols = alphabet->letters.nsymbols;
	Reader x = {a.data, a.data + a.length, a.data};
	Reader y = {b.data, b.data + b.length, b.data};
	int64 comparisons;

	(void) runsort_alphabet_earn(alphabet, EARNED_BY_MISTAKE);
	(void) runsort_alphabet_learn(alphabet, a);
	(void) runsort_alphabet_learn(alphabet, b);
	if (alphabet->letters.nsymbols > nsymbols)
		return true;

	for (;;)
	{
		Reader next_x = x;
		Reader next_y = y;
		RunsortPiece piece = read_weighty_piece(weights, &next_x);

		if (piece.length == 0 ||
			piece.bytes != read_weighty_piece(weights, &next_y).bytes)
			break;
		x = next_x;
		y = next_y;
	}

	/* These few questions cost less than the repair, and so are free. */
	comparisons = alphabet->letters.comparisons;
	question_pieces(alphabet, x.last, x.end);
	question_pieces(alphabet, y.last, y.end);
	alphabet->letters.comparisons = comparisons;
	return alphabet->letters.nsymbols > nsymbols;
}

const RunsortWeights *
runsort_alphabet_weights(RunsortAlphabet *alphabet)
{
	RunsortLetters *letters = &alphabet->letters;

	if (alphabet->weighed_symbols < letters->nsymbols)
	{
		runsort_letters_weigh(letters);
		alphabet->weighed_symbols = letters->nsymbols;
		alphabet->earned -=
			(double) letters->nsymbols / SYMBOLS_WEIGHED_PER_COMPARISON;
	}
	return &letters->weights;
}
