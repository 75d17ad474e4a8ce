/*
 * marks.h
 *	  Carrying a merge join's marks and restores to the engine.
 */
#ifndef RUNSORT_HOOKS_MARKS_H
#define RUNSORT_HOOKS_MARKS_H

#include "hooks/node.h"

/* Have a join's marks and restores go to the methods of its inner child. */
extern void runsort_marks_redirect(MergeJoinState *join);

#endif /* RUNSORT_HOOKS_MARKS_H */
