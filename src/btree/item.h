/*
 * item.h
 *	  Forming index tuples from the sort's rows.
 *
 * The tuples are byte for byte those of index_form_tuple(), but are made in a
 * buffer that is reused.  Nothing is left to fetch, compress or shorten, as the
 * spool and the sort have seen to that.
 */
#ifndef RUNSORT_BTREE_ITEM_H
#define RUNSORT_BTREE_ITEM_H

#include "access/itup.h"

#include "btree/spool.h"
#include "compat.h"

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

typedef struct RunsortItem
{
	/* A row of the sort, which is valid until the next is fetched. */
	Datum *values;
	bool *isnull;

	bool dead;
	union
	{
		IndexTupleData tuple;
		char bytes[INDEX_SIZE_MASK + 2 * MAXIMUM_ALIGNOF];
		uint64 force_alignment;
	} data;
} RunsortItem;

extern void runsort_item_layout(RunsortIndexLayout *layout, TupleDesc desc);
extern void runsort_item_form_any(RunsortItem *item,
								  const RunsortIndexLayout *layout);

/*
 * Form the tuple from the row in the item.  One small column is the usual
 * case, and is stored as one word so that it can be read back without a stall.
 */
static inline void
runsort_item_form(RunsortItem *item, const RunsortIndexLayout *layout)
{
	int64 locator = DatumGetInt64(item->values[layout->ncolumns]);
	IndexTupleData header;

	runsort_locator_get_tid(locator, &header.t_tid);
	item->dead = runsort_locator_is_dead(locator);

	if (layout->ncolumns == 1 && layout->columns[0].by_value &&
		!item->isnull[0])
	{
		int length = layout->columns[0].length;
		int spare_bits = (int) (sizeof(uint64) - length) * BITS_PER_BYTE;
		uint64 word = (uint64) item->values[0] << spare_bits;

#ifndef WORDS_BIGENDIAN
		word >>= spare_bits;
#endif
		header.t_info = MAXALIGN(sizeof(header) + length);
		item->data.tuple = header;
		memcpy(item->data.bytes + sizeof(header), &word, sizeof(word));
	}
	else
	{
		item->data.tuple.t_tid = header.t_tid;
		runsort_item_form_any(item, layout);
	}
}

#endif /* RUNSORT_BTREE_ITEM_H */
