/*
 * file.h
 *	  A sort's temporary file.
 */
#ifndef RUNSORT_RESOURCES_FILE_H
#define RUNSORT_RESOURCES_FILE_H

#include "nodes/pg_list.h"

#include "engine/resources/job.h"

/* Set "job" and zero the rest.  Nothing is created until the first write. */
typedef struct RunsortFile
{
	RunsortJob *job;
	List *segments; /* of File */
	int64 size;
} RunsortFile;

/* A write may start anywhere up to the file's end. */
extern void runsort_file_write(RunsortFile *file, int64 offset,
							   const void *from, Size size);
extern void runsort_file_read(RunsortFile *file, int64 offset, void *to,
							  Size size);

/* Remove the file.  It may then be written anew. */
extern void runsort_file_close(RunsortFile *file);

#endif /* RUNSORT_RESOURCES_FILE_H */
