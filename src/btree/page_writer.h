/*
 * page_writer.h
 *	  Writing a new index's pages to its file and the WAL.
 */
#ifndef RUNSORT_BTREE_PAGE_WRITER_H
#define RUNSORT_BTREE_PAGE_WRITER_H

#include "storage/bufpage.h"
#include "utils/rel.h"

typedef struct RunsortPageWriter RunsortPageWriter;

extern RunsortPageWriter *runsort_page_writer_begin(Relation index);

/* The page is copied.  Each block comes once, and most come in order. */
extern void runsort_page_writer_write(RunsortPageWriter *writer,
									  BlockNumber block, Page page);

/* After this the index is as durable as if it had gone through buffers. */
extern void runsort_page_writer_finish(RunsortPageWriter *writer);

#endif /* RUNSORT_BTREE_PAGE_WRITER_H */
