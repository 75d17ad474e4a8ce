/*
 * handshake.h
 *	  Telling workers that the leader wants their rows in the engine's format.
 */
#ifndef RUNSORT_PARALLEL_HANDSHAKE_H
#define RUNSORT_PARALLEL_HANDSHAKE_H

extern void runsort_handshake_init(void);

/*
 * Workers get the offer if their shared memory is made between these calls.
 * Any terms are for the caller's own code in the worker.
 */
extern int runsort_handshake_begin_offer(const char *terms);
extern void runsort_handshake_end_offer(int level);

/* In a worker: was there an offer, from the same build of the library? */
extern bool runsort_handshake_accept(void);

/* Its terms, which are empty if it had none. */
extern const char *runsort_handshake_terms(void);

#endif /* RUNSORT_PARALLEL_HANDSHAKE_H */
