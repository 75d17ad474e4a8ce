/*
 * by_key.c
 *	  Sorting a batch by binary keys.
 *
 * A round fills the upper bits of a group's entries with the next key bits
 * that vary within the group, and sorts the entries as integers.  Entries that
 * still tie form the groups of later rounds.  Keys are read as 64-bit words:
 * one for a column's NULL flag, and then those that its codec gives.  From
 * each word the round subtracts the group's minimum and drops the low bits
 * that never vary, so several narrow columns often fit into one round.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/group.h"

/* Values are fetched and encoded this many at a time, within the L1 cache. */
#define CHUNK 128

/* The keys of a batch this small stay in the cache, and need no prefetching. */
#define MAX_CACHED_ROWS 16384

#define MAX_LEARNING_STRIDE ((Size) 32 * CHUNK)

/* Up to here, a few comparisons cost less than a round. */
#define MAX_COMPARED 3

/* Fewer free bits than this do not repay reading another word. */
#define MIN_USEFUL_BITS 6

/* Bounds the stack, and the rounds spent on groups that barely split. */
#define MAX_DEPTH 100

typedef enum Step
{
	STEP_NULL_FLAG,
	STEP_VALUE, /* at its start: the codec decides how to go on */
	STEP_WORDS,
	STEP_COMPARATOR, /* the codec has no more to tell */
} Step;

/* How far the rows of a group are known to agree within its first key. */
typedef struct Progress
{
	Step step;
	Size offset; /* into the key's bytes */
} Progress;

/* Reads one word of one key for the rows of a group. */
typedef struct WordReader
{
	RunsortSorting *sorting;
	RunsortOrderKey *key;
	Progress at;
	const char *stand_in; /* a row whose value is read in place of NULLs */
} WordReader;

typedef struct WordRange
{
	uint64 min;
	uint64 max;
	uint64 varying; /* the bits that are not the same in all words */
	RunsortEncoded encoded;
} WordRange;

static void sort_from(RunsortSorting *sorting, RunsortGroup group, Progress at);

static inline bool
is_cached(const RunsortSorting *sorting)
{
	return sorting->batch.count <= MAX_CACHED_ROWS;
}

/* Returns false if the group's first key is NULL in every row. */
static bool
begin_reading(WordReader *reader, RunsortSorting *sorting, RunsortGroup group,
			  Progress at)
{
	*reader = (WordReader) {sorting, &sorting->order->keys[group.key], at};
	if (!reader->key->column->has_nulls || at.step == STEP_NULL_FLAG)
		return true;

	for (Size i = 0; i < group.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		reader->stand_in = runsort_batch_row(&sorting->batch, group.entries[i]);
		if (!runsort_row_is_null(reader->key->column, reader->stand_in))
			return true;
	}
	return false;
}

static void
fetch_values(const WordReader *reader, const RunsortEntry *entries, int count,
			 Datum *pg_restrict values)
{
	const RunsortBatch *batch = &reader->sorting->batch;
	const RunsortLayout *layout = &reader->sorting->order->layout;
	const RunsortColumn *column = reader->key->column;

	CHECK_FOR_INTERRUPTS();
	if (column->by_value && reader->stand_in == NULL)
	{
		for (int i = 0; i < count; i++)
			values[i] = runsort_row_load_word(
				column, runsort_batch_row(batch, entries[i]) + column->offset);
		return;
	}

	for (int i = is_cached(reader->sorting) ? count : 0; i < count; i++)
		runsort_group_prefetch(reader->sorting, entries[i]);
	for (int i = 0; i < count; i++)
	{
		const char *row = runsort_batch_row(batch, entries[i]);

		if (reader->stand_in != NULL)
			row = runsort_row_is_null(column, row) ? reader->stand_in : row;
		values[i] = runsort_row_value(layout, column, row);
	}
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
	encoded = key->codec->encode(key, values, count, reader->at.offset, words);
	runsort_call_memory_trim(reader->sorting->order->call_context);
	return encoded;
}

static inline int
chunk_length(RunsortGroup group, Size first)
{
	return (int) Min(group.count - first, CHUNK);
}

/* Where a chunk's words are kept for pack_words(), if there is room. */
static inline uint64 *
kept_words(const WordReader *reader, Size first, int count)
{
	const RunsortScratch *scratch = &reader->sorting->scratch;

	return first + count <= scratch->length ? scratch->words + first : NULL;
}

