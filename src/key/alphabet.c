/*
 * alphabet.c
 *	  Learning the order of characters by questioning a collation.
 *
 * Collations compare strings by their letters first, and only then by accents
 * and case.  So x is a later letter than y if even "xb" sorts after "yc", and
 * the same letter if neither is later.  A binary search with that question
 * files each character as a new letter, or as a spelling of none, one or two
 * known ones: a soft hyphen, a capital, a ligature.  Contractions and numeric
 * ordering are not seen, and only make the guess worse.
 *
 * Learning costs as much as sorting a few hundred rows, so an alphabet is kept
 * for the life of the connection, like core's collators.  Sorts share it, which
 * is safe because weights are only guesses.  A character is filed after all
 * that can fail, so an error leaves the alphabet whole.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/varlena.h"

#include "key/alphabet.h"

/* Bounds an alphabet's memory, and leaves room for CJK and Hangul together. */
#define MAX_CHARACTERS 32768

/*
 * A character takes 10 to 20 comparisons to learn, which a short sort of CJK
 * text would never win back.  So strings pay for characters, beyond an advance
 * that covers any small script.
 */
#define STRINGS_PER_CHARACTER 4
#define CHARACTERS_IN_ADVANCE 256

/* One character, or two of ASCII; padded with zeros. */
typedef struct Text
{
	char bytes[MAX_MULTIBYTE_CHAR_LEN];
} Text;

/* A character that weighs what other letters do.  0 stands for no letter. */
typedef struct Spelling
{
	uint16 number;
	uint16 letters[2];
} Spelling;

struct RunsortAlphabet
{
	slist_node node;
	Oid collation;
	Text *letters; /* one character for each, in order */
	int nletters;
	Spelling *spellings;
	int nspellings;
	int64 strings_seen;
	bool knows_ascii;
	bool weighed; /* are the weights up to date? */
	RunsortWeights weights;
};

static slist_head alphabets = SLIST_STATIC_INIT(alphabets);
static MemoryContext alphabet_context = NULL;

/* Stands in for every page without a known character.  Never written. */
static RunsortWeight unknown_page[WEIGHTS_PER_PAGE];

static int
text_length(const Text *text)
{
	return (int) strnlen(text->bytes, sizeof(text->bytes));
}

static bool
is_ascii(Text text)
{
	return !IS_HIGHBIT_SET(text.bytes[0]);
}

static uint16
number_of(const RunsortAlphabet *alphabet, Text text)
{
	const uint8 *cursor = (const uint8 *) text.bytes;

	return runsort_read_character(alphabet->weights.encoding, &cursor,
								  cursor + sizeof(text.bytes));
}

/* Does x followed by x_suffix sort after y followed by y_suffix? */
static bool
sorts_after(const RunsortAlphabet *alphabet, Text x, char x_suffix, Text y,
			char y_suffix)
{
	char left[sizeof(Text) + 1];
	char right[sizeof(Text) + 1];
	int x_length = text_length(&x);
	int y_length = text_length(&y);

	memcpy(left, x.bytes, sizeof(Text));
	memcpy(right, y.bytes, sizeof(Text));
	left[x_length] = x_suffix;
	right[y_length] = y_suffix;
	return varstr_cmp(left, x_length + 1, right, y_length + 1,
					  alphabet->collation) > 0;
}

static bool
is_later_letter(const RunsortAlphabet *alphabet, Text x, Text y)
{
	return sorts_after(alphabet, x, 'b', y, 'c');
}

/* Is it the next letter that decides, whatever it is? */
static bool
is_ignored(const RunsortAlphabet *alphabet, Text x)
{
	return sorts_after(alphabet, x, 'd', (Text) {"c"}, 'p') &&
		   !sorts_after(alphabet, x, 'b', (Text) {"b"}, 'p');
}

/* Is x a known letter?  Sets *place to the number of earlier ones. */
static bool
find_letter(const RunsortAlphabet *alphabet, Text x, int *place)
{
	int low = 0;
	int high = alphabet->nletters;

	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (is_later_letter(alphabet, x, alphabet->letters[middle]))
			low = middle + 1;
		else
			high = middle;
	}
	*place = low;
	return low < alphabet->nletters &&
		   !is_later_letter(alphabet, alphabet->letters[low], x);
}

/* The ASCII letter that, after "first", spells x; or 0. */
static uint16
second_letter(const RunsortAlphabet *alphabet, Text x, char first)
{
	for (int second = 'a'; second <= 'z'; second++)
	{
		Text pair = {{first, (char) second}};

		if (!is_later_letter(alphabet, x, pair))
			return is_later_letter(alphabet, pair, x) ? 0 : second;
	}
	return 0;
}

/* Make room for one more item in an array that doubles as it fills. */
static void *
with_room(void *array, int count, Size item_size)
{
	if (count == 0)
		return MemoryContextAlloc(alphabet_context, item_size);
	if ((count & (count - 1)) == 0)
		return repalloc(array, item_size * count * 2);
	return array;
}

static void
add_spelling(RunsortAlphabet *alphabet, uint16 number, uint16 first,
			 uint16 second)
{
	alphabet->spellings =
		with_room(alphabet->spellings, alphabet->nspellings, sizeof(Spelling));
	alphabet->spellings[alphabet->nspellings++] =
		(Spelling) {number, {first, second}};
}

static void
add_letter(RunsortAlphabet *alphabet, Text x, int place)
{
	alphabet->letters =
		with_room(alphabet->letters, alphabet->nletters, sizeof(Text));
	memmove(alphabet->letters + place + 1, alphabet->letters + place,
			(alphabet->nletters++ - place) * sizeof(Text));
	alphabet->letters[place] = x;
}

