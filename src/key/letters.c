/*
 * letters.c
 *	  Finding a collation's letters by questioning it.
 *
 * Collations compare strings by their letters first, and only then by accents
 * and case.  So x is a later letter than y if even "xb" sorts after "yc", and
 * the same letter if neither is later.  A binary search with that question
 * files each character as a new letter, or as a spelling of none, one or two
 * known ones: a soft hyphen, a capital, a ligature.
 *
 * An ignored character between two others keeps them from contracting, so they
 * are a contraction if it changes their letters.  That is filed likewise: Czech
 * "ch" as a new letter, Danish "aa" as a known one, and a Thai vowel and
 * consonant as those two in the other order.
 *
 * A symbol is filed after all that can fail, so an error leaves things whole.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/varlena.h"

#include "key/letters.h"

#define TEXT(string) ((RunsortText) {string})

/* A spelling, and two more letters to bound what may follow it. */
#define MAX_PHRASE_TEXTS (MAX_SPELLING + 2)

/* Some texts, kept apart by the separator. */
typedef struct Phrase
{
	int length;
	char bytes[MAX_PHRASE_TEXTS * (sizeof(RunsortText) + 1)];
} Phrase;

static RunsortText
make_text(const uint8 *start, const uint8 *end)
{
	RunsortText text = {0};

	Assert(runsort_fits_text(start, end));
	memcpy(text.bytes, start, end - start);
	return text;
}

static bool
starts_with_ascii(RunsortText text)
{
	return !IS_HIGHBIT_SET(text.bytes[0]);
}

static RunsortText
letter_at(const RunsortLetters *letters, int place)
{
	return letters->symbols[letters->letters[place]].text;
}

static Phrase
followed_by(const RunsortLetters *letters, Phrase phrase, RunsortText text)
{
	if (phrase.length > 0 && letters->separator != 0)
		phrase.bytes[phrase.length++] = letters->separator;
	Assert(phrase.length + sizeof(text) <= sizeof(phrase.bytes));
	memcpy(phrase.bytes + phrase.length, &text, sizeof(text));
	phrase.length += runsort_text_length(&text);
	return phrase;
}

static Phrase
phrase_of(RunsortText text)
{
	Phrase phrase = {runsort_text_length(&text)};

	memcpy(phrase.bytes, &text, sizeof(text));
	return phrase;
}

static bool
sorts_after(RunsortLetters *letters, Phrase x, Phrase y)
{
	letters->comparisons++;
	return varstr_cmp(x.bytes, x.length, y.bytes, y.length,
					  letters->collation) > 0;
}

/*
 * Once they are known, the first two letters serve better than "b" and "c",
 * which come after the whole of a script that is moved to the front.
 */
static bool
is_later(RunsortLetters *letters, Phrase x, Phrase y)
{
	bool known = letters->nsymbols >= PG_INT8_MAX && letters->nletters > 1;

	return sorts_after(
		letters,
		followed_by(letters, x, known ? letter_at(letters, 0) : TEXT("b")),
		followed_by(letters, y, known ? letter_at(letters, 1) : TEXT("c")));
}

/* Is it the next letter that decides, whatever it is? */
static bool
is_ignored(RunsortLetters *letters, Phrase x)
{
	return !sorts_after(letters, followed_by(letters, x, TEXT("b")),
						phrase_of(TEXT("bp"))) &&
		   sorts_after(letters, followed_by(letters, x, TEXT("d")),
					   phrase_of(TEXT("cp")));
}

/* Is x a known letter?  Sets *place to the number of earlier ones. */
static bool
find_letter(RunsortLetters *letters, Phrase x, int *place)
{
	int low = 0;
	int high = letters->nletters;

	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (is_later(letters, x, phrase_of(letter_at(letters, middle))))
			low = middle + 1;
		else
			high = middle;
	}
	*place = low;
	return low < letters->nletters &&
		   !is_later(letters, phrase_of(letter_at(letters, low)), x);
}

/*
 * Like find_letter, for the letter that comes after "stem" in x, whatever more
 * may follow it there.
 */
static bool
find_next_letter(RunsortLetters *letters, Phrase x, Phrase stem, int *place)
{
	RunsortText last = letter_at(letters, letters->nletters - 1);
	int low = 0;
	int high = letters->nletters;

	while (low < high)
	{
		int middle = low + (high - low) / 2;
		Phrase bound = followed_by(letters, stem, letter_at(letters, middle));

		bound = followed_by(letters, followed_by(letters, bound, last), last);
		if (sorts_after(letters, x, bound))
			low = middle + 1;
		else
			high = middle;
	}
	*place = low;
	return low < letters->nletters &&
		   sorts_after(letters, followed_by(letters, x, letter_at(letters, 0)),
					   followed_by(letters, stem, letter_at(letters, low)));
}

/* Make room for one more item in an array that doubles as it fills. */
static void *
with_room(RunsortLetters *letters, void *array, int count, Size item_size)
{
	if (array == NULL)
		return MemoryContextAlloc(letters->context, item_size);
	if (count > 0 && (count & (count - 1)) == 0)
		return repalloc(array, item_size * count * 2);
	return array;
}

static void
add_symbol(RunsortLetters *letters, RunsortSymbol symbol)
{
	letters->symbols = with_room(letters, letters->symbols, letters->nsymbols,
								 sizeof(RunsortSymbol));
	runsort_weights_add(&letters->weights, symbol.text, letters->context);
	letters->symbols[letters->nsymbols++] = symbol;
}

