/*
 * letters.h
 *	  Finding a collation's letters by questioning it.
 */
#ifndef RUNSORT_KEY_LETTERS_H
#define RUNSORT_KEY_LETTERS_H

#include "key/weights.h"

#define MAX_SPELLING 2

/* A character or contraction, and the letters that it sorts as. */
typedef struct RunsortSymbol
{
	RunsortText text;
	uint16 spelling[MAX_SPELLING]; /* symbols that are letters; maybe itself */
	uint8 nspelling;
	uint8 weight_length; /* these two are for letters only */
	uint16 weight;
} RunsortSymbol;

typedef struct RunsortLetters
{
	Oid collation;
	MemoryContext context;
	char separator; /* an ignored character, or 0 */
	int64 comparisons;
	RunsortSymbol *symbols; /* in the order learnt */
	int nsymbols;
	uint16 *letters; /* one symbol for each, in the collation's order */
	int nletters;
	RunsortWeights weights;
} RunsortLetters;

/* Learn all of ASCII, which must come first. */
extern void runsort_letters_learn_ascii(RunsortLetters *letters);

extern void runsort_letters_learn_character(RunsortLetters *letters,
											const uint8 *start,
											const uint8 *end);

/* If two pieces that meet at "middle" form a contraction, learn it. */
extern bool runsort_letters_learn_pair(RunsortLetters *letters,
									   const uint8 *start, const uint8 *middle,
									   const uint8 *end);

/* Bring the weights up to date. */
extern void runsort_letters_weigh(RunsortLetters *letters);

#endif /* RUNSORT_KEY_LETTERS_H */
