/*
 * intercept.h
 *	  Taking over the server's btree builds.
 */
#ifndef RUNSORT_INTERCEPT_H
#define RUNSORT_INTERCEPT_H

/* Install the hooks; called once, when the library is loaded. */
extern void runsort_btree_init(void);

#endif /* RUNSORT_INTERCEPT_H */
