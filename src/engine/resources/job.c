/*
 * job.c
 *	  A sort's clock and its trace.
 */
#include "postgres.h"

#include "engine/resources/job.h"

/* Add the time since "start" to the sort's duration. */
void
runsort_job_add_time(RunsortJob *job, instr_time start)
{
	instr_time now;

	INSTR_TIME_SET_CURRENT(now);
	INSTR_TIME_ACCUM_DIFF(job->stats.duration, now, start);
}

/* Log a phase, with the time since the sort began. */
void
runsort_job_log(const RunsortJob *job, const char *format, ...)
{
	char phase[128];
	instr_time elapsed;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(phase, sizeof(phase), format, arguments);
	va_end(arguments);

	INSTR_TIME_SET_CURRENT(elapsed);
	INSTR_TIME_SUBTRACT(elapsed, job->start_time);
	ereport(LOG,
			errmsg_internal("sort %s: %.3f ms", phase,
							INSTR_TIME_GET_MILLISEC(elapsed)),
			errhidestmt(true));
}
