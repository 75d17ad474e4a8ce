/*
 * walk.h
 *	  Making the key of a value from those of its parts.
 *
 * A walker goes through a value as its comparison function would, and puts a
 * step for each thing that the function compares: some bits, or a leaf.  No
 * step's key is the start of another's that could stand in its place, so the
 * steps can simply be strung together.  A walker need not know what the walk
 * is for.  Once that is over, steps are ignored, and loops should stop.
 */
#ifndef RUNSORT_KEY_WALK_H
#define RUNSORT_KEY_WALK_H

#include "nodes/pg_list.h"

#include "key/bytes.h"
#include "key/part.h"

#define WORD_BITS 64
#define INTEGER_HEAD_BITS 7

/* Each word is found by a walk from the start, so that must not be far. */
#define MAX_WALKED_KEY_BYTES 1024

/* No more of a string is of use.  Its key may be shorter than it is. */
#define MAX_WALKED_STRING_BYTES (2 * MAX_WALKED_KEY_BYTES)

/* So little recursion needs no check of the stack, which could fail. */
#define MAX_WALK_DEPTH 32

#define MAX_LISTED_STEPS 512
#define WALK_ROOM_BYTES 4096

typedef enum RunsortWalkPurpose
{
	WALK_OVER,
	WALK_TO_ENCODE,	 /* make one word of the key */
	WALK_TO_LIST,	 /* note the steps of a model */
	WALK_TO_MATCH,	 /* find how many of those a value shares */
	WALK_TO_CORRECT, /* learn from the leaves at which the two part */
	WALK_TO_LEARN,	 /* show the leaves to their codecs */
} RunsortWalkPurpose;

typedef struct RunsortStep
{
	RunsortPart *leaf; /* NULL for plain bits */
	uint64 value;	   /* the leaf's Datum, or the bits */
	int width;		   /* in the key; 0 for a leaf that is not yet encoded */
} RunsortStep;

/* A place among the first value's elements, as far on as a walk may skip. */
typedef struct RunsortBookmark
{
	const char *data; /* of the elements */
	Size length;	  /* of those before the place */
	int count;		  /* likewise */
	int position;
	int next_step;
} RunsortBookmark;

/* One call of the codec, which walks its values in turn. */
struct RunsortWalk
{
	RunsortParts *parts;
	RunsortWalkPurpose purpose;
	int depth;
	int next_step; /* in "steps", the counterpart of this value's next */
	Size listed_bytes;

	/* To encode */
	int position; /* in bits, from the start of the word that is wanted */
	uint64 word;
	RunsortEncoded encoded;
	RunsortBookmark bookmark;

	/* To match: the bytes of key shared by the leaves that follow "steps" */
	Size shared_of_leaf;

	/* To learn and to correct */
	int credit;
	bool news;

	/* The first value's memory is kept, as "steps" point into it. */
	bool is_first;
	Size room_used;
	Size room_kept;
	List *allocated;
	List *kept;

	/* The first value's steps; to encode, only its leaves before the word. */
	int nsteps;
	RunsortStep steps[MAX_LISTED_STEPS + 1];

	char room[WALK_ROOM_BYTES] pg_attribute_aligned(MAXIMUM_ALIGNOF);
};

extern void runsort_walk_take_bits(RunsortWalk *walk, uint64 bits, int width);
extern void runsort_walk_put_leaf(RunsortWalk *walk, RunsortPart *leaf,
								  Datum value);
extern void *runsort_walk_own(RunsortWalk *walk, void *allocated);
extern struct varlena *runsort_walk_copy(RunsortWalk *walk, const void *data,
										 Size length);

static inline bool
runsort_walk_goes_on(const RunsortWalk *walk)
{
	return walk->purpose != WALK_OVER;
}

/* End the key here, which leaves the values that tie so far to be compared. */
static inline void
runsort_walk_end(RunsortWalk *walk)
{
	walk->purpose = WALK_OVER;
}

/* Put a number of a fixed width, from 1 to 64 bits. */
static pg_attribute_always_inline void
runsort_walk_put_bits(RunsortWalk *walk, uint64 bits, int width)
{
	int end;

	if (unlikely(walk->purpose != WALK_TO_ENCODE))
	{
		runsort_walk_take_bits(walk, bits, width);
		return;
	}

	end = walk->position + width;
	if (end > WORD_BITS)
	{
		if (walk->position < WORD_BITS)
			walk->word |= bits >> (end - WORD_BITS);
		walk->encoded = RUNSORT_KEYS_GO_ON;
		runsort_walk_end(walk);
	}
	else if (end > 0)
		walk->word |= bits << (WORD_BITS - end);
	walk->position = end;
}

/*
 * Put a few bits, and then an integer: its sign and length, and the bits after
 * its leading one.
 */
