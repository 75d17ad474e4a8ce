/*
 * writer.h
 *	  Writing a new index's pages to its file and the WAL.
 */
#ifndef RUNSORT_WRITER_H
#define RUNSORT_WRITER_H

#include "storage/bufpage.h"
#include "utils/rel.h"

typedef struct RunsortWriter RunsortWriter;

extern RunsortWriter *runsort_writer_begin(Relation index);

/* The page is copied.  Each block comes once, and most come in order. */
extern void runsort_writer_write(RunsortWriter *writer, BlockNumber block,
								 Page page);

/* After this the index is as durable as if it had gone through buffers. */
extern void runsort_writer_finish(RunsortWriter *writer);

#endif /* RUNSORT_WRITER_H */