/* File a character that is not ignored. */
static void
file_character(RunsortAlphabet *alphabet, Text x, uint16 number)
{
	int place;

	if (find_letter(alphabet, x, &place))
	{
		add_spelling(alphabet, number,
					 number_of(alphabet, alphabet->letters[place]), 0);
		return;
	}

	/* A ligature sorts just after the first letter in it. */
	if (!is_ascii(x) && place > 0 && is_ascii(alphabet->letters[place - 1]))
	{
		char first = alphabet->letters[place - 1].bytes[0];
		uint16 second = second_letter(alphabet, x, first);

		if (second != 0)
		{
			add_spelling(alphabet, number, first, second);
			return;
		}
	}
	add_letter(alphabet, x, place);
}

static pg_noinline void
learn_character(RunsortAlphabet *alphabet, const uint8 *data, Size length)
{
	RunsortWeight **page;
	Text x = {0};
	uint16 number;

	CHECK_FOR_INTERRUPTS();
	memcpy(x.bytes, data, length);
	number = number_of(alphabet, x);

	page = &alphabet->weights.pages[number / WEIGHTS_PER_PAGE];
	if (*page == unknown_page)
		*page = MemoryContextAllocZero(alphabet_context, sizeof(unknown_page));

	if (is_ignored(alphabet, x))
		add_spelling(alphabet, number, 0, 0);
	else
		file_character(alphabet, x, number);
	runsort_weight(&alphabet->weights, number)->known = true;
	alphabet->weighed = false;
}

static bool
can_afford_character(const RunsortAlphabet *alphabet)
{
	return alphabet->nletters + alphabet->nspellings <
		   Min(MAX_CHARACTERS,
			   CHARACTERS_IN_ADVANCE +
				   alphabet->strings_seen / STRINGS_PER_CHARACTER);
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

bool
runsort_alphabet_learn(RunsortAlphabet *alphabet, const uint8 *data,
					   Size length)
{
	const RunsortWeights *weights = &alphabet->weights;
	const uint8 *end = data + length;
	bool news = false;

	alphabet->strings_seen++;
	data = skip_ascii(data, end);
	while (data < end)
	{
		const uint8 *start = data;
		uint16 number;

		number = runsort_read_character(weights->encoding, &data, end);
		if (likely(runsort_weight(weights, number)->known) || number == 0)
			continue;
		news = true;
		if (!can_afford_character(alphabet))
			break;
		learn_character(alphabet, start, data - start);
	}
	return news;
}

/*
 * Give each letter one byte if there are few enough.  If not, ASCII letters
 * keep that, and the others between them share first bytes.  Should those run
 * out, the last letters tie.
 */
static void
weigh_letters(RunsortAlphabet *alphabet)
{
	int first = 0;
	int second = PG_UINT8_MAX;

	for (int i = 0; i < alphabet->nletters; i++)
	{
		Text x = alphabet->letters[i];
		RunsortWeight *weight =
			runsort_weight(&alphabet->weights, number_of(alphabet, x));
		bool narrow = alphabet->nletters <= PG_UINT8_MAX || is_ascii(x);

		if (narrow || second == PG_UINT8_MAX)
		{
			first = Min(first + 1, PG_UINT8_MAX);
			second = 0;
		}
		else
			second++;
		weight->bytes = first << 8 | second;
		weight->length = narrow ? 1 : 2;
		if (narrow)
			second = PG_UINT8_MAX;
	}
}

/* In the order learnt, since a second letter may itself be a spelling. */
static void
weigh_spellings(RunsortAlphabet *alphabet)
{
	const RunsortWeights *weights = &alphabet->weights;

	for (int i = 0; i < alphabet->nspellings; i++)
	{
		Spelling spelling = alphabet->spellings[i];
		RunsortWeight first = *runsort_weight(weights, spelling.letters[0]);
		RunsortWeight second = *runsort_weight(weights, spelling.letters[1]);
		RunsortWeight *weight = runsort_weight(weights, spelling.number);

		weight->bytes = first.bytes | second.bytes >> 8;
		weight->length = first.length + second.length;
	}
}

const RunsortWeights *
runsort_alphabet_weights(RunsortAlphabet *alphabet)
{
	if (!alphabet->weighed)
	{
		weigh_letters(alphabet);
		weigh_spellings(alphabet);
		alphabet->weighed = true;
	}
	return &alphabet->weights;
}

static RunsortAlphabet *
find_or_create(Oid collation)
{
	RunsortAlphabet *alphabet;
	slist_iter iter;

	slist_foreach(iter, &alphabets)
	{
		alphabet = slist_container(RunsortAlphabet, node, iter.cur);
		if (alphabet->collation == collation)
			return alphabet;
	}

	if (alphabet_context == NULL)
		alphabet_context = AllocSetContextCreate(
			TopMemoryContext, "pg_runsort alphabets", ALLOCSET_SMALL_SIZES);
	alphabet = MemoryContextAllocZero(alphabet_context, sizeof(*alphabet));
	alphabet->collation = collation;
	alphabet->weights.encoding = GetDatabaseEncoding();
	for (int i = 0; i < WEIGHT_PAGES; i++)
		alphabet->weights.pages[i] = unknown_page;
	slist_push_head(&alphabets, &alphabet->node);
	return alphabet;
}

RunsortAlphabet *
runsort_alphabet_get(Oid collation)
{
	RunsortAlphabet *alphabet = find_or_create(collation);

	if (!alphabet->knows_ascii)
	{
		for (uint8 c = 1; !IS_HIGHBIT_SET(c); c++)
		{
			if (!runsort_weight(&alphabet->weights, c)->known)
				learn_character(alphabet, &c, 1);
		}
		alphabet->knows_ascii = true;
	}
	return alphabet;
}
