/*
 * autoload.h
 *	  Whether new connections to this database load pg_runsort.
 */
#ifndef RUNSORT_AUTOLOAD_AUTOLOAD_H
#define RUNSORT_AUTOLOAD_AUTOLOAD_H

extern bool runsort_autoload_in_effect(void);

#endif /* RUNSORT_AUTOLOAD_AUTOLOAD_H */
