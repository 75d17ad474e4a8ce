/*
 * walk.c
 *	  The codec of values that are made of parts.
 *
 * A leaf's key is cut into groups of 16 bits, and each is followed by a bit
 * that says whether there is another.  Unlike a terminator, that needs no
 * escapes, so a word in the middle of a long string can be found by arithmetic.
 *
 * Even the length of a leaf's key takes a call of its codec.  But values that
 * are read far into are those that tie, so their earlier leaves are mostly
 * copies of the first value's, and are measured only there.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"

#include "key/walk.h"

#define GROUP_BITS 16
#define GROUP_WIDTH (GROUP_BITS + 1)
#define LEAF_WORD_WIDTH (WORD_BITS / GROUP_BITS * GROUP_WIDTH)

/*
 * A comparison may stop at the first part, so learning from all of them could
 * cost more than the sort.  Each value pays for about three short strings.
 */
#define CREDIT_PER_VALUE 24
#define COST_OF_BITS 1
#define COST_OF_LEAF 8

/* While no value has had a leaf, only one in this many is searched for one. */
#define LEAFLESS_STRIDE 16

static inline Size
stored_size(const RunsortPart *leaf, Datum value)
{
	return leaf->storage.length > 0 ? leaf->storage.length :
									  VARSIZE_ANY(DatumGetPointer(value));
}

static inline bool
same_varlena(Datum a, Datum b)
{
	Size size = VARSIZE_ANY(DatumGetPointer(a));

	return size == VARSIZE_ANY(DatumGetPointer(b)) &&
		   memcmp(DatumGetPointer(a), DatumGetPointer(b), size) == 0;
}

static inline bool
is_same_leaf(const RunsortStep *step, const RunsortPart *leaf, Datum value)
{
	if (step->leaf != leaf)
		return false;
	if (leaf->storage.by_value)
		return step->value == value;
	if (leaf->storage.length < 0)
		return same_varlena(step->value, value);
	return memcmp(DatumGetPointer(step->value), DatumGetPointer(value),
				  leaf->storage.length) == 0;
}

/* Put two groups, or only the first if nothing but zeros would follow it. */
static pg_attribute_always_inline void
put_half_word(RunsortWalk *walk, uint32 half, bool more)
{
	uint64 first = half >> GROUP_BITS;
	uint64 second = (uint16) half;
	bool both = more || second != 0;
	uint64 bits = (first << 1 | both) << GROUP_WIDTH | second << 1 | more;

	runsort_walk_put_bits(walk, both ? bits : bits >> GROUP_WIDTH,
						  GROUP_WIDTH << both);
}

static pg_attribute_always_inline void
put_leaf_word(RunsortWalk *walk, uint64 word, bool more)
{
	bool both = more || (uint32) word != 0;

	put_half_word(walk, (uint32) (word >> 32), both);
	if (both && runsort_walk_goes_on(walk))
		put_half_word(walk, (uint32) word, more);
}

/* How many bytes of key, up to "limit", two leaves are known to share. */
static Size
shared_key_bytes(RunsortPart *leaf, Datum a, Datum b, Size limit)
{
	if (leaf->key.codec->skip_shared == NULL || limit == 0)
		return 0;
	return leaf->key.codec->skip_shared(&leaf->key, a, &b, 1, 0, limit);
}

/* How many words of a key of at least this length are followed by another. */
static inline int
inner_words(Size key_bytes)
{
	return (int) ((Max(key_bytes, 1) - 1) / WORD_BYTES);
}

/* A walk may skip every word of a key but the last, so only that counts. */
static inline uint32
variant_class(Size last_offset, uint64 last_word)
{
	return murmurhash32(murmurhash32((uint32) (last_word >> 32)) ^
						(uint32) (last_word + last_offset)) %
		   VARIANT_CLASSES;
}

static inline bool
has_variants(const RunsortPart *leaf, uint32 class)
{
	return (leaf->has_variants[class / BITS_PER_BYTE] >> class % BITS_PER_BYTE &
			1) != 0;
}

