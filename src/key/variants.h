/*
 * variants.h
 *	  Noticing values that differ although their guessed keys are the same.
 *
 * "Smith" and "smith" have one key.  If the next field came after it, that
 * would order them, and wrongly.  So a key ends at a part that has been seen
 * with such variants, and goes on after any other.
 */
#ifndef RUNSORT_KEY_VARIANTS_H
#define RUNSORT_KEY_VARIANTS_H

#include "common/hashfn.h"

/*
 * Keys are lumped into classes.  With so few, variants that are too many to be
 * seen one by one soon mark them all.
 */
#define VARIANT_CLASSES 256
#define SIGHTINGS 512

/* The classes of one part's keys that have variants. */
typedef struct RunsortVariants
{
	uint64 classes[VARIANT_CLASSES / 64];
} RunsortVariants;

/* Hashes of some recent keys, and of the value that had each. */
typedef struct RunsortSightings
{
	uint32 keys[SIGHTINGS];
	uint32 values[SIGHTINGS];
} RunsortSightings;

static inline RunsortSightings *
runsort_sightings_create(MemoryContext context)
{
	return MemoryContextAllocZero(context, sizeof(RunsortSightings));
}

static inline uint32
runsort_hash_word(uint32 seed, uint64 word)
{
	return murmurhash32(murmurhash32(seed ^ (uint32) (word >> 32)) ^
						(uint32) word);
}

/* A walk may skip every word of a key but the last, so only that counts. */
static inline uint32
runsort_variant_class(Size last_offset, uint64 last_word)
{
	return runsort_hash_word((uint32) last_offset, last_word) % VARIANT_CLASSES;
}

static inline bool
runsort_has_variants(const RunsortVariants *variants, uint32 class)
{
	return (variants->classes[class / 64] >> class % 64 & 1) != 0;
}

/* Note a value and its key.  Returns whether that marked another class. */
static inline bool
runsort_variants_note(RunsortVariants *variants, RunsortSightings *sightings,
					  uint32 class, uint32 key_hash, uint32 value_hash)
{
	uint32 slot = key_hash % SIGHTINGS;
	bool news = sightings->keys[slot] == key_hash &&
				sightings->values[slot] != value_hash &&
				!runsort_has_variants(variants, class);

	sightings->keys[slot] = key_hash;
	sightings->values[slot] = value_hash;
	variants->classes[class / 64] |= (uint64) news << class % 64;
	return news;
}

#endif /* RUNSORT_KEY_VARIANTS_H */