static void
add_letter(RunsortLetters *letters, RunsortText text, int place)
{
	uint16 number = letters->nsymbols;

	letters->letters =
		with_room(letters, letters->letters, letters->nletters, sizeof(uint16));
	add_symbol(letters, (RunsortSymbol) {text, {number}, 1});
	memmove(letters->letters + place + 1, letters->letters + place,
			(letters->nletters++ - place) * sizeof(uint16));
	letters->letters[place] = number;
}

/* File a text that may stand for any number of letters. */
static void
spell_out(RunsortLetters *letters, RunsortText text)
{
	RunsortSymbol symbol = {text};
	Phrase x = phrase_of(text);
	Phrase stem = {0};
	bool found = true;

	while (found && symbol.nspelling < MAX_SPELLING &&
		   sorts_after(letters, x,
					   followed_by(letters, stem, letter_at(letters, 0))))
	{
		int place;

		found = find_next_letter(letters, x, stem, &place);
		if (!found && symbol.nspelling == 0)
		{
			add_letter(letters, text, place);
			return;
		}

		/* A letter that was never seen alone makes do with a neighbour's. */
		place = Min(place, letters->nletters - 1);
		symbol.spelling[symbol.nspelling++] = letters->letters[place];
		stem = followed_by(letters, stem, letter_at(letters, place));
	}
	add_symbol(letters, symbol);
}

void
runsort_letters_learn_character(RunsortLetters *letters, const uint8 *start,
								const uint8 *end)
{
	RunsortText text = make_text(start, end);
	int place;

	CHECK_FOR_INTERRUPTS();
	if (is_ignored(letters, phrase_of(text)))
		add_symbol(letters, (RunsortSymbol) {text});
	else if (find_letter(letters, phrase_of(text), &place))
		add_symbol(letters,
				   (RunsortSymbol) {text, {letters->letters[place]}, 1});
	else if (!starts_with_ascii(text) && place > 0 &&
			 starts_with_ascii(letter_at(letters, place - 1)))
		spell_out(letters, text); /* a ligature sorts by its first letter */
	else
		add_letter(letters, text, place);
}

void
runsort_letters_learn_ascii(RunsortLetters *letters)
{
	if (is_ignored(letters, phrase_of(TEXT("\001"))))
		letters->separator = '\001';
	for (uint8 c = 1; !IS_HIGHBIT_SET(c); c++)
	{
		if (!runsort_weight(&letters->weights, c)->known)
			runsort_letters_learn_character(letters, &c, &c + 1);
	}
	if (sorts_after(letters, phrase_of(TEXT("10")), phrase_of(TEXT("9"))) &&
		sorts_after(letters, phrase_of(TEXT("90")), phrase_of(TEXT("11"))))
		runsort_weights_add_numbers(&letters->weights);
}

/* Are all the characters known, and is none of them part of a number? */
static bool
may_contract(const RunsortWeights *weights, const uint8 *cursor,
			 const uint8 *end)
{
	uint16 zero = runsort_weight(weights, '0')->bytes;
	uint16 nine = runsort_weight(weights, '9')->bytes;

	while (cursor < end)
	{
		RunsortWeight weight = *runsort_weight(
			weights, runsort_read_character(weights->encoding, &cursor, end));

		if (!weight.known || (weights->has_numbers && weight.bytes >= zero &&
							  weight.bytes <= nine))
			return false;
	}
	return true;
}

bool
runsort_letters_learn_pair(RunsortLetters *letters, const uint8 *start,
						   const uint8 *middle, const uint8 *end)
{
	Phrase together;
	Phrase apart;

	if (letters->separator == 0 || !runsort_fits_text(start, end) ||
		!may_contract(&letters->weights, start, end))
		return false;

	together = phrase_of(make_text(start, end));
	apart = followed_by(letters, phrase_of(make_text(start, middle)),
						make_text(middle, end));
	if (!is_later(letters, together, apart) &&
		!is_later(letters, apart, together))
		return false;
	spell_out(letters, make_text(start, end));
	return true;
}

/*
 * Give each letter one byte if there are few enough.  If not, ASCII letters
 * keep that, and the others between them share first bytes.  Should those run
 * out, the last letters tie.
 */
static void
weigh_letters(RunsortLetters *letters)
{
	int first = 0;
	int second = PG_UINT8_MAX;

	for (int i = 0; i < letters->nletters; i++)
	{
		RunsortSymbol *letter = &letters->symbols[letters->letters[i]];
		bool narrow = letters->nletters <= PG_UINT8_MAX ||
					  starts_with_ascii(letter->text);

		if (narrow || second == PG_UINT8_MAX)
		{
			first = Min(first + 1, PG_UINT8_MAX);
			second = 0;
		}
		else
			second++;
		letter->weight = first << 8 | second;
		letter->weight_length = narrow ? 1 : 2;
		if (narrow)
			second = PG_UINT8_MAX;
	}
}

void
runsort_letters_weigh(RunsortLetters *letters)
{
	weigh_letters(letters);
	for (int i = 0; i < letters->nsymbols; i++)
	{
		const RunsortSymbol *symbol = &letters->symbols[i];
		RunsortPiece piece = {0};

		for (int j = 0; j < symbol->nspelling; j++)
		{
			const RunsortSymbol *letter =
				&letters->symbols[symbol->spelling[j]];

			piece.bytes |=
				(uint64) letter->weight << 48 >> (piece.length * BITS_PER_BYTE);
			piece.length += letter->weight_length;
		}
		runsort_weights_set(&letters->weights, symbol->text, piece);
	}

	letters->weights.weighs_printable = true;
	for (int c = ' '; c <= '~'; c++)
		letters->weights.weighs_printable &=
			runsort_weight(&letters->weights, c)->length == 1;
}