static pg_attribute_always_inline void
runsort_walk_put_tagged_integer(RunsortWalk *walk, uint64 tag, int tag_width,
								int64 value)
{
	uint64 sign = -(uint64) (value < 0);
	int length = pg_leftmost_one_pos64(((uint64) value ^ sign) << 1 | 1);
	uint64 head =
		tag << INTEGER_HEAD_BITS |
		((WORD_BITS + length) ^ (sign >> (WORD_BITS - INTEGER_HEAD_BITS)));
	int head_width = tag_width + INTEGER_HEAD_BITS;
	int width = Max(length - 1, 0);
	uint64 tail = (uint64) value & ((UINT64CONST(1) << width) - 1);

	if (likely(head_width + width <= WORD_BITS))
		runsort_walk_put_bits(walk, head << width | tail, head_width + width);
	else
	{
		runsort_walk_put_bits(walk, head, head_width);
		runsort_walk_put_bits(walk, tail, width);
	}
}

static pg_attribute_always_inline void
runsort_walk_put_integer(RunsortWalk *walk, int64 value)
{
	runsort_walk_put_tagged_integer(walk, 0, 0, value);
}

/* Go one level down, if the walk may.  Pair success with runsort_walk_leave. */
static inline bool
runsort_walk_enter(RunsortWalk *walk)
{
	if (unlikely(walk->depth == MAX_WALK_DEPTH))
		runsort_walk_end(walk);
	if (!runsort_walk_goes_on(walk))
		return false;
	walk->depth++;
	return true;
}

static inline void
runsort_walk_leave(RunsortWalk *walk)
{
	walk->depth--;
}

static inline void
runsort_walk_put_part(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	if (runsort_walk_enter(walk))
	{
		part->walker(walk, part, value);
		runsort_walk_leave(walk);
	}
}

/* Put a few bits and then a part: an integer with no call, as one step. */
static pg_attribute_always_inline void
runsort_walk_put_tagged_part(RunsortWalk *walk, uint64 tag, int tag_width,
							 RunsortPart *part, Datum value)
{
	if (part->walker == runsort_walk_integer)
		runsort_walk_put_tagged_integer(walk, tag, tag_width,
										DatumGetInt64(value));
	else
	{
		runsort_walk_put_bits(walk, tag, tag_width);
		runsort_walk_put_part(walk, part, value);
	}
}

/*
 * Say that the whole value's key so far depends only on the first "length"
 * bytes of "data", which hold "count" elements.
 */
static inline void
runsort_walk_mark(RunsortWalk *walk, const char *data, Size length, int count)
{
	if (walk->is_first && walk->depth == 0 && walk->position <= 0 &&
		(walk->purpose == WALK_TO_ENCODE || walk->purpose == WALK_TO_LIST))
		walk->bookmark = (RunsortBookmark) {data, length, count, walk->position,
											walk->next_step};
}

/* Go on from the bookmark, if this value's elements start the same way. */
static inline bool
runsort_walk_resume(RunsortWalk *walk, const char *data, Size length)
{
	const RunsortBookmark *bookmark = &walk->bookmark;

	if (bookmark->count == 0 || walk->depth > 0 ||
		bookmark->next_step > walk->nsteps || length < bookmark->length ||
		memcmp(data, bookmark->data, bookmark->length) != 0)
		return false;
	walk->position = bookmark->position;
	walk->next_step = bookmark->next_step;
	return true;
}

/* An aligned varlena to fill in, which lasts as long as any step needs it. */
static inline struct varlena *
runsort_walk_new_varlena(RunsortWalk *walk, Size length)
{
	Size size = MAXALIGN(VARHDRSZ + length);
	struct varlena *made;

	if (likely(size <= WALK_ROOM_BYTES - walk->room_used))
	{
		made = (struct varlena *) (walk->room + walk->room_used);
		walk->room_used += size;
	}
	else
		made = runsort_walk_own(walk, palloc(size));
	SET_VARSIZE(made, VARHDRSZ + length);
	return made;
}

/* Like PG_DETOAST_DATUM, in the walk's memory. */
static inline void *
runsort_walk_detoast(RunsortWalk *walk, Datum value)
{
	struct varlena *stored = (struct varlena *) DatumGetPointer(value);

	if (unlikely(runsort_is_toasted(stored)))
		return runsort_walk_own(walk, detoast_attr(stored));
	if (VARATT_IS_SHORT(stored))
		return runsort_walk_copy(walk, VARDATA_SHORT(stored),
								 VARSIZE_SHORT(stored) - VARHDRSZ_SHORT);
	return stored;
}

/* Put bare bytes as a value of a part of type text. */
static inline void
runsort_walk_put_string(RunsortWalk *walk, RunsortPart *part, const char *data,
						Size length)
{
	Size used = Min(length, MAX_WALKED_STRING_BYTES);

	if (!runsort_walk_goes_on(walk))
		return;
	part->walker(walk, part,
				 PointerGetDatum(runsort_walk_copy(walk, data, used)));
	if (used < length)
		runsort_walk_end(walk);
}

#endif /* RUNSORT_KEY_WALK_H */
