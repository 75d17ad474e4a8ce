/*
 * spool.c
 *	  Index items as rows of a sort.
 *
 * Equal keys must end up in TID order.  The sort is stable, so items that
 * come in that order need no key for it, until they meet another process's.
 */
#include "postgres.h"

#include "access/heaptoast.h"
#include "access/itup.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"

#include "btree/spool.h"
#include "settings.h"

static RunsortKeyDef
index_key(Relation index, int column)
{
	int16 options = index->rd_indoption[column];

	return (RunsortKeyDef) {
		.column = column,
		.opfamily = index->rd_opfamily[column],
		.type = index->rd_opcintype[column],
		.collation = index->rd_indcollation[column],
		.descending = (options & INDOPTION_DESC) != 0,
		.nulls_first = (options & INDOPTION_NULLS_FIRST) != 0,
		.for_index = true,
	};
}

static Runsort *
create_sort(Relation index, const RunsortSpoolShare *share)
{
	int natts = IndexRelationGetNumberOfAttributes(index);
	TupleDesc desc = CreateTemplateTupleDesc(natts + 1);
	RunsortKeyDef keys[RUNSORT_SPOOL_MAX_COLUMNS];
	int nkeys = IndexRelationGetNumberOfKeyAttributes(index);

	for (int attnum = 1; attnum <= natts; attnum++)
		TupleDescCopyEntry(desc, (AttrNumber) attnum, RelationGetDescr(index),
						   (AttrNumber) attnum);
	TupleDescInitBuiltinEntry(desc, (AttrNumber) (natts + 1), "locator",
							  INT8OID, -1, 0);

	for (int column = 0; column < nkeys; column++)
		keys[column] = index_key(index, column);
	if (share->participants > 1 || !share->tid_order)
		keys[nkeys++] = (RunsortKeyDef) {.column = natts,
										 .opfamily = INTEGER_BTREE_FAM_OID,
										 .type = INT8OID,
										 .presorted = share->tid_order};

	return runsort_create(RUNSORT_NARROW_ROWS, desc, keys, nkeys);
}

void
runsort_spool_begin(RunsortSpool *spool, Relation heap, Relation index,
					const RunsortSpoolShare *share)
{
	RunsortOptions options = runsort_settings_options(share->memory_kb);

	*spool = (RunsortSpool) {
		.sort = create_sort(index, share),
		.index_desc = RelationGetDescr(index),
	};
	spool->proved = runsort_distrust_codecs(spool->sort);
	for (int column = 0; column < spool->index_desc->natts; column++)
	{
		if (TupleDescAttr(spool->index_desc, column)->attlen == -1)
			spool->varlenas[spool->nvarlenas++] = column;
	}

	options.marked = true;
	options.expected_rows =
		Max(heap->rd_rel->reltuples, 0) / share->participants;
	runsort_begin(spool->sort, &options);
}

static inline bool
is_large(const RunsortSpool *spool, const Datum *values, const bool *isnull)
{
	for (int i = 0; i < spool->nvarlenas; i++)
	{
		int column = spool->varlenas[i];
		Pointer value = DatumGetPointer(values[column]);

		if (!isnull[column] && (VARATT_IS_EXTERNAL(value) ||
								VARSIZE_ANY(value) > TOAST_INDEX_TARGET))
			return true;
	}
	return false;
}

/*
 * Core decides which values are fetched and compressed, and which rows are too
 * large.  Doing that during the scan shares the work among the workers, and
 * raises the error for the row that core would name.
 */
static void
put_large(RunsortSpool *spool, Datum *values, bool *isnull)
{
	IndexTuple tuple = index_form_tuple(spool->index_desc, values, isnull);

	index_deform_tuple(tuple, spool->index_desc, values, isnull);
	runsort_put(spool->sort, values, isnull);
	pfree(tuple);
}

/* Add items.  Each row needs room for its locator, and is overwritten. */
void
runsort_spool_put(RunsortSpool *spool, Datum *values, bool *isnull,
				  const int64 *locators, int count)
{
	Size width = spool->index_desc->natts + 1;
	int first = 0;

	for (int i = 0; i < count; i++)
	{
		values[(i + 1) * width - 1] = Int64GetDatumFast(locators[i]);
		isnull[(i + 1) * width - 1] = false;
	}
	for (int i = 0; spool->nvarlenas > 0 && i < count; i++)
	{
		if (likely(!is_large(spool, values + i * width, isnull + i * width)))
			continue;
		runsort_put_many(spool->sort, values + first * width,
						 isnull + first * width, i - first);
		put_large(spool, values + i * width, isnull + i * width);
		first = i + 1;
	}
	runsort_put_many(spool->sort, values + first * width,
					 isnull + first * width, count - first);
	spool->totals.index_tuples += count;
}

void
runsort_spool_end(RunsortSpool *spool)
{
	runsort_destroy(spool->sort);
}
