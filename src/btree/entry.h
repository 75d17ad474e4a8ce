/*
 * entry.h
 *	  Forming index tuples from the sort's rows.
 *
 * The tuples are byte for byte those of index_form_tuple(), but are made in a
 * buffer that is reused.  Nothing is left to fetch, compress or shorten, as the
 * spool and the sort have seen to that.
 */
#ifndef RUNSORT_ENTRY_H
#define RUNSORT_ENTRY_H

#include "access/itup.h"

#include "btree/spool.h"

typedef struct RunsortIndexColumn
{
	int16 length;
	uint8 alignment;
	bool by_value;
} RunsortIndexColumn;

typedef struct RunsortIndexLayout
{
	TupleDesc desc;
	int ncolumns;
	RunsortIndexColumn columns[INDEX_MAX_KEYS];
} RunsortIndexLayout;

typedef struct RunsortIndexEntry
{
	/* A row of the sort.  Once it is formed, its values are in the tuple. */
	Datum values[RUNSORT_SPOOL_MAX_COLUMNS];
	bool isnull[RUNSORT_SPOOL_MAX_COLUMNS];

	bool dead;
	bool ambiguous; /* might the same values be stored as other bytes? */
	union
	{
		IndexTupleData tuple;
		char bytes[INDEX_SIZE_MASK + 3 * MAXIMUM_ALIGNOF];
		uint64 force_alignment;
	} data;
} RunsortIndexEntry;

extern void runsort_entry_layout(RunsortIndexLayout *layout, TupleDesc desc);
extern void runsort_entry_form_any(RunsortIndexEntry *entry,
								   const RunsortIndexLayout *layout);

/*
 * Form the tuple from the row in the entry.  One small column is the usual
 * case, and is stored as one word so that it can be read back without a stall.
 */
static inline void
runsort_entry_form(RunsortIndexEntry *entry, const RunsortIndexLayout *layout)
{
	int64 locator = DatumGetInt64(entry->values[layout->ncolumns]);
	IndexTupleData header;

	runsort_locator_get_tid(locator, &header.t_tid);
	entry->dead = runsort_locator_is_dead(locator);

	if (layout->ncolumns == 1 && layout->columns[0].by_value &&
		!entry->isnull[0])
	{
		int length = layout->columns[0].length;
		int spare_bits = (int) (sizeof(uint64) - length) * BITS_PER_BYTE;
		uint64 word = (uint64) entry->values[0] << spare_bits;

#ifndef WORDS_BIGENDIAN
		word >>= spare_bits;
#endif
		header.t_info = MAXALIGN(sizeof(header) + length);
		entry->data.tuple = header;
		memcpy(entry->data.bytes + sizeof(header), &word, sizeof(word));
		entry->ambiguous = false;
	}
	else
	{
		entry->data.tuple.t_tid = header.t_tid;
		runsort_entry_form_any(entry, layout);
	}
}

#endif /* RUNSORT_ENTRY_H */
