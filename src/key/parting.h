/*
 * parting.h
 *	  Ordering long keys by where they part from a model.
 */
#ifndef RUNSORT_KEY_PARTING_H
#define RUNSORT_KEY_PARTING_H

#include "key/key.h"

/*
 * Like the codec's encode, for a codec that can skip shared bytes.  Keys whose
 * words differ are in the order of those words.  Equal words say no more than
 * was known: that the keys agree before "offset".
 */
extern RunsortEncoded runsort_key_encode_partings(RunsortKey *key, Datum model,
												  const Datum *values,
												  int count, Size offset,
												  uint64 *words);

#endif /* RUNSORT_KEY_PARTING_H */
