/*
 * compat.h
 *	  Every difference between PostgreSQL 15, 16, 17 and 18.
 *
 * Shims have the shape of the newest API.  No other file tests
 * PG_VERSION_NUM.
 */
#ifndef RUNSORT_COMPAT_H
#define RUNSORT_COMPAT_H

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "pg_runsort supports PostgreSQL 15 to 18"
#endif

#include "executor/instrument.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#endif /* RUNSORT_COMPAT_H */
