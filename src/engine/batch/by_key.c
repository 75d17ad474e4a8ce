/*
 * by_key.c
 *	  Sorting a batch by binary keys.
 *
 * A round fills the upper bits of a span's entries with the next key bits
 * that vary within the span, and sorts the entries as integers.  Entries that
 * still tie form the spans of later rounds.  Keys are read as 64-bit words:
 * one for a column's NULL flag, and then those that its codec gives.  From
 * each word the round subtracts the span's minimum and drops the low bits
 * that never vary, so several narrow columns often fit into one round.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/batch/span.h"
#include "key/parting.h"

/* Values are fetched and encoded this many at a time, within the L1 cache. */
#define CHUNK 128

/* The keys of a batch this small stay in the cache, and need no prefetching. */
#define MAX_CACHED_ROWS 16384

#define MAX_LEARNING_STRIDE ((Size) 32 * CHUNK)

/* Up to here, a few comparisons cost less than a round. */
#define MAX_COMPARED 3

/* Fewer free bits than this do not repay reading another word. */
#define MIN_USEFUL_BITS 6

/* Bounds the stack. */
#define MAX_DEPTH 100

/*
 * A round stalls if all but this part of its rows still tie.  After a few such
 * rounds on end we go by where keys part, and after more by the comparator.
 */
#define STALL_SHARE 8
#define STALLS_BEFORE_PARTING 2
#define STALLS_BEFORE_COMPARING 6

/* A guess is slow to make, so in a span below this size it must halve it. */
#define MIN_PARTED_GUESS 4096

typedef enum Step
{
	STEP_NULL_FLAG,
	STEP_VALUE, /* at its start: the codec decides how to go on */
	STEP_WORDS,
	STEP_PARTING, /* one word of parting.h's, and then back to the key's own */
	STEP_COMPARATOR, /* the codec has no more to tell */
} Step;

/* How far the rows of a span are known to agree within its first key. */
typedef struct Progress
{
	Step step;
	int stalls;
	Size offset; /* into the key's bytes */
} Progress;

/* Reads one word of one key for the rows of a span. */
typedef struct WordReader
{
	RunsortSorting *sorting;
	RunsortOrderKey *key;
	Progress at;
	const char *stand_in; /* a row whose value is read in place of NULLs */
	Datum model;
} WordReader;

typedef struct WordRange
{
	uint64 min;
	uint64 max;
	uint64 varying; /* the bits that are not the same in all words */
	RunsortEncoded encoded;
} WordRange;

static void sort_from(RunsortSorting *sorting, RunsortSpan span, Progress at);

static inline bool
is_cached(const RunsortSorting *sorting)
{
	return sorting->batch.count <= MAX_CACHED_ROWS;
}

/* Returns false if the span's first key is NULL in every row. */
static bool
begin_reading(WordReader *reader, RunsortSorting *sorting, RunsortSpan span,
			  Progress at)
{
	*reader = (WordReader) {sorting, &sorting->order->keys[span.key], at};
	if (!reader->key->column->has_nulls || at.step == STEP_NULL_FLAG)
		return true;

	for (Size i = 0; i < span.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		reader->stand_in = runsort_batch_row(&sorting->batch, span.entries[i]);
		if (!runsort_row_is_null(reader->key->column, reader->stand_in))
			return true;
	}
	return false;
}

static pg_noinline void
replace_toasted(const WordReader *reader, int count, Datum *values)
{
	RunsortOrderKey *key = reader->key;
	Size offset =
		reader->at.step == STEP_PARTING ? MaxAllocSize : reader->at.offset;

	for (int i = 0; i < count; i++)
	{
		if (runsort_toast_is_toasted(key->column, values[i]))
			values[i] =
				runsort_toast_stand_in(reader->sorting->order->toast, &key->key,
									   key->has_heads, values[i], offset);
	}
}