static void
encode_leaf(RunsortWalk *walk, RunsortPart *leaf, Datum value)
{
	RunsortKey *key = &leaf->key;
	int unwanted = -walk->position / LEAF_WORD_WIDTH;
	Size offset = 0;
	uint64 word;

	if (unwanted > 1 && stored_size(leaf, value) > 2 * WORD_BYTES)
	{
		int skipped = inner_words(
			shared_key_bytes(leaf, value, value, (unwanted + 1) * WORD_BYTES));

		offset = skipped * WORD_BYTES;
		walk->position += skipped * LEAF_WORD_WIDTH;
	}

	for (;; offset += WORD_BYTES)
	{
		RunsortEncoded encoded =
			key->codec->encode(key, &value, 1, offset, &word);

		if (unlikely(encoded == RUNSORT_KEYS_DECLINED))
		{
			walk->encoded = encoded;
			runsort_walk_end(walk);
			return;
		}
		put_leaf_word(walk, word, encoded == RUNSORT_KEYS_GO_ON);
		if (!runsort_walk_goes_on(walk))
			return;
		if (encoded == RUNSORT_KEYS_END)
			break;
	}

	if (!runsort_key_is_exact(key) &&
		has_variants(leaf, variant_class(offset, word)))
		runsort_walk_end(walk);
}

static inline void
encode_or_pass_leaf(RunsortWalk *walk, RunsortPart *leaf, Datum value)
{
	int index = walk->next_step++;
	int start = walk->position;

	if (index < walk->nsteps && start + walk->steps[index].width <= 0 &&
		is_same_leaf(&walk->steps[index], leaf, value))
	{
		walk->position += walk->steps[index].width;
		return;
	}

	encode_leaf(walk, leaf, value);
	if (walk->is_first && runsort_walk_goes_on(walk) && walk->position <= 0)
	{
		StaticAssertStmt(MAX_WALKED_KEY_BYTES * BITS_PER_BYTE / GROUP_WIDTH <=
							 MAX_LISTED_STEPS,
						 "the leaves of a key fit in the list");
		walk->steps[walk->nsteps++] =
			(RunsortStep) {leaf, value, walk->position - start};
	}
}

/* Stop a walk that does not encode, at about where the key would end. */
static inline void
count_step(RunsortWalk *walk, Size bytes)
{
	walk->listed_bytes += bytes;
	if (++walk->next_step == MAX_LISTED_STEPS ||
		walk->listed_bytes > MAX_WALKED_STRING_BYTES)
		runsort_walk_end(walk);
}

static inline void
list_step(RunsortWalk *walk, RunsortStep step, Size bytes)
{
	walk->steps[walk->nsteps++] = step;
	walk->steps[walk->nsteps] = (RunsortStep) {0};
	count_step(walk, bytes);
}

/* The value parts from the model here.  "leaf" is NULL if it has none here. */
static void
stop_matching(RunsortWalk *walk, RunsortPart *leaf, Datum value)
{
	const RunsortStep *step = &walk->steps[walk->next_step];
	Size limit = walk->next_step < walk->nsteps ? MAX_WALKED_KEY_BYTES :
												  walk->shared_of_leaf;

	walk->nsteps = walk->next_step;
	walk->shared_of_leaf =
		leaf != NULL && leaf == step->leaf ?
			shared_key_bytes(leaf, step->value, value, limit) :
			0;
	walk->next_step = -1;
	runsort_walk_end(walk);
}

/* Two values were misplaced, and part at these leaves.  Is that news? */
static bool
correct_leaf(RunsortPart *leaf, Datum a, Datum b)
{
	RunsortKey *key = &leaf->key;
	Datum values[] = {a, b};
	uint64 words[lengthof(values)];

	for (Size offset = 0; offset < MAX_WALKED_KEY_BYTES; offset += WORD_BYTES)
	{
		RunsortEncoded encoded =
			key->codec->encode(key, values, lengthof(values), offset, words);
		uint32 class;

		if (encoded == RUNSORT_KEYS_DECLINED || words[0] != words[1])
			break;
		if (encoded == RUNSORT_KEYS_GO_ON)
			continue;

		class = variant_class(offset, words[0]);
		if (has_variants(leaf, class))
			break;
		leaf->has_variants[class / BITS_PER_BYTE] |= 1 << class % BITS_PER_BYTE;
		return true;
	}
	return key->codec->correct != NULL && key->codec->correct(key, a, b);
}

