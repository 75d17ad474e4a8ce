/*
 * alphabet.h
 *	  What a connection has learnt about a collation.
 */
#ifndef RUNSORT_KEY_ALPHABET_H
#define RUNSORT_KEY_ALPHABET_H

#include "key/weights.h"

typedef struct RunsortAlphabet RunsortAlphabet;

/* How well an alphabet knows a string, from best to worst. */
typedef enum RunsortLegibility
{
	STRING_KNOWN,
	STRING_HAD_NEWS,  /* it had new characters, but its start is known now */
	STRING_ILLEGIBLE, /* even its start has one that was not learnt */
} RunsortLegibility;

/* A collation's alphabet, which starts empty and lasts for the connection. */
extern RunsortAlphabet *runsort_alphabet_get(Oid collation);

/*
 * Allow so many more comparisons to go on learning.  Returns whether the
 * alphabet has started, by learning ASCII.  The functions below need that.
 */
extern bool runsort_alphabet_earn(RunsortAlphabet *alphabet,
								  double comparisons);

/* Learn a string's new characters, as far as affordable. */
extern RunsortLegibility runsort_alphabet_learn(RunsortAlphabet *alphabet,
												RunsortBytes string);

/* Look for what misordered two strings.  Was anything learnt? */
extern bool runsort_alphabet_correct(RunsortAlphabet *alphabet, RunsortBytes a,
									 RunsortBytes b);

/* The weights, which stay as they are until any sort learns something. */
extern const RunsortWeights *
runsort_alphabet_weights(RunsortAlphabet *alphabet);

#endif /* RUNSORT_KEY_ALPHABET_H */