/* Each usual place of a key has a loop of its own. */
static void
fetch_values(const WordReader *reader, const RunsortEntry *entries, int count,
			 Datum *pg_restrict values)
{
	const RunsortBatch *batch = &reader->sorting->batch;
	const RunsortLayout *layout = &reader->sorting->order->layout;
	const RunsortColumn *column = reader->key->column;
	bool has_nulls = reader->stand_in != NULL;
	bool long_headers = false;

	CHECK_FOR_INTERRUPTS();
	if (!has_nulls && column->by_value && column->offset != 0)
	{
		for (int i = 0; i < count; i++)
			values[i] = runsort_column_load_word(
				column, runsort_batch_row(batch, entries[i]) + column->offset);
		return;
	}

	for (int i = is_cached(reader->sorting) ? count : 0; i < count; i++)
		runsort_span_prefetch(reader->sorting, entries[i]);
	if (!has_nulls && layout->tuples)
	{
		for (int i = 0; i < count; i++)
			values[i] = runsort_tuple_value(
				layout, column, runsort_batch_row(batch, entries[i]));
	}
	else if (!has_nulls && column == layout->fixed_end && !column->by_value)
	{
		for (int i = 0; i < count; i++)
			values[i] = PointerGetDatum(runsort_column_start(
				column, runsort_narrow_variable_part(
							layout, runsort_batch_row(batch, entries[i]))));
	}
	else
	{
		for (int i = 0; i < count; i++)
		{
			const char *row = runsort_batch_row(batch, entries[i]);

			if (has_nulls)
				row = runsort_row_is_null(column, row) ? reader->stand_in : row;
			values[i] = runsort_row_value(layout, column, row);
		}
	}

	for (int i = 0; column->length == -1 && i < count; i++)
		long_headers |= !runsort_column_is_short(column, values[i]);
	if (long_headers)
		replace_toasted(reader, count, values);
}

/* Read the words of one chunk. */
static RunsortEncoded
read_words(const WordReader *reader, const RunsortEntry *entries, int count,
		   uint64 *pg_restrict words)
{
	RunsortKey *key = &reader->key->key;
	Datum values[CHUNK];
	RunsortEncoded encoded;

	if (reader->at.step == STEP_NULL_FLAG)
	{
		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < count; i++)
			words[i] = runsort_row_is_null(
				reader->key->column,
				runsort_batch_row(&reader->sorting->batch, entries[i]));
		return RUNSORT_KEYS_GO_ON;
	}

	fetch_values(reader, entries, count, values);
	if (reader->at.step == STEP_PARTING)
		encoded = runsort_key_encode_partings(key, reader->model, values, count,
											  reader->at.offset, words);
	else
		encoded =
			key->codec->encode(key, values, count, reader->at.offset, words);
	runsort_call_memory_trim(reader->sorting->order->call_context);
	return encoded;
}

static inline int
chunk_length(RunsortSpan span, Size first)
{
	return (int) Min(span.count - first, CHUNK);
}

/* Where a chunk's words are kept for pack_words(), if there is room. */
static inline uint64 *
kept_words(const WordReader *reader, Size first, int count)
{
	const RunsortScratch *scratch = &reader->sorting->scratch;

	return first + count <= scratch->length ? scratch->words + first : NULL;
}

static pg_noinline WordRange
measure_words(const WordReader *reader, RunsortSpan span)
{
	WordRange range = {.min = PG_UINT64_MAX};
	uint64 in_all = PG_UINT64_MAX;
	uint64 in_any = 0;
	uint64 buffer[CHUNK];

	for (Size first = 0; first < span.count; first += CHUNK)
	{
		int count = chunk_length(span, first);
		uint64 *kept = kept_words(reader, first, count);
		uint64 *words = kept != NULL ? kept : buffer;
		RunsortEncoded encoded =
			read_words(reader, span.entries + first, count, words);

		range.encoded = Max(range.encoded, encoded);
		if (encoded == RUNSORT_KEYS_DECLINED)
			break;
		for (int i = 0; i < count; i++)
		{
			range.min = Min(range.min, words[i]);
			range.max = Max(range.max, words[i]);
			in_all &= words[i];
			in_any |= words[i];
		}
	}
	range.varying = in_all ^ in_any;
	return range;
}

static inline int
bit_length(uint64 word)
{
	return word == 0 ? 0 : pg_leftmost_one_pos64(word) + 1;
}

static inline int
key_bits(const RunsortSorting *sorting)
{
	return 64 - bit_length(runsort_span_proved_bit(sorting));
}

/* The bits of a word that go into an entry. */
typedef struct Field
{
	int shift;	  /* the low bits that do not */
	int width;	  /* of the rest, once the least of them is subtracted */
	int left_out; /* "shift", if any of those bits varies; else 0 */
} Field;

/* Shifting before subtracting makes a tie mean equal upper bits. */
static inline int
width_after(WordRange range, int shift)
{
	return bit_length((range.max >> shift) - (range.min >> shift));
}