static inline void
match_step(RunsortWalk *walk, bool same, RunsortPart *leaf, Datum value)
{
	const RunsortStep *step = &walk->steps[walk->next_step];

	if (same && walk->next_step < walk->nsteps)
		walk->next_step++;
	else if (walk->purpose == WALK_TO_MATCH)
		stop_matching(walk, leaf, value);
	else
	{
		if (leaf != NULL && leaf == step->leaf &&
			!runsort_key_is_exact(&leaf->key))
			walk->news = correct_leaf(leaf, step->value, value);
		runsort_walk_end(walk);
	}
}

static inline void
spend(RunsortWalk *walk, int cost)
{
	walk->credit -= cost;
	if (walk->credit <= 0)
		runsort_walk_end(walk);
}

static inline void
learn_leaf(RunsortWalk *walk, RunsortPart *leaf, Datum value)
{
	RunsortKey *key = &leaf->key;

	if (key->codec->learn != NULL)
		walk->news |= key->codec->learn(key, &value, 1);
	spend(walk, COST_OF_LEAF);
	count_step(walk, stored_size(leaf, value));
}

void
runsort_walk_put_leaf(RunsortWalk *walk, RunsortPart *leaf, Datum value)
{
	switch (walk->purpose)
	{
		case WALK_OVER:
			break;
		case WALK_TO_ENCODE:
			encode_or_pass_leaf(walk, leaf, value);
			break;
		case WALK_TO_LIST:
			list_step(walk, (RunsortStep) {leaf, value},
					  stored_size(leaf, value));
			break;
		case WALK_TO_MATCH:
		case WALK_TO_CORRECT:
			match_step(walk,
					   is_same_leaf(&walk->steps[walk->next_step], leaf, value),
					   leaf, value);
			break;
		case WALK_TO_LEARN:
			learn_leaf(walk, leaf, value);
			break;
	}
}

/* runsort_walk_put_bits, for any purpose but to encode. */
void
runsort_walk_take_bits(RunsortWalk *walk, uint64 bits, int width)
{
	if (walk->purpose == WALK_TO_MATCH || walk->purpose == WALK_TO_CORRECT)
	{
		const RunsortStep *step = &walk->steps[walk->next_step];

		match_step(walk, step->width == width && step->value == bits, NULL, 0);
	}
	else if (walk->purpose == WALK_TO_LIST)
		list_step(walk, (RunsortStep) {NULL, bits, width}, 0);
	else if (runsort_walk_goes_on(walk))
	{
		spend(walk, COST_OF_BITS);
		count_step(walk, 0);
	}
}

/* Have the walk free a chunk, when no step can point into it any more. */
void *
runsort_walk_own(RunsortWalk *walk, void *allocated)
{
	walk->allocated = lappend(walk->allocated, allocated);
	return allocated;
}

/* Not inline, where a known bound on the length makes for a slower memcpy. */
struct varlena *
runsort_walk_copy(RunsortWalk *walk, const void *data, Size length)
{
	struct varlena *copy = runsort_walk_new_varlena(walk, length);

	memcpy(VARDATA(copy), data, length);
	return copy;
}

static inline void
begin_walk(RunsortWalk *walk, RunsortKey *key)
{
	memset(walk, 0, offsetof(RunsortWalk, steps) + sizeof(RunsortStep));
	walk->parts = key->state;
	walk->is_first = true;
}

static inline void
walk_value(RunsortWalk *walk, RunsortWalkPurpose purpose, Datum value)
{
	RunsortPart *whole = &walk->parts->whole;

	CHECK_FOR_INTERRUPTS();
	walk->purpose = purpose;
	walk->next_step = 0;
	walk->listed_bytes = 0;
	whole->walker(walk, whole, value);

	if (walk->is_first)
	{
		walk->kept = walk->allocated;
		walk->room_kept = walk->room_used;
		walk->is_first = false;
	}
	else if (walk->allocated != NIL)
		list_free_deep(walk->allocated);
	walk->allocated = NIL;
	walk->room_used = walk->room_kept;
}

static inline void
finish_walk(RunsortWalk *walk)
{
	list_free_deep(walk->kept);
}

static RunsortEncoded
encode_parts(RunsortKey *key, const Datum *values, int count, Size offset,
			 uint64 *words)
{
	RunsortWalk walk;

	if (offset >= MAX_WALKED_KEY_BYTES)
		return RUNSORT_KEYS_DECLINED;

	begin_walk(&walk, key);
	for (int i = 0; i < count && walk.encoded != RUNSORT_KEYS_DECLINED; i++)
	{
		if (i == 0 || offset == 0 || !same_varlena(values[i - 1], values[i]))
		{
			walk.position = -(int) offset * BITS_PER_BYTE;
			walk.word = 0;
			walk_value(&walk, WALK_TO_ENCODE, values[i]);
		}
		words[i] = walk.word;
	}
	finish_walk(&walk);
	return walk.encoded;
}

