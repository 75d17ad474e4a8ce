/*
 * job.h
 *	  What all parts of a sort share: its terms, its accounts and its trace.
 */
#ifndef RUNSORT_RESOURCES_JOB_H
#define RUNSORT_RESOURCES_JOB_H

#include "utils/resowner.h"

#include "engine/resources/budget.h"

typedef struct RunsortJob
{
	MemoryContext context; /* all that the sort owns */
	ResourceOwner owner;   /* of its files */
	RunsortOptions options;
	RunsortBudget budget;
	RunsortStats stats;
	instr_time start_time;
} RunsortJob;

extern void runsort_job_add_time(RunsortJob *job, instr_time start);
extern void runsort_job_log(const RunsortJob *job, const char *format, ...)
	pg_attribute_printf(2, 3);

#define runsort_trace(job, ...) \
	do \
	{ \
		if (unlikely((job)->options.trace)) \
			runsort_job_log(job, __VA_ARGS__); \
	} while (0)

static inline bool
runsort_is_bounded(const RunsortJob *job)
{
	return job->options.bound != RUNSORT_NO_BOUND;
}

static inline bool
runsort_has_quota(const RunsortJob *job)
{
	return job->options.quota.counting != RUNSORT_NO_QUOTA;
}

/* How many of so many sorted rows the caller may want. */
static inline int64
runsort_rows_wanted(const RunsortJob *job, int64 rows)
{
	return runsort_is_bounded(job) ? Min(rows, job->options.bound) : rows;
}

#endif /* RUNSORT_RESOURCES_JOB_H */