/* Choose the most significant bits that vary, as many as there is room for. */
static inline Field
choose_field(WordRange range, int room)
{
	int constant = pg_rightmost_one_pos64(range.varying);
	int shift = Max(constant, width_after(range, 0) - room);

	/* The shift may have rounded the two ends apart. */
	if (width_after(range, shift) > room)
		shift++;
	Assert(width_after(range, shift) > 0 && width_after(range, shift) <= room);
	return (Field) {shift, width_after(range, shift),
					shift > constant ? shift : 0};
}

/*
 * Put a field of each row's word into its entry, below the "used" bits that are
 * there already.  The first field of a round replaces the last round's bits.
 */
static pg_noinline void
pack_words(const WordReader *reader, RunsortSpan span, WordRange range,
		   Field field, int used)
{
	const SortSupportData *ssup = &reader->key->key.ssup;
	uint64 keep = used == 0 ? reader->sorting->batch.ref_mask : PG_UINT64_MAX;
	bool invert = reader->at.step == STEP_NULL_FLAG ? ssup->ssup_nulls_first :
													  ssup->ssup_reverse;
	uint64 flip = invert ? PG_UINT64_MAX : 0;
	uint64 least = ((invert ? range.max : range.min) ^ flip) >> field.shift;
	int position = 64 - used - field.width;
	uint64 buffer[CHUNK];

	Assert(used + field.width <= key_bits(reader->sorting));
	for (Size first = 0; first < span.count; first += CHUNK)
	{
		int count = chunk_length(span, first);
		RunsortEntry *entries = span.entries + first;
		const uint64 *words = kept_words(reader, first, count);

		CHECK_FOR_INTERRUPTS();
		if (words == NULL)
		{
			(void) read_words(reader, entries, count, buffer);
			words = buffer;
		}
		for (int i = 0; i < count; i++)
			entries[i] =
				(entries[i] & keep) |
				((((words[i] ^ flip) >> field.shift) - least) << position);
	}
}

/* The offset of the first key bytes, from "offset" on, that may vary. */
static pg_noinline Size
skip_shared(const WordReader *reader, RunsortSpan span, Size offset)
{
	RunsortKey *key = &reader->key->key;
	Size shared = SIZE_MAX;
	Datum model;
	Datum values[CHUNK];

	if (key->codec->skip_shared == NULL)
		return offset;

	fetch_values(reader, span.entries, 1, &model);
	for (Size first = 1; first < span.count && shared > offset; first += CHUNK)
	{
		int count = chunk_length(span, first);

		fetch_values(reader, span.entries + first, count, values);
		shared =
			key->codec->skip_shared(key, model, values, count, offset, shared);
	}
	return shared;
}

static inline void
go_to_next_key(RunsortSpan *span, Progress *at)
{
	span->key++;
	*at = (Progress) {STEP_NULL_FLAG};
}

/*
 * Pass over what has no word to read: the flag of a key with no NULLs, and a
 * key with nothing else.  Returns false if no word comes next, because the keys
 * have ended or by_comparator.c must take over.
 */
static inline bool
find_word(WordReader *reader, RunsortSorting *sorting, RunsortSpan *span,
		  Progress *at)
{
	while (span->key < sorting->order->nkeys)
	{
		RunsortOrderKey *key = &sorting->order->keys[span->key];

		if (at->step == STEP_NULL_FLAG && !key->column->has_nulls)
			at->step = STEP_VALUE;
		if (at->step == STEP_VALUE && runsort_key_is_exact(&key->key))
			at->step = STEP_WORDS;
		if (begin_reading(reader, sorting, *span, *at))
			return at->step != STEP_VALUE && at->step != STEP_COMPARATOR;
		go_to_next_key(span, at);
	}
	return false;
}

/* Go past a word of which the entries have every bit that varies. */
static inline void
pass_word(const WordReader *reader, WordRange range, RunsortSpan *span,
		  Progress *at)
{
	if (at->step == STEP_NULL_FLAG)
		at->step = STEP_VALUE;
	else if (range.encoded == RUNSORT_KEYS_GO_ON)
	{
		Size next = at->offset + sizeof(uint64);

		/* A word that all rows share may be the first of many. */
		at->offset =
			range.varying == 0 ? skip_shared(reader, *span, next) : next;

		/* A guess that must take those one by one is no longer worth it. */
		if (range.varying == 0 && at->offset == next &&
			!runsort_key_is_exact(&reader->key->key) &&
			++at->stalls >= STALLS_BEFORE_COMPARING)
			at->step = STEP_COMPARATOR;
	}
	else if (runsort_key_is_exact(&reader->key->key))
		go_to_next_key(span, at);
	else
		at->step = STEP_COMPARATOR;
}

