/*
 * corrupt.h
 *	  The developer setting pg_runsort.debug_corrupt_guesses.
 */
#ifndef RUNSORT_KEY_CORRUPT_H
#define RUNSORT_KEY_CORRUPT_H

#include "key/key.h"

extern void runsort_corrupt_init(void);

/* What to use for a guessing codec: itself, unless the setting is on. */
extern const RunsortCodec *runsort_corrupt_codec(const RunsortCodec *codec);

#endif /* RUNSORT_KEY_CORRUPT_H */
