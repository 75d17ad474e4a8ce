/*
 * unordered.h
 *	  The cheapest order that brings a key's equal values together.
 */
#ifndef RUNSORT_KEY_UNORDERED_H
#define RUNSORT_KEY_UNORDERED_H

#include "key/key.h"

/* Like runsort_key_init(), for a key whose order nobody can see. */
extern void runsort_key_init_unordered(RunsortKey *key,
									   const RunsortKeyDef *def);

#endif /* RUNSORT_KEY_UNORDERED_H */