static pg_noinline WordRange
measure_words(const WordReader *reader, RunsortGroup group)
{
	WordRange range = {.min = PG_UINT64_MAX};
	uint64 in_all = PG_UINT64_MAX;
	uint64 in_any = 0;
	uint64 buffer[CHUNK];

	for (Size first = 0; first < group.count; first += CHUNK)
	{
		int count = chunk_length(group, first);
		uint64 *kept = kept_words(reader, first, count);
		uint64 *words = kept != NULL ? kept : buffer;
		RunsortEncoded encoded =
			read_words(reader, group.entries + first, count, words);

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
	return 64 - bit_length(runsort_group_proved_bit(sorting));
}

/*
 * Add as much of each row's word to its entry as fits below the "*used" bits
 * already there.  Returns the number of low bits left out, or 0 if no bit that
 * varies was.
 */
static pg_noinline int
pack_words(const WordReader *reader, RunsortGroup group, WordRange range,
		   int *used)
{
	const SortSupportData *ssup = &reader->key->key.ssup;
	uint64 ref_mask = reader->sorting->batch.ref_mask;
	uint64 keep = *used == 0 ? ref_mask : PG_UINT64_MAX;
	int room = key_bits(reader->sorting) - *used;
	bool invert = reader->at.step == STEP_NULL_FLAG ? ssup->ssup_nulls_first :
													  ssup->ssup_reverse;
	uint64 flip = invert ? PG_UINT64_MAX : 0;
	int constant = pg_rightmost_one_pos64(range.varying);
	int dropped = Max(constant, bit_length(range.max - range.min) - room);
	uint64 least;
	int position;
	uint64 buffer[CHUNK];

	/* Shifting before subtracting makes a tie mean equal upper bits. */
	if (bit_length((range.max >> dropped) - (range.min >> dropped)) > room)
		dropped++;
	least = ((invert ? range.max : range.min) ^ flip) >> dropped;
	*used += bit_length((range.max >> dropped) - (range.min >> dropped));
	position = 64 - *used;

	for (Size first = 0; first < group.count; first += CHUNK)
	{
		int count = chunk_length(group, first);
		RunsortEntry *entries = group.entries + first;
		const uint64 *words = kept_words(reader, first, count);

		CHECK_FOR_INTERRUPTS();
		if (words == NULL)
		{
			(void) read_words(reader, entries, count, buffer);
			words = buffer;
		}
		for (int i = 0; i < count; i++)
			entries[i] = (entries[i] & keep) |
						 ((((words[i] ^ flip) >> dropped) - least) << position);
	}
	return dropped > constant ? dropped : 0;
}

/* The offset of the first key bytes, from "offset" on, that may vary. */
static pg_noinline Size
skip_shared(const WordReader *reader, RunsortGroup group, Size offset)
{
	RunsortKey *key = &reader->key->key;
	Size shared = SIZE_MAX;
	Datum model;
	Datum values[CHUNK];

	if (key->codec->skip_shared == NULL)
		return offset;

	fetch_values(reader, group.entries, 1, &model);
	for (Size first = 1; first < group.count && shared > offset; first += CHUNK)
	{
		int count = chunk_length(group, first);

		fetch_values(reader, group.entries + first, count, values);
		shared =
			key->codec->skip_shared(key, model, values, count, offset, shared);
	}
	return shared;
}

static inline void
go_to_next_key(RunsortGroup *group, Progress *at)
{
	group->key++;
	*at = (Progress) {STEP_NULL_FLAG};
}

/*
 * Fill the group's entries with key bits, and advance "group->key" and "at" to
 * where rows with tied entries may first differ.  Returns false, with the
 * entries untouched, if the binary keys ran out before any bit varied.
 */
static bool
pack_keys(RunsortSorting *sorting, RunsortGroup *group, Progress *at)
{
	int most = key_bits(sorting) - MIN_USEFUL_BITS;
	int used = 0;

	while (group->key < sorting->order->nkeys && used <= most)
	{
		RunsortOrderKey *key = &sorting->order->keys[group->key];
		WordReader reader;
		WordRange range;
		int left_out = 0;

		if (at->step == STEP_NULL_FLAG && !key->column->has_nulls)
			at->step = STEP_VALUE;
		if (at->step == STEP_VALUE && key->key.exact)
			at->step = STEP_WORDS;
		if (!begin_reading(&reader, sorting, *group, *at))
		{
			go_to_next_key(group, at);
			continue;
		}
		if (at->step == STEP_VALUE || at->step == STEP_COMPARATOR)
			break;

		range = measure_words(&reader, *group);
		if (range.encoded == RUNSORT_KEYS_DECLINED)
		{
			at->step = STEP_COMPARATOR;
			break;
		}
		if (range.varying != 0)
			left_out = pack_words(&reader, *group, range, &used);

		if (at->step == STEP_NULL_FLAG)
			at->step = STEP_VALUE;
		else if (left_out > 0)
		{
			if (key->key.codec->any_offset)
				at->offset += (64 - left_out) / BITS_PER_BYTE;
			break;
		}
		else if (range.encoded == RUNSORT_KEYS_GO_ON && range.varying == 0)
			at->offset = skip_shared(&reader, *group, at->offset + 8);
		else if (range.encoded == RUNSORT_KEYS_GO_ON)
			at->offset += 8;
		else if (key->key.exact)
			go_to_next_key(group, at);
		else
			at->step = STEP_COMPARATOR;
	}
	return used > 0;
}

/*
 * Small groups are too short to hide their own cache misses, so prefetch the
 * tied rows from "first" up to "end".  Returns where that stopped.
 */
static pg_attribute_always_inline Size
prefetch_ties(RunsortSorting *sorting, RunsortGroup group, Size first, Size end)
{
	const RunsortEntry *entries = group.entries;
	uint64 ref_mask = sorting->batch.ref_mask;

	for (; first < Min(end, group.count - 1); first++)
	{
		RunsortEntry entry = entries[first];
		bool tied = Min(entry ^ entries[first - 1],
						entry ^ entries[first + 1]) <= ref_mask;

		/* A needless prefetch of the first row is cheaper than a branch. */
		runsort_group_prefetch(sorting, entry & -(uint64) tied);
	}
	return first;
}

/* Sort each stretch of tied entries in a group that a round has sorted. */
static void
sort_ties(RunsortSorting *sorting, RunsortGroup group, Progress at)
{
	RunsortEntry *entries = group.entries;
	uint64 ref_mask = sorting->batch.ref_mask;
	Size prefetched = 0;
	Size end;

	for (Size first = 0; first + 1 < group.count; first = end)
	{
		CHECK_FOR_INTERRUPTS();
		for (end = first + 1;
			 end < group.count &&
			 runsort_entries_tie(entries[first], entries[end], ref_mask);
			 end++)
			CHECK_FOR_INTERRUPTS();
		if (end - first == 1)
			continue;

		if (!is_cached(sorting))
			prefetched = prefetch_ties(sorting, group, Max(prefetched, end),
									   end + RUNSORT_PREFETCH_ROWS);
		sort_from(sorting, runsort_group_part(group, first, end), at);
	}
}

/* Finish a group by the comparator, which spares it the proof of a guess. */
static inline void
compare_group(RunsortSorting *sorting, RunsortGroup group,
			  void (*sort)(RunsortSorting *, RunsortGroup))
{
	uint64 proved = runsort_group_proved_bit(sorting);
	bool guessing = sorting->guessing;

	sorting->guessing = false;
	sort(sorting, group);
	sorting->guessing = guessing;
	if (!guessing)
		return;

	group.entries[0] &= ~proved;
	for (Size i = 1; i < group.count; i++)
		group.entries[i] |= proved;
}

static void
sort_from(RunsortSorting *sorting, RunsortGroup group, Progress at)
{
	uint64 ref_mask = sorting->batch.ref_mask;

	if (!runsort_group_matters(sorting, group))
		return;
	if (group.count <= MAX_COMPARED || sorting->depth >= MAX_DEPTH)
	{
		compare_group(sorting, group, runsort_group_sort_plainly);
		return;
	}

	sorting->depth++;
	if (pack_keys(sorting, &group, &at))
	{
		runsort_kernel_sort(group.entries, group.count, ref_mask,
							sorting->scratch);
		if (group.key < sorting->order->nkeys)
			sort_ties(sorting, group, at);
	}
	else if (group.key == sorting->order->nkeys)
	{
		/* The rows are equal, so they go in the order they came. */
		runsort_kernel_sort_by_ref(group.entries, group.count, ref_mask,
								   sorting->scratch);
	}
	else if (at.step == STEP_VALUE)
		runsort_group_sort_inexact(sorting, group);
	else
		compare_group(sorting, group, runsort_group_partition);
	sorting->depth--;
}

void
runsort_group_sort(RunsortSorting *sorting, RunsortGroup group)
{
	sort_from(sorting, group, (Progress) {STEP_NULL_FLAG});
}

/* Show the codec the group's values: the less it learns, the fewer of them. */
static pg_noinline void
learn_values(RunsortSorting *sorting, RunsortGroup group)
{
	WordReader reader = {sorting, &sorting->order->keys[group.key]};
	RunsortKey *key = &reader.key->key;
	Datum values[CHUNK];

	for (Size first = 0, stride = CHUNK; first < group.count; first += stride)
	{
		int count = chunk_length(group, first);

		fetch_values(&reader, group.entries + first, count, values);
		if (key->codec->learn(key, values, count))
			stride = CHUNK;
		else
			stride = Min(2 * stride, MAX_LEARNING_STRIDE);
	}
}

/*
 * Order a group, whose first key is never NULL, by that key's guessed words.
 * The caller must prove the result.
 */
void
runsort_group_guess(RunsortSorting *sorting, RunsortGroup group)
{
	if (sorting->order->keys[group.key].key.codec->learn != NULL)
		learn_values(sorting, group);
	sorting->guessing = true;
	sort_from(sorting, group, (Progress) {STEP_WORDS});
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

	check_stack_depth();
	runsort_group_sort(&sorting, (RunsortGroup) {batch->entries, batch->count});
}
