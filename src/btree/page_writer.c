/*
 * page_writer.c
 *	  Writing a new index's pages to its file and the WAL.
 *
 * Pages bypass shared buffers.  They collect in a window of consecutive blocks,
 * which leaves as one WAL record and, where the server has vectored writes, in
 * two system calls; core's bulk writer makes one for each page.  A page above
 * the leaves is usually finished after its window has gone.  It is written as
 * zeros at first, which keeps the file contiguous, and later on its own.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "access/xloginsert.h"
#include "access/xlogrecord.h"
#include "storage/smgr.h"

#include "btree/page_writer.h"
#include "compat.h"

#define WINDOW_BLOCKS XLR_MAX_BLOCK_ID

struct RunsortPageWriter
{
	Relation index;
	bool use_wal;
	XLogRecPtr redo_at_start;

	char *window;
	BlockNumber first_block; /* of the window; also the size of the file */
	int nblocks;			 /* blocks from here on have no page yet */
	bool present[WINDOW_BLOCKS];
};

static Page
window_page(RunsortPageWriter *writer, int position)
{
	return writer->window + (Size) position * BLCKSZ;
}

RunsortPageWriter *
runsort_page_writer_begin(Relation index)
{
	RunsortPageWriter *writer = palloc0(sizeof(RunsortPageWriter));

	writer->index = index;
	writer->use_wal = RelationNeedsWAL(index);
	writer->redo_at_start = GetRedoRecPtr();

	/* One page is for aligning as direct I/O needs, one for late pages. */
	writer->window =
		(char *) TYPEALIGN(BLCKSZ, palloc((Size) (WINDOW_BLOCKS + 2) * BLCKSZ));
	return writer;
}

/* Logging sets a page's LSN, so the checksum comes second. */
static void
log_and_checksum(RunsortPageWriter *writer, BlockNumber *blocks, Page *pages,
				 int count)
{
	if (writer->use_wal)
		log_newpages(RunsortRelationLocator(writer->index), MAIN_FORKNUM, count,
					 blocks, pages, true);
	for (int i = 0; i < count; i++)
		PageSetChecksumInplace(pages[i], blocks[i]);
}

static void
flush_window(RunsortPageWriter *writer)
{
	BlockNumber blocks[WINDOW_BLOCKS];
	Page pages[WINDOW_BLOCKS];
	int count = 0;
	int last = writer->nblocks - 1;
	SMgrRelation file;

	Assert(last >= 0 && last < WINDOW_BLOCKS);
	for (int i = 0; i <= last; i++)
	{
		if (writer->present[i])
		{
			blocks[count] = writer->first_block + i;
			pages[count++] = window_page(writer, i);
		}
		else
			memset(window_page(writer, i), 0, BLCKSZ);
	}
	log_and_checksum(writer, blocks, pages, count);

	/*
	 * A file can only be extended by one page, but that may be the last.  The
	 * passing hole is not worth its cost to the file system for just two.
	 */
	file = RelationGetSmgr(writer->index);
	if (last == 1)
		smgrextend(file, MAIN_FORKNUM, writer->first_block, writer->window,
				   true);
	smgrextend(file, MAIN_FORKNUM, writer->first_block + last,
			   window_page(writer, last), true);
	if (last > 1)
		runsort_smgr_write_blocks(file, writer->first_block, writer->window,
								  last);

	/* If we are sure to wait for the disk, let it start now. */
	if (writer->use_wal && !RUNSORT_CAN_REGISTER_SYNC)
		runsort_smgr_start_writeback(file, writer->first_block,
									 writer->nblocks);

	writer->first_block += writer->nblocks;
	writer->nblocks = 0;
	memset(writer->present, 0, sizeof(writer->present));
}

static void
write_late_page(RunsortPageWriter *writer, BlockNumber block, Page page)
{
	Page copy = memcpy(window_page(writer, WINDOW_BLOCKS), page, BLCKSZ);

	log_and_checksum(writer, &block, &copy, 1);
	smgrwrite(RelationGetSmgr(writer->index), MAIN_FORKNUM, block, copy, true);
}

void
runsort_page_writer_write(RunsortPageWriter *writer, BlockNumber block,
						  Page page)
{
	int position;

	Assert(!PageIsNew(page));
	if (block < writer->first_block)
	{
		write_late_page(writer, block, page);
		return;
	}

	while (block - writer->first_block >= WINDOW_BLOCKS)
	{
		writer->nblocks = WINDOW_BLOCKS;
		flush_window(writer);
	}

	position = (int) (block - writer->first_block);
	Assert(position < WINDOW_BLOCKS && !writer->present[position]);
	memcpy(window_page(writer, position), page, BLCKSZ);
	writer->present[position] = true;
	writer->nblocks = Max(writer->nblocks, position + 1);
}

/*
 * A checkpoint that began during the build may have missed our writes, and yet
 * recovery would start after their WAL records: then we must sync.  One that
 * begins after the test below finds the request made before it.  A file without
 * WAL is synced at commit or at shutdown, if at all.
 */
void
runsort_page_writer_finish(RunsortPageWriter *writer)
{
	if (writer->nblocks > 0)
		flush_window(writer);
	if (RelationUsesLocalBuffers(writer->index))
		return;

	smgrregistersync(RelationGetSmgr(writer->index), MAIN_FORKNUM);
	if (writer->use_wal && (!RUNSORT_CAN_REGISTER_SYNC ||
							GetRedoRecPtr() != writer->redo_at_start))
	{
		smgrimmedsync(RelationGetSmgr(writer->index), MAIN_FORKNUM);
		elog(DEBUG2, "synced index \"%s\"",
			 RelationGetRelationName(writer->index));
	}
}