/* The bytes of key, up to "limit", that the steps still listed account for. */
static Size
measure_shared(RunsortWalk *walk, Size limit)
{
	int bits;

	walk->purpose = WALK_TO_ENCODE;
	walk->position = -(int) limit * BITS_PER_BYTE;
	for (int i = 0; i < walk->nsteps && runsort_walk_goes_on(walk); i++)
	{
		const RunsortStep *step = &walk->steps[i];

		if (step->leaf != NULL)
			encode_leaf(walk, step->leaf, step->value);
		else
			runsort_walk_put_bits(walk, step->value, step->width);
	}

	bits = walk->position + (int) limit * BITS_PER_BYTE;
	if (runsort_walk_goes_on(walk))
		bits += inner_words(walk->shared_of_leaf) * LEAF_WORD_WIDTH;
	return Min((Size) bits / BITS_PER_BYTE, limit);
}

static Size
skip_parts(RunsortKey *key, Datum model, const Datum *values, int count,
		   Size offset, Size limit)
{
	RunsortWalk walk;
	Size shared;

	begin_walk(&walk, key);
	walk_value(&walk, WALK_TO_LIST, model);
	for (int i = 0; i < count; i++)
	{
		if (same_varlena(model, values[i]))
			continue;
		walk_value(&walk, WALK_TO_MATCH, values[i]);

		/* Its key may have ended before it differed. */
		if (walk.next_step >= 0)
			stop_matching(&walk, NULL, 0);
	}
	shared = measure_shared(&walk, Min(limit, MAX_WALKED_KEY_BYTES));
	finish_walk(&walk);
	return Max(offset, shared);
}

static inline RunsortKey *
key_of_leaf(slist_node *node)
{
	return &slist_container(RunsortPart, guessed, node)->key;
}

static bool
learn_parts(RunsortKey *key, const Datum *values, int count)
{
	RunsortWalk walk;
	slist_iter iter;

	begin_walk(&walk, key);
	walk.credit = count * CREDIT_PER_VALUE;
	for (int i = 0; i < count && walk.credit > 0;
		 i += walk.parts->has_leaves ? 1 : LEAFLESS_STRIDE)
		walk_value(&walk, WALK_TO_LEARN, values[i]);
	finish_walk(&walk);

	key->encode_cost = 0;
	slist_foreach(iter, &walk.parts->guessed_leaves)
	{
		key->encode_cost =
			Max(key->encode_cost, key_of_leaf(iter.cur)->encode_cost);
	}
	return walk.news;
}

static bool
correct_parts(RunsortKey *key, Datum a, Datum b)
{
	RunsortWalk walk;

	begin_walk(&walk, key);
	walk_value(&walk, WALK_TO_LIST, a);
	walk_value(&walk, WALK_TO_CORRECT, b);
	finish_walk(&walk);
	return walk.news;
}

static bool
fall_back_parts(RunsortKey *key)
{
	RunsortParts *parts = key->state;
	bool changed = false;
	slist_iter iter;

	slist_foreach(iter, &parts->guessed_leaves)
	{
		RunsortKey *leaf = key_of_leaf(iter.cur);

		if (leaf->codec->fall_back != NULL)
			changed |= leaf->codec->fall_back(leaf);
	}
	return changed;
}

static const RunsortCodec parts_codec = {
	.encode = encode_parts,
	.skip_shared = skip_parts,
	.learn = learn_parts,
	.correct = correct_parts,
	.fall_back = fall_back_parts,
	.any_offset = true,
	.kind = RUNSORT_KEY_GUESSED,
};

void
runsort_key_use_walker(RunsortKey *key, RunsortWalker walker)
{
	RunsortParts *parts =
		MemoryContextAllocZero(key->ssup.ssup_cxt, sizeof(RunsortParts));

	parts->context = key->ssup.ssup_cxt;
	parts->whole.walker = walker;
	parts->whole.collation = key->ssup.ssup_collation;
	key->codec = &parts_codec;
	key->state = parts;
}
