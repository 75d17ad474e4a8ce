/*
 * corrupt.h
 *	  The developer setting pg_runsort.debug_corrupt_guesses.
 */
#ifndef RUNSORT_CORRUPT_H
#define RUNSORT_CORRUPT_H

#include "key/key.h"

extern void runsort_corrupt_init(void);

/* The codec to use in place of a guessing one: itself, unless the setting is
 * on. */
extern const RunsortCodec *runsort_corrupt_codec(const RunsortCodec *codec);

#endif /* RUNSORT_CORRUPT_H */
