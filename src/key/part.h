/*
 * part.h
 *	  The parts that a value is made of, such as fields, elements and bounds.
 *
 * One operator class serves all arrays, and one all records, so the parts of a
 * key are found out from its values, as a walk (walk.h) first comes to each.
 */
#ifndef RUNSORT_KEY_PART_H
#define RUNSORT_KEY_PART_H

#include "lib/ilist.h"

#include "key/codecs.h"

typedef struct RunsortPart RunsortPart;
typedef struct RunsortWalk RunsortWalk;

/* Puts the key of a value, which is not NULL and may be toasted. */
typedef void (*RunsortWalker)(RunsortWalk *walk, RunsortPart *part,
							  Datum value);

/* How a type's values are stored within another. */
typedef struct RunsortStorage
{
	int16 length;
	bool by_value;
	uint8 alignment; /* in bytes */
} RunsortStorage;

/*
 * "Smith" and "smith" are variants: they differ, but have one guessed key.  If
 * the next part came after that, it would order them, and wrongly.  So a key
 * ends at a leaf whose variants have done harm.  Keys are lumped into so few
 * classes that variants too many to meet one by one soon mark them all.
 */
#define VARIANT_CLASSES 256

/* What the values in one place have in common.  A leaf is one with a codec. */
struct RunsortPart
{
	RunsortWalker walker;
	void *state; /* the walker's own */
	Oid type;
	Oid collation;
	RunsortStorage storage;

	RunsortKey key; /* of a leaf */

	/* Of a leaf whose key is a guess */
	slist_node guessed;
	bits8 has_variants[VARIANT_CLASSES / BITS_PER_BYTE];
};

/* All the parts of one sort key. */
typedef struct RunsortParts
{
	MemoryContext context;
	RunsortPart whole;
	bool has_leaves;
	slist_head guessed_leaves;
} RunsortParts;

/* key.c: the walker for the order of a comparison function, if there is one. */
extern RunsortWalker runsort_walker_for(Oid compare);

/* container.c */
extern void runsort_walk_array(RunsortWalk *walk, RunsortPart *part,
							   Datum value);
extern void runsort_walk_oidvector(RunsortWalk *walk, RunsortPart *part,
								   Datum value);
extern void runsort_walk_range(RunsortWalk *walk, RunsortPart *part,
							   Datum value);
extern void runsort_walk_multirange(RunsortWalk *walk, RunsortPart *part,
									Datum value);

/* record.c */
extern void runsort_walk_record(RunsortWalk *walk, RunsortPart *part,
								Datum value);
extern void runsort_walk_record_image(RunsortWalk *walk, RunsortPart *part,
									  Datum value);

/* jsonb.c */
extern void runsort_walk_jsonb(RunsortWalk *walk, RunsortPart *part,
							   Datum value);

/* citext.c */
extern RunsortWalker runsort_citext_walker_for(Oid compare);

/* walk.c: give a key the codec that walks its values. */
extern void runsort_key_use_walker(RunsortKey *key, RunsortWalker walker);

/* part.c */
extern void runsort_walk_integer(RunsortWalk *walk, RunsortPart *part,
								 Datum value);
extern RunsortStorage runsort_storage(int16 length, bool by_value, char align);
extern RunsortPart *runsort_part_create(RunsortParts *parts, Oid type,
										Oid compare, Oid collation);
extern RunsortPart *runsort_part_create_default(RunsortParts *parts, Oid type,
												Oid collation);
extern void runsort_part_give_up(RunsortPart *part);

#endif /* RUNSORT_KEY_PART_H */