/*
 * Fill the span's entries with key bits, and advance "span->key" and "at" to
 * where rows with tied entries may first differ.  Returns false, with the
 * entries untouched, if the binary keys ran out before any bit varied.
 */
static bool
pack_keys(RunsortSorting *sorting, RunsortSpan *span, Progress *at)
{
	int bits = key_bits(sorting);
	int used = 0;
	WordReader reader;

	while (bits - used >= MIN_USEFUL_BITS &&
		   find_word(&reader, sorting, span, at))
	{
		WordRange range;
		Field field = {0};

		if (at->step == STEP_PARTING)
			fetch_values(&reader, span->entries + span->count / 2, 1,
						 &reader.model);
		range = measure_words(&reader, *span);
		if (range.encoded == RUNSORT_KEYS_DECLINED)
		{
			at->step = STEP_COMPARATOR;
			break;
		}
		if (range.varying != 0)
		{
			field = choose_field(range, bits - used);
			pack_words(&reader, *span, range, field, used);
			used += field.width;
		}
		if (at->step == STEP_PARTING)
		{
			at->step = STEP_WORDS;
			if (used > 0)
				break;
			continue;
		}
		if (field.left_out > 0)
		{
			/* The next round reads the word again, less any whole bytes. */
			if (reader.key->key.codec->any_offset)
				at->offset += (64 - field.left_out) / BITS_PER_BYTE;
			break;
		}
		pass_word(&reader, range, span, at);
	}
	return used > 0;
}

/*
 * Small spans are too short to hide their own cache misses, so prefetch the
 * tied rows from "first" up to "end".  Returns where that stopped.
 */
static pg_attribute_always_inline Size
prefetch_ties(RunsortSorting *sorting, RunsortSpan span, Size first, Size end)
{
	const RunsortEntry *entries = span.entries;
	uint64 ref_mask = sorting->batch.ref_mask;

	for (; first < Min(end, span.count - 1); first++)
	{
		RunsortEntry entry = entries[first];
		bool tied = Min(entry ^ entries[first - 1],
						entry ^ entries[first + 1]) <= ref_mask;

		/* A needless prefetch of the first row is cheaper than a branch. */
		runsort_span_prefetch(sorting, entry & -(uint64) tied);
	}
	return first;
}

/* How to go on with so many of a span's rows, which a round has left tied. */
static inline Progress
after_round(const RunsortSorting *sorting, RunsortSpan span, Size tied,
			Progress at)
{
	bool strict = sorting->guessing && tied < MIN_PARTED_GUESS;
	Size least_split = span.count / (strict ? 2 : STALL_SHARE);

	if (at.step != STEP_WORDS)
		return at;

	at.stalls = tied > span.count - least_split ? at.stalls + 1 : 0;
	if (at.stalls >= (strict ? STALLS_BEFORE_PARTING : STALLS_BEFORE_COMPARING))
		at.step = STEP_COMPARATOR;
	else if (at.stalls >= STALLS_BEFORE_PARTING &&
			 sorting->order->keys[span.key].key.codec->skip_shared != NULL)
		at.step = STEP_PARTING;
	return at;
}

/* Sort each stretch of tied entries in a span that a round has sorted. */
static void
sort_ties(RunsortSorting *sorting, RunsortSpan span, Progress at)
{
	RunsortEntry *entries = span.entries;
	uint64 ref_mask = sorting->batch.ref_mask;
	Size prefetched = 0;
	Size end;

	for (Size first = 0; first + 1 < span.count; first = end)
	{
		CHECK_FOR_INTERRUPTS();
		for (end = first + 1;
			 end < span.count &&
			 runsort_entries_tie(entries[first], entries[end], ref_mask);
			 end++)
			CHECK_FOR_INTERRUPTS();
		if (end - first == 1)
			continue;

		if (!is_cached(sorting))
			prefetched = prefetch_ties(sorting, span, Max(prefetched, end),
									   end + RUNSORT_PREFETCH_ROWS);
		sort_from(sorting, runsort_span_part(span, first, end),
				  after_round(sorting, span, end - first, at));
	}
}

