/*
 * history.h
 *	  This connection's latest sorts, for pg_runsort_history and the log.
 */
#ifndef RUNSORT_STATS_HISTORY_H
#define RUNSORT_STATS_HISTORY_H

#include "engine/options.h"

/* A caller's handle on its line.  Set "kind" and "role", and zero the rest. */
typedef struct RunsortHistoryLine
{
	const char *kind;	   /* a constant: "sort", "index" */
	Oid role;			   /* the only role that may see the line */
	int64 id;			   /* 0 until the line exists */
	RunsortStats finished; /* totals of the sorts that have ended */
	int64 loops;		   /* and their number */
} RunsortHistoryLine;

/* Show a sort whose rows are still being read. */
extern void runsort_history_show(RunsortHistoryLine *line,
								 const RunsortStats *stats);

/* Add a sort that has ended to the line, and log it if it was slow. */
extern void runsort_history_finish(RunsortHistoryLine *line,
								   const RunsortStats *stats);

/*
 * Note why a sort is left to core; "reason" is a constant.  Raises an error
 * under pg_runsort.require.
 */
extern void runsort_history_left_to_core(RunsortHistoryLine *line,
										 const char *reason);

#endif /* RUNSORT_STATS_HISTORY_H */
