/*
 * share.h
 *	  Passing one process's sorted rows to another, for a parallel sort.
 */
#ifndef RUNSORT_ENGINE_SHARE_H
#define RUNSORT_ENGINE_SHARE_H

#include "engine/input.h"
#include "engine/output.h"

extern void runsort_share_send(RunsortOutput *output, RunsortStream *stream);

/* Call it in the order's context. */
extern void runsort_share_receive(RunsortInput *input, RunsortStream *stream);

#endif /* RUNSORT_ENGINE_SHARE_H */