/* Finish a span by the comparator, which spares it the proof of a guess. */
static inline void
compare_span(RunsortSorting *sorting, RunsortSpan span,
			 void (*sort)(RunsortSorting *, RunsortSpan))
{
	uint64 proved = runsort_span_proved_bit(sorting);
	bool guessing = sorting->guessing;

	sorting->guessing = false;
	sort(sorting, span);
	sorting->guessing = guessing;
	if (!guessing)
		return;

	span.entries[0] &= ~proved;
	for (Size i = 1; i < span.count; i++)
		span.entries[i] |= proved;
}

/* Joins make copies of rows, and each copy would have all its keys read. */
static bool
is_one_row_repeated(const RunsortSorting *sorting, RunsortSpan span)
{
	const char *first = runsort_batch_row(&sorting->batch, span.entries[0]);

	for (Size i = span.count - 1; i > 0; i--)
	{
		CHECK_FOR_INTERRUPTS();
		if (!runsort_rows_are_identical(
				&sorting->order->layout, first,
				runsort_batch_row(&sorting->batch, span.entries[i])))
			return false;
	}
	return true;
}

static void
sort_by_position(RunsortSorting *sorting, RunsortSpan span)
{
	runsort_kernel_sort_by_ref(span.entries, span.count,
							   sorting->batch.ref_mask, sorting->scratch);
}

static void
sort_from(RunsortSorting *sorting, RunsortSpan span, Progress at)
{
	uint64 ref_mask = sorting->batch.ref_mask;

	if (!runsort_span_matters(sorting, span))
		return;
	if (sorting->order->layout.variable && span.count > MAX_COMPARED &&
		span.key < sorting->order->nkeys && is_one_row_repeated(sorting, span))
	{
		compare_span(sorting, span, sort_by_position);
		return;
	}
	if (span.count <= MAX_COMPARED || sorting->depth >= MAX_DEPTH)
	{
		compare_span(sorting, span, runsort_span_sort_plainly);
		return;
	}

	sorting->depth++;
	if (pack_keys(sorting, &span, &at))
	{
		runsort_kernel_sort(span.entries, span.count, ref_mask,
							sorting->scratch);
		if (span.key < sorting->order->nkeys)
			sort_ties(sorting, span, at);
	}
	else if (span.key == sorting->order->nkeys)
		sort_by_position(sorting, span);
	else if (at.step == STEP_VALUE)
		runsort_span_sort_inexact(sorting, span);
	else
		compare_span(sorting, span, runsort_span_quicksort);
	sorting->depth--;
}

void
runsort_span_sort(RunsortSorting *sorting, RunsortSpan span)
{
	sort_from(sorting, span, (Progress) {STEP_NULL_FLAG});
}

/* Show the codec the span's values: the less it learns, the fewer of them. */
void
runsort_span_learn(RunsortSorting *sorting, RunsortSpan span)
{
	WordReader reader = {sorting, &sorting->order->keys[span.key]};
	RunsortKey *key = &reader.key->key;
	Datum values[CHUNK];

	for (Size first = 0, stride = CHUNK; first < span.count; first += stride)
	{
		int count = chunk_length(span, first);

		fetch_values(&reader, span.entries + first, count, values);
		if (key->codec->learn(key, values, count))
			stride = CHUNK;
		else
			stride = Min(2 * stride, MAX_LEARNING_STRIDE);
	}
}

/*
 * Order a span, whose first key is never NULL, by that key's guessed words.
 * The caller must prove the result.
 */
void
runsort_span_guess(RunsortSorting *sorting, RunsortSpan span)
{
	Assert(!sorting->guessing);
	sorting->guessing = true;
	sort_from(sorting, span, (Progress) {STEP_WORDS});
	sorting->guessing = false;
}

void
runsort_order_sort(RunsortOrder *order, RunsortBatch *batch, Size from, Size to,
				   RunsortScratch scratch)
{
	RunsortSorting sorting = {
		.order = order,
		.batch = *batch,
		.scratch = scratch,
		.wanted = batch->entries + from,
		.wanted_end = batch->entries + to,
	};

	Assert(from <= to && to <= batch->count);
	check_stack_depth();
	runsort_toast_begin(order->toast, batch->count, scratch.memory_held);
	runsort_span_sort(&sorting, (RunsortSpan) {batch->entries, batch->count});
	runsort_toast_end(order->toast);
}
