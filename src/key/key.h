/*
 * key.h
 *	  Sort keys: values as bytes that compare like unsigned integers.
 *
 * A codec maps each value to a string of key bytes, thought of as padded with
 * zeros for ever.  The string is never stored: the engine asks for eight bytes
 * at a time, for many values at once, and only as far as it needs to tell the
 * values apart.  Codecs see neither NULLs nor DESC, which the engine applies.
 */
#ifndef RUNSORT_KEY_H
#define RUNSORT_KEY_H

#include "utils/sortsupport.h"

/* One sort column, as its caller describes it. */
typedef struct RunsortKeyDef
{
	int column;	  /* index into the row's values, from 0 */
	Oid opfamily; /* a btree operator family */
	Oid type;	  /* the input type within that family */
	Oid collation;
	bool descending;
	bool nulls_first;
	bool for_index; /* will the order be searched, rather than merged? */
	bool unordered; /* is it enough that equal values come together? */

	/*
	 * For the last keys of a parallel sort: does each process put its rows in
	 * this order?  Then only a merge with another's rows needs the key.
	 */
	bool presorted;
} RunsortKeyDef;

/* How a key is sorted, from the slowest way to the fastest. */
typedef enum RunsortKeyKind
{
	RUNSORT_KEY_COMPARED, /* by the comparator alone */
	RUNSORT_KEY_GUESSED,  /* by a codec, then proved with the comparator */
	RUNSORT_KEY_EXACT,	  /* by a codec that is right about equality too */
	RUNSORT_KEY_INTEGER,  /* likewise, and so plain that it needs no proof */
} RunsortKeyKind;

typedef struct RunsortKey RunsortKey;

/* What came of encoding some values.  Of several calls, the greatest counts. */
typedef enum RunsortEncoded
{
	RUNSORT_KEYS_END,	   /* no key goes on after these words */
	RUNSORT_KEYS_GO_ON,	   /* some key does */
	RUNSORT_KEYS_DECLINED, /* the words are void: use the comparator */
} RunsortEncoded;

/*
 * The methods get values as they were put, so possibly toasted.  They run in a
 * short-lived memory context, but must free what they allocate for each value.
 */
typedef struct RunsortCodec
{
	/*
	 * Set words[i] to the key bytes offset to offset + 7 of values[i], the
	 * first being the most significant.  A codec declines a value that it
	 * cannot place, or could only at undue cost.  That costs the values being
	 * sorted with it their speed, so it is for rare cases.
	 */
	RunsortEncoded (*encode)(RunsortKey *key, const Datum *values, int count,
							 Size offset, uint64 *words);

	/*
	 * Optional, for long keys.  The keys of "model" and of all the values are
	 * known to agree before "offset".  Return an offset, from "offset" to
	 * "limit", before which they still do.  It must be one that "encode"
	 * accepts, and is not past the end of the model's key, unless "offset" is.
	 */
	Size (*skip_shared)(RunsortKey *key, Datum model, const Datum *values,
						int count, Size offset, Size limit);

	/*
	 * Optional, for guesses.  Sees a sample of the values before they are
	 * encoded, and returns whether they held anything new, which calls for a
	 * larger one. It may change the key of any value: the engine keeps no word
	 * across it.  A value may be encoded although none has been learnt.
	 */
	bool (*learn)(RunsortKey *key, const Datum *values, int count);

	/*
	 * Optional, for guesses.  The keys of two values put them in the wrong
	 * order; either may be the lesser.  Returns whether that taught the codec
	 * anything.  Like "learn", it may change any key.
	 */
	bool (*correct)(RunsortKey *key, Datum a, Datum b);

	/*
	 * Optional, for guesses.  Too many keys are wrong, corrections or not.
	 * Changes to the next best kind of guess for good, or returns false if
	 * there is none.
	 */
	bool (*fall_back)(RunsortKey *key);

	/* May an offset be any number, rather than a multiple of eight? */
	bool any_offset;

	RunsortKeyKind kind;
} RunsortCodec;

struct RunsortKey
{
	SortSupportData ssup;	   /* the comparator, with DESC and NULLS FIRST */
	const RunsortCodec *codec; /* NULL if there is only the comparator */
	void *state;			   /* the codec's own, in ssup.ssup_cxt */
	RunsortKeyKind kind;	   /* the codec's, unless that is distrusted */

	/* The engine's record: rows that were guessed well, less the others. */
	int64 trust;

	/* What a guess costs besides its proof, in comparisons for each row. */
	double encode_cost; /* a codec sets this if it is slow */
	double tie_cost;	/* the engine's record of sorting the rows that tied */

	/* The operator class's comparator, should a guard stand in front of it. */
	int (*support_comparator)(Datum a, Datum b, SortSupport ssup);
};

static inline bool
runsort_key_is_exact(const RunsortKey *key)
{
	return key->kind >= RUNSORT_KEY_EXACT;
}

/* Below this trust, guesses are thought to cost more than they save. */
#define RUNSORT_MIN_TRUST (-256)

static inline bool
runsort_key_is_worth_guessing(const RunsortKey *key)
{
	return key->codec != NULL && key->trust >= RUNSORT_MIN_TRUST;
}

/* The kind that a key would have.  It needs no row, and leaves no memory. */
extern RunsortKeyKind runsort_key_kind(const RunsortKeyDef *def);

/* Fill in a zeroed key.  What it needs lives in the current memory context. */
extern void runsort_key_init(RunsortKey *key, const RunsortKeyDef *def);

#endif /* RUNSORT_KEY_H */
