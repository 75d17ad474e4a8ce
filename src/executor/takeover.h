/*
 * takeover.h
 *	  Putting the engine behind the sorts of each query that starts.
 */
#ifndef RUNSORT_TAKEOVER_H
#define RUNSORT_TAKEOVER_H

extern void runsort_takeover_init(void);

#endif /* RUNSORT_TAKEOVER_H */
